"""The small steps of editing one document, each of which leaves the text around it as it is."""

import ast
from collections.abc import Collection, Iterator, Sequence
from typing import TypeVar

from kerlint.frontends.source.syntax.bindings import Bindings
from kerlint.frontends.source.syntax.document import Document
from kerlint.frontends.source.syntax.lexing import comments_in
from kerlint.frontends.source.syntax.outline import Outline, Placed
from kerlint.model.finding import Edit
from kerlint.model.lazy import lazy
from kerlint.model.span import Span

from .flow import Flow

N = TypeVar("N", bound=ast.AST)


class Unfixable(Exception):
    """The code is not written in a way that the change is sure to suit."""


def require(condition: object) -> None:
    if not condition:
        raise Unfixable


def expect(node: object, kind: type[N]) -> N:
    if not isinstance(node, kind):
        raise Unfixable
    return node


class Editor:
    def __init__(self, document: Document) -> None:
        self.outline = Outline(document)

    @lazy
    def bindings(self) -> Bindings:
        return Bindings(self.outline)

    @lazy
    def flow(self) -> Flow:
        return Flow(self.outline, self.bindings)

    def node(self, span: Span) -> Placed:
        node = self.outline.at(span) if span.path == self.outline.path else None
        if node is None or isinstance(node, ast.Starred) or getattr(node, "arg", "") is None:
            raise Unfixable  # or it is one of `*args` or `**options`, and written elsewhere
        return node

    def value(self, span: Span) -> ast.expr:
        node = self.node(span)
        return node.value if isinstance(node, ast.keyword) else expect(node, ast.expr)

    def edit(self, near: ast.AST, start: int, end: int, text: str) -> Edit:
        outline, cell = self.outline, self.outline.cell(near)
        first, last = outline.position(cell, start), outline.position(cell, end)
        for line in range(first[0], last[0] + (last[1] > 1)):
            # Invisible characters were taken out before parsing, so columns have moved.
            require(len(outline.written_line(cell, line)) == len(cell.lines[line - 1]))
        return Edit(outline.path, cell.number, *first, *last, text)

    def replace(self, node: Placed, text: str) -> Edit:
        require(not any(comments_in(self.outline.text(node))))
        return self.edit(node, self.outline.start(node), self.outline.end(node), text)

    def insert(self, near: ast.AST, offset: int, text: str) -> Edit:
        return self.edit(near, offset, offset, text)

    def rename_attribute(self, node: ast.Attribute, new: str) -> Edit:
        end = self.outline.end(node)
        return self.edit(node, end - len(node.attr), end, new)

    def insert_statement(self, before: ast.stmt, text: str) -> Edit:
        start, indent = self.outline.start(before), self.outline.indent(before)
        if indent is None:  # after a colon or a semicolon
            return self.insert(before, start, f"{text}; ")
        return self.insert(before, start - len(indent), f"{indent}{text}\n")

    def remove_statement(self, statement: ast.stmt) -> Edit:
        """A comment on its line stays."""
        outline, code = self.outline, self.outline.cell(statement).code
        start, end, indent = (
            outline.start(statement),
            outline.end(statement),
            outline.indent(statement),
        )
        after = _after_spaces(code, end)
        # Others in the block may be removed too, so its first statement stays as `pass`.
        needed = outline.block(statement)[0] is statement and indent != ""
        if needed or indent is None or code[after : after + 1] not in ("", "\n", "#"):
            return self.replace(statement, "pass")
        require(not any(comments_in(code[start:end])))
        if code[after : after + 1] == "#":
            return self.edit(statement, start, after, "")
        return self.edit(statement, start - len(indent), min(after + 1, len(code)), "")

    def extent(self, holder: Placed, item: Placed) -> tuple[int, int]:
        """Of an argument or an element, with the brackets of its own that it may have."""
        code = self.outline.cell(item).code
        start, end = self.outline.start(item), self.outline.end(item)
        require(end < self.outline.end(holder) or isinstance(item, ast.alias))  # `f(x for x in y)`
        for mark in _marks(code, end, self.outline.end(holder) - 1):
            if code[mark] != ")":
                break
            start, end = code.rindex("(", 0, start), mark + 1
        return start, end

    def remove_items(
        self, holder: Placed, items: Sequence[Placed], removed: Collection[Placed]
    ) -> Iterator[Edit]:
        """Arguments of a call, or names of an import. Comments between them stay."""
        code, limit = self.outline.cell(holder).code, self.outline.end(holder)
        bracketed, last_end = code[limit - 1] == ")", None
        ends_in_comma = any(
            code[m] == "," for m in _marks(code, self.outline.end(items[-1]), limit)
        )
        kept = [item for item in items if item not in removed]
        for item in items:
            start, end = self.extent(holder, item)
            if item in removed:
                require(not any(comments_in(code[start:end])))
                comma = next((m for m in _marks(code, end, limit) if code[m] == ","), None)
                require(comma is None or "#" not in code[end:comma])
                end = end if comma is None else comma + 1
                after, indent = _after_spaces(code, end), self.outline.indent(item)
                follows = last_end is not None and "#" not in code[last_end:start]
                is_last = not kept or self.outline.start(kept[-1]) < start
                if bracketed and indent is not None and code[after] == "\n":
                    start, end = start - len(indent), after + 1
                elif is_last and follows and last_end and not (bracketed and ends_in_comma):
                    start = last_end
                elif code[after : after + 1] == "\n":
                    start = max(len(code[:start].rstrip(" \t")), last_end or 0)
                elif code[after : after + 1] != "#" or indent is not None:
                    end = after
                yield self.edit(holder, start, end, "")
            last_end = end


def arguments(call: ast.Call) -> list[Placed]:
    given: list[Placed] = [*call.args, *call.keywords]
    return sorted(given, key=lambda each: (each.lineno, each.col_offset))


def _after_spaces(code: str, offset: int) -> int:
    while code[offset : offset + 1] in (" ", "\t"):
        offset += 1
    return offset


def _marks(code: str, start: int, end: int) -> Iterator[int]:
    """The offsets of the brackets and commas that come next, between one item and another."""
    while start < end:
        if code[start] == "#":
            start = code.index("\n", start)
        elif code[start] in "(),":
            yield start
        elif not code[start].isspace() and code[start] != "\\":
            return
        start += 1
