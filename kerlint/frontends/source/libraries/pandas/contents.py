"""A table's methods that change its values, cell by cell."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from kerlint.model.columns import Column, OtherColumns, is_missing
from kerlint.model.copying import replace
from kerlint.model.data import Array
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ...python.runtime import Runtime
from ...python.values.base import Arguments
from ...python.values.dicts import DictValue
from ...python.values.functions import Function
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownString, UnknownValue, is_integer
from ..arrays import algebra, columns, tracking
from ..arrays.arguments import dtype_of
from ..arrays.elements import call_back
from ..arrays.views import note_tested_for_gaps
from ..external import External
from ..numpy.files import Numbers
from ..registry import function
from . import frames
from .methods import method, methods
from .operators import Statistics
from .tables import Table

_MOST_CALLS = 30  # of the program's function, which is followed once for each distinct value


def changed(vm: Runtime, table: Table, change: Callable[[Column], Column]) -> Table:
    """For a change of coding, which leaves the scale of measurements as it is."""

    def named(column: Column) -> Column:
        return column if isinstance(column.origin, OtherColumns) else change(column)

    return table.like(vm, frames.each_column(table.array, named))


def _other_values(vm: Runtime, table: Table) -> Table:
    return table.like(vm, frames.with_other_values(table.array))


def constants_of(value: object) -> dict[object, object] | None:
    if not isinstance(value, DictValue) or not value.entries.closed:
        return None
    return dict(value.entries.known)


def _for_each(value: object, column: Column, otherwise: object) -> object:
    """An argument that may be a dict with an entry for some of the columns."""
    if not isinstance(value, DictValue):
        return value
    entries = constants_of(value)
    unnamed = entries is None or isinstance(column.name, Unknown)
    return UNKNOWN if unnamed or entries is None else entries.get(column.name, otherwise)


@method("to_numpy as_matrix")
def _to_numpy(vm: Runtime, table: Table, dtype: object = None, copy: object = False) -> object:
    if isinstance(dtype, ListValue):  # `as_matrix` took names
        return Numbers(vm, Array((table.array.rows, UNKNOWN), span=vm.span))
    array = table.array if dtype is None else algebra.cast(table.array, dtype_of(dtype))
    return Numbers(vm, array) if copy is True else table.share(Numbers(vm, array))


@method("astype")
def _astype(vm: Runtime, table: Table, dtype: object, copy: object = True) -> object:
    def cast(column: Column) -> Column:
        given = _for_each(dtype, column, None)
        if given is None:
            return column
        return columns.cast(column, "category" if given == "category" else dtype_of(given))

    result = changed(vm, table, cast)
    kind = dtype_of(dtype)
    if isinstance(kind, str) and not table.is_series:
        result.learn(vm, replace(result.array, dtype=kind))
    return result if copy is True else table.share(result)


@method("fillna")
def _fillna(vm: Runtime, table: Table, value: object = None, **rest: object) -> object:
    def filled(column: Column) -> Column:
        filler = (
            UNKNOWN
            if table.is_series and isinstance(value, DictValue)
            else _for_each(value, column, math.nan)
        )
        cells = column.cells
        if (cells and not cells.more and not cells.tally.missing) or (
            isinstance(filler, float) and math.isnan(filler)
        ):
            return column
        numeric = isinstance(column.dtype, str) and "float" in column.dtype
        if isinstance(value, Statistics) and numeric:
            return columns.changed(column, column.dtype)
        fits = isinstance(filler, (int, float)) if numeric else isinstance(filler, str)
        if cells and fits and not rest and vm.arguments.complete:
            return columns.with_cells(column, cells.absences().chosen(filler, cells), column.dtype)
        return columns.changed(column, "string" if column.dtype == "string" and fits else UNKNOWN)

    return changed(vm, table, filled)


@methods({"ffill bfill interpolate": True, "abs round clip where mask rank cumsum": False})
def _same_layout(fills: bool, vm: Runtime, table: Table, given: Arguments) -> object:
    vm.escape(given.values)
    if not fills:
        return _other_values(vm, table)
    return changed(
        vm,
        table,
        lambda c: (
            c if c.cells and not c.cells.more and not c.cells.tally.missing else columns.changed(c)
        ),
    )


@method("replace")
def _replace(
    vm: Runtime, table: Table, to_replace: object = UNKNOWN, value: object = UNKNOWN, **rest: object
) -> object:
    def replaced(column: Column) -> Column:
        pairs = (
            None
            if rest or not vm.arguments.complete
            else _replacements(vm, table, column, to_replace, value)
        )
        if pairs is None:
            return columns.unknown(column.name)
        cells = column.cells
        if not pairs or (cells and not cells.more and not any(map(cells.has, pairs))):
            return column
        gap = next((new for old, new in pairs.items() if is_missing(old)), math.nan)
        result = columns.recoded(
            column, lambda each: gap if is_missing(each) else pairs.get(each, each)
        )
        # pandas 3 leaves numbers that replace text as objects, and earlier releases do not.
        result = replace(result, dtype=result.dtype if result.dtype == column.dtype else UNKNOWN)
        return columns.caused(result, [column], "replace puts them there", vm.span)

    return changed(vm, table, replaced)


def _replacements(
    vm: Runtime, table: Table, column: Column, old: object, new: object
) -> dict[object, object] | None:
    pairs = constants_of(old) if new is UNKNOWN else None
    if (
        pairs
        and all(isinstance(each, DictValue) for each in pairs.values())
        and not table.is_series
    ):
        pairs = constants_of(_for_each(old, column, DictValue(vm)))
    elif pairs is None:
        olds, news = (
            vm.elements(e) if isinstance(e, (ListValue, tuple)) else (e,) for e in (old, new)
        )
        if (
            not isinstance(olds, tuple)
            or not isinstance(news, tuple)
            or len(news) not in (1, len(olds))
        ):
            return None
        if not all(isinstance(each, (str, int, float)) for each in olds):
            return None
        pairs = dict(zip(olds, news * len(olds), strict=False))
    plain = pairs is not None and all(
        type(e) in (str, int, float) for e in (*pairs, *pairs.values())
    )
    # Whether True counts as 1 depends on the type of the column.
    flags = any(isinstance(each, bool) for each in columns.distinct(column) or ())
    return pairs if plain and column.dtype != "bool" and not flags else None


@method("map")
def _map(vm: Runtime, table: Table, arg: object, **rest: object) -> object:
    mapping = constants_of(arg)
    if mapping is not None and table.is_series and not rest and not any(map(is_missing, mapping)):
        return changed(vm, table, lambda column: columns.looked_up(column, mapping, vm.span))
    return _applied(vm, table, arg, plain=not rest) or _other_values(vm, table)


@method("apply")
def _apply(vm: Runtime, table: Table, func: object, *more: object, **rest: object) -> object:
    """A function that returns a Series would make a frame of a column."""
    if isinstance(func, External) and func.name == "pandas.to_numeric" and not more:
        return _as_numbers(vm, table, rest) if vm.arguments.complete else _other_values(vm, table)
    vm.escape((func, *more, *rest.values()))
    return _applied(vm, table, func, plain=not (more or rest)) or UnknownValue(harmless=True)


@function("pandas.to_numeric")
def _to_numeric(vm: Runtime, arg: object, errors: object = "raise", **rest: object) -> object:
    if not isinstance(arg, Table) or not vm.arguments.complete:
        return UnknownValue(harmless=True)
    return _as_numbers(vm, arg, {"errors": errors, **rest})


def _as_numbers(vm: Runtime, table: Table, options: dict[str, object]) -> Table:
    def parsed(column: Column) -> Column:
        if isinstance(column.dtype, str) and column.dtype not in columns.TEXT_DTYPES:
            return column
        cells = column.cells and column.dtype == "string" and column.cells.parsed()
        result = columns.with_cells(column, cells or None, UNKNOWN)
        if result.encoding == "continuous" or (result.non_finite and result.non_finite.sure):
            result = replace(result, dtype="float64")
        if result.non_finite and options.get("errors") != "coerce":  # it may raise instead
            return columns.changed(column)
        return columns.caused(result, [column], "to_numeric makes them of text", vm.span)

    if options.keys() - {"errors"} or options.get("errors", "raise") not in ("raise", "coerce"):
        return _other_values(vm, table)
    return changed(vm, table, parsed)


def _applied(vm: Runtime, table: Table, func: object, plain: bool) -> Table | None:
    """`None` unless the function is known to give a number or a text."""
    vm.escape(func)
    builtin = isinstance(func, External) and func.name in (
        "builtins.int",
        "builtins.float",
        "builtins.str",
    )
    if not (
        table.is_series
        and plain
        and vm.arguments.complete
        and (isinstance(func, Function) or builtin)
    ):
        return None
    (column,) = table.array.columns
    values = columns.distinct(column)
    answers = _answers(vm, func, values) if values and len(values) <= _MOST_CALLS else None
    if answers:
        results = iter(answers)
        new = columns.recoded(column, lambda each: next(results))
    else:
        answers, new = (
            [call_back(vm, func, UnknownValue(harmless=True))],
            columns.unknown(column.name),
        )
    if not all(
        isinstance(each, (str, UnknownString, float)) or is_integer(each) for each in answers
    ):
        return None
    array = replace(table.array, lineage=tracking.renewed(table.array.lineage))
    return table.like(vm, frames.series(array, new))


def _answers(vm: Runtime, func: object, values: Sequence[object]) -> list[object] | None:
    """`None` if the function changes something, so that each row may get its own answer."""
    with vm.heap.trial() as trial:
        answers = [call_back(vm, func, each) for each in values]
    return None if trial.changes else answers


@methods({"isna isnull": True, "notna notnull": False})
def _is_missing(missing: bool, vm: Runtime, table: Table, given: Arguments) -> object:
    note_tested_for_gaps(vm, table)
    if not table.is_series:
        return _other_values(vm, table)
    cells = table.array.columns[0].cells
    absent = cells and cells.absences()
    verdicts = absent and absent.computed("==", absent, missing)
    return _mask(vm, table, columns.with_cells(columns.unknown(), verdicts, "bool"))


@method("between")
def _between(vm: Runtime, table: Table, left: object, right: object) -> object:
    return vm.binary("&", vm.binary(">=", table, left), vm.binary("<=", table, right))


@method("isin")
def _isin(vm: Runtime, table: Table, values: object) -> object:
    listed = vm.elements(values) if isinstance(values, (ListValue, tuple, range)) else None
    if not table.is_series:
        return _other_values(vm, table)
    if not isinstance(listed, tuple) or not all(
        type(e) in (str, int, float) and e == e for e in listed
    ):
        return _mask(vm, table, columns.unknown())
    verdicts = columns.recoded(table.array.columns[0], lambda each: each in listed)
    return _mask(vm, table, replace(verdicts, origin=object()))


def _mask(vm: Runtime, table: Table, column: Column) -> Table:
    dtype: Maybe[str] = "bool"
    return table.like(
        vm, frames.series(frames.with_other_values(table.array), replace(column, dtype=dtype))
    )
