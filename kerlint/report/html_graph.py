"""A model drawn as SVG: a box for each call, as tall as the memory that it takes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import field
from html import escape

from kerlint.memory.outline import Node
from kerlint.memory.profile import Profile, Row
from kerlint.model.finding import Finding
from kerlint.model.graph import heights
from kerlint.model.nodes import Call
from kerlint.model.records import dataclass
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN
from kerlint.model.wording import format_bytes
from kerlint.report import summary_words as words
from kerlint.report.words import one_line

_WIDTH, _LEAST_HEIGHT, _GROWTH = 250, 38, 60
_GAP_ACROSS, _GAP_DOWN = 36, 16
_LETTERS = 27  # that fit on a line beside the size


def as_text(text: str) -> str:
    """Safe in an element or in a quoted attribute."""
    return escape(one_line(text))


@dataclass(eq=False)
class _Box:
    row: Row
    places: list[Span]
    parents: list[_Box]
    rank: int
    dead: bool = False
    findings: list[Finding] = field(default_factory=list)
    weight: float = 0  # its memory, against the largest box's
    column: int = 0
    top: float = 0

    @property
    def left(self) -> int:
        return _GAP_ACROSS + self.column * (_WIDTH + _GAP_ACROSS)

    @property
    def height(self) -> float:
        return _LEAST_HEIGHT + round(_GROWTH * self.weight)


def draw(profile: Profile, dead: Sequence[Call], findings: Sequence[Finding]) -> str:
    """`dead` are the program's calls that reach no output, in running order."""
    boxes = _boxes(profile, dead)
    if not boxes:
        return ""
    for finding in findings:
        for box in _marked_by(finding, boxes):
            box.findings.append(finding)
    _arrange(boxes)
    width = max(box.left for box in boxes) + _WIDTH + 12
    height = max(box.top + box.height for box in boxes) + 2
    taken = {(box.rank, box.column) for box in boxes}
    edges = (_edge(parent, box, taken) for box in boxes for parent in box.parents)
    return (
        f'<svg viewBox="0 0 {width} {height}" width="{width}" role="img" aria-label="The model">'
        f"{''.join(edges)}{''.join(map(_node, boxes))}</svg>"
    )


def _boxes(profile: Profile, dead: Sequence[Call]) -> list[_Box]:
    outline = profile.outline
    above = heights(outline.parents)
    boxes: dict[Node, _Box] = {}
    for node in outline.nodes:
        row = profile.row_of([node])
        inner = [span for call in outline.calls[node] for span in (call.span, call.layer.span)]
        parents = [boxes[parent] for parent in outline.parents[node] if parent in boxes]
        boxes[node] = _Box(row, [row.span, node.span, *inner], parents, -above[node])
    for call in dead:
        sources = [*outline.nodes_of(call.inputs), *(t.producer for t in call.inputs)]
        parents = list(dict.fromkeys(boxes[source] for source in sources if source in boxes))
        if parents:
            layer, shapes = call.layer, tuple(tensor.shape for tensor in call.outputs)
            row = Row(layer.name, layer.type, layer.span, shapes, layer.params, UNKNOWN)
            rank = 1 + max(parent.rank for parent in parents)
            boxes[call] = _Box(row, [layer.span, call.span], parents, rank, dead=True)
    return list(boxes.values())


def _marked_by(finding: Finding, boxes: list[_Box]) -> list[_Box]:
    """Those made at the finding's very place or, failing that, the only one on its line."""
    if finding.line is None:  # in a saved model, only the message names the layer
        return [box for box in boxes if f"'{box.row.name}'" in finding.message]
    line = (finding.path, finding.cell, finding.line)
    near = [(box, at) for box in boxes for at in box.places if (at.path, at.cell, at.line) == line]
    exact = dict.fromkeys(box for box, at in near if at.column == finding.column)
    on_line = dict.fromkeys(box for box, _ in near)
    return list(exact or (on_line if len(on_line) == 1 else ()))


def _arrange(boxes: list[_Box]) -> None:
    """Rank under rank, with each box below its first parent if that place is free."""
    largest = max(box.row.bytes for box in boxes) or 1
    ranks: dict[int, list[_Box]] = {}
    for box in boxes:
        box.weight = box.row.bytes / largest
        ranks.setdefault(box.rank, []).append(box)
    top = 2.0
    for _, row in sorted(ranks.items()):
        taken: set[int] = set()
        for box in sorted(row, key=lambda box: (box.dead, not box.parents)):
            box.column = min((parent.column for parent in box.parents), default=0)
            while box.column in taken:
                box.column += 1
            taken.add(box.column)
            box.top = top
        top += max(box.height for box in row) + _GAP_DOWN


def _edge(parent: _Box, child: _Box, taken: set[tuple[int, int]]) -> str:
    """Straight down, or along the side of the parent's column if boxes are in the way."""
    bottom, turn = parent.top + parent.height, child.top - _GAP_DOWN / 2
    between = range(parent.rank + 1, child.rank)
    if any((rank, parent.column) in taken for rank in between):
        lane = min(6 + 2 * len(between), _GAP_ACROSS - 4)
        start = f"M{parent.left} {bottom - 8}h-{lane}"
    else:
        start = f"M{parent.left + _WIDTH / 2} {bottom}"
    path = f"{start}V{turn}H{child.left + _WIDTH / 2}V{child.top}"
    return f'<path class="edge{" dead" * child.dead}" d="{path}"/>'


def _node(box: _Box) -> str:
    name, kind, _, shape, params, _ = words.cells(box.row, box.row.span)
    size = "unused" if box.dead else format_bytes(box.row.bytes) if box.row.bytes else ""
    classes = " ".join(["node", *["dead"] * box.dead, *["faulty"] * bool(box.findings)])
    hint = [f"{name}: {kind} {shape}, {params} parameters", words.where(box.row.span)]
    hint += [f"{finding.code} {finding.message}" for finding in box.findings]
    return "".join(
        [
            f'<g class="{classes}" transform="translate({box.left} {box.top})">',
            f"<title>{'&#10;'.join(map(as_text, filter(None, hint)))}</title>",
            f'<rect width="{_WIDTH}" height="{box.height}" rx="5"/>',
            f'<rect class="fill" width="{_WIDTH}" height="{box.height}" rx="5" ',
            f'opacity="{box.weight * 0.45:.2f}"/>',
            *_labels(name, size, f"{kind} {shape}", box.findings),
            "</g>",
        ]
    )


def _labels(name: str, size: str, detail: str, findings: list[Finding]) -> Iterator[str]:
    right = f'x="{_WIDTH - 8}" text-anchor="end"'
    codes = " ".join(list(dict.fromkeys(finding.code for finding in findings))[:2])
    yield f'<text class="name" x="8" y="16">{_fitted(name, _LETTERS - 5)}</text>'
    yield f'<text {right} y="16">{size}</text>'
    yield f'<text class="detail" x="8" y="31">{_fitted(detail, _LETTERS + 14 - len(codes))}</text>'
    if codes:
        yield f'<text class="code" {right} y="31">{codes}</text>'


def _fitted(text: str, letters: int) -> str:
    return as_text(text if len(text) <= letters else text[: letters - 1] + "…")
