"""Syntax trees. The only place where astroid builds one, and it is never asked to infer.

`astroid.parse` and inference read and import the libraries that a program uses, which takes
seconds for TensorFlow; `TreeRebuilder` only converts the tree that it is given.
"""

from __future__ import annotations

import ast
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from astroid import nodes
from astroid.manager import AstroidManager
from astroid.rebuilder import TreeRebuilder

from kerlint.frontends.source.document import Cell, Document, parse_cell
from kerlint.model.events.structure import Unreadable
from kerlint.model.span import Guard, Span


class _Rebuilder(TreeRebuilder):
    """Leaves each function's body until it is run: most of an imported module never is."""

    def __init__(self) -> None:
        super().__init__(AstroidManager())
        self.bodies: dict[nodes.NodeNG, list[ast.stmt]] = {}
        self.yields = 0

    def visit_functiondef(self, node: Any, parent: nodes.NodeNG) -> nodes.FunctionDef:
        body, node.body = node.body, []
        function = super().visit_functiondef(node, parent)
        self.bodies[function] = body
        return function

    def visit_yield(self, node: ast.Yield, parent: nodes.NodeNG) -> nodes.NodeNG:
        self.yields += 1
        return super().visit_yield(node, parent)

    def visit_yieldfrom(self, node: ast.YieldFrom, parent: nodes.NodeNG) -> nodes.NodeNG:
        self.yields += 1
        return super().visit_yieldfrom(node, parent)


@dataclass(eq=False)
class Unit:
    """A script, or one cell of a notebook."""

    path: str
    cell: Cell
    statements: list[nodes.NodeNG]
    _rebuilder: _Rebuilder
    _generators: set[nodes.NodeNG] = field(default_factory=set)
    _encoded: bytes = b""
    _counted: tuple[int, int, int] = (0, 0, 0)  # a line, an offset in bytes, and in characters
    _places: dict[nodes.NodeNG, tuple[int, int, int, int]] = field(default_factory=dict)

    def body_of(self, function: nodes.FunctionDef) -> list[nodes.NodeNG]:
        rebuilder = self._rebuilder
        if function in rebuilder.bodies:
            before = rebuilder.yields
            function.body = [rebuilder.visit(each, function) for each in rebuilder.bodies[function]]
            del rebuilder.bodies[function]
            if rebuilder.yields > before:
                self._generators.add(function)
        return function.body

    def is_generator(self, function: nodes.FunctionDef) -> bool:
        self.body_of(function)
        return function in self._generators

    def text_of(self, node: nodes.NodeNG) -> str:
        """The whole lines that a node stands on."""
        return "\n".join(self.cell.lines[(node.lineno or 1) - 1 : node.end_lineno])

    def span(self, node: nodes.NodeNG, caller: Span | None = None, guard: Guard = None) -> Span:
        place = self._places.get(node) or self._places.setdefault(node, self._place(node))
        return Span(self.path, *place, self.cell.number, caller, guard)

    def _place(self, node: nodes.NodeNG) -> tuple[int, int, int, int]:
        line, start = node.lineno or 1, node.col_offset or 0
        end_line, end = node.end_lineno or line, node.end_col_offset or start
        if isinstance(node, nodes.Call) and isinstance(method := node.func, nodes.Attribute):
            if method.end_lineno != line:  # in a chain of methods, each has its own line
                line = method.end_lineno or line
                start = (method.end_col_offset or 0) - len(method.attrname.encode())
        elif isinstance(node, nodes.ClassDef | nodes.FunctionDef | nodes.For | nodes.While):
            end_line, end = line, len(self._line(line).encode(errors="replace"))
        if not self._ascii:
            start, end = self._characters(line, start), self._characters(end_line, end)
        return line, start + 1, end_line, end + 1

    @cached_property
    def _ascii(self) -> bool:
        return self.cell.code.isascii()

    def _line(self, number: int) -> str:
        return self.cell.lines[number - 1] if 0 < number <= len(self.cell.lines) else ""

    def _characters(self, line: int, offset: int) -> int:
        """Python counts columns in UTF-8 bytes."""
        known_line, known_offset, count = self._counted
        if known_line != line:
            self._encoded, known_offset, count = self._line(line).encode(errors="replace"), 0, 0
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
    rebuilder = _Rebuilder()
    try:
        module = rebuilder.visit_module(tree, "", path, package=False)
    except RecursionError:
        return Unreadable("an expression is nested too deeply", Span(path, 1, 1, cell=cell.number))
    return Unit(path, cell, module.body, rebuilder)
