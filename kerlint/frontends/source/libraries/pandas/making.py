"""Where tables come from: files, the program's own data, and other tables."""

from __future__ import annotations

from collections.abc import Sequence

from kerlint.model.columns import Column, Lineage
from kerlint.model.copying import replace
from kerlint.model.data import Array
from kerlint.model.shape import Dim, total
from kerlint.model.unknown import UNKNOWN, Unknown, agreed

from ...python.runtime import Runtime
from ...python.values.base import Arguments
from ...python.values.dicts import DictValue
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownString, UnknownValue, is_integer
from ..arrays import algebra, columns, rows, tracking
from ..arrays.arguments import family
from ..arrays.views import View
from ..files.access import DataAccess
from ..files.tables import read_text_table
from ..registry import function
from . import assignment, frames, labels
from .methods import method
from .tables import Numbering, Table, is_frame

# Each with what its path is called, and the parameters that may follow that by position.
_READERS = {
    "read_csv": ("filepath_or_buffer", ["sep"]),
    "read_table": ("filepath_or_buffer", ["sep"]),
    "read_json": ("path_or_buf", []),
}


@family("pandas.", {name: name for name in (*_READERS, "read_parquet", "read_excel")})
def _read(name: str, vm: Runtime, given: Arguments) -> object:
    if name == "read_excel" and not isinstance(given.get(1, "sheet_name", 0), (int, str)):
        return UnknownValue(harmless=True)
    whole = given.complete and not given.keywords.keys() & {
        "chunksize",
        "iterator",
        "squeeze",
        "typ",
    }
    if not whole or isinstance(given.get(None, "header"), (ListValue, tuple)):
        return UnknownValue(harmless=True)
    lineage = Lineage.of_file(given.get(0, "filepath_or_buffer"))
    if name not in _READERS:
        vm.service(DataAccess).note_unread(f"the files of {name} are not read")
    elif contents := read_text_table(vm, name, *_READERS[name], given):
        table = Array((contents.shape[0], UNKNOWN), span=vm.span, lineage=lineage)
        array = frames.with_columns(table, contents.columns)
        return Table.numbered(vm, array) if contents.numbered else Table(vm, array)
    return Table(vm, replace(_by_arguments(vm, given), lineage=lineage))


def _by_arguments(vm: Runtime, given: Arguments) -> Array:
    """The columns that `names` or `usecols` spell out."""
    names, used = (given.get(None, key) for key in ("names", "usecols"))
    listed = labels.names_in(vm, names if used is None else used)
    if not listed or len(set(listed)) < len(listed) or given.get(None, "index_col") is not None:
        return frames.unknown(vm.span)
    if isinstance(given.get(None, "parse_dates"), (ListValue, DictValue)):  # it may join some
        return frames.unknown(vm.span)
    if used is not None:  # they come in the order of the file
        return frames.unknown(vm.span, UNKNOWN, len(listed))
    return frames.new(list(map(columns.unknown, listed)), UNKNOWN, vm.span)


@function("pandas.DataFrame")
def _frame(
    vm: Runtime,
    data: object = None,
    index: object = None,
    columns: object = None,
    dtype: object = None,
    copy: object = None,
) -> object:
    vm.escape((data, index, columns))
    # Under columns of several levels, one name gives a frame.
    names = () if columns is None else vm.elements(columns)
    flat = isinstance(columns, labels.Labels) or all(
        map(_is_label, names if isinstance(names, tuple) else [names.like])
    )
    if not flat:
        return UnknownValue(harmless=True)
    if isinstance(data, Table):
        plain = not data.is_series and index is None and columns is None and dtype is None
        return data.part(vm, data.array) if plain else Table(vm, frames.unknown(vm.span))
    data = _by_key(vm, data) or data
    if isinstance(data, DictValue):
        array = _of_dict(vm, data) if columns is None and index is None else None
        if array is None:
            return Table(vm, frames.unknown(vm.span))
    else:
        array = _of_rows(vm, data)
        if columns is not None and (array is not None or isinstance(data, View)):
            array = labels.renamed(vm, array or frames.unknown(vm.span), columns)
    if array is None:
        return Table(vm, frames.unknown(vm.span))
    array = array if dtype is None else frames.with_other_values(array)
    table = Table.numbered(vm, array) if index is None else Table(vm, array)
    return data.share(table) if isinstance(data, View) else table


def _is_label(value: object) -> bool:
    return isinstance(value, (str, UnknownString, float)) or is_integer(value)


def _by_key(vm: Runtime, data: object) -> DictValue | None:
    """A list of dicts that have the same keys, as a dict of lists."""
    listed = vm.elements(data) if isinstance(data, ListValue) else None
    if not isinstance(listed, tuple) or not listed:
        return None
    records = [e.entries.known for e in listed if isinstance(e, DictValue) and e.entries.closed]
    if len(records) < len(listed) or any(each.keys() != records[0].keys() for each in records):
        return None
    vm.spend(len(records) * len(records[0]) // 20)
    return DictValue(
        vm, {key: ListValue(vm, tuple(each[key] for each in records)) for key in records[0]}
    )


def _of_dict(vm: Runtime, data: DictValue) -> Array | None:
    entries = data.entries
    if not entries.closed or not entries.known or labels.names_in(vm, tuple(entries.known)) is None:
        return None
    kept: list[Column] = []
    counts: list[Dim] = []
    # Series and dicts are paired by their labels, which may add rows.
    by_place = not any(
        isinstance(each, (Table, DictValue, Unknown)) for each in entries.known.values()
    )
    for name, value in entries.known.items():
        found = assignment.columns_of(vm, value, None) if by_place else None
        if found and len(found[0]) == 1:
            kept.append(replace(found[0][0], name=name, cells=None, origin=object()))
            counts.append(found[1].rows)
        else:
            kept.append(columns.unknown(name))
    return frames.new(kept, next((n for n in counts if isinstance(n, int)), UNKNOWN), vm.span)


def _of_rows(vm: Runtime, data: object) -> Array | None:
    """Its columns are numbered."""
    found = assignment.columns_of(vm, data, None)
    if found is None or (found[1].dtype == "object" and not found[1].aligned):
        return None
    kept, array = found
    if isinstance(data, ListValue) and len(kept) > 1:  # each column gets a type of its own
        kept = [replace(each, dtype=UNKNOWN) for each in kept]
    table = rows.rooted(array, object())
    return frames.with_columns(table, [replace(each, name=at) for at, each in enumerate(kept)])


@function("pandas.Series")
def _series(vm: Runtime, data: object = None, *, name: object = None) -> object:
    found = None if isinstance(data, Table) else assignment.columns_of(vm, data, None)
    if found is None or not frames.is_series(found[1]):
        return UnknownValue(harmless=True)
    label = name if isinstance(name, str | None) else UNKNOWN
    array = frames.series(rows.rooted(found[1], object()), replace(found[0][0], name=label))
    table = Table.numbered(vm, array)
    return data.share(table) if isinstance(data, View) else table


@function("pandas.concat")
def _concat(
    vm: Runtime, objs: object, axis: object = 0, *, ignore_index: object = False, **rest: object
) -> object:
    parts = vm.elements(objs) if isinstance(objs, (ListValue, tuple)) else None
    if not isinstance(parts, tuple) or "keys" in rest or not vm.arguments.complete:
        return UnknownValue(harmless=True)
    tables = [each for each in parts if isinstance(each, Table)]
    if len(tables) == len(parts) > 0 and not rest:
        if axis in (1, "columns") and ignore_index is False:
            return _side_by_side(vm, tables)
        if axis in (0, "index") and (array := _one_below_another(vm, tables)):
            return Table.numbered(vm, array) if ignore_index is True else Table(vm, array)
    return (
        Table(vm, frames.unknown(vm.span))
        if any(map(is_frame, parts))
        else UnknownValue(harmless=True)
    )


@method("join")
def _join(vm: Runtime, table: Table, other: object) -> object:
    if not isinstance(other, Table):
        return table.unknown(vm)
    # Where a label repeats, each of its rows is joined to all the others.
    unique = isinstance(table.index, Numbering)
    return _side_by_side(vm, [table, other if unique else Table(vm, other.array)])


def _side_by_side(vm: Runtime, tables: Sequence[Table]) -> Table:
    first = tables[0]
    width = total(1 if t.is_series else _count(frames.width_of(t.array)) for t in tables)
    paired = all(map(first.is_paired, tables))
    kept = list(frames.known(first.array))
    for table in tables[1:]:
        found = assignment.columns_of(vm, table, first)
        kept += found[0] if found else frames.known(frames.with_other_values(table.array))
    kept = [replace(each, name=UNKNOWN) if each.name is None else each for each in kept]
    named = [each.name for each in kept if not isinstance(each.name, Unknown)]
    if len(set(named)) < len(named):
        return Table(vm, frames.unknown(vm.span, UNKNOWN, width))
    if not all(frames.is_closed(table.array) for table in tables):
        kept = [*(each for each in kept if not isinstance(each.name, Unknown)), frames.others()]
    if not paired:  # rows that have no partner are filled with NaN
        return Table(vm, frames.new(list(map(frames.forgotten, kept)), UNKNOWN, vm.span, width))
    lineage = first.array.lineage
    for table in tables[1:]:
        names = frozenset(each.name for each in table.array.columns)
        lineage = tracking.assigned(lineage, table.array.lineage, names)
    return first.like(vm, frames.with_columns(replace(first.array, lineage=lineage), kept, width))


def _count(size: Dim) -> int | Unknown:
    return size if isinstance(size, int) else UNKNOWN


def _one_below_another(vm: Runtime, tables: Sequence[Table]) -> Array | None:
    arrays = [table.array for table in tables]
    names = frames.names_of(arrays[0])
    if names is None or len({table.is_series for table in tables}) > 1:
        return None
    if not tables[0].is_series and any(frames.names_of(each) != names for each in arrays):
        return None
    table = frames.unknown(vm.span, total(_count(each.rows) for each in arrays))
    kept = [_stacked(parts) for parts in zip(*(each.columns for each in arrays), strict=True)]
    return (
        frames.series(table, kept[0]) if tables[0].is_series else frames.with_columns(table, kept)
    )


def _stacked(parts: Sequence[Column]) -> Column:
    first = parts[0]
    if any(each.dtype != first.dtype or each.dtype == "category" for each in parts):
        return columns.unknown(first.name)
    file = first.file if all(each.file == first.file for each in parts) else None
    column = replace(columns.unknown(agreed(first.name, parts[-1].name), first.dtype), file=file)
    cells = [each.cells for each in parts if each.cells and each.cells.exact]
    if len(cells) < len(parts):
        return replace(column, values=algebra.bound(algebra.hull([each.values for each in parts])))
    return columns.with_cells(column, cells[0].followed_by(cells[1:]), first.dtype)
