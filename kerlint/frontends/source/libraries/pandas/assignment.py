"""Writing to a table: whole columns, or some of their cells."""

from __future__ import annotations

from kerlint.model.columns import Column
from kerlint.model.copying import replace
from kerlint.model.data import Array
from kerlint.model.unknown import UNKNOWN

from ...python.runtime import Runtime
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownValue
from ..arrays import algebra, columns, picking, rows, tracking
from ..arrays.describing import described
from ..arrays.views import View
from . import frames
from .labels import names_in
from .tables import Table

_ALL = slice(None)


def columns_of(
    vm: Runtime, value: object, table: Table | None
) -> tuple[list[Column], Array] | None:
    """Those that a value gives when it is put into a table, and the array that it is."""
    if isinstance(value, Table) and table and not table.is_paired(value):
        return None  # rows that have no partner are filled with NaN
    array = described(vm, value)
    listed = vm.elements(value) if isinstance(value, (ListValue, tuple, range)) else None
    if isinstance(listed, tuple) and array.shape == (len(listed),):
        vm.spend(len(listed) // 10)
        return [columns.of_constants(None, listed)], array
    if not isinstance(array.shape, tuple) or len(array.shape) not in (1, 2):
        return None
    if array.aligned:
        kept = list(array.columns)
        if not isinstance(value, Table):  # an array has one type for all its columns
            typed = isinstance(array.dtype, str) and array.dtype != "object"
            kept = [
                columns.cast(c, array.dtype) if typed else replace(c, dtype=UNKNOWN) for c in kept
            ]
    elif array.shape[1:] in ((), (1,)):
        kept = [columns.of_array(array)]
    elif isinstance(width := array.shape[1], int) and 0 < width <= 1000:
        bound = algebra.bound(array.values)
        kept = [replace(columns.unknown(None, array.dtype), values=bound) for _ in range(width)]
    else:
        return None
    if table and not rows.same_rows(table.array, array):
        kept = [_by_place(each, table.array) for each in kept]
    return kept, array


def _by_place(column: Column, table: Array) -> Column:
    """It comes from other rows, so it stays paired with the table's only if both are in order."""
    cells = column.cells
    ordered = cells and cells.exact and all(c.cells.exact for c in table.columns if c.cells)
    return replace(column, origin=object(), cells=cells if ordered else None)


def with_values(vm: Runtime, table: Table, names: list[object], value: object) -> Array:
    array = table.array
    found = columns_of(vm, value, table)
    lineage = array.lineage
    if found and len(found[0]) == len(names):
        kept = [replace(each, name=name) for each, name in zip(found[0], names, strict=True)]
        lineage = tracking.assigned(lineage, found[1].lineage, frozenset(names))
    elif isinstance(value, (str, int, float)):
        constant = columns.thinned(columns.of_constants(None, [value]))
        kept = [replace(constant, name=name, origin=object()) for name in names]
    else:
        kept = list(map(columns.unknown, names))
        lineage = tracking.assigned(lineage, None, frozenset(names))
    array = replace(array, lineage=lineage, scalings=())
    for column in kept:
        array = frames.assigned(array, column)
    # An empty table takes its rows from the first column that it is given.
    return array if table.array.rows != 0 else frames.unknown(array.span)


def assign(vm: Runtime, table: Table, key: object, value: object) -> None:
    names = None if table.is_series or isinstance(key, tuple) else names_in(vm, key)
    if names:
        table.learn(vm, with_values(vm, table, names, value))
    elif isinstance(key, View) and key.array.dtype == "bool":
        table.overwrite(vm, frames.with_other_values(table.array))
    else:
        table.taint(vm)


def assign_part(vm: Runtime, table: Table, indexer: str, key: object, value: object) -> None:
    first, second = key if isinstance(key, tuple) and len(key) == 2 else (key, _ALL)
    array, names = table.array, _names(vm, table, indexer, second)
    masked = isinstance(first, View) and first.array.dtype == "bool"
    if indexer not in ("iloc", "iat") and not (masked or isinstance(first, slice)):
        # A label that is not in the index adds a row.
        array = algebra.filtered(algebra.with_rows(array, UNKNOWN))
        array = frames.each_column(array, frames.forgotten)
    if table.is_series or not names:
        if table.is_series or second == _ALL or indexer in ("iloc", "iat"):
            table.overwrite(vm, frames.with_other_values(array))
        else:
            table.taint(vm)
        return
    new = UnknownValue()
    whole = with_values(vm, table.like(vm, array), names, value if first == _ALL else new)
    for name in names:
        # Whether the column keeps its type depends on the release of pandas.
        column, old = frames.find(whole, name), frames.find(array, name)
        assert column
        if masked and isinstance(first, Table) and old and table.is_paired(first):
            column = _where(old, first.array, value) or column
        if not old or old.dtype != column.dtype:
            column = replace(column, dtype=UNKNOWN)
        whole = frames.assigned(whole, column)
    table.overwrite(vm, whole)


def _where(column: Column, mask: Array, value: object) -> Column | None:
    test = mask.columns[0]
    if not isinstance(value, (str, int, float)) or not columns.are_paired([test, column]):
        return None
    cells = test.cells and test.cells.chosen(value, column.cells)
    same = cells and column.cells and cells.data.dtype == column.cells.data.dtype
    kept = same and (column.dtype == "string") == isinstance(value, str)
    return columns.with_cells(column, cells, column.dtype) if kept else None


def _names(vm: Runtime, table: Table, indexer: str, key: object) -> list[object] | None:
    if indexer in ("loc", "at"):
        return names_in(vm, key)
    names = frames.names_of(table.array)
    places = picking.positions(vm, key, len(names)) if names and indexer != "ix" else None
    return [names[at] for at in places] if names and places else None
