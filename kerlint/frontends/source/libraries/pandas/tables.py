"""Tables read from files. What they hold is unknown, but a column surely has one axis."""

from __future__ import annotations

from kerlint.model.data import Array
from kerlint.model.shape import Shape
from kerlint.model.unknown import UNKNOWN, Maybe

from ...python.runtime import Runtime
from ...python.values.base import Arguments, Handler, Value
from ...python.values.functions import Function
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownString, UnknownValue, is_integer
from ...syntax.idioms import is_only_read
from ..arrays.arguments import column_count, family
from ..arrays.describing import ArrayLike, Items, has_axes
from ..arrays.elements import call_back
from ..arrays.values import ArrayValue, shape_seen
from ..numpy.files import Numbers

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


class Table(ArrayLike):
    """A pandas DataFrame, or a Series."""

    def __init__(self, vm: Runtime, contents: Shape | Array) -> None:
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

    def similar(self, vm: Runtime) -> Table:
        """With other rows and values."""
        return Table(vm, (UNKNOWN, *self._shape[1:]))

    def taint(self, vm: Runtime) -> None:
        self._array = Array(_FRAME[: len(self._shape)], span=self._array.span)
        vars(self).pop("counted_rows", None)

    def length(self, vm: Runtime) -> Maybe[int]:
        return self.counted_rows

    def truth(self, vm: Runtime) -> Maybe[bool]:
        return UNKNOWN

    def merge(self, vm: Runtime, other: object) -> object:
        alike = isinstance(other, Table) and len(other._shape) == len(self._shape)
        return Table(vm, _FRAME[: len(self._shape)]) if alike else UnknownValue(harmless=True)

    def attribute(self, vm: Runtime, name: str) -> object:
        if name == "values":
            return Numbers(vm, self.array)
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
        if len(self._shape) == 2 and name not in _PROPERTIES and is_only_read(vm.site, name):
            return Table(vm, _COLUMN)
        if name not in ("columns", "head", "astype", "copy"):
            self.taint(vm)  # a method may change it in place
        if name in _KEEP_THE_AXES or (name == "reset_index" and len(self._shape) == 2):
            return Handler(lambda vm, given: self.similar(vm))
        if name == "apply" and len(self._shape) == 1:
            return Handler(self._apply)
        if name == "pop" and len(self._shape) == 2:
            return Handler(lambda vm, given: self.item(vm, given.get(0, "item")))
        return UnknownValue(harmless=True)

    def _to_numpy(self, vm: Runtime, given: Arguments) -> object:
        picks = isinstance(given.get(0, "columns"), ListValue)  # as `as_matrix` could
        return Numbers(vm, Array(_FRAME, span=vm.span) if picks else self.array)

    def _apply(self, vm: Runtime, given: Arguments) -> object:
        """A function that returns a Series would make a frame of a column."""
        vm.escape(given.values)
        function = given.get(0, "func")
        followed = isinstance(function, Function) and len(given.values) == 1
        cell = call_back(vm, function, UnknownValue(harmless=True)) if followed else UNKNOWN
        return self.similar(vm) if _is_label(cell) else UnknownValue(harmless=True)

    def item(self, vm: Runtime, key: object) -> object:
        if isinstance(key, slice):
            return self.similar(vm)
        if isinstance(key, Table) and len(key._shape) == 1:  # a mask, or the names of columns
            return Table(vm, _FRAME[: len(self._shape)])
        if len(self._shape) == 1:
            return UnknownValue(harmless=True)
        if isinstance(key, ListValue):
            names = key.contents
            named = isinstance(names, tuple) and all(isinstance(name, str) for name in names)
            return Table(vm, (UNKNOWN, key.length(vm) if named else UNKNOWN))
        return (
            Table(vm, _COLUMN)
            if isinstance(key, (str, UnknownString))
            else UnknownValue(harmless=True)
        )

    def binary(self, vm: Runtime, operator: str, other: object, reflected: bool) -> object:
        if operator == "/" and other == 255 and not reflected:  # pixels, whose scale is followed
            return vm.binary(operator, UnknownValue(harmless=True), other)
        return (
            self.similar(vm)
            if isinstance(other, (int, float, str))
            else UnknownValue(harmless=True)
        )


class _Categories(Value):
    """`cat`."""

    def attribute(self, vm: Runtime, name: str) -> object:
        return Table(vm, _COLUMN) if name == "codes" else UnknownValue(harmless=True)


class _Labels(Value):
    """`loc`."""

    def __init__(self, table: Table) -> None:
        self._table = table

    def item(self, vm: Runtime, key: object) -> object:
        rows, columns = key if isinstance(key, tuple) and len(key) == 2 else (key, slice(None))
        if not isinstance(rows, (slice, Table)):
            return UnknownValue(harmless=True)
        return self._table.item(vm, columns)


class _Positions(Value):
    """`iloc`."""

    def __init__(self, table: Table) -> None:
        self._table = table

    def item(self, vm: Runtime, key: object) -> object:
        rows, columns = key if isinstance(key, tuple) and len(key) == 2 else (key, slice(None))
        several = isinstance(rows, slice) or (isinstance(rows, ArrayValue) and has_axes(rows.array))
        if not several or not isinstance(columns, (int, slice, ListValue)):
            return UnknownValue(harmless=True)
        if columns == slice(None):
            return self._table.similar(vm)
        return Table(
            vm, _COLUMN if isinstance(columns, int) else (UNKNOWN, column_count(vm, columns))
        )


@family("pandas.", {"read_csv read_table read_parquet": False, "read_excel": True})
def _read(sheets: bool, vm: Runtime, given: Arguments) -> object:
    if sheets and not isinstance(given.get(1, "sheet_name", 0), (int, str)):
        return UnknownValue(harmless=True)
    whole = given.complete and not given.keywords.keys() & {"chunksize", "iterator", "squeeze"}
    flat = not isinstance(given.get(None, "header"), (ListValue, tuple))
    return Table(vm, _FRAME) if whole and flat else UnknownValue(harmless=True)


@family("pandas.", {"concat": None})
def _concat(_: None, vm: Runtime, given: Arguments) -> object:
    parts = given.get(0, "objs")
    tables = vm.elements(parts) if isinstance(parts, (ListValue, tuple)) else None
    framed = isinstance(tables, tuple) and any(map(is_frame, tables))
    return (
        Table(vm, _FRAME)
        if framed and "keys" not in given.keywords
        else UnknownValue(harmless=True)
    )


@family("pandas.", {"DataFrame": None})
def _frame(_: None, vm: Runtime, given: Arguments) -> object:
    vm.escape(given.values)
    columns = given.get(2, "columns")
    # Under columns of several levels, one name gives a frame.
    names = () if columns is None else vm.elements(columns)
    flat = all(map(_is_label, names if isinstance(names, tuple) else [names.like]))
    return Table(vm, _FRAME) if flat else UnknownValue(harmless=True)


def _is_label(value: object) -> bool:
    return isinstance(value, (str, UnknownString, float)) or is_integer(value)


@family("pandas.", {"factorize": None})
def _factorize(_: None, vm: Runtime, given: Arguments) -> object:
    return ArrayValue(vm, Array(_COLUMN, "int64", span=vm.span)), UnknownValue(harmless=True)


def is_frame(value: object) -> bool:
    return isinstance(value, Table) and len(value._shape) == 2
