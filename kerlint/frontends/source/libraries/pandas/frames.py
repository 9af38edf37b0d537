"""A table is an `Array` with columns. If not all are known, the last one stands for the others."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

from kerlint.model.columns import Column, Lineage, OtherColumns
from kerlint.model.copying import replace
from kerlint.model.data import Array
from kerlint.model.shape import Dim
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN, Unknown, agreed

from ..arrays import algebra, columns, tracking


def others() -> Column:
    return Column(UNKNOWN, origin=OtherColumns(object()))


def new(kept: Sequence[Column], rows: Dim, span: Span, width: Dim = UNKNOWN) -> Array:
    """A table whose rows are no other's."""
    return with_columns(
        Array((rows, width), span=span, lineage=Lineage(object(), object())), kept, width
    )


def unknown(span: Span, rows: Dim = UNKNOWN, width: Dim = UNKNOWN) -> Array:
    return new([others()], rows, span, width)


def unknown_series(span: Span, rows: Dim = UNKNOWN) -> Array:
    return series(unknown(span, rows), columns.unknown())


def is_series(table: Array) -> bool:
    return isinstance(table.shape, tuple) and len(table.shape) == 1


def width_of(table: Array) -> Dim:
    return table.shape[1] if isinstance(table.shape, tuple) and table.shape[1:] else UNKNOWN


def known(table: Array) -> list[Column]:
    return [each for each in table.columns if not isinstance(each.origin, OtherColumns)]


def is_closed(table: Array) -> bool:
    """Its columns are all known, and so is their order."""
    return len(known(table)) == len(table.columns)


def names_of(table: Array) -> list[object] | None:
    names = [each.name for each in table.columns]
    return None if any(isinstance(name, Unknown) for name in names) else names


def with_columns(table: Array, kept: Sequence[Column], width: Dim = UNKNOWN) -> Array:
    """The same rows. `width` counts only if not all columns are known."""
    closed = not (kept and isinstance(kept[-1].origin, OtherColumns))
    bare = Array(
        (table.rows, len(kept) if closed else width),
        tracking.dtype_of_table(kept),
        span=table.span,
        scalings=table.scalings,
        mixed=table.mixed,
        trail=table.trail,
        lineage=table.lineage,
    )
    return algebra.restated(bare, kept)


def series(table: Array, column: Column) -> Array:
    return replace(with_columns(table, [column]), shape=(table.rows,))


def alike(table: Array, kept: Sequence[Column]) -> Array:
    """A frame or a series like it, with a column in place of each of its own."""
    return (
        series(table, kept[0]) if is_series(table) else with_columns(table, kept, width_of(table))
    )


def each_column(table: Array, change: Callable[[Column], Column]) -> Array:
    return alike(table, list(map(change, table.columns)))


def with_other_values(table: Array) -> Array:
    """Only its rows and the names of its columns stay."""
    bare = replace(table, scalings=(), lineage=tracking.renewed(table.lineage))
    return each_column(bare, forgotten)


def forgotten(column: Column) -> Column:
    return others() if isinstance(column.origin, OtherColumns) else columns.unknown(column.name)


def find(table: Array, name: object) -> Column | None:
    return next((each for each in table.columns if is_named(each, name)), None)


def is_named(column: Column, name: object) -> bool:
    return not isinstance(column.name, Unknown) and column.name == name


def having(table: Array, names: Sequence[object]) -> Array:
    """The program reads columns by these names, so the table has them."""
    absent = [name for name in dict.fromkeys(names) if find(table, name) is None]
    if not absent or is_closed(table):
        return table
    *named, rest = table.columns
    assert isinstance(rest.origin, OtherColumns)
    found = [columns.unknown(name, origin=(rest.origin.table, name)) for name in absent]
    rest = replace(rest, origin=replace(rest.origin, but=rest.origin.but.union(absent)))
    return replace(table, columns=(*named, *found, rest))


def selected(table: Array, names: Sequence[object]) -> Array:
    return with_columns(table, [find(table, name) or columns.unknown(name) for name in names])


def without(table: Array, names: Collection[object], sure: bool = True) -> Array:
    """`sure`: the program fails unless it has each of them."""
    absent = {name for name in names if find(table, name) is None}
    if absent and is_closed(table) and (sure or names_of(table) is None):
        table = opened(table)
    width = width_of(table)
    width = width - len(set(names)) if isinstance(width, int) and (sure or not absent) else UNKNOWN
    kept = [
        c for c in having(table, list(absent)).columns if not any(is_named(c, n) for n in names)
    ]
    return with_columns(table, kept, width if isinstance(width, int) and width >= 0 else UNKNOWN)


def opened(table: Array) -> Array:
    """With only the columns that are known by name, in any order."""
    named = [each for each in known(table) if not isinstance(each.name, Unknown)]
    return with_columns(table, [*named, others()], width_of(table))


def assigned(table: Array, column: Column) -> Array:
    """With the column in place of its namesake, or else after the last."""
    if find(table, column.name):
        return each_column(table, lambda each: column if is_named(each, column.name) else each)
    # A name that was learnt from an output has lost the spaces around it.
    spaced = isinstance(column.name, str) and find(table, column.name.strip())
    if is_closed(table) and names_of(table) is not None and not spaced:
        return with_columns(table, [*table.columns, column])
    *named, rest = (opened(table) if is_closed(table) else table).columns
    assert isinstance(rest.origin, OtherColumns)
    rest = replace(rest, origin=replace(rest.origin, but=rest.origin.but | {column.name}))
    return with_columns(table, [*named, column, rest])


def either(first: Array, second: Array) -> Array:
    """What holds for a table that is one of the two, which have as many axes."""
    if first == second:
        return first
    both = algebra.either(first, second)
    same_rows = both.lineage is not None and both.lineage == first.lineage
    paired = bool(first.lineage and second.lineage and first.lineage.rows == second.lineage.rows)
    lineage = both.lineage if same_rows else tracking.renewed(first.lineage) if paired else None
    both = replace(both, lineage=lineage or both.lineage or Lineage(object(), object()))

    def common(ours: Column, theirs: Column) -> Column:
        name, dtype = agreed(ours.name, theirs.name), agreed(ours.dtype, theirs.dtype)
        return ours if ours == theirs and paired else columns.unknown(name, dtype)

    closed = is_closed(first) and is_closed(second)
    if is_series(first) or (closed and names_of(first) == names_of(second) is not None):
        return alike(both, list(map(common, first.columns, second.columns)))
    pairs = ((each, find(second, each.name)) for each in known(first))
    kept = [common(ours, theirs) for ours, theirs in pairs if theirs]
    return with_columns(both, [*kept, others()], width_of(both))
