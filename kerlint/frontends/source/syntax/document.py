"""A script or a notebook, as cells of plain Python."""

from __future__ import annotations

import ast
import os
from typing import TYPE_CHECKING

from kerlint.model.errors import KerlintError
from kerlint.model.lazy import lazy
from kerlint.model.records import dataclass
from kerlint.workspace.files import Workspace
from kerlint.workspace.text import with_plain_line_ends

from .lexing import has_more_tokens
from .magics import as_python, cell_as_python
from .parsing import parse
from .prefilter import mentions_keras

if TYPE_CHECKING:
    from kerlint.model.events.structure import Unreadable

    from .notebook import Output

MAX_SCRIPT_BYTES = 16 * 2**20
MAX_NOTEBOOK_BYTES = 256 * 2**20
MAX_TOKENS = 500_000  # the trees take up to a kilobyte for each


@dataclass(frozen=True)
class Cell:
    """`code` is what Python parses: it has the user's lines and columns, and "\\n" line ends."""

    number: int | None  # None in a script
    code: str
    written: str = ""  # as the user has it, magics and all
    output: Output | None = None

    @property
    def commands(self) -> list[str]:
        """Its shell lines and magics."""
        if self.written == self.code:
            return []
        pairs = zip(self.written.split("\n"), self.lines, strict=False)
        return [written for written, code in pairs if written != code]

    @lazy
    def lines(self) -> list[str]:
        return self.code.split("\n")


@dataclass(frozen=True)
class Document:
    path: str
    cells: tuple[Cell, ...]
    problems: tuple[Unreadable, ...] = ()  # met while decoding

    @lazy
    def mentions_keras(self) -> bool:
        return any(mentions_keras(cell.code) for cell in self.cells)


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def is_test_file(path: str) -> bool:
    name = os.path.basename(path)
    return name.endswith(("_test.py", "_tests.py")) or (name[:5], name[-3:]) == ("test_", ".py")


def read_document(path: str, workspace: Workspace | None = None) -> Document:
    """Raises `OSError` only."""
    return document_from_text((workspace or Workspace()).text(path, size_limit(path)), path)


def document_from_text(text: str, path: str) -> Document:
    try:
        if len(text) > size_limit(path):
            raise KerlintError(f"the file is larger than the limit of {size_limit(path) >> 20} MiB")
        text = with_plain_line_ends(text)
        return _notebook(text, path) if is_notebook(path) else _script(text, path)
    except KerlintError as error:
        # What a damaged notebook held cannot be told, so it is always worth a word.
        matters = is_notebook(path) or mentions_keras(text)
        return Document(path, (), (_unreadable(str(error), path),) if matters else ())


def parse_cell(cell: Cell, path: str) -> ast.Module | Unreadable:
    try:
        return parse(cell.code)
    except SyntaxError as error:
        return _unreadable(error.msg, path, cell.number, error.lineno, error.offset)


def size_limit(path: str) -> int:
    return MAX_NOTEBOOK_BYTES if is_notebook(path) else MAX_SCRIPT_BYTES


def _script(text: str, path: str) -> Document:
    _check_length(text)
    return Document(path, (Cell(None, as_python(text), text),))


def _notebook(text: str, path: str) -> Document:
    from .notebook import code_cells

    found = list(code_cells(text))
    sources = {number: code for number, code, _ in found}
    _check_length("\n".join(filter(None, sources.values())))
    cells = [
        Cell(number, cell_as_python(code), code, output) for number, code, output in found if code
    ]
    problems = [
        _unreadable("the cell is damaged: its source is not text", path, number)
        for number, code in sources.items()
        if code is None
    ]
    return Document(path, tuple(cells), tuple(problems[:1]))


def _check_length(code: str) -> None:
    if len(code) > MAX_SCRIPT_BYTES:
        raise KerlintError(f"the code is larger than the limit of {MAX_SCRIPT_BYTES >> 20} MiB")
    if has_more_tokens(code, MAX_TOKENS):
        raise KerlintError(f"the code is longer than the limit of {MAX_TOKENS:,} tokens")


def _unreadable(
    reason: str, path: str, cell: int | None = None, line: int | None = 1, column: int | None = 1
) -> Unreadable:
    from kerlint.model.events.structure import Unreadable
    from kerlint.model.span import Span

    return Unreadable(reason, Span(path, line, column, cell=cell))
