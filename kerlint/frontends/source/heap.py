"""Mutable state that can be rolled back, so that both arms of a condition start alike."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

MISSING: Any = object()


class Store(dict[Any, object]):
    """Variables, attributes or any other state. Change it only through `Heap.write`."""

    __slots__ = ("born",)
    born: int


@dataclass
class Change:
    store: Store
    key: object
    before: object
    after: object = MISSING


@dataclass
class Trial:
    """The changes made in one arm to what existed before it."""

    serial: int
    changes: dict[tuple[int, object], Change] = field(default_factory=dict)


class Heap:
    def __init__(self) -> None:
        self._trials: list[Trial] = []
        self._serial = 0

    def store(self, **initial: object) -> Store:
        store = Store(initial)
        store.born = self._serial
        return store

    def write(self, store: Store, key: object, value: object) -> None:
        """Writing `MISSING` deletes."""
        if self._trials and store.born < (trial := self._trials[-1]).serial:
            slot = (id(store), key)
            if slot not in trial.changes:
                trial.changes[slot] = Change(store, key, store.get(key, MISSING))
        _put(store, key, value)

    @contextmanager
    def trial(self) -> Iterator[Trial]:
        """Undo the block's changes at its end, and leave them listed in the trial."""
        self._serial += 1
        trial = Trial(self._serial)
        self._trials.append(trial)
        try:
            yield trial
        finally:
            self._trials.pop()
            for change in trial.changes.values():
                change.after = change.store.get(change.key, MISSING)
                _put(change.store, change.key, change.before)

    @contextmanager
    def for_good(self) -> Iterator[None]:
        """No open trial undoes the block's changes."""
        trials, self._trials = self._trials, []
        try:
            yield
        finally:
            self._trials = trials


def _put(store: Store, key: object, value: object) -> None:
    if value is MISSING:
        store.pop(key, None)
    else:
        store[key] = value
