"""What is still known of one column after a change. With its cells, that is worked out exactly."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING

from kerlint.model.columns import Column, Highest, NonFinite, is_missing, listed, spells_number
from kerlint.model.copying import replace
from kerlint.model.data import Array, Range
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ...python.values.unknowns import UnknownInteger

if TYPE_CHECKING:
    from kerlint.model.cells import Cells

TEXT_DTYPES = ("string", "object", "category")


def unknown(name: object = None, dtype: Maybe[str] = UNKNOWN, origin: Hashable = None) -> Column:
    highest = Highest(UnknownInteger())
    return Column(name, None, dtype, highest=highest, origin=origin or object())


def changed(column: Column, dtype: Maybe[str] = UNKNOWN) -> Column:
    """The same quantity, with other values."""
    return replace(unknown(column.name, dtype, column.origin), file=column.file)


def with_cells(column: Column, cells: Cells | None, dtype: Maybe[str]) -> Column:
    result = changed(column, dtype)
    return cells.described(replace(result, non_finite=column.non_finite)) if cells else result


def caused(column: Column, before: Sequence[Column], cause: str, span: Span) -> Column:
    """If a step has made cells NaN or infinite, it is to blame for them."""
    found, earlier = column.non_finite, [each.non_finite for each in before if each.non_finite]
    if found is None or found.count <= sum(each.count for each in earlier):
        return column
    return replace(column, non_finite=replace(found, cause=cause, span=span))


def of_array(array: Array, name: object = None) -> Column:
    """An array with one value a row."""
    if array.aligned:
        return replace(array.columns[0], name=name)
    every_id = array.encoding == "ids" and isinstance(array.values, Range) and array.values.reached
    return replace(
        unknown(name, array.dtype),
        values=array.values,
        encoding=array.encoding if array.encoding in ("ids", "continuous") else UNKNOWN,
        classes=array.classes if array.dtype == "string" or every_id else UNKNOWN,
        order=None if array.mixed else array.order,
    )


def of_constants(name: object, values: Sequence[object]) -> Column:
    """As pandas makes one of a list."""
    from .algebra import of_numbers

    present = [each for each in values if not is_missing(each)]
    kinds, missing = set(map(type, present)), len(values) - len(present)
    if kinds == {str}:
        texts = list(map(str, present))
        text = None if any(map(spells_number, texts)) else texts[0]
        column = replace(unknown(name, "string"), text=text)
    elif kinds and (kinds <= {int, float} or (kinds == {bool} and not missing)):
        dtype = "bool" if bool in kinds else "float64" if float in kinds or missing else "int64"
        numbers = [each for each in present if isinstance(each, (int, float))]
        column = of_array(of_numbers(numbers, (len(numbers),), dtype, Span()), name)
    else:
        return unknown(name)
    levels = tuple(sorted(set(present)))  # type: ignore[type-var]
    if missing:
        unsure = replace(column, encoding=UNKNOWN, classes=UNKNOWN, order=None)
        return replace(unsure, levels=levels, non_finite=NonFinite(missing))
    return replace(column, levels=levels, classes=len(levels))


def thinned(column: Column) -> Column:
    """Rows that were picked by some rule."""
    values = column.values
    return replace(
        changed(column, column.dtype),
        values=values if isinstance(values, Unknown) else Range(values.low, values.high, False),
        encoding=column.encoding,
        categories=column.categories,
        text=column.text,
    )


def drawn(column: Column, share: Maybe[float], fair: bool) -> Column:
    """A random part of the rows. `fair`: there are enough of them for each class to occur."""
    if column.cells and isinstance(share, float):
        return column.cells.drawn(share).described(column)
    if share == 1:
        return replace(column, order=None)
    result = replace(
        thinned(column),
        non_finite=column.non_finite and replace(column.non_finite, sure=False),
        highest=column.highest and replace(column.highest, sure=False),
    )
    values = column.values
    if isinstance(values, Range) and values.seen and values.seen[0] == -values.seen[1] > -0.01:
        return replace(result, values=values)  # centred on 0, so half of them are on each side
    if fair and not column.cells and isinstance(column.classes, int):
        return replace(result, values=values, classes=column.classes, levels=column.levels)
    return result


def cast(column: Column, dtype: Maybe[str]) -> Column:
    before, cells = column.dtype, column.cells
    if isinstance(dtype, Unknown):
        return unknown(column.name)
    if dtype == before:
        return column
    if dtype in ("category", "object"):
        return replace(column, dtype=dtype, categories=column.levels if dtype != "object" else None)
    if dtype == "string":
        whole = isinstance(before, str) and "int" in before
        return recoded(column, str) if whole else changed(column, dtype)
    counts = isinstance(before, str) and ("int" in before or "float" in before)
    if dtype in ("float32", "float64") and (counts or (before not in TEXT_DTYPES and not cells)):
        return replace(column, dtype=dtype, categories=None)
    if cells:
        return with_cells(column, cells.cast(dtype), dtype)
    if column.encoding == "ids" and dtype in ("int32", "int64"):
        return replace(column, dtype=dtype, categories=None)
    wide = dtype in ("int32", "int64") and not isinstance(column.values, Range)
    return replace(changed(column, dtype), highest=column.highest if wide else None)


def distinct(column: Column) -> Sequence[object] | None:
    """Every value that it may hold, with NaN if that is one."""
    if column.cells:
        return column.cells.distinct
    if column.levels is None:
        return None
    return [*column.levels, *[float("nan")] * bool(column.non_finite)]


def recoded(column: Column, code: Callable[[object], object]) -> Column:
    """Each value becomes `code(value)`, which may be unknown."""
    values = distinct(column)
    table = {each: code(each) for each in values or ()}
    results = list(table.values())
    if not table or not all(isinstance(each, str | int | float | None) for each in results):
        return changed(column)
    made = of_constants(column.name, results * 2)
    cells = column.cells
    if cells is None:
        gaps = made.non_finite and NonFinite(1, at_least=True)
        return replace(made, file=column.file, origin=column.origin, non_finite=gaps, order=None)
    # The type that pandas picks depends on which of the values occur.
    sure = cells.complete or (len(set(map(type, results))) == 1 and not made.non_finite)
    dtype = made.dtype if sure and not cells.more and column.dtype != "category" else UNKNOWN
    return with_cells(column, cells.recoded(table), dtype)


def looked_up(column: Column, mapping: dict[object, object], span: Span) -> Column:
    """As `Series.map`, which gives NaN for a value that is not a key."""
    result = recoded(column, mapping.get)
    absent = [each for each in distinct(column) or () if not is_missing(each)]
    absent = [each for each in absent if each not in mapping]
    return caused(result, [column], f"map has no key {listed(absent)}", span) if absent else result


def numbered(column: Column, levels: Sequence[object] | None, missing: object) -> Column:
    """Each value becomes its place among the levels."""
    places = {level: place for place, level in enumerate(levels or ())}
    if not places or (column.cells and column.cells.more):
        return changed(column, "int64")
    result = recoded(
        column, lambda each: missing if is_missing(each) else places.get(each, UNKNOWN)
    )
    dense = isinstance(result.values, Range) and result.values.low >= 0 and not result.non_finite
    order = column.order if dense else None  # which has the classes by their names
    return replace(result, dtype="int64", encoding="ids" if dense else UNKNOWN, order=order)


def are_paired(columns: Sequence[Column]) -> bool:
    """Given that they have the same rows: whether their cells are known, and of the same rows."""
    first = columns[0].cells
    return all(first and each.cells and each.cells.is_like(first) for each in columns)
