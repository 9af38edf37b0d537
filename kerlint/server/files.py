"""The files that are open in the editor. Each edit makes a new one, so a check can keep its own."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from dataclasses import replace

from lsprotocol import types
from pygls.uris import to_fs_path, urlparse
from pygls.workspace import PositionCodec

from kerlint.frontends.source.syntax.document import Document, document_from_text, is_notebook
from kerlint.model.lazy import lazy
from kerlint.model.paths import relative
from kerlint.model.records import dataclass
from kerlint.workspace.text import with_plain_line_ends

_SHADOW_FOLDER = ".virtual_documents"  # where JupyterLab says that a notebook's code is


@dataclass(frozen=True, eq=False)
class Text:
    """A script or a cell. Its own lines and columns count characters from 1, as findings do."""

    uri: str
    source: str  # with "\n" line ends
    is_python: bool
    line_end: str  # the editor's
    codec: PositionCodec  # for the units that the editor counts columns in

    @classmethod
    def opened(cls, item: types.TextDocumentItem, codec: PositionCodec) -> Text:
        line_end = "\r\n" if "\r\n" in item.text else "\n"
        source = with_plain_line_ends(item.text)
        return cls(item.uri, source, "python" in item.language_id, line_end, codec)

    @lazy
    def lines(self) -> list[str]:
        """pygls's own also end at a form feed, where neither Python's nor an editor's do."""
        return self.source.split("\n")

    def position(self, line: int, column: int) -> types.Position:
        line = min(line, len(self.lines))
        before = self.lines[line - 1][: column - 1]
        return types.Position(line - 1, self.codec.client_num_units(before))

    def range(self, line: int, column: int, end_line: int, end_column: int) -> types.Range:
        return types.Range(self.position(line, column), self.position(end_line, end_column))

    def range_of_line(self, line: int) -> types.Range:
        text = "".join(self.lines[line - 1 : line])
        return self.range(line, len(text) - len(text.lstrip()) + 1, line, len(text) + 1)

    def place(self, position: types.Position) -> tuple[int, int]:
        if position.line >= len(self.lines):
            return len(self.lines), len(self.lines[-1]) + 1
        line = [f"{self.lines[position.line]}\n"]
        within = self.codec.position_from_client_units(line, types.Position(0, position.character))
        return position.line + 1, min(within.character + 1, len(line[0]))

    def changed(self, changes: Sequence[types.TextDocumentContentChangeEvent]) -> Text:
        text = self
        for change in changes:
            source = with_plain_line_ends(change.text)
            if isinstance(change, types.TextDocumentContentChangePartial):
                start, end = map(text._offset, (change.range.start, change.range.end))
                source = text.source[:start] + source + text.source[end:]
            text = replace(text, source=source)
        return text

    def _offset(self, position: types.Position) -> int:
        line, column = self.place(position)
        return sum(map(len, self.lines[: line - 1])) + line - 1 + column - 1


@dataclass(frozen=True, eq=False)
class OpenFile:
    uri: str
    version: int
    texts: tuple[Text, ...]  # a script's one, or a notebook's cells, Markdown included
    is_notebook: bool = False

    @lazy
    def path(self) -> str:
        """Absolute. What has never been saved is taken to be in the working directory."""
        path = to_fs_path(self.uri) or os.path.basename(urlparse(self.uri)[2]) or "untitled"
        path = os.path.abspath(path).replace(f"{os.sep}{_SHADOW_FOLDER}{os.sep}", os.sep)
        return f"{path}.ipynb" if self.is_notebook and not is_notebook(path) else path

    @lazy
    def cells(self) -> dict[int | None, Text]:
        """By the numbers that findings give them."""
        return dict(enumerate(self.texts, 1)) if self.is_notebook else {None: self.texts[0]}

    def document(self) -> Document:
        path = relative(self.path)
        if not self.is_notebook:  # though its name may be a notebook's, as with Jupytext
            return replace(document_from_text(self.texts[0].source, "script.py"), path=path)
        cells = [
            {"cell_type": "code" if text.is_python else "raw", "source": text.source}
            for text in self.texts
        ]
        return document_from_text(json.dumps({"cells": cells}), path)

    def with_script_changes(self, params: types.DidChangeTextDocumentParams) -> OpenFile:
        text = self.texts[0].changed(params.content_changes)
        return replace(self, version=params.text_document.version, texts=(text,))

    def with_notebook_changes(
        self, params: types.DidChangeNotebookDocumentParams, codec: PositionCodec
    ) -> OpenFile:
        changes = params.change.cells or types.NotebookDocumentCellChanges()
        texts, order = {each.uri: each for each in self.texts}, [each.uri for each in self.texts]
        if structure := changes.structure:
            texts |= {item.uri: Text.opened(item, codec) for item in structure.did_open or ()}
            array = structure.array
            added = [cell.document for cell in array.cells or ()]
            order[array.start : array.start + array.delete_count] = added
        for each in changes.text_content or ():
            texts[each.document.uri] = texts[each.document.uri].changed(each.changes)
        version = params.notebook_document.version
        return replace(self, version=version, texts=tuple(texts[uri] for uri in order))


def opened_script(params: types.DidOpenTextDocumentParams, codec: PositionCodec) -> OpenFile:
    item = params.text_document
    return OpenFile(item.uri, item.version, (Text.opened(item, codec),))


def opened_notebook(params: types.DidOpenNotebookDocumentParams, codec: PositionCodec) -> OpenFile:
    notebook = params.notebook_document
    texts = {item.uri: Text.opened(item, codec) for item in params.cell_text_documents}
    in_order = tuple(texts[cell.document] for cell in notebook.cells)
    return OpenFile(notebook.uri, notebook.version, in_order, is_notebook=True)
