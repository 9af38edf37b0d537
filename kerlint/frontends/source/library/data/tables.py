"""Tables read from files. What they hold is unknown, but a column surely has one axis."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kerlint.frontends.source.library.data.arrays import ArrayValue, shape_seen
from kerlint.frontends.source.library.data.calls import family
from kerlint.frontends.source.library.data.describing import Concrete, Items, has_axes
from kerlint.frontends.source.library.data.elements import call_back
from kerlint.frontends.source.library.data.tree_queries import columns_read, is_only_read
from kerlint.frontends.source.values.base import Arguments, Handler, Value
from kerlint.frontends.source.values.functions import Function
from kerlint.frontends.source.values.lists import ListValue
from kerlint.frontends.source.values.lost import Lost, Text, is_whole
from kerlint.model.copying import replace
from kerlint.model.data import Array
from kerlint.model.shape import Shape
from kerlint.model.unknown import UNKNOWN, Maybe

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter

_COLUMN: Shape = (UNKNOWN,)
_FRAME: Shape = (UNKNOWN, UNKNOWN)
_KEEP_THE_AXES = frozenset({
    "astype", "copy", "drop", "dropna", "drop_duplicates", "fillna", "map", "replace", "sample",
    "sort_values", "sort_index", "rename", "set_index", "ffill", "bfill", "interpolate", "query",
    "select_dtypes", "assign",
})  # fmt: skip
_PROPERTIES = frozenset({
    "T", "at", "attrs", "axes", "columns", "dtypes", "empty", "flags", "iat", "index", "ix", "ndim",
    "plot", "size", "sparse", "style",
})  # fmt: skip


class Table(Concrete):
    """A pandas DataFrame, or a Series."""

    def __init__(self, vm: Interpreter, contents: Shape | Array) -> None:
        self._array = contents if isinstance(contents, Array) else Array(contents, span=vm.span)

    @property
    def _shape(self) -> Shape:
        return self._array.shape if isinstance(self._array.shape, tuple) else _FRAME

    @property
    def array(self) -> Array:
        return self._array

    @property
    def items(self) -> Items | None:
        return None

    def similar(self, vm: Interpreter) -> Table:
        """With other rows and values."""
        return Table(vm, (UNKNOWN, *self._shape[1:]))

    def taint(self, vm: Interpreter) -> None:
        self._array = Array(_FRAME[: len(self._shape)], span=self._array.span)
        vars(self).pop("counted_rows", None)

    def length(self, vm: Interpreter) -> Maybe[int]:
        return self.counted_rows

    def truth(self, vm: Interpreter) -> Maybe[bool]:
        return UNKNOWN

    def merge(self, vm: Interpreter, other: object) -> object:
        alike = isinstance(other, Table) and len(other._shape) == len(self._shape)
        return Table(vm, _FRAME[: len(self._shape)]) if alike else Lost(harmless=True)

    def attribute(self, vm: Interpreter, name: str) -> object:
        if name == "values":
            return _Numbers(vm, self.array)
        if name in ("to_numpy", "as_matrix"):
            return Handler(self._to_numpy)
        if name == "shape":
            return shape_seen(self)
        if name == "iloc":
            return _Positions(self)
        if name == "loc" and len(self._shape) == 2:
            self.taint(vm)  # a write to it may add a column
            return _Labels(self)
        if name == "cat" and len(self._shape) == 1:
            return _Categories()
        if len(self._shape) == 2 and name not in _PROPERTIES and is_only_read(vm, name):
            return Table(vm, _COLUMN)
        if name not in ("columns", "head", "astype", "copy"):
            self.taint(vm)  # a method may change it in place
        if name in _KEEP_THE_AXES or (name == "reset_index" and len(self._shape) == 2):
            return Handler(lambda vm, given: self.similar(vm))
        if name == "apply" and len(self._shape) == 1:
            return Handler(self._apply)
        if name == "pop" and len(self._shape) == 2:
            return Handler(lambda vm, given: self.item(vm, given.get(0, "item")))
        return Lost(harmless=True)

    def _to_numpy(self, vm: Interpreter, given: Arguments) -> object:
        picks = isinstance(given.get(0, "columns"), ListValue)  # as `as_matrix` could
        return _Numbers(vm, Array(_FRAME, span=vm.span) if picks else self.array)

    def _apply(self, vm: Interpreter, given: Arguments) -> object:
        """A function that returns a Series would make a frame of a column."""
        vm.escape(given.values)
        function = given.get(0, "func")
        followed = isinstance(function, Function) and len(given.values) == 1
        cell = call_back(vm, function, Lost(harmless=True)) if followed else UNKNOWN
        return self.similar(vm) if _is_label(cell) else Lost(harmless=True)

    def item(self, vm: Interpreter, key: object) -> object:
        if isinstance(key, slice):
            return self.similar(vm)
        if isinstance(key, Table) and len(key._shape) == 1:  # a mask, or the names of columns
            return Table(vm, _FRAME[: len(self._shape)])
        if len(self._shape) == 1:
            return Lost(harmless=True)
        if isinstance(key, ListValue):
            names = key.contents
            named = isinstance(names, tuple) and all(isinstance(name, str) for name in names)
            return Table(vm, (UNKNOWN, key.length(vm) if named else UNKNOWN))
        return Table(vm, _COLUMN) if isinstance(key, (str, Text)) else Lost(harmless=True)

    def binary(self, vm: Interpreter, operator: str, other: object, reflected: bool) -> object:
        if operator == "/" and other == 255 and not reflected:  # pixels, whose scale is followed
            return vm.binary(operator, Lost(harmless=True), other)
        return self.similar(vm) if isinstance(other, (int, float, str)) else Lost(harmless=True)


class _Categories(Value):
    """`cat`."""

    def attribute(self, vm: Interpreter, name: str) -> object:
        return Table(vm, _COLUMN) if name == "codes" else Lost(harmless=True)


class _Labels(Value):
    """`loc`."""

    def __init__(self, table: Table) -> None:
        self._table = table

    def item(self, vm: Interpreter, key: object) -> object:
        rows, columns = key if isinstance(key, tuple) and len(key) == 2 else (key, slice(None))
        if not isinstance(rows, (slice, Table)):
            return Lost(harmless=True)
        return self._table.item(vm, columns)


def _width(vm: Interpreter, columns: object) -> Maybe[int]:
    """A slice may end past the last column, unless the program reads one that far to the right."""
    if isinstance(columns, ListValue):
        listed = columns.contents
        numbers = isinstance(listed, tuple) and all(type(each) is int for each in listed)
        return columns.length(vm) if numbers else UNKNOWN
    if not isinstance(columns, slice) or columns.step is not None:
        return UNKNOWN
    start, stop = 0 if columns.start is None else columns.start, columns.stop
    if start == -1 and stop is None:
        return 1
    if not isinstance(start, int) or not isinstance(stop, int) or not 0 <= start < stop:
        return UNKNOWN
    return stop - start if stop == start + 1 or stop <= columns_read(vm) else UNKNOWN


class _Positions(Value):
    """`iloc`."""

    def __init__(self, table: Table) -> None:
        self._table = table

    def item(self, vm: Interpreter, key: object) -> object:
        rows, columns = key if isinstance(key, tuple) and len(key) == 2 else (key, slice(None))
        several = isinstance(rows, slice) or (isinstance(rows, ArrayValue) and has_axes(rows.array))
        if not several or not isinstance(columns, (int, slice, ListValue)):
            return Lost(harmless=True)
        if columns == slice(None):
            return self._table.similar(vm)
        return Table(vm, _COLUMN if isinstance(columns, int) else (UNKNOWN, _width(vm, columns)))


@family("pandas.", {"read_csv read_table read_parquet": False, "read_excel": True})
def _read(sheets: bool, vm: Interpreter, given: Arguments) -> object:
    if sheets and not isinstance(given.get(1, "sheet_name", 0), (int, str)):
        return Lost(harmless=True)
    whole = given.complete and not given.keywords.keys() & {"chunksize", "iterator", "squeeze"}
    flat = not isinstance(given.get(None, "header"), (ListValue, tuple))
    return Table(vm, _FRAME) if whole and flat else Lost(harmless=True)


@family("pandas.", {"concat": None})
def _concat(_: None, vm: Interpreter, given: Arguments) -> object:
    parts = given.get(0, "objs")
    tables = vm.elements(parts) if isinstance(parts, (ListValue, tuple)) else None
    framed = isinstance(tables, tuple) and any(map(is_frame, tables))
    return Table(vm, _FRAME) if framed and "keys" not in given.keywords else Lost(harmless=True)


@family("pandas.", {"DataFrame": None})
def _frame(_: None, vm: Interpreter, given: Arguments) -> object:
    vm.escape(given.values)
    columns = given.get(2, "columns")
    # Under columns of several levels, one name gives a frame.
    names = () if columns is None else vm.elements(columns)
    flat = all(map(_is_label, names if isinstance(names, tuple) else [names.like]))
    return Table(vm, _FRAME) if flat else Lost(harmless=True)


def _is_label(value: object) -> bool:
    return isinstance(value, (str, Text, float)) or is_whole(value)


@family("pandas.", {"factorize": None})
def _factorize(_: None, vm: Interpreter, given: Arguments) -> object:
    return ArrayValue(vm, Array(_COLUMN, "int64", span=vm.span)), Lost(harmless=True)


def is_frame(value: object) -> bool:
    return isinstance(value, Table) and len(value._shape) == 2


class _Numbers(ArrayValue):
    """A text file gives one axis or two; a key of two parts tells which."""

    def item(self, vm: Interpreter, key: object) -> object:
        if not isinstance(key, tuple) or len(key) != 2 or any(p is None or p is ... for p in key):
            return super().item(vm, key)
        known = isinstance(self.array.shape, tuple)
        table = self.view(vm, self.array if known else Array(_FRAME, span=self.array.span))
        part = table.item(vm, key)
        if (
            isinstance(part, ArrayValue)
            and part.array.shape == _FRAME
            and isinstance(key[0], slice)
        ):
            return part.view(vm, replace(part.array, shape=(UNKNOWN, _width(vm, key[1]))))
        return part


@family("numpy.", {"loadtxt genfromtxt": None})
def _read_numbers(_: None, vm: Interpreter, given: Arguments) -> object:
    return _Numbers(vm, Array(span=vm.span))
