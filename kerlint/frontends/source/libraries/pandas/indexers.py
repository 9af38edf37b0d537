"""Reading a part of a table: `table[...]`, `loc` and `iloc`."""

from __future__ import annotations

from kerlint.model.data import Array
from kerlint.model.records import dataclass
from kerlint.model.unknown import UNKNOWN, Unknown

from ...python.runtime import Runtime
from ...python.values.base import Value
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownString, UnknownValue, is_integer
from ..arrays import algebra, columns, picking, rows
from ..arrays.arguments import column_count
from ..arrays.describing import has_axes
from ..arrays.views import View
from . import frames
from .labels import Labels, Picked, names_in
from .tables import Table

_ALL = slice(None)


def item(vm: Runtime, table: Table, key: object) -> object:
    if isinstance(key, slice):
        by_place = all(each is None or is_integer(each) for each in (key.start, key.stop))
        return table.part(vm, rows.sliced(table.array, key) if by_place else _thinned(table.array))
    if isinstance(key, View):
        if key.array.dtype != "bool" or not frames.is_series(key.array):
            return table.unknown(vm)  # it may as well hold the names of columns
        return table.like(vm, _by_mask(table, key))
    return UnknownValue(harmless=True) if table.is_series else _by_name(vm, table, key)


def _thinned(array: Array) -> Array:
    return algebra.filtered(algebra.with_rows(array, UNKNOWN))


def _by_mask(table: Table, mask: View) -> Array:
    paired = not isinstance(mask, Table) or table.is_paired(mask)
    return rows.masked(table.array, mask.array) if paired else _thinned(table.array)


def _by_name(vm: Runtime, table: Table, key: object) -> object:
    names = None if isinstance(key, tuple) else names_in(vm, key)
    if names is None:
        if isinstance(key, UnknownString):
            return table.part(vm, frames.series(table.array, columns.unknown(UNKNOWN)))
        listed = isinstance(key, (ListValue, Labels))
        return table.unknown(vm) if listed else UnknownValue(harmless=True)
    table.expect(vm, names)
    if (wider := frames.having(table.array, names)) is not table.array:
        table.learn(vm, wider)
    if len(set(names)) < len(names) or not names:
        return table.like(vm, frames.with_columns(table.array, [frames.others()], len(names)))
    picked = frames.selected(table.array, names)
    if isinstance(key, (str, int)):
        return table.part(vm, frames.series(picked, picked.columns[0]))
    return table.like(vm, picked)


@dataclass(eq=False)
class Indexer(Value):
    table: Table
    name: str  # "iloc", "loc", or one of those that are not followed

    def parts(self) -> tuple[object, ...]:
        return (self.table,)

    def item(self, vm: Runtime, key: object) -> object:
        first, second = key if isinstance(key, tuple) and len(key) == 2 else (key, _ALL)
        table = self.table
        if self.name not in ("iloc", "loc") or (table.is_series and second != _ALL):
            return UnknownValue(harmless=True)
        part = table if second == _ALL else self._columns(vm, second)
        array = self._rows(vm, part, first) if isinstance(part, Table) else None
        if array is None:
            return self._one_row(vm, part, first)
        return table.part(vm, array)

    def _one_row(self, vm: Runtime, part: object, key: object) -> object:
        """A write to it may reach the table, but its cells are of several columns."""
        if (
            not isinstance(part, Table)
            or part.is_series
            or not (self.name == "iloc" and is_integer(key))
        ):
            return UnknownValue(harmless=True)
        return self.table.share(
            Table(vm, frames.unknown_series(vm.span, frames.width_of(part.array)))
        )

    def _rows(self, vm: Runtime, table: Table, key: object) -> Array | None:
        array = table.array
        if isinstance(key, View) and key.array.dtype == "bool" and frames.is_series(key.array):
            return _by_mask(table, key)
        if key == _ALL or (self.name == "iloc" and isinstance(key, (slice, View))):
            if isinstance(key, View) and not has_axes(key.array):
                return None
            return picking.some_rows(vm, array, key) or _thinned(array)
        several = isinstance(key, (slice, ListValue, range, Table))
        return _thinned(array) if several else None

    def _columns(self, vm: Runtime, key: object) -> object:
        table, array = self.table, self.table.array
        if isinstance(key, Picked) and list(key.among) == frames.names_of(array):
            return _by_name(vm, table, Labels(key.names))
        if self.name == "loc":
            return self._between(vm, key) if isinstance(key, slice) else _by_name(vm, table, key)
        width = frames.width_of(array)
        places = picking.positions(vm, key, width) if isinstance(width, int) else None
        if places and frames.is_closed(array) and len(set(places)) == len(places):
            kept = [array.columns[at] for at in places]
            flat = type(key) is int
            return table.like(
                vm, frames.series(array, kept[0]) if flat else frames.with_columns(array, kept)
            )
        if is_integer(key):
            return table.like(vm, frames.series(array, columns.unknown(UNKNOWN)))
        if not isinstance(key, (slice, ListValue, range)):
            return UnknownValue(harmless=True)
        count = (
            len(places) if places else UNKNOWN if isinstance(width, int) else column_count(vm, key)
        )
        return table.like(vm, frames.with_columns(array, [frames.others()], count))

    def _between(self, vm: Runtime, key: slice) -> Table:
        """A slice of names has both of its ends."""
        array = self.table.array
        names = frames.names_of(array) or []
        ends = [each for each in (key.start, key.stop) if each is not None]
        if (
            not names
            or key.step is not None
            or any(isinstance(e, Unknown) or e not in names for e in ends)
        ):
            return self.table.like(vm, frames.with_columns(array, [frames.others()]))
        start = 0 if key.start is None else names.index(key.start)
        stop = None if key.stop is None else names.index(key.stop) + 1
        return self.table.like(
            vm, frames.with_columns(array, array.columns[start:stop] or [frames.others()])
        )

    def assign_item(self, vm: Runtime, key: object, value: object) -> None:
        from . import assignment

        vm.escape(value)
        assignment.assign_part(vm, self.table, self.name, key, value)
