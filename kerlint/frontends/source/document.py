"""A script or a notebook, as cells of plain Python."""

import ast
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from kerlint.model.events.structure import Unreadable
from kerlint.model.span import Span


@dataclass(frozen=True)
class Cell:
    """`code` is what Python parses: it has the user's lines and columns, and "\\n" line ends."""

    number: int | None  # None in a script
    code: str

    @cached_property
    def lines(self) -> list[str]:
        return self.code.split("\n")


@dataclass(frozen=True)
class Document:
    path: str
    cells: tuple[Cell, ...]
    problems: tuple[Unreadable, ...] = ()  # met while decoding


def read_document(path: str) -> Document:
    """Raises `OSError` only."""
    return document_from_text(Path(path).read_text(encoding="utf-8", errors="replace"), path)


def document_from_text(text: str, path: str) -> Document:
    return Document(path, (Cell(None, text),))


def parse_cell(cell: Cell, path: str) -> ast.Module | Unreadable:
    try:
        return ast.parse(cell.code)
    except SyntaxError as error:
        return Unreadable(error.msg, Span(path, error.lineno, error.offset, cell=cell.number))
