"""The columns and the lineage of what is computed from arrays, row by row."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from kerlint.model.columns import Column, Lineage, NonFinite, Preparation
from kerlint.model.copying import replace
from kerlint.model.data import Array, Range
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN, Unknown

from . import algebra, arithmetic, columns, rows

_STEPS: dict[str, Literal["shift", "factor"]] = {
    "+": "shift",
    "-": "shift",
    "*": "factor",
    "/": "factor",
}


def prepared(lineage: Lineage | None, step: Preparation) -> Lineage | None:
    return lineage and replace(lineage, steps=(*lineage.steps[-20:], step))


def renewed(lineage: Lineage | None) -> Lineage | None:
    """The same rows, after a step that is not recorded."""
    return lineage and Lineage(object(), lineage.rows)


def operated(operator: str, first: Array, second: Array, result: Array, span: Span) -> Array:
    """`result` is what the operator gives, as far as shapes and ranges go."""
    main, other = (first, second) if _rank(first) >= _rank(second) else (second, first)
    if not (main.columns or main.lineage) or result.shape != main.shape or _rank(other) < 0:
        return result
    # A number, or one for each column, such as their means.
    uniform = _rank(other) < _rank(main) or (other.rows == 1 and main.rows != 1)
    lineage = renewed(main.lineage)
    nudged = operator in ("*", "/") and _is_near_one(other)
    if uniform and operator in _STEPS and (main is first or operator in "+*") and not nudged:
        step = Preparation(f"'{operator}'", _STEPS[operator], span)
        lineage = prepared(main.lineage, step)
    result = replace(result, lineage=lineage)
    if len(main.columns) == 1 and main.aligned:
        return algebra.restated(result, [_of_one(operator, first, second, result, span)])
    if operator not in _STEPS or not uniform:
        return result
    kept = tuple(replace(columns.changed(each), non_finite=_nan_of(each)) for each in main.columns)
    return replace(result, columns=kept)


def _is_near_one(factor: Array) -> bool:
    """Such a factor casts, masks or perturbs the data, and leaves it in its units."""
    values = factor.values
    return isinstance(values, Range) and 0.5 < max(abs(values.low), abs(values.high)) < 2


def _rank(array: Array) -> int:
    return -1 if isinstance(array.shape, Unknown) else len(array.shape)


def _of_one(operator: str, first: Array, second: Array, result: Array, span: Span) -> Column:
    given = [each.columns[0] for each in (first, second) if len(each.columns) == 1 and each.aligned]
    source, numbers = given[0], [each.number for each in (first, second)]
    if len(given) == 2 and not (rows.same_rows(first, second) and first.shape == second.shape):
        return columns.of_array(result, source.name)
    # Labels that are only renumbered are still the same labels.
    relabelled = len(given) == 1 and operator in "+-" and source.encoding == "ids"
    column = columns.of_array(result, source.name)
    column = replace(column, file=source.file, origin=source.origin if relabelled else object())
    if operator in _STEPS:
        column = replace(column, non_finite=_nan_of(source))
    constants = sum(each is not None for each in numbers)
    if not source.cells or not columns.are_paired(given) or len(given) + constants < 2:
        return column
    operands = [
        each.columns[0].cells if number is None else number
        for each, number in zip((first, second), numbers, strict=True)
    ]
    cells = source.cells.computed(operator, *operands)
    if cells is None:
        return column
    exact = columns.with_cells(column, cells, result.dtype)
    return columns.caused(exact, given, f"'{operator}' gives them", span)


def compared_with_text(operator: str, array: Array, text: str, span: Span) -> Array:
    result = Array(array.shape, "bool", algebra.WITHIN_UNIT, span=span, mixed=array.mixed)
    result = replace(result, lineage=renewed(array.lineage))
    if not array.aligned or len(array.columns) > 1:
        return result
    source = array.columns[0]
    verdicts = source.cells and source.cells.computed(operator, source.cells, text)
    return algebra.restated(
        result, [columns.with_cells(replace(source, non_finite=None), verdicts, "bool")]
    )


def applied(function: str, array: Array, result: Array, span: Span) -> Array:
    """`result` is what a function of NumPy's gives for each value, as far as ranges go."""
    result = replace(result, lineage=renewed(array.lineage))
    if not array.aligned:
        return result
    if len(array.columns) > 1:
        kept = (replace(columns.changed(c), non_finite=_nan_of(c)) for c in array.columns)
        return replace(result, columns=tuple(kept))
    source = array.columns[0]
    cells = source.cells and source.cells.computed(function, source.cells)
    column = replace(columns.of_array(result, source.name), file=source.file)
    if cells and source.cells and source.cells.tally.numeric:
        column = columns.with_cells(
            replace(column, non_finite=source.non_finite), cells, result.dtype
        )
    return algebra.restated(
        result, [columns.caused(column, [source], f"{function} gives them", span)]
    )


def _nan_of(column: Column) -> NonFinite | None:
    """Infinity may not outlast arithmetic."""
    return column.non_finite if column.non_finite and column.non_finite.kind == "NaN" else None


def chosen(test: Array, options: Sequence[object], result: Array) -> Array:
    """As `numpy.where`. Each option is a constant or an `Array`."""
    result = replace(algebra.plain(result), lineage=renewed(test.lineage))
    arrays = [each for each in options if isinstance(each, Array)]
    if not all(a.aligned and a.shape == test.shape and rows.same_rows(a, test) for a in arrays):
        return result
    given = [each.columns[0] for each in (test, *arrays) if each.aligned and len(each.columns) == 1]
    if len(given) <= len(arrays) or not columns.are_paired(given) or not given[0].cells:
        return result
    cells = given[0].cells.chosen(
        *(each.columns[0].cells if isinstance(each, Array) else each for each in options)
    )
    texts = all(isinstance(each, str) for each in options)
    source = replace(given[0], non_finite=None, origin=object() if arrays else given[0].origin)
    dtype = "string" if texts else result.dtype
    return algebra.restated(
        replace(result, dtype=dtype), [columns.with_cells(source, cells, dtype)]
    )


def joined(arrays: Sequence[Array], result: Array) -> Array:
    """Side by side. A part whose rows are not known to be the first one's is another quantity."""
    first = arrays[0]
    if not first.columns or not all(each.aligned for each in arrays):
        return result
    kept = [
        column if rows.same_rows(each, first) else replace(column, origin=object(), cells=None)
        for each in arrays
        for column in each.columns
    ]
    if result.dtype not in ("float32", "float64", "int64"):  # NumPy makes text of them all
        return result
    kept = [columns.cast(each, result.dtype) for each in kept]
    return algebra.restated(replace(result, lineage=renewed(first.lineage)), kept)


def dtype_of_table(kept: Sequence[Column]) -> str | Unknown:
    """Of the array that pandas makes of the columns."""
    dtypes = {each.dtype for each in kept}
    if len(kept) == 1:
        return UNKNOWN if kept[0].dtype == "category" else kept[0].dtype
    numbers = {each for each in dtypes if isinstance(each, str)} - {"bool", "category"}
    if dtypes & {"string", "object"} or ("bool" in dtypes and numbers):
        return "object"
    if "category" in dtypes or not kept or ("bool" in dtypes and len(dtypes) > 1):
        return UNKNOWN
    return arithmetic.common_dtype([Array(dtype=each) for each in dtypes])


def assigned(
    table: Lineage | None, new: Lineage | None, names: frozenset[object]
) -> Lineage | None:
    """Of a table, once the columns with these names were given new values."""
    if table is None:
        return None
    added = [replace(s, names=names) for s in new.steps if s not in table.steps] if new else []
    result = replace(table, steps=(*table.steps, *added)[-40:])
    return (
        result if new and new.root == table.root else replace(result, root=object(), loaded=False)
    )
