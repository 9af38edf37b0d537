"""Keys that pick whole rows or whole columns, which lose less than indexing does in general."""

from __future__ import annotations

from kerlint.model.copying import replace
from kerlint.model.data import Array
from kerlint.model.unknown import UNKNOWN

from ...python.runtime import Runtime
from . import algebra, columns, rows, tracking
from .describing import items_of
from .views import View

_ALL = slice(None)


def positions(vm: Runtime, key: object, width: int) -> list[int] | None:
    """The columns that a number, a list of them or a slice picks, where that is known."""
    if isinstance(key, slice):
        known = all(each is None or type(each) is int for each in (key.start, key.stop, key.step))
        return list(range(width)[key]) if known and key.step != 0 else None
    picks = (key,) if type(key) is int else items_of(vm, key)
    if picks is None or not all(type(at) is int and -width <= at < width for at in picks):
        return None
    return [int(at) % width for at in picks]


def some_rows(vm: Runtime, array: Array, key: object) -> Array | None:
    """By a slice, a mask or row numbers."""
    if isinstance(key, slice):
        return rows.sliced(array, key)
    if not isinstance(key, View) or not isinstance(key.array.shape, tuple):
        return None
    if len(key.array.shape) != 1 or not algebra.is_integer(key.array.dtype):
        return None
    if key.array.dtype == "bool":
        return rows.masked(array, key.array)
    return rows.gathered(array, key.array, key.rooted.lineage)


def refined(vm: Runtime, value: View, key: object, picked: Array) -> Array:
    """`picked` is what indexing gives by its general rules."""
    first, *others = key if isinstance(key, tuple) and key else (key,)
    array = value.rooted
    if not isinstance(array.shape, tuple) or not isinstance(picked.shape, tuple):
        return picked
    if len(array.columns) > 1 and len(array.shape) < 2:  # one sample
        return picked
    if len(others) == 1 and others[0] != _ALL:
        fancy = not isinstance(first, slice) and not isinstance(others[0], (slice, int))
        table = array.aligned and array.shape[1:] == (len(array.columns),) and not fancy
        places = positions(vm, others[0], len(array.columns)) if table else None
        if not places:
            return picked
        kept = [array.columns[at] for at in places]
        array = rows.some_columns(array, kept, flat=type(others[0]) is int)
    elif any(each != _ALL for each in others):
        return picked
    part = some_rows(vm, array, first)
    if part is None:
        return picked
    if not array.columns:
        return replace(picked, lineage=part.lineage, order=part.order, highest=part.highest)
    count = picked.rows if isinstance(picked.rows, int) else part.rows
    return replace(algebra.with_rows(part, count), trail=picked.trail)


def with_columns(vm: Runtime, array: Array, key: object, new: Array) -> Array | None:
    """The array once `new` was assigned to whole columns of it, as in `x[:, 2] = codes`."""
    table = array.aligned and array.shape == (array.rows, len(array.columns))
    if not (table and isinstance(key, tuple) and len(key) == 2 and key[0] == _ALL):
        return None
    places = positions(vm, key[1], len(array.columns))
    if not places:
        return None
    kept, fits = list(array.columns), new.aligned and len(new.columns) == len(places)
    for at, place in enumerate(places):
        column = columns.unknown(kept[place].name)
        if fits and rows.same_rows(array, new):
            column = replace(new.columns[at], name=kept[place].name)
        kept[place] = column if array.dtype == "object" else columns.cast(column, array.dtype)
    names = frozenset(kept[place].name for place in places)
    lineage = tracking.assigned(array.lineage, new.lineage, names)
    return algebra.restated(
        replace(array, encoding=UNKNOWN, order=None, lineage=lineage, scalings=()), kept
    )
