"""Which part of a cell's saved output shows which variable."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, TypeAlias

from astroid import nodes

from kerlint.model.records import dataclass

from .notebook import Output
from .site import Site, variable_name
from .tree import Unit

Aspect: TypeAlias = Literal[
    "value", "shape", "axis", "length", "rows", "info", "counts", "unique", "classes"
]

_METHODS: dict[str, Aspect] = {
    "head": "rows", "tail": "rows", "sample": "rows", "info": "info", "value_counts": "counts",
    "unique": "unique", "nunique": "classes",
}  # fmt: skip
_NUMBER = r"(\d{1,15})"
_PATTERNS = dict.fromkeys(("axis", "length", "classes"), _NUMBER) | {
    "shape": r"(?:TensorShape\(\[|\()(\d{1,15}(?:, \d{1,15})*),?\]?\)"
}
_LONGEST_LINE = 300
_MOST_WILDCARDS = 2  # each multiplies the time that a match may take
_LOADERS = ("_from_directory", "_from_dataframe")  # as their names end


@dataclass(frozen=True)
class Shown:
    """What a statement shows of a variable, or of one of its columns."""

    variable: str
    column: str | None
    aspect: Aspect
    axis: int = 0
    text: str = ""
    labelled: bool = True  # False for a bare number among lines that other code may have printed


_Piece: TypeAlias = str | Shown | None  # literal text, a known expression, or any other


def shown_in(unit: Unit, output: Output) -> dict[nodes.NodeNG, list[Shown]]:
    """For the statements at the top of the cell. What could come from two of them is left out."""
    found: dict[nodes.NodeNG, list[Shown]] = defaultdict(list)
    values = [each for each in unit.statements if isinstance(each, nodes.Expr)]
    for statement, shown in (*_printed(values, output.printed), *_blocks(unit, values, output)):
        found[statement].append(shown)
    if output.result and unit.statements[-1:] == values[-1:] != []:
        found[values[-1]] += _result(values[-1].value, output.result)
    return found


def _result(node: nodes.NodeNG, text: str) -> list[Shown]:
    pieces: list[_Piece] = [shown := _subject(node)]
    if shown and shown.aspect not in _PATTERNS:
        return [replace(shown, text=text)]
    if isinstance(node, nodes.Tuple):
        items = [_subject(each) for each in node.get_children()]
        pieces = ["(", *[piece for each in items for piece in (", ", each)][1:], ")"]
    # NumPy 2 spells a number with its type.
    line = re.sub(r"np\.int\d+\((\d+)\)", r"\1", " ".join(text[: _LONGEST_LINE + 1].split()))
    pattern = _pattern(pieces, labelled=True)
    match = re.fullmatch(pattern, line) if pattern else None
    return _filled(pieces, match, labelled=True) if match else []


def _calls(statements: Sequence[nodes.Expr], name: str) -> list[tuple[nodes.Expr, nodes.Call]]:
    calls = ((each, each.value) for each in statements if isinstance(each.value, nodes.Call))
    return [(each, call) for each, call in calls if variable_name(call.func) == name]


def _printed(statements: Sequence[nodes.Expr], text: str) -> Iterator[tuple[nodes.Expr, Shown]]:
    """Lines are paired with the calls of `print` that could give them, if there are as many."""
    by_pattern: dict[str, list[tuple[nodes.Expr, list[_Piece], bool]]] = defaultdict(list)
    for statement, call in _calls(statements, "print"):
        for pieces in _lines(call):
            labelled = any(isinstance(each, str) and re.search(r"\w", each) for each in pieces)
            if pattern := _pattern(pieces, labelled):
                by_pattern[pattern].append((statement, pieces, labelled))
    lines = (
        [line.strip() for line in text.split("\n") if len(line) <= _LONGEST_LINE]
        if by_pattern
        else []
    )
    for pattern, prints in list(by_pattern.items())[:50]:
        matches = list(filter(None, map(re.compile(pattern).fullmatch, lines)))
        if len(matches) == len(prints):
            for (statement, pieces, labelled), match in zip(prints, matches, strict=True):
                yield from ((statement, each) for each in _filled(pieces, match, labelled))


def _blocks(
    unit: Unit, statements: Sequence[nodes.Expr], output: Output
) -> Iterator[tuple[nodes.Expr, Shown]]:
    """Tables, which take several lines."""
    prints, displays = _calls(statements, "print"), _calls(statements, "display")
    first = {
        statement: _subject(call.args[0])
        for statement, call in (*prints, *displays)
        if len(call.args) == 1
    }
    subjects = [(each, first.get(each) or _subject(each.value)) for each in statements]
    infos = [(each, shown) for each, shown in subjects if shown and shown.aspect == "info"]
    _, *reports = re.split(r"<class 'pandas[\w.]*DataFrame'>", output.printed)
    pairs = list(zip(infos, reports, strict=True)) if len(infos) == len(reports) else []
    wholes = [(displays, output.displayed)]
    if len(prints) == 1 and not infos:
        every_call = (call for each in unit.statements for call in each.nodes_of_class(nodes.Call))
        if sum(variable_name(call.func) == "print" for call in every_call) == 1:
            wholes.append((prints, (output.printed,)))
    for calls, texts in wholes:
        for (statement, _), text in (
            zip(calls, texts, strict=True) if len(calls) == len(texts) else ()
        ):
            if (shown := first.get(statement)) and shown.aspect not in (*_PATTERNS, "info"):
                pairs.append(((statement, replace(shown, labelled=False)), text))
    return ((statement, replace(shown, text=text)) for (statement, shown), text in pairs)


def _lines(call: nodes.Call) -> list[list[_Piece]]:
    if call.keywords:
        return []
    lines: list[list[_Piece]] = [[]]
    for piece in [each for argument in call.args for each in (" ", *_pieces(argument))][1:]:
        first, *others = piece.split("\n") if isinstance(piece, str) else [piece]
        lines[-1].append(first)
        lines += ([each] for each in others)
    return lines


def _pieces(node: nodes.NodeNG) -> list[_Piece]:
    if isinstance(node, nodes.Const):
        return [node.value if isinstance(node.value, str) else None]
    if isinstance(node, nodes.JoinedStr):
        return [piece for each in node.values for piece in _pieces(each)]
    if isinstance(node, nodes.FormattedValue):
        return [_subject(node.value) if node.format_spec is None else None]
    if isinstance(node, nodes.BinOp) and node.op == "+" and _text(node.left) is not None:
        return [*_pieces(node.left), *_pieces(node.right)]
    if isinstance(node, nodes.Call) and variable_name(node.func) == "str" and len(node.args) == 1:
        return [_subject(node.args[0])]
    if isinstance(node, nodes.BinOp) and node.op == "%" and (text := _text(node.left)):
        given = (
            list(node.right.get_children()) if isinstance(node.right, nodes.Tuple) else [node.right]
        )
        return _interleaved(re.split("%[sdi]", text), given)
    method = node.func if isinstance(node, nodes.Call) else None
    if (
        isinstance(method, nodes.Attribute)
        and method.attrname == "format"
        and (text := _text(method.expr))
    ):
        return _interleaved(text.split("{}"), getattr(node, "args", ()))
    return [_subject(node)]


def _text(node: nodes.NodeNG) -> str | None:
    return node.value if isinstance(node, nodes.Const) and isinstance(node.value, str) else None


def _interleaved(texts: list[str], values: Sequence[nodes.NodeNG]) -> list[_Piece]:
    if len(texts) != len(values) + 1:
        return [None]
    return [
        texts[0],
        *(
            p
            for value, text in zip(values, texts[1:], strict=True)
            for p in (_subject(value), text)
        ),
    ]


def _pattern(pieces: Sequence[_Piece], labelled: bool) -> str | None:
    """`None` if the line shows nothing that is of use."""
    parts = []
    for piece in pieces:
        if isinstance(piece, str):
            parts.append(re.escape(piece))
        elif piece and piece.aspect == "value":
            parts.append(r"([^\s,]++)" if labelled else _NUMBER)
        else:
            parts.append(_PATTERNS.get(piece.aspect, "(.*)") if piece else ".*")
    wildcards = sum(".*" in part for part in parts)
    if (
        not any(isinstance(each, Shown) for each in pieces)
        or wildcards > _MOST_WILDCARDS * labelled
    ):
        return None
    return re.sub(r"^(\\\s)+|(\\\s)+$", "", "".join(parts)) if len(parts) < 40 else None


def _filled(pieces: Sequence[_Piece], match: re.Match[str], labelled: bool) -> list[Shown]:
    holes = (each for each in pieces if isinstance(each, Shown))
    return [
        replace(hole, text=text, labelled=labelled)
        for hole, text in zip(holes, match.groups(), strict=True)
    ]


def _subject(node: nodes.NodeNG) -> Shown | None:
    if isinstance(node, nodes.Call) and not node.keywords:
        return _of_call(node)
    if isinstance(node, nodes.Attribute) and node.attrname == "shape":
        return _of(node.expr, "shape")
    if (
        isinstance(node, nodes.Subscript)
        and isinstance(key := node.slice, nodes.Const)
        and type(key.value) is int
    ):
        whole = _subject(node.value)
        return (
            replace(whole, aspect="axis", axis=key.value)
            if whole and whole.aspect == "shape"
            else None
        )
    return _of(node, "value") if isinstance(node, nodes.Name) else None


def _of_call(call: nodes.Call) -> Shown | None:
    function = call.func
    name = function.attrname if isinstance(function, nodes.Attribute) else variable_name(function)
    if name in ("set", "unique", "shape") and len(call.args) == 1:
        return _of(call.args[0], "shape" if name == "shape" else "unique")
    if name == "len" and len(call.args) == 1:
        inner = _subject(call.args[0])
        distinct = inner and inner.aspect == "unique"
        return replace(inner, aspect="classes") if inner and distinct else Shown("", None, "length")
    aspect = _METHODS.get(name or "")
    plain = not call.args or aspect == "rows"
    return (
        _of(function.expr, aspect)
        if aspect and plain and isinstance(function, nodes.Attribute)
        else None
    )


def _of(node: nodes.NodeNG, aspect: Aspect) -> Shown:
    """Of anything but a variable or its column, it has the place in the line and no name."""
    column = None
    if isinstance(node, nodes.Subscript) and (column := _text(node.slice)):
        node = node.value
    elif isinstance(node, nodes.Attribute) and aspect in ("counts", "unique", "classes"):
        column = node.attrname
        node = node.expr
    return Shown(node.name if isinstance(node, nodes.Name) else "", column, aspect)


def loader_place(site: Site) -> tuple[int, int] | None:
    """Which of its cell's calls of a directory loader this is, and of how many."""

    def is_loader(node: nodes.Call) -> bool:
        return str(getattr(node.func, "attrname", getattr(node.func, "name", ""))).endswith(
            _LOADERS
        )

    plain = (each for each in site.unit.statements if isinstance(each, (nodes.Assign, nodes.Expr)))
    calls = [call for each in plain for call in each.nodes_of_class(nodes.Call) if is_loader(call)]
    return (calls.index(site.node), len(calls)) if site.node in calls else None
