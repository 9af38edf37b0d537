"""Adding what an output shows to what is known. It fills gaps, and overrides nothing."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from kerlint.model.columns import Column, Highest, NonFinite
from kerlint.model.copying import replace
from kerlint.model.data import Array, Range
from kerlint.model.shape import Shape, differ
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ...python.runtime import Runtime
from ...python.values.base import Handler
from ...python.values.unknowns import Either, UnknownValue, is_integer
from ...syntax.showing import Shown
from ..arrays import algebra, columns
from ..arrays.arguments import dtype_of
from ..arrays.describing import described
from ..arrays.values import ArrayValue
from ..pandas import frames
from ..pandas.tables import Table
from . import parsing


class Contradicted(Exception):
    """The output does not fit the code or the files, so it is stale."""


class _Shaped(ArrayValue):
    """An array, a tensor or a table, of which only the shape was shown."""

    def attribute(self, vm: Runtime, name: str) -> object:
        if name == "values":
            return self
        found = super().attribute(vm, name)
        if not isinstance(found, UnknownValue):
            return found

        def call(vm: Runtime, given: object) -> object:
            if name in ("pop", "insert") or "inplace" in vm.arguments.keywords:
                self.taint(vm)
            return vm.unknown_call(f"an array's {name}", vm.arguments, harmless=True)

        return Handler(call) if name not in ("iloc", "loc", "columns", "index", "dtype") else found

    def taint(self, vm: Runtime) -> None:
        self.overwrite(vm, Array(span=self.array.span))

    def item(self, vm: Runtime, key: object) -> object:
        by_place = isinstance(key, (slice, tuple))  # a table takes any other key for a column's
        return super().item(vm, key) if by_place else UnknownValue(harmless=True)

    def assign_item(self, vm: Runtime, key: object, value: object) -> None:
        if isinstance(key, (slice, tuple)):
            super().assign_item(vm, key, value)
        else:
            self.taint(vm)

    def is_a(self, name: str) -> Maybe[bool]:
        return UNKNOWN


def learnt(vm: Runtime, value: object, shown: Shown) -> object:
    """What the variable holds from here on; `None` if the output adds nothing."""
    unknown = (
        isinstance(value, UnknownValue) and not isinstance(value, Either) and not value.tensors
    )
    if not (unknown or isinstance(value, (Table, ArrayValue))):
        return None
    if unknown and shown.aspect == "value" and shown.text.strip().isdecimal():
        sure = (
            (shown.labelled or is_integer(value)) and len(shown.text) < 16 and shown.text.isascii()
        )
        return int(shown.text) if sure else None
    before = described(vm, value)
    is_table = isinstance(value, Table)
    if shown.column is not None:
        after = _of_column(before, shown) if is_table and not frames.is_series(before) else before
    elif (is_table or unknown) and (table := _as_table(vm, before, shown, is_table)):
        if unknown:
            return Table(vm, table)
        after = table
    else:
        after = _of_array(before, shown)
    if after == before:
        return None
    if isinstance(value, (Table, ArrayValue)):
        value.learn(vm, after)
        return value
    return _Shaped(vm, after)


def _sized(array: Array, shape: Shape) -> Array:
    known = (
        array.shape
        if isinstance(array.shape, tuple)
        else (array.rows, *[UNKNOWN] * (len(shape) - 1))
    )
    if len(known) != len(shape) or any(map(differ, known, shape)):
        raise Contradicted
    sizes = tuple(
        a if isinstance(a, int) or not isinstance(b, int) else b
        for a, b in zip(known, shape, strict=True)
    )
    return array if sizes == array.shape else replace(array, shape=sizes, first_axis=UNKNOWN)


def _of_array(array: Array, shown: Shown) -> Array:
    shape = array.shape
    if shown.aspect == "shape":
        return _sized(array, tuple(map(int, shown.text.split(","))))
    if shown.aspect == "axis" and isinstance(shape, tuple) and 0 < shown.axis < len(shape):
        return _sized(array, (*shape[: shown.axis], int(shown.text), *shape[shown.axis + 1 :]))
    if shown.aspect == "value" and (printed := parsing.shape(shown.text)):
        return _sized(array, printed)
    if isinstance(shape, tuple) and shape[1:] in ((), (1,)) and shape and not array.trail.predicted:
        column = array.columns[0] if array.aligned else columns.of_array(array)
        new = _of_labels(column, shown)
        return array if new is column else algebra.restated(array, [new])
    return array


def _of_column(table: Array, shown: Shown) -> Array:
    wider = frames.having(table, [shown.column])
    column = frames.find(wider, shown.column)
    new = column and _of_labels(column, shown)
    return frames.assigned(wider, new) if new and new is not column else table


def _of_labels(column: Column, shown: Shown) -> Column:
    if isinstance(column.classes, int) or (column.cells and not column.cells.more):
        return column
    if shown.aspect == "classes":
        return replace(column, classes=int(shown.text))
    labels: Sequence[object] | None = (
        parsing.vector(shown.text) if shown.aspect == "unique" else None
    )
    if (printed := parsing.series(shown.text)) and shown.aspect in ("value", "rows"):
        return _with_examples(column, [value for _, value in printed[0]])
    if printed and printed[2] and shown.aspect == "counts":
        names = [name for name, count in printed[0] if count != "0"]
        labels = names if all(map(parsing.is_word, names)) else list(map(parsing.number, names))
    if not labels or None in labels or len(labels) < 2:
        return column
    facts = columns.of_constants(None, [*labels, *labels])
    # Digits may be text, and a long word is cut short.
    spelt = facts.dtype == "string" and not any(str(each).endswith("...") for each in labels)
    result = replace(
        column, classes=facts.classes, levels=facts.levels if spelt else None, cells=None
    )
    if facts.dtype == "string":
        return replace(
            result, dtype="string" if column.dtype != "category" else column.dtype, text=facts.text
        )
    return replace(result, values=facts.values, encoding=facts.encoding)


def _with_examples(column: Column, cells: Sequence[str]) -> Column:
    """Some of its cells, as they are printed."""
    if (
        column.cells
        or (isinstance(column.values, Range) and column.values.seen)
        or column.text
        or column.levels
    ):
        return column
    if "NaN" in cells and not column.non_finite:
        column = replace(column, non_finite=NonFinite(cells.count("NaN"), at_least=True))
    present = [each for each in cells if each != "NaN"]
    if present and all(map(parsing.is_word, present)):
        return replace(
            column,
            text=present[0],
            dtype="string" if isinstance(column.dtype, Unknown) else column.dtype,
        )
    numbers = [each for each in map(parsing.number, present) if each is not None]
    if (
        not numbers
        or len(numbers) < len(present)
        or (isinstance(column.values, Range) and column.values.reached)
    ):
        return column
    ends = column.values if isinstance(column.values, Range) else Range(-math.inf, math.inf)
    values = Range(ends.low, ends.high, False, (min(numbers), max(numbers)))
    return replace(column, values=values, highest=Highest(max(numbers)))


def _as_table(vm: Runtime, array: Array, shown: Shown, is_table: bool) -> Array | None:
    """Of a frame that is printed."""
    readers: dict[str, Callable[[str], parsing.PrintedTable | None]] = {
        "info": parsing.info, "rows": parsing.frame, "value": parsing.frame,
    }  # fmt: skip
    if shown.aspect not in readers or (is_table and frames.is_series(array)):
        return None
    if is_table and all(each.cells for each in array.columns):
        return array
    printed = readers[shown.aspect](shown.text)
    # Only a Series says what it is; other text may happen to line up.
    if printed is None or not (
        is_table or shown.aspect != "value" or isinstance(printed.rows, int)
    ):
        return None
    table = array if is_table else frames.unknown(vm.span)
    table = _sized(table, (UNKNOWN if shown.aspect == "rows" else printed.rows, printed.width))
    names = list(printed.cells)
    whole = len(names) == printed.width
    if frames.is_closed(table):
        by_place = zip(table.columns, names, strict=True) if whole else ()
        if any(isinstance(c.name, str) and c.name.strip() != name for c, name in by_place):
            raise Contradicted
        kept = (
            [
                replace(c, name=n) if isinstance(c.name, Unknown) else c
                for c, n in zip(table.columns, names, strict=True)
            ]
            if whole
            else table.columns
        )
    else:
        table = frames.having(table, names)
        kept = frames.selected(table, names).columns if whole else table.columns
    kept = [_described(each, printed) for each in kept]
    return table if tuple(kept) == table.columns else frames.alike(table, kept)


def _described(column: Column, printed: parsing.PrintedTable) -> Column:
    name = column.name.strip() if isinstance(column.name, str) else None
    if name not in printed.cells or column.cells:
        return column
    if name not in printed.dtypes:
        return _with_examples(column, printed.cells[name])
    if isinstance(column.dtype, Unknown):
        given = printed.dtypes[name]
        column = replace(column, dtype=given if given == "category" else dtype_of(given))
    gaps = printed.rows - printed.filled[name] if isinstance(printed.rows, int) else 0
    return replace(column, non_finite=NonFinite(gaps)) if gaps > 0 else column
