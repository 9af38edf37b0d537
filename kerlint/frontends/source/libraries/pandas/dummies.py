"""One-hot columns."""

from kerlint.model.columns import Column
from kerlint.model.copying import replace
from kerlint.model.data import Array
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ...python.runtime import Runtime
from ...python.values.unknowns import UnknownValue
from ...syntax.idioms import is_keyed_by_text
from ..arrays import algebra, columns
from ..arrays.arguments import dtype_of
from ..arrays.describing import described
from ..arrays.samples import class_ids
from ..registry import function
from . import frames, labels
from .tables import Table

_MOST_MARKED = 100  # columns of one variable whose cells are worked out


def marks(
    column: Column, levels: tuple[object, ...] | None, dtype: Maybe[str]
) -> list[Column] | None:
    """A column for each level, named after it. `None` if their number is not known."""
    count = len(levels) if levels else UNKNOWN if column.dtype == "category" else column.classes
    if not isinstance(count, int) or count > 1000:
        return None
    found = []
    for level in levels or [UNKNOWN] * count:
        mark = replace(columns.changed(column, dtype), name=level, values=algebra.WITHIN_UNIT)
        if column.cells and levels and count <= _MOST_MARKED:
            cells = column.cells.computed("==", column.cells, level)
            mark = columns.cast(columns.with_cells(mark, cells, "bool"), dtype)
            mark = replace(mark, origin=column.origin)
        found.append(replace(mark, order=None))
    return found


def _dummies(
    column: Column, prefix: object, skipped: bool, dtype: Maybe[str]
) -> list[Column] | None:
    found = marks(column, column.categories if column.dtype == "category" else column.levels, dtype)
    # Texts and numbers together have no one order.
    if found is None or len({isinstance(each, str) for each in column.levels or ()}) > 1:
        return None
    if prefix is not None:
        spelt = column.dtype == "string" or algebra.is_integer(column.dtype)
        named = spelt and isinstance(prefix, (str, int))
        found = [
            replace(
                each,
                name=f"{prefix}_{each.name}" if named and each.name is not UNKNOWN else UNKNOWN,
            )
            for each in found
        ]
    return found[skipped:]


@function("pandas.get_dummies")
def _get_dummies(
    vm: Runtime,
    data: object,
    prefix: object = None,
    *,
    columns: object = None,
    drop_first: object = False,
    dtype: object = None,
    dummy_na: object = False,
    prefix_sep: object = "_",
    sparse: object = False,
) -> object:
    """The type of the new columns is that of pandas 2 and later."""
    array, kind = described(vm, data), dtype_of(dtype, "bool")
    keyed = isinstance(data, UnknownValue) and is_keyed_by_text(vm.site.argument(0, "data"))
    if not (isinstance(data, Table) or keyed or frames.is_series(array)):
        return UnknownValue(harmless=True)
    if not isinstance(drop_first, bool) or dummy_na is not False or sparse is not False:
        result = frames.unknown(vm.span, array.rows)
    elif isinstance(data, Table) and not data.is_series:
        named = prefix is None and prefix_sep == "_"
        result = _of_frame(vm, array, columns, named, drop_first, kind)
    else:
        result = _of_labels(vm, array, prefix if prefix_sep == "_" else UNKNOWN, drop_first, kind)
    return data.like(vm, result) if isinstance(data, Table) else Table.numbered(vm, result)


def _of_labels(
    vm: Runtime, array: Array, prefix: object, skipped: bool, dtype: Maybe[str]
) -> Array:
    source = columns.of_array(array, array.columns[0].name if array.aligned else None)
    found = _dummies(source, prefix, skipped, dtype)
    result = frames.with_columns(array, found or [frames.others()])
    if skipped or source.non_finite:
        return result
    ids = class_ids(array, array, vm.span)
    hot = algebra.one_hot(
        ids, len(found) if found else UNKNOWN if array.columns else ids.classes, dtype, vm.span
    )
    return replace(hot, columns=result.columns, lineage=array.lineage)


def _of_frame(
    vm: Runtime, table: Array, given: object, named: bool, skipped: bool, dtype: Maybe[str]
) -> Array:
    if given is not None:
        names = labels.names_in(vm, given)
        if names is None:
            return frames.with_columns(table, [frames.others()])
        table = frames.having(table, names)
        encoded = list(frames.selected(table, names).columns)
        kept, sure = list(frames.without(table, names).columns), True
    else:
        typed = [each for each in table.columns if not isinstance(each.dtype, Unknown)]
        encoded = [each for each in typed if each.dtype in columns.TEXT_DTYPES]
        kept = [each for each in typed if each.dtype not in columns.TEXT_DTYPES]
        sure = len(typed) == len(table.columns)
    parts = [_dummies(c, c.name if named else UNKNOWN, skipped, dtype) for c in encoded]
    new = [each for part in parts for each in part or ()]
    known = frames.known(replace(table, columns=tuple(kept)))
    if sure and None not in parts and len(known) == len(kept):
        return frames.with_columns(table, [*kept, *new])
    new = [each for each in new if not isinstance(each.name, Unknown)]
    return frames.with_columns(table, [*known, *new, frames.others()])
