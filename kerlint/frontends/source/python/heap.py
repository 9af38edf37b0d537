"""Mutable state that can be rolled back, so that both arms of a condition start alike."""

from __future__ import annotations

from typing import Any

from kerlint.model.records import dataclass

MISSING: Any = object()


class Store(dict[Any, object]):
    """Variables, attributes or any other state. Change it only through `Heap.write`."""

    __slots__ = ("born",)
    born: int


@dataclass(slots=True)
class Change:
    store: Store
    key: object
    before: object
    after: object = MISSING


class Trial:
    """A block whose changes to what existed before it are undone at its end, and left listed."""

    __slots__ = ("_heap", "_outer", "changes", "serial")

    def __init__(self, heap: Heap, serial: int) -> None:
        self._heap, self._outer, self.serial = heap, heap.open_trial, serial
        self.changes: dict[tuple[int, object], Change] = {}

    def __enter__(self) -> Trial:
        self._heap.open_trial = self
        return self

    def __exit__(self, *failure: object) -> None:
        self._heap.open_trial = self._outer
        for change in self.changes.values():
            change.after = change.store.get(change.key, MISSING)
            if change.before is MISSING:
                change.store.pop(change.key, None)
            else:
                change.store[change.key] = change.before


class Heap:
    def __init__(self) -> None:
        self.open_trial: Trial | None = None  # the innermost
        self._serial = 0

    def store(self, **initial: object) -> Store:
        store = Store(initial)
        store.born = self._serial
        return store

    def lasting_store(self, **initial: object) -> Store:
        """For state that is made on demand, but stands for something that was always there."""
        store = Store(initial)
        store.born = 0
        return store

    def write(self, store: Store, key: object, value: object) -> None:
        """Writing `MISSING` deletes."""
        trial = self.open_trial
        if trial is not None and store.born < trial.serial:
            slot = (id(store), key)
            if slot not in trial.changes:
                trial.changes[slot] = Change(store, key, store.get(key, MISSING))
        if value is MISSING:
            store.pop(key, None)
        else:
            store[key] = value

    def trial(self) -> Trial:
        self._serial += 1
        return Trial(self, self._serial)
