"""The readers of the `csv` module. One row of cells stands for each row in turn."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kerlint.model.columns import Column

from ...python.runtime import Runtime
from ...python.values.base import AbstractSequence, Arguments, Elements, Value
from ...python.values.dicts import DictValue
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownValue
from ..arrays import turns
from ..arrays.arguments import family
from .access import DataAccess, OpenFile

if TYPE_CHECKING:
    from kerlint.workspace.data.tables import Contents

_MOST_COLUMNS = 1_000
# So pandas gives each cell as `csv` does, and NaN where a row is short.
_AS_TEXT = {"dtype": "str", "header": None, "keep_default_na": False, "skip_blank_lines": False}


class _Reader(Value):
    def __init__(self, vm: Runtime, file: OpenFile, table: Contents, keyed: bool) -> None:
        self._columns, self._keyed = table.columns, keyed
        self._state = vm.heap.store(taken=int(keyed))
        self._file, self._untouched = file, file.path

    @property
    def _taken(self) -> object:
        """How many rows are gone. Whatever else reads from the file gives that another path."""
        return self._state["taken"] if self._file.path is self._untouched else None

    def taint(self, vm: Runtime) -> None:
        vm.heap.write(self._state, "taken", UnknownValue())

    escape = taint

    def advance(self, vm: Runtime) -> object:
        taken = self._taken
        vm.heap.write(self._state, "taken", 1 if taken == 0 else UnknownValue())
        return ListValue(vm, self._header) if taken == 0 else UnknownValue(harmless=True)

    @property
    def _header(self) -> tuple[object, ...]:
        return tuple(each.cells.data[0] for each in self._columns if each.cells)

    def elements(self, vm: Runtime) -> Elements:
        taken = self._taken
        self.taint(vm)
        found = [_rest(each, taken) for each in self._columns] if isinstance(taken, int) else [None]
        cells = tuple(each.like for each in found if each)
        if not found[0] or len(cells) < len(found):
            return AbstractSequence(UnknownValue(harmless=True))
        vm.spend(len(cells))
        keyed = dict(zip(self._header, cells, strict=True))
        row = DictValue(vm, keyed) if self._keyed else ListValue(vm, cells)
        return AbstractSequence(row, found[0].count)


def _rest(column: Column, taken: int) -> AbstractSequence | None:
    cells = column.cells
    return turns.in_turn(cells.at(slice(taken, None)).described(column)) if cells else None


@family("csv.", {"reader": False, "DictReader": True})
def _reader(keyed: bool, vm: Runtime, given: Arguments) -> object:
    from kerlint.workspace.data.tables import Pairs, read_table

    file, separator = given.get(0, "f"), given.get(None, "delimiter", ",")
    plain = len(given.positional) == 1 and given.keywords.keys() <= {"delimiter"}
    if not (plain and isinstance(file, OpenFile) and isinstance(separator, str)):
        return vm.unknown_call("a reader of rows", given, harmless=True)
    options = Pairs(sorted({**_AS_TEXT, "sep": separator}.items()))
    table = vm.service(DataAccess).read(file, read_table, "read_csv", options, with_name=True)
    if table is None or len(table.columns) > _MOST_COLUMNS or not _is_full(table):
        return UnknownValue(harmless=True)
    return _Reader(vm, file, table, keyed)


def _is_full(table: Contents) -> bool:
    """An empty last cell may be that of a short row or a blank line, which `csv` leaves short."""
    last = table.columns[-1]
    return bool(last.cells and last.cells.exact and not last.non_finite and not last.cells.has(""))
