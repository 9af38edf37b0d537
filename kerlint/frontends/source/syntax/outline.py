"""A document as an editor needs it: the node at a place, what holds it, and where its text lies.

The trees are Python's own, which are quick to make and keep every position.
"""

import ast
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import TypeAlias

from kerlint.model.lazy import lazy
from kerlint.model.span import Span

from .document import Cell, Document, parse_cell

Placed: TypeAlias = ast.stmt | ast.expr | ast.keyword | ast.alias

_LEAVES = frozenset({ast.Name, ast.Constant})


class Outline:
    """Offsets count the characters of a cell's code. Cells that do not parse are left out."""

    def __init__(self, document: Document) -> None:
        self.path = document.path
        self._cells: dict[ast.AST, Cell] = {}
        self._parents: dict[ast.AST, ast.AST] = {}
        self._line_starts: dict[int | None, list[int]] = {}
        for cell in document.cells:
            if isinstance(tree := parse_cell(cell, document.path), ast.Module):
                lengths = (len(line) + 1 for line in cell.lines)
                self._line_starts[cell.number] = list(accumulate(lengths, initial=0))
                self._cells.update(dict.fromkeys(self._walk(tree), cell))

    def _walk(self, tree: ast.Module) -> list[ast.AST]:
        """As `ast.walk`, but several times as fast, and it notes each node's parent."""
        found: list[ast.AST] = [tree]
        for node in found:
            for name in () if type(node) in _LEAVES else node._fields:
                value = getattr(node, name)
                for child in value if type(value) is list else (value,):
                    if isinstance(child, ast.AST) and name != "ctx":
                        self._parents[child] = node
                        found.append(child)
        return found

    @property
    def nodes(self) -> Iterator[ast.AST]:
        return iter(self._cells)

    def cell(self, node: ast.AST) -> Cell:
        return self._cells[node]

    def parent(self, node: ast.AST) -> ast.AST | None:
        return self._parents.get(node)

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        """The node and all that hold it, innermost first."""
        holder: ast.AST | None = node
        while holder is not None:
            yield holder
            holder = self.parent(holder)

    def statement(self, node: ast.AST) -> ast.stmt:
        return next(each for each in self.around(node) if isinstance(each, ast.stmt))

    def block(self, statement: ast.stmt) -> list[ast.stmt]:
        holder = self._parents[statement]
        blocks = (getattr(holder, field, []) for field in ("body", "orelse", "finalbody"))
        return next(block for block in blocks if statement in block)

    def at(self, span: Span) -> Placed | None:
        """The expression, keyword argument or import that a span stands for."""
        for node in self._by_last_line.get((span.cell, span.end_line), ()):
            cell = self._cells[node]
            starts = [self.start(node)]
            if isinstance(node, ast.Call) and isinstance(method := node.func, ast.Attribute):
                starts.append(self.end(method) - len(method.attr))  # as a chain of methods has it
            if self.position(cell, self.end(node))[1] == span.end_column and any(
                self.position(cell, start) == (span.line, span.column) for start in starts
            ):
                return node if self._is_where_it_says(node) else None
        return None

    def start(self, node: Placed) -> int:
        return self._offset(self._cells[node], node.lineno, node.col_offset)

    def end(self, node: Placed) -> int:
        return self._offset(self._cells[node], node.end_lineno or 1, node.end_col_offset or 0)

    def order(self, node: Placed) -> tuple[int, int]:
        return self._cells[node].number or 0, self.start(node)

    def text(self, node: Placed) -> str:
        return self._cells[node].code[self.start(node) : self.end(node)]

    def position(self, cell: Cell, offset: int) -> tuple[int, int]:
        """The line and the column, from 1."""
        starts = self._line_starts[cell.number]
        line = bisect_right(starts, offset)
        return line, offset - starts[line - 1] + 1

    def written_line(self, cell: Cell, line: int) -> str:
        return self._written[cell.number][line - 1]

    def indent(self, node: Placed) -> str | None:
        """What stands before it on its line, as the user wrote it, if that is only spaces."""
        cell = self._cells[node]
        line, column = self.position(cell, self.start(node))
        before = self.written_line(cell, line)[: column - 1]
        continued = line > 1 and cell.lines[line - 2].endswith("\\")
        return None if before.strip() or continued else before

    def f_string(self, node: ast.AST) -> ast.JoinedStr | None:
        """The outermost one that holds the node."""
        holders = [each for each in self.around(node) if isinstance(each, ast.JoinedStr)]
        return holders[-1] if holders and holders[-1] is not node else None

    @lazy
    def _written(self) -> dict[int | None, list[str]]:
        cells = {cell.number: cell for cell in self._cells.values()}
        return {number: cell.written.split("\n") for number, cell in cells.items()}

    @lazy
    def _by_last_line(self) -> dict[object, list[Placed]]:
        found: dict[object, list[Placed]] = {}
        for node, cell in self._cells.items():
            if isinstance(node, (ast.expr, ast.keyword, ast.Import, ast.ImportFrom)):
                found.setdefault((cell.number, node.end_lineno), []).append(node)
        return found

    def _offset(self, cell: Cell, line: int, column: int) -> int:
        """Python counts columns in UTF-8 bytes."""
        text = cell.lines[line - 1]
        if not text.isascii():
            column = len(text.encode(errors="replace")[:column].decode(errors="ignore"))
        return self._line_starts[cell.number][line - 1] + column

    def _is_where_it_says(self, node: Placed) -> bool:
        """Python 3.11 misplaces some of what stands in an f-string."""
        if self.f_string(node) is None:
            return True
        try:
            call = ast.parse(f"f({self.text(node)})", mode="eval").body
        except SyntaxError:
            return False
        return ast.dump(node) in map(ast.dump, ast.iter_child_nodes(call))
