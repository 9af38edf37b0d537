"""An editor without a screen: pygls's language client, and the texts that it has open."""

import asyncio
import sys
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

PATIENCE = 60  # seconds
EVERYWHERE = types.Range(types.Position(0, 0), types.Position(10**6, 0))


def units(text):
    return len(text.encode("utf-16-le")) // 2


def position(text, offset):
    return types.Position(text.count("\n", 0, offset), units(text[:offset].rpartition("\n")[2]))


def offset(text, at):
    lines = text.split("\n")
    within = lines[at.line].encode("utf-16-le")[: 2 * at.character].decode("utf-16-le")
    return sum(len(line) + 1 for line in lines[: at.line]) + len(within)


class Editor:
    def __init__(self, root, *options, encodings=None):
        self.texts, self.published, self.complaints, self.refreshes = {}, [], [], 0
        self._notebooks, self._version = {}, 0
        self.loop, self.client = asyncio.new_event_loop(), LanguageClient("editor", "1")
        on = self.client.feature
        on(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self.published.append(params))
        on(types.WINDOW_SHOW_MESSAGE)(lambda params: self.complaints.append(params.message))
        on(types.WORKSPACE_INLAY_HINT_REFRESH)(lambda _: self._refresh())
        self._wait(
            self.client.start_io(sys.executable, "-m", "kerlint", "server", *options, cwd=root)
        )
        self.process = self.client._server
        abilities = types.ClientCapabilities(
            workspace=types.WorkspaceClientCapabilities(
                inlay_hint=types.InlayHintWorkspaceClientCapabilities(refresh_support=True)
            ),
            general=types.GeneralClientCapabilities(position_encodings=encodings),
            notebook_document=types.NotebookDocumentClientCapabilities(
                types.NotebookDocumentSyncClientCapabilities()
            ),
        )
        start = types.InitializeParams(abilities, root_uri=Path(root).as_uri())
        self.capabilities = self._wait(self.client.initialize_async(start)).capabilities
        self.client.initialized(types.InitializedParams())

    def _refresh(self):
        self.refreshes += 1

    def _wait(self, answer):
        return self.loop.run_until_complete(asyncio.wait_for(answer, PATIENCE))

    def until(self, condition):
        """Without asking the server anything."""

        async def waiting():
            while not condition():
                await asyncio.sleep(0.01)

        self._wait(waiting())

    def quit(self):
        """The server's exit code, and what it has written to stderr."""
        self._wait(self.client.shutdown_async(None))
        self.client.exit(None)
        errors = self._wait(self.process.stderr.read())
        self._wait(self.client.stop())
        self.loop.close()
        return self.process.returncode, errors.decode()

    def _item(self, uri, text, language="python"):
        self.texts[uri] = text
        return types.TextDocumentItem(uri, language, self._version, text)

    def open(self, path, text):
        uri = path if isinstance(path, str) else path.as_uri()
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(self._item(uri, text)))
        return uri

    def close(self, uri):
        del self.texts[uri]
        document = types.TextDocumentIdentifier(uri)
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(document))

    def _cell(self, notebook, text):
        self._version += 1
        uri = f"{notebook.replace('file:', 'vscode-notebook-cell:')}#W{self._version}%3D"
        self._notebooks[uri] = notebook
        is_prose = text.startswith("# ")
        kind = types.NotebookCellKind.Markup if is_prose else types.NotebookCellKind.Code
        item = self._item(uri, text, "markdown" if is_prose else "python")
        return types.NotebookCell(kind, uri), item

    def open_notebook(self, path, *texts):
        """Gives the URIs of the cells. One that starts with "# " is Markdown."""
        cells, items = zip(*(self._cell(path.as_uri(), text) for text in texts), strict=True)
        notebook = types.NotebookDocument(path.as_uri(), "jupyter-notebook", 0, cells)
        self.client.notebook_document_did_open(types.DidOpenNotebookDocumentParams(notebook, items))
        return [item.uri for item in items]

    def splice(self, notebook, start, removed, *texts):
        """Put new cells in place of some. Gives their URIs."""
        added = [self._cell(notebook.as_uri(), text) for text in texts]
        structure = types.NotebookDocumentCellChangeStructure(
            types.NotebookCellArrayChange(start, len(removed), [cell for cell, _ in added]),
            did_open=[item for _, item in added],
            did_close=list(map(types.TextDocumentIdentifier, removed)),
        )
        self._change_notebook(notebook.as_uri(), structure=structure)
        return [item.uri for _, item in added]

    def _change_notebook(self, uri, **changes):
        notebook = types.VersionedNotebookDocumentIdentifier(self._version, uri)
        event = types.NotebookDocumentChangeEvent(
            cells=types.NotebookDocumentCellChanges(**changes)
        )
        self.client.notebook_document_did_change(
            types.DidChangeNotebookDocumentParams(notebook, event)
        )

    def replace(self, uri, old, new):
        text = self.texts[uri]
        start = text.index(old)
        self._edit(uri, types.Range(position(text, start), position(text, start + len(old))), new)

    def _edit(self, uri, where, new):
        text, self._version = self.texts[uri], self._version + 1
        self.texts[uri] = text[: offset(text, where.start)] + new + text[offset(text, where.end) :]
        document = types.VersionedTextDocumentIdentifier(self._version, uri)
        changes = [types.TextDocumentContentChangePartial(where, new)]
        if uri in self._notebooks:
            content = types.NotebookDocumentCellContentChanges(document, changes)
            self._change_notebook(self._notebooks[uri], text_content=[content])
        else:
            self.client.text_document_did_change(
                types.DidChangeTextDocumentParams(document, changes)
            )

    def hints(self, uri, where=EVERYWHERE):
        params = types.InlayHintParams(types.TextDocumentIdentifier(uri), where)
        return list(self._wait(self.client.text_document_inlay_hint_async(params)))

    def screen(self, uri):
        """The text, with each hint in it."""
        text = self.texts[uri]
        for hint in reversed(self.hints(uri)):
            at = offset(text, hint.position)
            text = f"{text[:at]}«{hint.label}»{text[at:]}"
        return text

    def shown(self, uri):
        """The diagnostics that have arrived so far."""
        return next((list(p.diagnostics) for p in reversed(self.published) if p.uri == uri), [])

    def diagnostics(self, uri):
        self.hints(uri)  # which are answered after the diagnostics of the same text
        return self.shown(uri)

    def underlined(self, uri):
        text = self.texts[uri]
        return [
            (each.code, text[offset(text, each.range.start) : offset(text, each.range.end)])
            for each in self.diagnostics(uri)
        ]

    def _at(self, uri, word):
        return position(self.texts[uri], self.texts[uri].index(word))

    def hover(self, uri, word):
        params = types.HoverParams(types.TextDocumentIdentifier(uri), self._at(uri, word))
        answer = self._wait(self.client.text_document_hover_async(params))
        return answer and answer.contents.value

    def actions(self, uri, word, only=None):
        at, context = self._at(uri, word), types.CodeActionContext([], only)
        params = types.CodeActionParams(
            types.TextDocumentIdentifier(uri), types.Range(at, at), context
        )
        answer = self._wait(self.client.text_document_code_action_async(params))
        return {action.title: action for action in answer}

    def apply(self, action):
        for uri, edits in action.edit.changes.items():
            for edit in reversed(edits):
                self._edit(uri, edit.range, edit.new_text)
