"""The names of a table's columns."""

from __future__ import annotations

from kerlint.model.columns import OtherColumns
from kerlint.model.copying import replace
from kerlint.model.data import Array
from kerlint.model.records import dataclass
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ...python.heap import MISSING
from ...python.runtime import Runtime
from ...python.values.base import AbstractSequence, Arguments, Elements, Handler, Value
from ...python.values.lists import ListValue, indexed, sliced
from ...python.values.unknowns import UnknownValue
from ..arrays import columns, picking
from ..arrays.values import number
from . import frames


def names_in(vm: Runtime, key: object) -> list[object] | None:
    """Those that one name, or a list of them, spells out."""
    listed = vm.elements(key) if isinstance(key, (ListValue, tuple, range, Labels)) else (key,)
    if isinstance(listed, tuple) and all(type(each) in (str, int) for each in listed):
        return list(listed)
    return None


@dataclass(eq=False)
class Labels(Value):
    """`columns`, or a part of it."""

    names: Elements

    @classmethod
    def of(cls, table: Array) -> Labels:
        names, width = frames.names_of(table), frames.width_of(table)
        count = width if isinstance(width, int) else UNKNOWN
        return cls(
            AbstractSequence(UnknownValue(harmless=True), count) if names is None else tuple(names)
        )

    def attribute(self, vm: Runtime, name: str) -> object:
        found = super().attribute(vm, name)
        return UnknownValue(harmless=True) if found is MISSING else found

    def elements(self, vm: Runtime) -> Elements:
        return self.names

    def length(self, vm: Runtime) -> Maybe[int]:
        return len(self.names) if isinstance(self.names, tuple) else self.names.length(vm)

    def truth(self, vm: Runtime) -> Maybe[bool]:
        return UNKNOWN

    def contains(self, vm: Runtime, item: object) -> Maybe[bool]:
        return vm.contains(self.names, item) if isinstance(self.names, tuple) else UNKNOWN

    def item(self, vm: Runtime, key: object) -> object:
        if isinstance(key, slice):
            return Labels(sliced(vm, self.names, key))
        if type(key) is int:
            return indexed(vm, self.names, key)
        if not isinstance(self.names, tuple):
            return UnknownValue(harmless=True)
        if isinstance(key, Picked) and key.among == self.names:
            return Labels(key.names)
        places = picking.positions(vm, key, len(self.names))
        return Labels(tuple(self.names[at] for at in places)) if places else _UNLISTED

    def binary(self, vm: Runtime, operator: str, other: object, reflected: bool) -> object:
        if operator not in ("==", "!=") or not isinstance(other, str):
            return UnknownValue(harmless=True)
        equal = self.do_isin(vm, (other,))
        return equal.unary(vm, "~") if operator == "!=" and isinstance(equal, Picked) else equal

    def do_isin(self, vm: Runtime, values: object) -> object:
        wanted = names_in(vm, values)
        if wanted is None or not isinstance(self.names, tuple):
            return UnknownValue(harmless=True)
        return Picked(self.names, tuple(name for name in self.names if name in wanted))

    def do_difference(self, vm: Runtime, other: object) -> object:
        left = self.do_drop(vm, other)
        names = left.names if isinstance(left, Labels) and not isinstance(other, str) else None
        if isinstance(names, tuple) and all(isinstance(each, str) for each in names):
            return Labels(tuple(sorted(map(str, names))))
        return _UNLISTED

    def get_str(self, vm: Runtime) -> object:
        return _Texts(self.names)

    def get_values(self, vm: Runtime) -> object:
        return self

    def get_size(self, vm: Runtime) -> object:
        return number(self.length(vm))

    def get_shape(self, vm: Runtime) -> object:
        return (self.get_size(vm),)

    def do_tolist(self, vm: Runtime) -> object:
        return ListValue(vm, self.names)

    do_to_list = do_tolist

    def do_drop(self, vm: Runtime, labels: object) -> object:
        gone = names_in(vm, labels)
        if gone is None or not isinstance(self.names, tuple):
            return _UNLISTED
        return Labels(tuple(name for name in self.names if name not in gone))


_UNLISTED = Labels(AbstractSequence(UnknownValue(harmless=True)))


@dataclass(eq=False)
class Picked(Value):
    """A mask over the columns, as the names at which it is true."""

    among: tuple[object, ...]
    names: tuple[object, ...]

    def unary(self, vm: Runtime, operator: str) -> object:
        others = tuple(name for name in self.among if name not in self.names)
        return Picked(self.among, others) if operator == "~" else UnknownValue(harmless=True)

    def truth(self, vm: Runtime) -> Maybe[bool]:
        return UNKNOWN


@dataclass(eq=False)
class _Texts(Value):
    """`columns.str`."""

    names: Elements

    def attribute(self, vm: Runtime, name: str) -> object:
        def edited(vm: Runtime, given: Arguments) -> object:
            names = self.names if isinstance(self.names, tuple) else (None,)
            # Before pandas 2, `replace` took a pattern.
            plain = name != "replace" or given.positional[:1] in ((" ",), ("-",), ("_",))
            if not plain or given.keywords or not all(isinstance(each, str) for each in names):
                return _UNLISTED
            return Labels(tuple(vm.call(vm.attribute(each, name), given) for each in names))

        edits = name in ("strip", "lower", "upper", "title", "capitalize", "replace")
        return Handler(edited) if edits else UnknownValue(harmless=True)


def renamed(vm: Runtime, table: Array, given: object) -> Array:
    """With a new name for each column. A list of them tells how many there are."""
    names = None if isinstance(given, (str, int)) else names_in(vm, given)
    if names is None or len(set(names)) < len(names):
        if not frames.is_closed(table):
            return frames.with_columns(table, [frames.others()], frames.width_of(table))
        return frames.each_column(table, lambda each: replace(each, name=UNKNOWN))
    if not frames.is_closed(table) or len(names) != len(table.columns):
        return frames.with_columns(table, [columns.unknown(name) for name in names])
    kept = [replace(each, name=name) for each, name in zip(table.columns, names, strict=True)]
    return frames.with_columns(table, kept)


def mapped(table: Array, new_names: dict[object, object]) -> Array:
    """As `rename`, which lets a name that is not there pass."""
    kept = [
        each
        if isinstance(each.name, Unknown)
        else replace(each, name=new_names.get(each.name, each.name))
        for each in table.columns
    ]
    named = [each.name for each in kept if not isinstance(each.name, Unknown)]
    if len(set(named)) < len(named):
        return frames.with_columns(table, [frames.others()], frames.width_of(table))
    if isinstance(kept[-1].origin, OtherColumns):
        kept[-1] = frames.others()
    return frames.alike(table, kept)
