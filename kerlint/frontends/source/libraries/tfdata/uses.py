"""What becomes of a dataset, for events that depend on it.

The arms of an unknown condition are kept apart: a part that one arm trains on and a part that the
other arm scores are no leak.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import Literal, TypeAlias

from kerlint.model.events.pipelines import RandomnessCached, ReshuffledSplit, Use
from kerlint.model.records import dataclass
from kerlint.model.span import Span
from kerlint.model.unknown import Maybe

from ...python.runtime import Runtime
from ...python.values.base import Value

# What has happened on one way through the program: each dataset with a use, or `None` once made.
_Path: TypeAlias = frozenset[tuple[Hashable, Use | None]]

_MOST_PATHS = 16


def _fullest(paths: Iterable[_Path]) -> tuple[_Path, ...]:
    """Without those that another one goes on from."""
    distinct = dict.fromkeys(paths)
    kept = [path for path in distinct if not any(path < other for other in distinct)]
    return tuple(kept[:_MOST_PATHS])


def _uses(path: _Path, dataset: Hashable) -> frozenset[Use]:
    return frozenset(use for each, use in path if each == dataset and use)


@dataclass(frozen=True, eq=False)
class _Paths(Value):
    """Those that lead to the current statement."""

    each: tuple[_Path, ...] = (frozenset(),)

    def merge(self, vm: Runtime, other: object) -> object:
        return _Paths(_fullest(self.each + other.each)) if isinstance(other, _Paths) else self


class _History:
    """Calls `report` for each path once the whole program was followed."""

    def __init__(self, vm: Runtime, report: Callable[[_Path], None]) -> None:
        self._state = vm.heap.store(paths=_Paths())
        self._followed: tuple[_Path, ...] = ()  # a log: it has those of arms that have ended too
        self._report = report
        vm.at_end.append(self._finish)

    def note(self, vm: Runtime, dataset: Hashable, use: Use | None) -> None:
        before = self._state["paths"]
        if isinstance(before, _Paths) and any((dataset, use) not in path for path in before.each):
            after = _fullest(path | {(dataset, use)} for path in before.each)
            vm.heap.write(self._state, "paths", _Paths(after))
            self._followed = _fullest(self._followed + after)

    def _finish(self) -> None:
        for path in self._followed:
            self._report(path)


@dataclass(frozen=True)
class Watcher:
    """It is told of each use of a dataset, and of those that are made from it."""

    history: _History
    dataset: Hashable

    def note(self, vm: Runtime, use: Use | None) -> Watcher:
        self.history.note(vm, self.dataset, use)
        return self


def watch_cache(vm: Runtime, step: Literal["shuffle", "map"], how: str, at: Span) -> Watcher:
    """For a `cache` that comes after a random step."""
    span = vm.span

    def report(path: _Path) -> None:
        vm.emit(RandomnessCached(step, how, at, span, _uses(path, span)))

    return Watcher(_History(vm, report), span).note(vm, None)


class Shuffle:
    """It draws a new order for each pass. A `take` and a `skip` of one count are a split."""

    def __init__(self, vm: Runtime, by_loader: bool = False) -> None:
        self.span, self.by_loader = vm.span, by_loader
        self._history = _History(vm, lambda path: self._report(vm, path))
        self._cuts: list[_Cut] = []  # a log: the history says which of them a path has

    def watch_cut(
        self, vm: Runtime, source: Value, method: str, count: Maybe[int], total: Maybe[float]
    ) -> Watcher:
        cut = _Cut(source, method, count, total, vm.span)
        if cut not in self._cuts:
            self._cuts.append(cut)
        return Watcher(self._history, cut).note(vm, None)

    def _report(self, vm: Runtime, path: _Path) -> None:
        cuts = [cut for cut in self._cuts if (cut, None) in path]
        for take in (cut for cut in cuts if cut.method == "take"):
            for skip in cuts:
                if (skip.method, skip.source, skip.count) == ("skip", take.source, take.count):
                    places = self.span, self.by_loader, take.span, skip.span
                    uses = _uses(path, take), _uses(path, skip)
                    vm.emit(ReshuffledSplit(*places, take.count, take.total, *uses))


@dataclass(frozen=True)
class _Cut:
    source: Value
    method: str  # "take" or "skip"
    count: Maybe[int]
    total: Maybe[float]  # the elements of the source
    span: Span
