"""The shape that each layer call gives, with its weights and bytes where they are large."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from kerlint.memory.weights import weight_bytes
from kerlint.model.facts import Facts
from kerlint.model.nodes import Layer, Scope, Tensor
from kerlint.model.records import dataclass
from kerlint.model.shape import byte_count
from kerlint.model.span import Span
from kerlint.model.unknown import or_none
from kerlint.model.wording import format_bytes, format_shape
from kerlint.server.files import Text

_MANY_WEIGHTS = 100_000
_LARGE_SAMPLE = 4 * 2**20  # bytes: 128 MiB in a batch of 32
_MOST_LISTED = 12
_DOUBTFUL = ("state", "data")  # the assumptions that no finding may rest on either


@dataclass(frozen=True)
class Hint:
    """It stands before the character at that line and column."""

    line: int
    column: int
    label: str
    details: str


class _Visit(NamedTuple):
    """One time that a place is run. A loop or a helper function has several."""

    span: Span
    layer: Layer
    outputs: Sequence[Tensor]


def hints_in(facts: Facts, path: str, cells: Mapping[int | None, Text]) -> dict[Text, list[Hint]]:
    visits: defaultdict[Span, list[_Visit]] = defaultdict(list)
    for visit in _visits(facts):
        is_doubtful = any(each.kind in _DOUBTFUL for each in visit.span.origin.assumptions)
        if visit.span.path == path and not is_doubtful:
            visits[visit.span].append(visit)
    found: defaultdict[Text, dict[tuple[int, int], Hint]] = defaultdict(dict)
    for span, there in visits.items():
        if span.end_line and span.end_column and _is_worth_a_hint(there, cells[span.cell]):
            # Of two that end together, as in `x + Dense(3)(x)`, the later is the outer.
            end = span.end_line, span.end_column
            found[cells[span.cell]][end] = Hint(*end, _label(there), _details(there))
    return {text: [hints[end] for end in sorted(hints)] for text, hints in found.items()}


def carried_over(old: Text, hints: list[Hint], new: Text) -> list[Hint]:
    """Those that follow the same text as before, on the lines that they have moved to."""
    if old is new or not hints:
        return hints
    moved: dict[int, int] = {}
    for _, *ends in SequenceMatcher(None, old.lines, new.lines).get_opcodes():
        moved |= zip(range(*ends[:2]), range(*ends[2:]), strict=False)
    return [
        replace(hint, line=line + 1)
        for hint in hints
        if (line := moved.get(hint.line - 1)) is not None
        and new.lines[line].startswith(old.lines[hint.line - 1][: hint.column - 1])
    ]


def _visits(facts: Facts) -> Iterator[_Visit]:
    """A nested model or a custom layer has one where it is called, apart from those inside it."""
    # A model is also called by its `fit`, and by a Sequential that lists it.
    hidden = {graph.span for graph in facts.graphs} | {run.span for run in facts.runs}
    seen: set[Scope] = set()
    for call in facts.calls:
        scope = call.scope
        # What kerlint does inside a layer of Keras's own has the place of that layer.
        if not (call.layer.application or (scope and scope.span == call.span)):
            yield _Visit(call.span, call.layer, call.outputs)
        while scope and scope not in seen:
            seen.add(scope)
            is_inner = scope.parent and scope.parent.span == scope.span
            if not is_inner and scope.span not in hidden:
                yield _Visit(scope.span, scope.layer, scope.outputs)
            scope = scope.parent
    for graph in facts.graphs:
        if graph.layer.application:
            yield _Visit(graph.span, graph.layer, graph.outputs)


def _is_worth_a_hint(visits: Sequence[_Visit], text: Text) -> bool:
    span = visits[0].span
    line, end = text.lines[(span.end_line or 1) - 1], (span.end_column or 1) - 1
    if all(visit.layer.kind == "op" for visit in visits):
        if line[end:].lstrip()[:1] not in ("", "#"):  # within a formula
            return False
    elif line[end - 1 : end] != ")":  # a class that kerlint has tried out
        return False
    shapes = (or_none(tensor.shape) for visit in visits for tensor in visit.outputs)
    return any(isinstance(size, int) for shape in shapes for size in shape or ())


def _label(visits: Sequence[_Visit]) -> str:
    """The shapes that are best known stand for the rest, which the details list."""
    shapes = [each for each in dict.fromkeys(map(_shapes, visits)) if each != "?"]
    shapes = [each for each in shapes if "?" not in each] or shapes
    parts = [" | ".join(shapes) if len(shapes) < 3 else f"{shapes[0]} … {shapes[-1]}"]
    weights = [_weights(visit.layer) for visit in visits]
    if max(weights)[0] >= _MANY_WEIGHTS:
        count, size = max(weights)
        most = "up to " * (len(set(weights)) > 1)
        parts.append(f"{most}{count:,} weights, {format_bytes(size)}")
    sizes = {_sample_bytes(visit.outputs) for visit in visits}
    if max(sizes) >= _LARGE_SAMPLE and any(visit.layer.kind != "op" for visit in visits):
        parts.append(f"{'up to ' * (len(sizes) > 1)}{format_bytes(max(sizes))} a sample")
    return f"→ {' · '.join(parts)}"


def _details(visits: Sequence[_Visit]) -> str:
    lines = list(dict.fromkeys(map(_described, visits)))
    if len(lines) > _MOST_LISTED:
        lines[_MOST_LISTED:] = [f"and {len(lines) - _MOST_LISTED:,} more"]
    claims = {each.claim: None for visit in visits for each in visit.span.origin.assumptions}
    return "\n".join([*lines, *(f"This assumes that {claim}." for claim in claims)])


def _described(visit: _Visit) -> str:
    count, size = _weights(visit.layer)
    weights = f", with {count:,} weights ({format_bytes(size)})" if count else ""
    return f"{visit.layer.type} gives {_shapes(visit)}{weights}"


def _shapes(visit: _Visit) -> str:
    shapes = ", ".join(format_shape(tensor.shape) for tensor in visit.outputs) or "?"
    return f"[{shapes}]" if len(visit.outputs) > 1 else shapes


def _weights(layer: Layer) -> tuple[int, int]:
    """Their number and their bytes; 0 if they are not known."""
    count = or_none(layer.params) or 0
    weights = {weight for each in layer.family() for weight in each.weights} if count else set()
    return count, sum(map(weight_bytes, weights))


def _sample_bytes(outputs: Sequence[Tensor]) -> int:
    """0 if they are not known."""
    sizes = []
    for tensor in outputs:
        shape = or_none(tensor.shape) or ()
        is_batch = bool(shape) and shape[0] is None
        sizes.append(or_none(byte_count(shape[1:], tensor.dtype)) or 0 if is_batch else 0)
    return sum(sizes) if all(sizes) else 0
