"""A parsed script or cell, and the places of its nodes."""

from collections.abc import Callable
from typing import Any, TypeVar

from astroid import nodes

from kerlint.model.events.structure import Unreadable
from kerlint.model.origin import PROGRAM, Origin
from kerlint.model.span import Span

from .document import Cell, Document, parse_cell
from .rebuilding import rebuild

N = TypeVar("N", bound=nodes.NodeNG)
T = TypeVar("T")

_BLOCKS = (nodes.ClassDef, nodes.FunctionDef, nodes.For, nodes.While)


class Unit:
    """A script, or one cell of a notebook."""

    def __init__(self, path: str, cell: Cell, statements: list[nodes.NodeNG]) -> None:
        self.path, self.cell, self.statements = path, cell, statements
        self._ascii = cell.code.isascii()
        self._encoded = b""
        self._counted = (0, 0, 0)  # a line, an offset in bytes, and in characters
        self._places: dict[nodes.NodeNG, Span] = {}
        self._answers: dict[object, Any] = {}

    def ask(self, query: Callable[[N], T], node: N) -> T:
        """What depends on a node alone is worked out once."""
        key = query, node
        if key not in self._answers:
            self._answers[key] = query(node)
        answer: T = self._answers[key]
        return answer

    def span(
        self, node: nodes.NodeNG, caller: Span | None = None, origin: Origin = PROGRAM
    ) -> Span:
        last = self._places.get(node)
        if last is None:
            line, start, end_line, end = self._place(node)
        elif last.caller is caller and last.origin is origin:
            return last
        else:
            line, start, end_line, end = last.line, last.column, last.end_line, last.end_column
        span = Span(self.path, line, start, end_line, end, self.cell.number, caller, origin)
        self._places[node] = span
        return span

    def _place(self, node: nodes.NodeNG) -> tuple[int | None, ...]:
        line, start = node.lineno or 1, node.col_offset or 0
        end_line, end = node.end_lineno or line, node.end_col_offset or start
        if type(node) is nodes.Call:
            method = node.func
            # In a chain of methods, each has its own line.
            if type(method) is nodes.Attribute and method.end_lineno != line:
                line = method.end_lineno or line
                start = (method.end_col_offset or 0) - len(method.attrname.encode())
        elif isinstance(node, _BLOCKS):
            end_line, end = line, len(self._line(line).encode(errors="replace"))
        if not self._ascii:
            start, end = self._characters(line, start), self._characters(end_line, end)
        return line, start + 1, end_line, end + 1

    def _line(self, number: int) -> str:
        lines = self.cell.lines
        return lines[number - 1] if 0 < number <= len(lines) else ""

    def _characters(self, line: int, offset: int) -> int:
        """Python counts columns in UTF-8 bytes."""
        text = self._line(line)
        if text.isascii():
            return min(offset, len(text))
        known_line, known_offset, count = self._counted
        if known_line != line:
            self._encoded, known_offset, count = text.encode(errors="replace"), 0, 0
        # Counting on from the last place keeps one very long line from costing its square.
        low, high = sorted((known_offset, offset))
        between = len(self._encoded[low:high].decode(errors="ignore"))
        count += between if offset >= known_offset else -between
        self._counted = (line, offset, count)
        return count


def parse(document: Document) -> list[Unit | Unreadable]:
    """One entry a cell, in order."""
    return [_parse(cell, document.path) for cell in document.cells]


def _parse(cell: Cell, path: str) -> Unit | Unreadable:
    tree = parse_cell(cell, path)
    if isinstance(tree, Unreadable):
        return tree
    try:
        return Unit(path, cell, rebuild(tree, path).body)
    except RecursionError:
        return Unreadable("an expression is nested too deeply", Span(path, 1, 1, cell=cell.number))
