"""Checking one program again and again while it is written, in an editor or a notebook."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from kerlint.frontends.source.syntax.document import Document, document_from_text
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
from kerlint.workspace.files import Dependency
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
    """The settings, and what the program imports and reads, are kept until one of them changes."""

    def __init__(self, load_settings: Callable[[], Settings]) -> None:
        self._load_settings = load_settings
        self._linter: Linter | None = None
        self._watched = WatchList()

    def is_stale(self, buffers: Mapping[str, str]) -> bool:
        """Whether the same text may now give another result."""
        return self._watched.has_changed(buffers)

    def check(self, document: Document, buffers: Mapping[str, str]) -> Check:
        """`buffers` are unsaved texts by absolute path. Raises `KerlintError` for bad settings."""
        start = time.time_ns()
        linter, self._linter = self._linter, None  # one that has failed is not used again
        if linter is None or self.is_stale(buffers):
            linter = self._new_linter(document.path, start)
        linter.workspace.buffers = dict(buffers)
        with linter.workspace.recording() as dependencies:
            try:
                result, facts = lint_document(document, linter)
            finally:
                self._watched.add(dependencies, buffers, start)
        if len(self._watched) <= len(dependencies) + _MOST_LEFT_OVER:
            self._linter = linter
        return Check(result, facts or Facts(), linter.settings, _Sources(document, buffers))

    def _new_linter(self, path: str, start: int) -> Linter:
        self._watched = WatchList()
        self._watched.add(_settings_files(path), {}, start)
        settings = self._load_settings()
        named = filter(None, (settings.rules, settings.baseline))
        self._watched.add((("contents", os.path.abspath(each)) for each in named), {}, start)
        linter = Linter(settings, {})
        linter.trees = _Trees(linter.resolver)
        return linter


def warm_up() -> None:
    """Import most of what checks need, so that the user does not wait for it at the first."""
    Rechecker(Settings).check(document_from_text(_SAMPLE, "sample.py"), {}).findings()


def _settings_files(path: str) -> Iterator[Dependency]:
    for start in (Path(os.path.abspath(path)).parent, Path.cwd()):
        yield from (("contents", str(folder / "pyproject.toml")) for folder in folders_up(start))


class _Trees(Trees):
    def of_linted(self, document: Document) -> list[Unit | Unreadable]:
        """Not kept, as the next check is of another text."""
        return parse(document)


class _Sources(Sources):
    def __init__(self, document: Document, buffers: Mapping[str, str]) -> None:
        super().__init__(buffers)
        self._checked = document

    def document(self, path: str) -> Document:
        return self._checked if path == self._checked.path else super().document(path)
