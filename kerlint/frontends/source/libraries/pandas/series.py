"""What only a single column has: its classes, its texts and its codes."""

from __future__ import annotations

from collections.abc import Callable

from kerlint.model.columns import Column, is_missing
from kerlint.model.copying import replace
from kerlint.model.data import Array
from kerlint.model.records import dataclass
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ...python.heap import MISSING
from ...python.runtime import Runtime
from ...python.values.base import AbstractSequence, Arguments, Handler, Value
from ...python.values.constants import attempt
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownValue
from ..arrays import algebra, columns
from ..arrays.describing import ArrayLike, described
from ..arrays.extremes import Distinct
from ..arrays.values import ArrayValue, number
from ..registry import function
from . import frames
from .contents import changed
from .methods import method
from .tables import METHOD, Table

_ON_TEXT = frozenset({"lower", "upper", "title", "capitalize", "strip", "lstrip", "rstrip"})
_ONE_FOR_EACH = _ON_TEXT | {"replace", "len", "contains", "startswith", "endswith", "slice", "get"}


def _class_count(column: Column) -> Maybe[int]:
    return len(column.levels) if column.levels else column.classes


def _as_met(column: Column) -> list[object] | None:
    """The distinct values but NaN, in the order of their first rows."""
    cells = column.cells
    if not (cells and cells.exact and column.levels):
        return None
    return [each for each in dict.fromkeys(cells.data.tolist()) if not is_missing(each)]


@method("unique")
def _unique(vm: Runtime, table: Table) -> object:
    column = table.array.columns[0]
    return Distinct(vm, column, _as_met(column))


@method("nunique")
def _nunique(vm: Runtime, table: Table) -> object:
    column = table.array.columns[0]
    if not table.is_series:
        return UnknownValue(harmless=True)
    return number(_class_count(column))


@method("value_counts")
def _value_counts(vm: Runtime, table: Table) -> object:
    column = table.array.columns[0]
    counted = table.is_series and column.dtype != "category"
    return Table(vm, frames.unknown_series(vm.span, _class_count(column) if counted else UNKNOWN))


@method("tolist to_list")
def _tolist(vm: Runtime, table: Table) -> object:
    return ListValue(vm, table.elements(vm)) if table.is_series else UnknownValue(harmless=True)


@function("pandas.factorize", METHOD + "factorize")
def _factorize(vm: Runtime, values: object, sort: object = False) -> object:
    array = described(vm, values)
    column = array.columns[0] if array.aligned and frames.is_series(array) else columns.unknown()
    levels = column.levels if sort is True else _as_met(column) if sort is False else None
    codes = columns.numbered(column, levels, -1)
    if levels is None and column.levels and not column.non_finite:
        # Which class has which code is not known, but all codes occur.
        ids = algebra.labels((array.rows,), "int64", len(column.levels), vm.span)
        codes = replace(columns.of_array(ids, column.name), file=column.file, origin=column.origin)
    result = Array((array.rows,), "int64", span=vm.span, mixed=array.mixed, lineage=array.lineage)
    count = AbstractSequence(UnknownValue(harmless=True), _class_count(column))
    return ArrayValue(vm, algebra.restated(result, [codes])), ListValue(vm, count)


@function("pandas.Categorical")
def _categorical(vm: Runtime, values: object) -> object:
    if not isinstance(values, Table) or not values.is_series:
        return UnknownValue(harmless=True)
    return _Categorical(changed(vm, values, lambda column: columns.cast(column, "category")))


class _Categorical(ArrayLike):
    def __init__(self, series: Table) -> None:
        self._series = series

    @property
    def array(self) -> Array:
        return self._series.array

    @property
    def items(self) -> None:
        return None

    def parts(self) -> tuple[object, ...]:
        return (self._series,)

    def attribute(self, vm: Runtime, name: str) -> object:
        if name not in ("codes", "categories"):
            return MISSING
        found = _Categories(self._series).attribute(vm, name)
        return ArrayValue(vm, found.array) if isinstance(found, Table) else found


@dataclass(eq=False)
class _Categories(Value):
    """`cat`."""

    table: Table

    def attribute(self, vm: Runtime, name: str) -> object:
        known = self.table.array.columns[0].categories
        if name == "codes":
            return changed(
                vm, self.table, lambda c: replace(columns.numbered(c, known, -1), dtype=UNKNOWN)
            )
        if name == "categories" and known:
            return ListValue(vm, known)
        return UnknownValue(harmless=True)


@dataclass(eq=False)
class _Texts(Value):
    """`str`."""

    table: Table

    def attribute(self, vm: Runtime, name: str) -> object:
        if name not in _ONE_FOR_EACH:
            return UnknownValue(harmless=True)
        return Handler(lambda vm, given: self._each(vm, name, given))

    def _each(self, vm: Runtime, name: str, given: Arguments) -> object:
        def edited(text: object) -> object:
            return text if is_missing(text) else attempt(getattr(str, name), text, *given.values)

        plain = (
            given.complete and not given.keywords and all(isinstance(e, str) for e in given.values)
        )
        if name in _ON_TEXT and plain:
            return changed(vm, self.table, lambda column: columns.recoded(column, edited))
        return self.table.like(vm, frames.with_other_values(self.table.array))


@dataclass(eq=False)
class _DataType(Value):
    """`dtype`. That of text is "object" before pandas 3, and "str" since."""

    table: Table

    def attribute(self, vm: Runtime, name: str) -> object:
        return UnknownValue(harmless=True)

    def binary(self, vm: Runtime, operator: str, other: object, reflected: bool) -> object:
        dtype = self.table.array.columns[0].dtype
        asked = getattr(other, "name", other)
        if (
            operator not in ("==", "!=")
            or isinstance(dtype, Unknown)
            or dtype in columns.TEXT_DTYPES
        ):
            return UnknownValue(harmless=True)
        if isinstance(asked, str) and asked in ("O", "object", "builtins.object"):
            return operator == "!="
        return UnknownValue(harmless=True)


@function("pandas.api.types.is_numeric_dtype")
def _is_numeric(vm: Runtime, arr_or_dtype: object) -> object:
    table = arr_or_dtype.table if isinstance(arr_or_dtype, _DataType) else arr_or_dtype
    known = isinstance(table, Table) and table.is_series
    dtype = described(vm, table).columns[0].dtype if known else UNKNOWN
    if isinstance(dtype, Unknown):
        return UnknownValue(harmless=True)
    return dtype not in columns.TEXT_DTYPES


ACCESSORS: dict[str, Callable[[Table], object]] = {
    "cat": _Categories,
    "str": _Texts,
    "dtype": _DataType,
    "dtypes": _DataType,
}
