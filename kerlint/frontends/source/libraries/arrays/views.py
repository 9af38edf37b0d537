"""Arrays and tables that may share their memory, so that a write to one changes another."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

from kerlint.model.columns import Column, OtherColumns
from kerlint.model.data import Array

from ...python.runtime import Runtime
from ...syntax.idioms import is_in_condition
from .describing import ArrayLike

V = TypeVar("V", bound="View")

_MOST_VIEWS = 200


class View(ArrayLike):
    def __init__(self) -> None:
        self._views: list[View] = [self]

    @property
    def rooted(self) -> Array:
        """With a lineage, so that its parts are known to belong together."""
        raise NotImplementedError

    @property
    def fed(self) -> Array:
        """What Keras makes of it."""
        return self.rooted

    def learn(self, vm: Runtime, array: Array) -> None:
        """Take this as what is known of it."""
        raise NotImplementedError

    def blur(self, vm: Runtime, origins: frozenset[object] | None, moved_only: bool) -> None:
        """Another view was written to: in the columns of these origins, or else anywhere."""
        raise NotImplementedError

    def share(self, view: V) -> V:
        # The first few are the ones that a program keeps; the latest are those of a loop.
        del self._views[_MOST_VIEWS // 2 : -_MOST_VIEWS // 2]
        self._views.append(view)
        view._views = self._views
        return view

    def tell(self, view: View) -> None:
        """The view belongs to others, and hears of writes to this one too."""
        if view._views is not self._views:
            self._views.append(view)

    def changed(self, vm: Runtime, written: Iterable[Column], moved_only: bool = False) -> None:
        """These of its columns are written to; with none, any part of it may be."""
        vm.spend(len(self._views) // 10)
        origins = _origins(written)
        for view in self._views:
            theirs = _origins(view.array.columns) if origins else None
            if view is not self and not (origins and theirs and origins.isdisjoint(theirs)):
                view.blur(vm, origins, moved_only)


def note_tested_for_gaps(vm: Runtime, value: object) -> None:
    """Data that an `if` tests for NaN may be used only where it has none."""
    if isinstance(value, View) and is_in_condition(vm.site):
        faulty = [each for each in value.array.columns if each.non_finite]
        if faulty:
            value.changed(vm, faulty)
            value.blur(vm, _origins(faulty), moved_only=False)


def _origins(columns: Iterable[Column]) -> frozenset[object] | None:
    """`None` unless each is a column that a file or a table has by its name."""
    found = frozenset(each.origin if each.name is not None else None for each in columns)
    vague = None in found or any(isinstance(each, OtherColumns) for each in found)
    return None if vague or not found else found
