"""A file that is being fixed. It is written only if no byte outside its edits changes."""

import ast
import os
import stat
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import TypeAlias

from kerlint.frontends.source.syntax.document import (
    Cell,
    Document,
    document_from_text,
    parse_cell,
)
from kerlint.frontends.source.syntax.stored import Stored
from kerlint.model.errors import KerlintError
from kerlint.model.finding import Edit
from kerlint.workspace.text import ENCODINGS, decode, with_plain_line_ends
from kerlint.workspace.writing import replace_file

Stamp: TypeAlias = tuple[int, int, int] | None

_CHANGED = "it changed while kerlint was at work"
# "utf_16" and "utf_32" would write a byte order mark of their own choice.
_EXACT_ENCODINGS = [
    *(name for name in ENCODINGS.split() if name not in ("utf_16", "utf_32")),
    *("utf_32_le", "utf_32_be"),
]


class Draft:
    """What goes wrong raises a `KerlintError` that says why the file is left alone."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path, self.data = path, data
        self.encoding = _encoding_of(data)
        self.original = self.text = data.decode(self.encoding)  # line ends and all
        self.written = False
        self._earlier: set[str] = set()

    @property
    def new_data(self) -> bytes:
        return self.text.encode(self.encoding)

    def apply(self, edits: Sequence[Edit]) -> None:
        before = document_from_text(self.text, self.path)
        try:
            text = Stored(self.path, self.text).edited(edits)
            text.encode(self.encoding)
        except (LookupError, UnicodeError):
            raise KerlintError(
                "its text is stored in a form that cannot be edited exactly"
            ) from None
        _check(before, document_from_text(text, self.path), edits)
        if text in self._earlier:
            raise KerlintError("its fixes undo each other")
        self._earlier.add(self.text)
        self.text = text

    def check_unchanged(self, stamp: Stamp) -> None:
        if stamp_of(self.path) != stamp or read_bytes(self.path) != self.data:
            raise KerlintError(_CHANGED)

    def write(self) -> None:
        try:
            replace_file(self.path, self.new_data)
        except OSError as error:
            raise KerlintError(f"it cannot be written: {error.strerror}") from error
        self.written = True


def stamp_of(path: str) -> Stamp:
    """It differs once the file has changed."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def read_bytes(path: str) -> bytes:
    if not os.path.isfile(path):
        raise KerlintError("it is not a regular file" if os.path.exists(path) else _CHANGED)
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise KerlintError(f"it cannot be read: {error.strerror}") from error


def check_writable(path: str) -> None:
    status = os.stat(path)
    if not status.st_mode & stat.S_IWUSR or not os.access(path, os.W_OK):
        raise KerlintError("it is read-only")
    if not os.access(os.path.dirname(os.path.realpath(path)), os.W_OK):
        raise KerlintError("its folder is read-only")
    if status.st_nlink > 1:
        raise KerlintError("it has other hard links, which would keep the old text")


def _encoding_of(data: bytes) -> str:
    """One that gives the text that was linted, and gives the same bytes back."""
    linted = decode(data)
    for encoding in _EXACT_ENCODINGS:
        with suppress(UnicodeError):
            text = data.decode(encoding)
            if with_plain_line_ends(text) == linted and text.encode(encoding) == data:
                return encoding
    raise KerlintError("no encoding that kerlint knows gives its bytes back; save it as UTF-8")


def _check(before: Document, after: Document, edits: Sequence[Edit]) -> None:
    """Each cell must hold just what the edits make of it, and still be sound."""
    cells = {cell.number: cell for cell in after.cells}
    for old in before.cells:
        own = [edit for edit in edits if edit.cell == old.number]
        new = cells.get(old.number, Cell(old.number, ""))
        if new.written != Stored("", old.written).edited(own):
            raise KerlintError("its text is stored in a form that cannot be edited exactly")
        if own and _soundness(new) < _soundness(old):
            raise KerlintError("the result would not parse; please report this")


def _soundness(cell: Cell) -> int:
    """1 if it parses, and 2 if it compiles too, which it does not with a keyword repeated."""
    tree = parse_cell(cell, "")
    if not isinstance(tree, ast.Module):
        return 0
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(tree, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except (SyntaxError, RecursionError):
        return 1
    return 2
