"""A table's methods that change which rows and columns it has."""

from __future__ import annotations

from kerlint.model.columns import Column, Order
from kerlint.model.copying import replace
from kerlint.model.data import Array
from kerlint.model.unknown import UNKNOWN, Unknown

from ...python.runtime import Runtime
from ...python.values.base import Arguments
from ...python.values.dicts import DictValue
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownValue
from ..arrays import algebra, columns, rows
from ..arrays.arguments import size_of
from ..external import External
from . import assignment, frames, labels
from .methods import method, methods
from .tables import Table

_ROWS, _COLUMNS = (0, "index", "rows"), (1, "columns")


def thinned(vm: Runtime, table: Table) -> Table:
    return table.like(vm, algebra.filtered(algebra.with_rows(table.array, UNKNOWN)))


def _fewer_columns(vm: Runtime, table: Table) -> Table:
    return table.like(vm, frames.with_columns(table.array, [frames.others()]))


@method("copy")
def _copy(vm: Runtime, table: Table, deep: object = True) -> object:
    return table.like(vm, table.array) if deep is True else table.part(vm, table.array)


@method("drop")
def _drop(
    vm: Runtime,
    table: Table,
    labels_given: object = None,
    axis: object = 0,
    *,
    index: object = None,
    columns: object = None,
    errors: object = "raise",
    **rest: object,
) -> object:
    given = rest.get("labels", labels_given)
    if given is not None and axis in _COLUMNS:
        columns = given
    elif given is not None:
        index = given
    if table.is_series or (given is not None and axis not in (*_ROWS, *_COLUMNS)):
        return table.unknown(vm)
    table = table if index is None else thinned(vm, table)
    if columns is None:
        return table
    names = labels.names_in(vm, columns)
    if names is None:
        return _fewer_columns(vm, table)
    table.expect(vm, names if errors == "raise" else ())
    return table.like(vm, frames.without(table.array, names, sure=errors == "raise"))


@method("filter")
def _filter(vm: Runtime, table: Table, items: object) -> object:
    """A name that is not there is passed over."""
    wanted, names = labels.names_in(vm, items), frames.names_of(table.array)
    if table.is_series or wanted is None or names is None or len(set(wanted)) < len(wanted):
        return table.unknown(vm)
    return table.item(vm, labels.Labels(tuple(name for name in wanted if name in names)))


@method("pop")
def _pop(vm: Runtime, table: Table, item: object) -> object:
    column = table.item(vm, item)
    if table.is_series or not isinstance(item, (str, int)):
        table.taint(vm)
    else:
        table.learn(vm, frames.without(table.array, [item]))
    return column


@method("assign")
def _assign(vm: Runtime, table: Table, /, **new: object) -> object:
    vm.escape(tuple(new.values()))
    result = table.like(vm, table.array) if vm.arguments.complete else table.unknown(vm)
    for name, value in new.items():
        assignment.assign(vm, result, name, value)
    return result


@method("rename")
def _rename(
    vm: Runtime,
    table: Table,
    mapper: object = None,
    *,
    columns: object = None,
    axis: object = 0,
    **rest: object,
) -> object:
    given = mapper if axis in _COLUMNS else columns
    if table.is_series:
        array = frames.each_column(table.array, lambda each: replace(each, name=UNKNOWN))
        return table.like(vm, array) if isinstance(mapper, str) else Table(vm, array)
    if given is None and axis in _ROWS:
        return Table(vm, table.array)
    entries = given.entries if isinstance(given, DictValue) else None
    if (
        entries
        and entries.closed
        and all(isinstance(n, (str, int)) for n in entries.known.values())
    ):
        array = labels.mapped(table.array, dict(entries.known))
    else:
        array = labels.renamed(vm, table.array, UNKNOWN)
    return (
        Table(vm, array)
        if rest or (mapper is not None and given is not mapper)
        else table.like(vm, array)
    )


@method("reset_index")
def _reset_index(vm: Runtime, table: Table, *, drop: object = False) -> object:
    if drop is True:
        return Table.numbered(vm, table.array)
    if table.is_series:
        return UnknownValue(harmless=True)
    return Table.numbered(vm, frames.with_columns(table.array, frames.opened(table.array).columns))


@method("set_index")
def _set_index(vm: Runtime, table: Table, keys: object) -> object:
    names = labels.names_in(vm, keys)
    return Table(vm, frames.without(table.array, names)) if names else table.unknown(vm)


# What `select_dtypes` takes, with how the dtypes that it picks start.
_KINDS = {name: (name,) for name in ("category", "bool", "int64", "int32", "float64")} | {
    "number": ("int", "uint", "float"), "int": ("int64", "int32"), "float": ("float64", "float32"),
    "object": ("object", "string"), "O": ("object", "string"),
}  # fmt: skip


def _is_among(vm: Runtime, column: Column, kinds: object) -> bool | None:
    listed = vm.elements(kinds) if isinstance(kinds, (ListValue, tuple)) else (kinds,)
    if not isinstance(listed, tuple) or not isinstance(column.dtype, str):
        return None
    names = [k.name.rpartition(".")[2] if isinstance(k, External) else k for k in listed]
    if not all(isinstance(name, str) and name in _KINDS for name in names):
        return None
    return any(column.dtype.startswith(_KINDS[str(name)]) for name in names)


@method("select_dtypes")
def _select_dtypes(
    vm: Runtime, table: Table, include: object = None, exclude: object = None
) -> object:
    kept = []
    for column in table.array.columns:
        wanted = include is None or _is_among(vm, column, include)
        barred = exclude is not None and _is_among(vm, column, exclude)
        if wanted is None or barred is None:
            return _fewer_columns(vm, table)
        kept += [column] * (wanted and not barred)
    return table.like(vm, frames.with_columns(table.array, kept))


@method("dropna")
def _dropna(
    vm: Runtime,
    table: Table,
    axis: object = 0,
    *,
    how: object = "any",
    subset: object = None,
    **rest: object,
) -> object:
    array = table.array
    if axis not in _ROWS:
        return _fewer_columns(vm, table) if axis in _COLUMNS else table.unknown(vm)
    names = None if subset is None else labels.names_in(vm, subset)
    looked_at = (
        array.columns if subset is None else frames.selected(array, names or [UNKNOWN]).columns
    )
    if rest or how not in ("any", "all") or not looked_at or not columns.are_paired(looked_at):
        return Table(vm, thinned(vm, table).array) if rest else thinned(vm, table)
    absent = [each.cells.tally.absent for each in looked_at if each.cells]
    gaps = sum(each.astype(int) for each in absent)
    test = replace(looked_at[0], origin=object())
    return table.like(vm, rows.where(array, test, gaps < (1 if how == "any" else len(absent))))


@method("drop_duplicates")
def _drop_duplicates(vm: Runtime, table: Table, subset: object = None, **rest: object) -> object:
    array = table.array
    names = None if subset is None else labels.names_in(vm, subset)
    looked_at = (array if subset is None else frames.selected(array, names or [UNKNOWN])).columns
    cells = [each.cells for each in looked_at if each.cells and each.cells.exact]
    if rest or not vm.arguments.complete or not cells or len(cells) < len(looked_at):
        return Table(vm, thinned(vm, table).array)
    test = replace(looked_at[0], origin=object())
    return table.like(vm, rows.where(array, test, cells[0].firsts(cells[1:])))


@methods({"query nlargest nsmallest": None})
def _some_rows(_: None, vm: Runtime, table: Table, given: Arguments) -> object:
    return Table(vm, thinned(vm, table).array)


@methods({"head": True, "tail": False})
def _end(first: bool, vm: Runtime, table: Table, given: Arguments) -> object:
    count = given.get(1, "n", 5)
    if type(count) is not int or count < 1:
        return thinned(vm, table)
    return table.part(vm, rows.sliced(table.array, slice(count) if first else slice(-count, None)))


@method("sample")
def _sample(
    vm: Runtime,
    table: Table,
    n: object = None,
    frac: object = None,
    *,
    random_state: object = None,
    axis: object = 0,
    ignore_index: object = False,
    **rest: object,
) -> object:
    array = table.array
    if axis not in _ROWS:
        return table.unknown(vm)
    count = size_of(n) if frac is None else UNKNOWN
    share = float(frac) if isinstance(frac, (int, float)) and 0 < frac <= 1 else UNKNOWN
    if isinstance(share, float) and isinstance(array.rows, int):
        count = round(share * array.rows)
    if rest or not vm.arguments.complete or count == 0:  # weighted, or with replacement
        return Table(vm, algebra.filtered(algebra.with_rows(array, count)))
    result = rows.drawn(
        array,
        count,
        object(),
        UNKNOWN if isinstance(count, int) and isinstance(array.rows, int) else share,
    )
    return Table.numbered(vm, result) if ignore_index is True else table.like(vm, result)


@method("sort_values sort_index")
def _sort(
    vm: Runtime,
    table: Table,
    by: object = None,
    *,
    axis: object = 0,
    ascending: object = True,
    **rest: object,
) -> object:
    if axis not in _ROWS:
        return table.unknown(vm)
    array = replace(algebra.reordered(table.array), mixed=False)
    names = labels.names_in(vm, by)
    key = (
        frames.find(array, names[0])
        if names and "key" not in rest and vm.arguments.complete
        else None
    )
    if key and isinstance(ascending, bool):
        array = frames.assigned(array, replace(key, order=_sorted(key, ascending)))
    renumbered = "ignore_index" in rest or not vm.arguments.complete
    return Table(vm, array) if renumbered else table.like(vm, array)


def _sorted(column: Column, ascending: bool) -> Order | None:
    cells = column.cells
    if not (cells and cells.complete and column.levels) or isinstance(column.classes, Unknown):
        return None
    runs = tuple(zip(column.levels, cells.tally.counted[1].tolist(), strict=True))
    few = 2 <= len(runs) <= len(cells) // 2
    return Order(runs if ascending else runs[::-1], 0, len(cells)) if few else None


@method("to_frame")
def _to_frame(vm: Runtime, table: Table) -> object:
    array: Array = table.array
    return table.part(vm, frames.with_columns(array, [replace(array.columns[0], name=UNKNOWN)]))
