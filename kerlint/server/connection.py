"""The editor's messages, and when each is answered.

Edits are taken in at once, and files are checked one at a time on another thread. A check starts
from the newest text, so a burst of edits costs two, and what was overtaken is never shown.
"""

import asyncio
import gc
import logging
import os
import sys
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import field, replace
from functools import partial
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from kerlint import __version__
from kerlint.model.records import dataclass
from kerlint.runner.rechecking import warm_up
from kerlint.runner.settings import Settings
from kerlint.server import actions
from kerlint.server.analysis import Analysis, Analyst
from kerlint.server.diagnostics import diagnostics
from kerlint.server.files import OpenFile, opened_notebook, opened_script
from kerlint.server.hover import hover

T = TypeVar("T")

_POLL_SECONDS = 1.0  # few editors report changes to other files, and none outside their folders
_POLLS_IN_A_PAUSE = 3
_STACK_BYTES = 64 * 2**20
_YOUNG_OBJECTS = 50_000  # more than most checks make, so that few are interrupted to collect
_NOTEBOOKS = types.NotebookDocumentSyncOptions(
    [types.NotebookDocumentFilterWithNotebook("jupyter-notebook")]
)


@dataclass(eq=False)
class _Tab:
    file: OpenFile
    analyst: Analyst
    shown: Analysis | None = None
    published: dict[str, list[types.Diagnostic]] = field(default_factory=dict)  # by cell
    update: asyncio.Task[None] | None = None


class Server:
    """`load_settings` gives the settings for work on some paths."""

    def __init__(self, load_settings: Callable[[Iterable[str]], Settings]) -> None:
        self._load_settings = load_settings
        self._tabs: dict[str, _Tab] = {}
        self._worker = ThreadPoolExecutor(1)
        self._watcher: asyncio.Task[None] | None = None
        self._quiet_polls = 0  # since a file was last checked or closed
        self._status = 1  # as the protocol asks, unless the editor says that it is shutting down
        self._editor = LanguageServer("kerlint", __version__, notebook_document_sync=_NOTEBOOKS)
        syncing: dict[str, Callable[[Any], None]] = {
            types.TEXT_DOCUMENT_DID_OPEN: self._open_script,
            types.TEXT_DOCUMENT_DID_CHANGE: self._change_script,
            types.TEXT_DOCUMENT_DID_CLOSE: lambda params: self._close(params.text_document.uri),
            types.NOTEBOOK_DOCUMENT_DID_OPEN: self._open_notebook,
            types.NOTEBOOK_DOCUMENT_DID_CHANGE: self._change_notebook,
            types.NOTEBOOK_DOCUMENT_DID_CLOSE: lambda p: self._close(p.notebook_document.uri),
        }
        for method, handler in syncing.items():
            # pygls's own would keep a second copy of each text, and a future for every edit.
            del self._editor.protocol.fm.builtin_features[method]
            self._on(method, handler)
        self._on(types.INITIALIZED, self._start)
        self._on(types.SHUTDOWN, self._stop)
        self._on(types.TEXT_DOCUMENT_INLAY_HINT, partial(self._answer, _inlay_hints))
        self._on(types.TEXT_DOCUMENT_HOVER, partial(self._answer, hover))
        self._on(
            types.TEXT_DOCUMENT_CODE_ACTION,
            partial(self._answer, actions.code_actions),
            types.CodeActionOptions(actions.KINDS),
        )

    def serve(self) -> int:
        """Until the editor is done. Gives the exit code."""
        # It logs a traceback for each request that an edit overtakes. Faults go to the editor.
        logging.getLogger("pygls").setLevel(logging.CRITICAL)
        threading.stack_size(_STACK_BYTES)
        self._worker.submit(_prepare)
        with open(sys.stdout.fileno(), "wb", closefd=False) as output:  # pygls closes it
            self._editor.start_io(stdout=output)
        self._worker.shutdown(cancel_futures=True)
        return self._status

    def _on(self, method: str, handler: Callable[[Any], Any], options: object = None) -> None:
        self._editor.feature(method, options)(partial(handler))  # it sets attributes on the handler

    def _start(self, _: object) -> None:
        self._watcher = asyncio.create_task(self._watch())

    def _stop(self, _: object) -> None:
        self._tabs.clear()
        self._status = 0

    def _open_script(self, params: types.DidOpenTextDocumentParams) -> None:
        self._put(opened_script(params, self._editor.workspace.position_codec))

    def _open_notebook(self, params: types.DidOpenNotebookDocumentParams) -> None:
        self._put(opened_notebook(params, self._editor.workspace.position_codec))

    def _change_script(self, params: types.DidChangeTextDocumentParams) -> None:
        if tab := self._tabs.get(params.text_document.uri):
            self._put(tab.file.with_script_changes(params))

    def _change_notebook(self, params: types.DidChangeNotebookDocumentParams) -> None:
        if tab := self._tabs.get(params.notebook_document.uri):
            self._put(tab.file.with_notebook_changes(params, self._editor.workspace.position_codec))

    def _close(self, uri: str) -> None:
        if tab := self._tabs.pop(uri, None):
            self._quiet_polls = 0
            for cell in tab.published:
                self._editor.text_document_publish_diagnostics(
                    types.PublishDiagnosticsParams(cell, [])
                )

    def _put(self, file: OpenFile) -> None:
        if file.uri not in self._tabs:
            self._tabs[file.uri] = _Tab(file, Analyst(partial(self._settings_for, file.path)))
        self._tabs[file.uri].file = file
        self._update(self._tabs[file.uri])

    def _settings_for(self, path: str) -> Settings:
        """The editor's folders stand for those that are named on a command line."""
        workspace = self._editor.workspace
        uris = [*(each.uri for each in list(workspace.folders.values())), workspace.root_uri or ""]
        folders = dict.fromkeys(map(os.path.abspath, filter(None, map(to_fs_path, uris))))
        around = tuple(each for each in folders if path.startswith(os.path.join(each, "")))
        return replace(self._load_settings([path]), folders=around)

    async def _watch(self) -> None:
        """What checks leave behind may hold whole tables, so it is freed once typing pauses."""
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            for tab in list(self._tabs.values()):
                await asyncio.wait([self._update(tab)])
            self._quiet_polls += 1
            if self._quiet_polls == _POLLS_IN_A_PAUSE:
                await self._in_turn(gc.collect)

    def _update(self, tab: _Tab) -> asyncio.Task[None]:
        """It ends once the editor has been told of the newest text."""
        if tab.update is None or tab.update.done():
            tab.update = asyncio.create_task(self._catch_up(tab))
        return tab.update

    async def _catch_up(self, tab: _Tab) -> None:
        while self._is_open(tab):
            analysis = await self._in_turn(self._analyse, tab)
            if analysis.file is tab.file and self._is_open(tab):
                return self._publish(tab, analysis)
        return None

    def _is_open(self, tab: _Tab) -> bool:
        return self._tabs.get(tab.file.uri) is tab

    def _analyse(self, tab: _Tab) -> Analysis:
        files = [each.file for each in list(self._tabs.values())]
        scripts = (each for each in files if each.uri.startswith("file:") and not each.is_notebook)
        buffers = {each.path: each.texts[0].source for each in scripts}
        return tab.analyst.analysis_of(tab.file, buffers)

    def _in_turn(self, work: Callable[..., T], *arguments: object) -> asyncio.Future[T]:
        return asyncio.wrap_future(self._worker.submit(work, *arguments))

    def _publish(self, tab: _Tab, analysis: Analysis) -> None:
        before, tab.shown, file = tab.shown, analysis, analysis.file
        if analysis is before:
            return
        self._quiet_polls = 0
        found: dict[str, list[types.Diagnostic]] = {text.uri: [] for text in file.texts}
        for each in diagnostics(analysis):
            found[each.text.uri].append(each.diagnostic)
        edited = {text.uri for text in set(file.texts) - set(before.file.texts if before else ())}
        version = None if file.is_notebook else file.version
        for uri in found | tab.published:
            if uri in edited or found.get(uri) != tab.published.get(uri):
                self._editor.text_document_publish_diagnostics(
                    types.PublishDiagnosticsParams(uri, found.get(uri, []), version)
                )
        tab.published = found
        # An editor asks by itself only for the hints of the text that it has changed.
        others = found.keys() - edited
        if before and any(before.hints.get(uri) != analysis.hints.get(uri) for uri in others):
            abilities = self._editor.client_capabilities.workspace
            if abilities and abilities.inlay_hint and abilities.inlay_hint.refresh_support:
                self._editor.workspace_inlay_hint_refresh(None)

    async def _answer(self, question: Callable[[Analysis, Any], T], params: Any) -> T | None:
        uri = params.text_document.uri
        tabs = (t for t in self._tabs.values() if any(text.uri == uri for text in t.file.texts))
        if (tab := next(tabs, None)) is None:
            return None
        asked_about = tab.file
        await asyncio.shield(self._update(tab))
        if tab.shown is None or tab.shown.file.texts != asked_about.texts:
            raise JsonRpcContentModified
        return await self._in_turn(question, tab.shown, params)


def _inlay_hints(analysis: Analysis, params: types.InlayHintParams) -> list[types.InlayHint]:
    uri = params.text_document.uri
    text = next(each for each in analysis.file.texts if each.uri == uri)
    placed = ((text.position(hint.line, hint.column), hint) for hint in analysis.hints.get(uri, ()))
    return [
        types.InlayHint(at, hint.label, types.InlayHintKind.Type, None, hint.details, True)
        for at, hint in placed
        if params.range.start <= at <= params.range.end
    ]


def _prepare() -> None:
    warm_up()
    gc.collect()
    gc.freeze()  # a full collection would go through all that was imported, in the midst of a check
    gc.set_threshold(_YOUNG_OBJECTS, 1, 1)
