"""Checking one program again and again while it is written, in an editor or a notebook."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from kerlint.frontends.source.syntax.document import Cell, Document, document_from_text
from kerlint.frontends.source.syntax.sources import Sources
from kerlint.frontends.source.syntax.tree import Unit, parse
from kerlint.frontends.source.syntax.trees import Trees
from kerlint.model.events.structure import Unreadable
from kerlint.model.facts import Facts
from kerlint.model.finding import Finding
from kerlint.model.records import dataclass
from kerlint.runner.many_files import join_results
from kerlint.runner.one_file import FileResult, Linter, lint_document
from kerlint.runner.settings import Settings, folders_up
from kerlint.workspace.watching import WatchList

_MOST_LEFT_OVER = 200  # files that earlier versions of the text asked for, and this one does not
_SAMPLE = """
import keras, numpy, pandas, sklearn.model_selection, tensorflow
x, _ = sklearn.model_selection.train_test_split(pandas.DataFrame(numpy.zeros((8, 2))))
model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1, activation="softmax")])
model.compile(keras.optimizers.Adam(lr=0.01), "mse")
model.fit(tensorflow.data.Dataset.from_tensor_slices((x, x)).batch(2))
keras.layers.Dense(1)(model.outputs[0])
"""


@dataclass(frozen=True)
class Check:
    result: FileResult  # before suppression
    facts: Facts
    settings: Settings
    sources: Sources

    def findings(self, wanted: Callable[[Finding], bool] = lambda _: True) -> list[Finding]:
        """As `kerlint check` would report them, if only the wanted ones had been found."""
        groups = ([e for e in group if wanted(e.finding)] for group in self.result.occurrences)
        result = replace(self.result, occurrences=list(filter(None, groups)))
        return list(join_results([result], self.settings, self.sources).findings)


class Rechecker:
    """For one path. The settings, imports and data are kept until one of them changes."""

    def __init__(self, load_settings: Callable[[], Settings]) -> None:
        self._load_settings = load_settings
        self._linter: Linter | None = None
        self._watched = WatchList()

    def is_stale(self, buffers: Mapping[str, str]) -> bool:
        """Whether the same text may now give another result."""
        return self._watched.has_changed(buffers)

    def check(self, document: Document, buffers: Mapping[str, str]) -> Check:
        """`buffers` are unsaved texts by absolute path. Raises `KerlintError` for bad settings."""
        linter, self._linter = self._linter, None  # one that has failed is not used again
        if linter is None or self.is_stale(buffers):
            linter = self._new_linter(document.path)
        self._watched.buffers = linter.workspace.buffers = dict(buffers)
        with linter.workspace.recording() as dependencies:
            result, facts = lint_document(document, linter)
        if len(self._watched.stamps) <= len(dependencies) + _MOST_LEFT_OVER:
            self._linter = linter
        return Check(result, facts or Facts(), linter.settings, _Sources(document, buffers))

    def _new_linter(self, path: str) -> Linter:
        self._watched = watched = WatchList()
        for folder in (*folders_up(Path(os.path.abspath(path)).parent), *folders_up(Path.cwd())):
            watched.add(str(folder / "pyproject.toml"))
        settings = self._load_settings()
        for name in filter(None, (settings.rules, settings.baseline)):
            watched.add(name)
        linter = Linter(settings, {})
        linter.workspace.stamps, linter.trees = watched.stamps, _Trees(linter.resolver)
        return linter


def warm_up() -> None:
    """Import most of what checks need, so that the user does not wait for it at the first."""
    Rechecker(Settings).check(document_from_text(_SAMPLE, "sample.py"), {}).findings()


class _Trees(Trees):
    """Of the text that is checked, only the latest cells are kept. Most are in the next one too."""

    _cells: Mapping[Cell, Unit | Unreadable] = {}

    def of_linted(self, document: Document) -> list[Unit | Unreadable]:
        new = tuple(cell for cell in document.cells if cell not in self._cells)
        parsed = {**self._cells, **dict(zip(new, parse(Document(document.path, new)), strict=True))}
        self._cells = {cell: parsed[cell] for cell in document.cells}
        return list(self._cells.values())


class _Sources(Sources):
    def __init__(self, document: Document, buffers: Mapping[str, str]) -> None:
        super().__init__(buffers)
        self._checked = document

    def document(self, path: str) -> Document:
        return self._checked if path == self._checked.path else super().document(path)
