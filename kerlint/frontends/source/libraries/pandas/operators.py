"""Arithmetic and comparisons on tables, and the statistics that they are scaled by."""

from __future__ import annotations

from kerlint.model.copying import replace
from kerlint.model.data import Array
from kerlint.model.records import dataclass
from kerlint.model.unknown import UNKNOWN, Maybe

from ...python.runtime import Runtime
from ...python.values.base import Arguments, Value
from ...python.values.unknowns import UnknownValue, is_integer
from ..arrays import algebra, arithmetic, columns, extremes, tracking
from ..arrays.describing import UnknownArray, described
from ..arrays.values import ArrayValue
from . import frames
from .methods import methods
from .tables import Table


@dataclass(eq=False)
class Statistics(Value):
    """One number for each column of a frame, such as its mean."""

    table: Array

    def attribute(self, vm: Runtime, name: str) -> object:
        return UnknownValue(harmless=True)

    def truth(self, vm: Runtime) -> Maybe[bool]:
        return UNKNOWN

    def binary(self, vm: Runtime, operator: str, other: object, reflected: bool) -> object:
        alike = isinstance(other, Statistics) and other.suits(self.table)
        return self if alike or arithmetic.is_number(other) else NotImplemented

    def suits(self, table: Array) -> bool:
        """Whether it has a number for each column of the table, and no other."""
        ours, theirs = self.table.columns, table.columns
        if frames.is_closed(table):
            return frames.names_of(table) == frames.names_of(self.table) is not None
        return ours[-1].origin == theirs[-1].origin and len(ours) == len(theirs)


@methods({name: name for name in ("max", "min", "mean", "median", "std", "sum")})
def _statistic(name: str, vm: Runtime, table: Table, given: Arguments) -> object:
    array, axis = table.array, given.get(1, "axis", 0)
    if (
        not given.complete
        or given.keywords.keys() - {"axis", "numeric_only"}
        or given.positional[2:]
    ):
        return UnknownValue(harmless=True)
    if not table.is_series:
        if axis == 1:
            return table.like(vm, frames.series(frames.with_other_values(array), columns.unknown()))
        return Statistics(array) if axis == 0 else UnknownValue(harmless=True)
    (column,) = array.columns
    if column.dtype in columns.TEXT_DTYPES:
        return UnknownValue(harmless=True)
    # A narrower type than that of the cells rounds the result.
    exact = column.cells and column.dtype in ("int64", "float64", "int32")
    if exact and column.cells and (value := column.cells.statistic(name)) is not None:
        return float(value) if column.dtype == "float64" else value
    result = Array((), span=vm.span)
    return extremes.maximum(vm, table, result) if name == "max" else UnknownArray(vm, result)


def binary(vm: Runtime, table: Table, operator: str, other: object, reflected: bool) -> object:
    array = table.array
    if isinstance(other, str):
        if operator in ("==", "!=") and table.is_series:
            return table.like(vm, tracking.compared_with_text(operator, array, other, vm.span))
        return table.like(vm, _untracked(array, operator))
    if isinstance(other, Statistics):
        if table.is_series or not other.suits(array):
            return UnknownValue(harmless=True)
        return table.like(vm, _by_column(vm, array, operator, Array((), span=vm.span), reflected))
    if isinstance(other, Table) and not (table.is_series and other.is_series):
        return UnknownValue(harmless=True)
    if isinstance(other, Table) and not table.is_paired(other):
        dtype = (
            "bool"
            if operator in arithmetic.COMPARISONS
            or (array.dtype, other.array.dtype) == ("bool",) * 2
            else UNKNOWN
        )
        return Table(vm, frames.series(frames.unknown(vm.span), columns.unknown(None, dtype)))
    usable = isinstance(other, (Table, ArrayValue, UnknownArray, int, float)) or is_integer(other)
    operand = described(vm, other)
    if not usable or operator == "@" or operand.shape not in ((), (operand.rows,)):
        if table.is_series and operator in arithmetic.COMPARISONS:  # it has to be a mask
            return table.like(vm, _untracked(array, operator))
        return UnknownValue(harmless=True)
    if not table.is_series:
        return table.like(vm, _by_column(vm, array, operator, operand, reflected))
    if operand.shape != ():
        operand = algebra.with_rows(operand, array.rows)
    result = _combined(vm, operator, array, operand, reflected)
    if not result.aligned:
        return table.like(vm, _untracked(array, operator))
    # pandas keeps the rows of the series, whichever side it is on.
    paired = result.lineage and array.lineage and result.lineage.rows == array.lineage.rows
    return table.like(vm, result if paired else _untracked(array, operator))


def _combined(vm: Runtime, operator: str, array: Array, other: Array, reflected: bool) -> Array:
    first, second = (other, array) if reflected else (array, other)
    number = other.number
    kind = other.dtype if number is None else float if other.dtype == "float64" else int
    dtype = arithmetic.result_dtype(operator, array.dtype, kind, tensor=False)
    if array.dtype in columns.TEXT_DTYPES and operator not in arithmetic.COMPARISONS:
        return _untracked(array, operator)
    result = arithmetic.combined(operator, first, second, dtype, vm.span)
    return tracking.operated(operator, first, second, replace(result, shape=array.shape), vm.span)


def _by_column(vm: Runtime, array: Array, operator: str, other: Array, reflected: bool) -> Array:
    if operator not in ("+", "-", "*", "/"):
        return _untracked(array, operator)
    result = _combined(vm, operator, replace(array, dtype=UNKNOWN), other, reflected)
    if len(result.columns) != len(array.columns):
        return _untracked(array, operator)
    if (
        other.number is not None
        and len(array.columns) <= _MOST_WORKED_OUT
        and frames.is_closed(array)
    ):
        parts = [
            _combined(vm, operator, frames.series(array, c), other, reflected)
            for c in array.columns
        ]
        kept = [
            replace(new.columns[0], origin=old.origin)
            for new, old in zip(parts, array.columns, strict=True)
        ]
        return frames.with_columns(result, kept)
    return frames.with_columns(result, result.columns, frames.width_of(array))


_MOST_WORKED_OUT = 50  # columns


def _untracked(array: Array, operator: str) -> Array:
    result = frames.with_other_values(array)
    if operator in arithmetic.COMPARISONS and frames.is_series(array):
        return frames.series(result, columns.unknown(None, "bool"))
    return result
