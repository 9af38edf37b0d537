"""The text at the places that findings name."""

import os
from collections.abc import Mapping

from kerlint.model.finding import Finding, Related
from kerlint.workspace.files import Workspace

from .document import Document, document_from_text, is_notebook, size_limit
from .lexing import comments_in

_LONGEST_ANCHOR = 200


class Sources:
    """Reads each file once. `texts` stand in for files that are not on disk, or not saved yet."""

    def __init__(self, texts: Mapping[str, str] | None = None) -> None:
        self.texts = texts or {}
        self.workspace = Workspace(self.texts)
        self._documents: dict[str, Document] = {}
        self._lines: dict[str, dict[int | None, list[str]]] = {}
        self._raw_lines: dict[str, dict[int, list[int]]] = {}

    def document(self, path: str) -> Document:
        if path not in self._documents:
            self._documents[path] = document_from_text(self.text(path), path)
        return self._documents[path]

    def line(self, at: Finding | Related) -> str:
        """As the user wrote it; empty if it is not known."""
        if not at.path or not at.line:
            return ""
        if at.path not in self._lines:
            cells = self.document(at.path).cells
            self._lines[at.path] = {cell.number: cell.written.split("\n") for cell in cells}
        return "".join(self._lines[at.path].get(at.cell, [])[at.line - 1 : at.line])

    def anchor(self, finding: Finding) -> str:
        """The finding's line without what moving it, formatting it or commenting on it changes."""
        line = self.line(finding)
        for comment in comments_in(line):
            line = line[: comment.column - 1]
        return "".join(line.split()).replace('"', "'").rstrip(",")[:_LONGEST_ANCHOR]

    def file_line(self, at: Finding | Related) -> int:
        """The line in the file as stored: for a notebook, in its JSON."""
        if not at.path or not at.cell or not is_notebook(at.path):
            return at.line or 1
        if at.path not in self._raw_lines:
            from .notebook import raw_lines

            sound = bool(self.document(at.path).cells)
            self._raw_lines[at.path] = raw_lines(self.text(at.path)) if sound else {}
        lines = self._raw_lines[at.path].get(at.cell) or [1]
        return lines[min(at.line or 1, len(lines)) - 1]

    def stored(self, path: str) -> bytes:
        """Empty if it cannot be read."""
        if self.workspace.kind(os.path.abspath(path)) != "file":
            return b""
        try:
            return self.workspace.bytes_of(path, size_limit(path))
        except OSError:
            return b""

    def exists(self, path: str) -> bool:
        return self.workspace.kind(os.path.abspath(path)) is not None

    def text(self, path: str) -> str:
        """Empty if it cannot be read."""
        if self.workspace.kind(os.path.abspath(path)) != "file":
            return ""  # a pipe can be read only once
        try:
            return self.workspace.text(path, size_limit(path))
        except OSError:
            return ""
