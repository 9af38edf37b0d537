"""The result cache. Whatever goes wrong with it costs time, and nothing else."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING, Any

from kerlint.runner.cache.encoding import decode, encode
from kerlint.runner.cache.installation import installation
from kerlint.runner.cache.store import Store
from kerlint.runner.outcome import Outcome
from kerlint.runner.settings import Settings
from kerlint.workspace.stamps import Dependency, stamp

if TYPE_CHECKING:
    from kerlint.runner.one_file import FileResult

DEFAULT_FOLDER = ".kerlint_cache"

# Every other setting is part of the key.
_WITHOUT_EFFECT = (
    *("format", "fail_on", "exit_zero", "statistics", "quiet", "baseline", "unsafe_fixes"),
    *("jobs", "cache_dir", "no_cache"),
)


class Cache:
    """For one run. It holds the outcome of a list of files, and the result of each file.

    Each is stored with the stamps of all that it depended on, and is good while they are the same.
    """

    def __init__(self, settings: Settings) -> None:
        self._store = Store(settings.cache_dir or os.path.join(settings.root, DEFAULT_FOLDER))
        names = [each.name for each in fields(settings) if each.name not in _WITHOUT_EFFECT]
        self._key = (
            installation(),
            [getattr(settings, name) for name in names],
            settings.rules and stamp(("contents", settings.rules)),
            os.getcwd(),
            os.path.expanduser("~"),
        )
        self._stamp = cache(stamp)
        self._good: dict[str, dict[str, FileResult]] = {}  # by folder and path

    def outcome(self, files: Sequence[str]) -> Outcome | None:
        stored = self._store.read((self._key, "outcome", files))
        if stored is None or any(self._stamp((q, p)) != was for q, p, was in stored["stamps"]):
            return None
        outcome: Outcome = decode(stored["outcome"])
        return outcome

    def keep_outcome(
        self, files: Sequence[str], outcome: Outcome, stamps: Iterable[Mapping[Dependency, str]]
    ) -> None:
        if not outcome.errors:
            rows = _rows(set(chain.from_iterable(each.items() for each in stamps)))
            stored = {"stamps": rows, "outcome": encode(outcome)}
            self._store.write((self._key, "outcome", files), stored)
            self._store.prune()

    def result(self, path: str) -> FileResult | None:
        """Its `stamps` stand for its dependencies."""
        return self._results_in(os.path.dirname(path)).get(path)

    def keep_results(self, results: Iterable[FileResult]) -> None:
        """The files of a folder are stored together, as they depend on much the same."""
        changed = set()
        for result in results:
            if not result.error:
                changed.add(folder := os.path.dirname(result.path))
                self._results_in(folder)[result.path] = result
        for folder in changed:
            self._store.write((self._key, "results", folder), _packed(self._good[folder].values()))
        if changed:
            self._store.prune()

    def _results_in(self, folder: str) -> dict[str, FileResult]:
        if folder not in self._good:
            stored = self._store.read((self._key, "results", folder))
            self._good[folder] = {each.path: each for each in self._unpacked(stored)}
        return self._good[folder]

    def _unpacked(self, stored: Any) -> Iterable[FileResult]:
        if stored is None:
            return
        table = [((question, path), was) for question, path, was in stored["stamps"]]
        stale = {row for row, (each, was) in enumerate(table) if self._stamp(each) != was}
        for rows, result in stored["results"]:
            if stale.isdisjoint(rows):
                yield replace(decode(result), stamps=dict(map(table.__getitem__, rows)))


def _packed(results: Iterable[FileResult]) -> dict[str, object]:
    table: dict[tuple[Dependency, str], int] = {}
    packed = [
        (
            [table.setdefault(each, len(table)) for each in result.stamps.items()],
            encode(replace(result, dependencies=set(), stamps={})),
        )
        for result in results
    ]
    return {"stamps": _rows(table), "results": packed}


def _rows(stamps: Iterable[tuple[Dependency, str]]) -> list[tuple[str, str, str]]:
    return [(question, path, was) for (question, path), was in stamps]
