"""DataFrames and Series, as values of the program."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from kerlint.model.columns import Column, Lineage, shown
from kerlint.model.copying import replace
from kerlint.model.data import Array
from kerlint.model.records import dataclass
from kerlint.model.shape import element_count
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ...python.runtime import Runtime
from ...python.values.base import AbstractSequence, Arguments, Elements, Handler, Value
from ...python.values.unknowns import UnknownValue
from ...syntax.idioms import is_only_read
from .. import registry
from ..arrays import algebra, columns, turns
from ..arrays.describing import Items
from ..arrays.values import number, shape_seen
from ..arrays.views import View
from ..files.access import DataAccess, note_written
from . import frames

METHOD = "pandas.DataFrame."
_CELLS_A_STEP = 20_000
# Those that are not modelled, and so would be taken for columns.
_PROPERTIES = frozenset({
    "T", "attrs", "axes", "dt", "dtypes", "empty", "flags", "index", "name", "plot", "sparse",
    "style",
})  # fmt: skip
_WRITING_METHODS = frozenset({"update", "insert", "pop", "pipe", "isetitem", "set_value"})
_LEAVE_VALUES = frozenset({"drop", "rename", "reset_index", "set_index", "dropna"})


@dataclass(frozen=True)
class Numbering:
    """An index that counted these rows when it was made, so that no label occurs twice."""

    rows: Hashable


@dataclass(frozen=True, eq=False)
class _State(Value):
    array: Array
    index: Hashable  # pandas pairs the rows of two tables by it: see `Table.is_paired`

    def merge(self, vm: Runtime, other: object) -> object:
        if not isinstance(other, _State):
            return NotImplemented
        index = self.index if self.index == other.index else object()
        return _State(frames.either(self.array, other.array), index)

    def repeated(self, vm: Runtime, before: object, rounds: Maybe[float]) -> object:
        return self.merge(vm, before)


class Table(View):
    """Its methods are the models of "pandas.DataFrame.<name>", which a Series shares."""

    def __init__(self, vm: Runtime, array: Array, index: Hashable = None) -> None:
        """Without an `index`, it is not known how its rows are labelled."""
        super().__init__()
        cells = sum(len(each.cells) for each in array.columns if each.cells)
        vm.spend(len(array.columns) // 20 + cells // _CELLS_A_STEP)
        self._state = vm.heap.store(state=_State(_as_table(array), index or object()))

    @classmethod
    def numbered(cls, vm: Runtime, array: Array) -> Table:
        """Its index counts its rows."""
        array = _as_table(array)
        return cls(vm, array, Numbering(_rows_of(array)))

    @property
    def _now(self) -> _State:
        state = self._state["state"]
        assert isinstance(state, _State)
        return state

    @property
    def array(self) -> Array:
        return self._now.array

    @property
    def index(self) -> Hashable:
        return self._now.index

    @property
    def rooted(self) -> Array:
        return self.array

    @property
    def items(self) -> Items | None:
        return None

    @property
    def is_series(self) -> bool:
        return frames.is_series(self.array)

    @property
    def fed(self) -> Array:
        """Keras 3 casts a frame as a whole, so only text that spells no number is in its way."""
        array = self.array
        if self.is_series or array.dtype not in ("object", "string"):
            return array
        kept = tuple(each if each.text else replace(each, dtype=UNKNOWN) for each in array.columns)
        return replace(array, dtype=UNKNOWN, columns=kept)

    def like(self, vm: Runtime, array: Array) -> Table:
        """A new table with its index, or with a part of that."""
        return Table(vm, array, self.index)

    def part(self, vm: Runtime, array: Array) -> Table:
        """As `like`, for one that some releases of pandas keep in the same memory."""
        return self.share(self.like(vm, array))

    def same_kind(self, vm: Runtime, array: Array) -> object:
        if array.shape != self.array.shape:
            return None
        if len(array.columns) == len(self.array.columns) and array.lineage:
            return self.like(vm, array)
        return self.like(vm, frames.with_other_values(self.array))

    def is_paired(self, other: Table) -> bool:
        """Whether pandas, which goes by the index, pairs each row with the one at its place."""
        ours, theirs = self.array.lineage, other.array.lineage
        assert ours and theirs
        if (ours.rows, self.index) == (theirs.rows, other.index):
            return True
        numbered = (self.index, other.index) == (Numbering(ours.rows), Numbering(theirs.rows))
        return numbered and isinstance(self.array.rows, int) and self.array.rows == other.array.rows

    def learn(self, vm: Runtime, array: Array, index: Hashable = None) -> None:
        if _rows_of(array) != _rows_of(self.array):
            vars(self).pop("counted_rows", None)
        vm.heap.write(self._state, "state", _State(_as_table(array), index or self.index))

    def overwrite(self, vm: Runtime, array: Array, index: Hashable = None) -> None:
        """Values are written into its columns, where other views may see them."""
        kept = set(array.columns)
        if written := [each for each in self.array.columns if each not in kept]:
            self.changed(vm, written)
        self.learn(vm, array, index)

    def blur(self, vm: Runtime, origins: frozenset[object] | None, moved_only: bool) -> None:
        def blurred(column: Column) -> Column:
            spared = (
                origins and column.origin not in origins and not isinstance(column.name, Unknown)
            )
            return column if spared else frames.forgotten(column)

        lineage = self.array.lineage
        assert lineage
        array = replace(self.array, lineage=Lineage(object(), lineage.rows), scalings=())
        self.learn(vm, frames.each_column(array, blurred))

    def taint(self, vm: Runtime) -> None:
        self.changed(vm, self.array.columns)
        self.learn(vm, self.unknown(vm).array, object())

    def unknown(self, vm: Runtime) -> Table:
        """With as many axes."""
        span = self.array.span
        return Table(vm, frames.unknown_series(span) if self.is_series else frames.unknown(span))

    def expect(self, vm: Runtime, names: Sequence[object]) -> None:
        """The program fails without these columns, so a file that lacks one is another file."""
        array = self.array
        file = next((each.file for each in array.columns if each.file), None)
        absent = [name for name in names if frames.find(array, name) is None]
        if file and absent and frames.names_of(array) is not None:
            vm.service(DataAccess).note_unread(f"{file} has no column {shown(absent[0])} here")
            self.learn(vm, self.unknown(vm).array, object())

    def length(self, vm: Runtime) -> Maybe[int]:
        rows = self.array.rows
        return rows if isinstance(rows, int) else self.counted_rows

    def truth(self, vm: Runtime) -> Maybe[bool]:
        return UNKNOWN

    def is_a(self, name: str) -> Maybe[bool]:
        if name in ("pandas.DataFrame", "pandas.Series"):
            return self.is_series == (name == "pandas.Series")
        return super().is_a(name)

    def elements(self, vm: Runtime) -> Elements:
        names = None if self.is_series else frames.names_of(self.array)
        if names is not None:
            return tuple(names)
        if self.is_series and (cells := turns.in_turn(self.array.columns[0])):
            return cells
        count = self.length(vm) if self.is_series else frames.width_of(self.array)
        return AbstractSequence(UnknownValue(harmless=True), UNKNOWN if count is None else count)

    def contains(self, vm: Runtime, item: object) -> Maybe[bool]:
        if self.is_series or not isinstance(item, (str, int)):
            return UNKNOWN
        found = frames.find(self.array, item) is not None
        return found or (UNKNOWN if frames.names_of(self.array) is None else False)

    def merge(self, vm: Runtime, other: object) -> object:
        if not isinstance(other, Table) or other.is_series != self.is_series:
            return UnknownValue(harmless=True)
        both = self._now.merge(vm, other._now)
        assert isinstance(both, _State)
        merged = self.share(Table(vm, both.array, both.index))
        other.tell(merged)
        return merged

    def attribute(self, vm: Runtime, name: str) -> object:
        from . import indexers, labels, series

        if name == "values":
            return vm.invoke(self.attribute(vm, "to_numpy"))
        if name in ("shape", "ndim", "size"):
            size = number(element_count(self.array.shape))
            return {"shape": shape_seen(self), "ndim": 2 - self.is_series, "size": size}[name]
        if name in ("iloc", "loc", "at", "iat", "ix"):
            return indexers.Indexer(self, name)
        if self.is_series and name in series.ACCESSORS:
            return series.ACCESSORS[name](self)
        if name == "columns" and not self.is_series:
            return labels.Labels.of(self.array)
        if model := registry.model_of(METHOD + name):
            return Handler(lambda vm, given: self._call(vm, name, model, given))
        own = name in _PROPERTIES and (name != "name" or self.contains(vm, name) is not True)
        if not own and not self.is_series and is_only_read(vm.site, name):
            is_column = self.contains(vm, name) is not False
            return self.item(vm, name) if is_column else UnknownValue(harmless=True)
        if own:
            return UnknownValue(harmless=True)
        return Handler(lambda vm, given: self._call_unknown(vm, name, given))

    def _call(self, vm: Runtime, name: str, model: Value, given: Arguments) -> object:
        in_place = given.get(None, "inplace", False)
        keywords = {key: each for key, each in given.keywords.items() if key != "inplace"}
        result = vm.call(model, replace(given, keywords=keywords).after(self))
        if in_place is False:
            return result
        if in_place is not True or not isinstance(result, Table):
            self.taint(vm)
        elif _rows_of(result.array) != _rows_of(self.array) or name in _LEAVE_VALUES:
            self.learn(vm, result.array, result.index)
        else:
            self.overwrite(vm, result.array, result.index)
        return UnknownValue(harmless=True)

    def _call_unknown(self, vm: Runtime, name: str, given: Arguments) -> object:
        if name in _WRITING_METHODS or given.get(None, "inplace", False) is not False:
            self.taint(vm)
        if name.startswith("to_"):
            note_written(vm, name, given)
        vm.escape(given.values)
        return UnknownValue(harmless=True)

    def assign_attribute(self, vm: Runtime, name: str, value: object) -> None:
        from . import labels

        if name == "columns" and not self.is_series:
            self.learn(vm, labels.renamed(vm, self.array, value))
        elif name in ("index", "name"):
            self.learn(vm, self.array, object() if name == "index" else None)
        elif self.contains(vm, name) is True:
            self.assign_item(vm, name, value)
        else:
            self.taint(vm)

    def item(self, vm: Runtime, key: object) -> object:
        from . import indexers

        return indexers.item(vm, self, key)

    def assign_item(self, vm: Runtime, key: object, value: object) -> None:
        from . import assignment

        vm.escape(value)
        assignment.assign(vm, self, key, value)

    def binary(self, vm: Runtime, operator: str, other: object, reflected: bool) -> object:
        from . import operators

        return operators.binary(vm, self, operator, other, reflected)

    def augment(self, vm: Runtime, operator: str, other: object) -> object:
        result = vm.binary(operator, self, other)
        if isinstance(result, Table) and result.is_series == self.is_series:
            self.overwrite(vm, result.array)
        else:
            self.taint(vm)
        return self

    def unary(self, vm: Runtime, operator: str) -> object:
        if operator == "~" and self.array.dtype == "bool":
            return self.binary(vm, "==", False, False)
        return self.like(vm, frames.with_other_values(self.array))


def _rows_of(array: Array) -> Hashable:
    return array.lineage and array.lineage.rows


def _as_table(array: Array) -> Array:
    """It has one axis or two, columns and a lineage."""
    if not array.lineage:
        array = replace(array, lineage=Lineage(object(), object()))
    if array.columns:
        return array
    if frames.is_series(array):
        return algebra.restated(array, [columns.of_array(array)])
    return replace(array, columns=(frames.others(),))


def is_frame(value: object) -> bool:
    return isinstance(value, Table) and not value.is_series
