"""Dicts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from kerlint.model.records import dataclass
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ..heap import MISSING
from .base import AbstractSequence, Arguments, Elements, Handler, Value
from .constants import is_constant, is_scalar
from .lists import ListValue
from .unknowns import EachInTurn, UnknownValue

if TYPE_CHECKING:
    from ..runtime import Runtime


@dataclass(frozen=True, eq=False)
class Entries(Value):
    known: Mapping[object, object]
    closed: bool = True  # there are no other keys

    def merge(self, vm: Runtime, other: object) -> object:
        if not isinstance(other, Entries):
            return Entries({}, closed=False)
        mine, theirs = self.known, other.known
        shared = {key: vm.merge(mine[key], theirs[key]) for key in mine if key in theirs}
        vm.escape(tuple(v for key, v in {**mine, **theirs}.items() if key not in shared))
        same_keys = len(shared) == len(mine) == len(theirs)
        return Entries(shared, self.closed and other.closed and same_keys)

    def repeated(self, vm: Runtime, before: object, rounds: Maybe[float]) -> object:
        return self.merge(vm, before)


class DictValue(Value):
    def __init__(
        self, vm: Runtime, known: Mapping[object, object] | None = None, closed: bool = True
    ) -> None:
        self._state = vm.heap.store(entries=Entries(known or {}, closed))

    @property
    def entries(self) -> Entries:
        entries = self._state["entries"]
        return entries if isinstance(entries, Entries) else Entries({}, closed=False)

    def _replace(self, vm: Runtime, known: Mapping[object, object], closed: bool) -> None:
        vm.spend(len(known) // 200)
        vm.heap.write(self._state, "entries", Entries(known, closed))

    def attribute(self, vm: Runtime, name: str) -> object:
        return Handler(self.update) if name == "update" else super().attribute(vm, name)

    def item(self, vm: Runtime, key: object) -> object:
        known = self.entries.known
        if isinstance(key, Unknown) and self.entries.closed and known:
            if isinstance(key, EachInTurn) and all(type(each) is int for each in known.values()):
                return key.mapped(lambda each: known.get(each, UNKNOWN))
            return vm.typical(list(known.values()))
        value = self.do_get(vm, key, MISSING)
        return vm.unknown("a key that the dict is not known to have") if value is MISSING else value

    def assign_item(self, vm: Runtime, key: object, value: object) -> None:
        if _is_key(key):
            self._replace(vm, {**self.entries.known, key: value}, self.entries.closed)
        else:
            super().assign_item(vm, key, value)

    def contains(self, vm: Runtime, item: object) -> Maybe[bool]:
        if not _is_key(item):
            return UNKNOWN
        return item in self.entries.known or (False if self.entries.closed else UNKNOWN)

    def binary(self, vm: Runtime, operator: str, other: object, reflected: bool) -> object:
        if operator != "|" or reflected:
            return NotImplemented
        union = self.do_copy(vm)
        union.absorb(vm, other)
        return union

    def elements(self, vm: Runtime) -> Elements:
        return self._listed(vm, self.entries.known)

    def length(self, vm: Runtime) -> Maybe[int]:
        return len(self.entries.known) if self.entries.closed else UNKNOWN

    def truth(self, vm: Runtime) -> Maybe[bool]:
        return bool(self.entries.known) or (False if self.entries.closed else UNKNOWN)

    def is_a(self, name: str) -> Maybe[bool]:
        return name.endswith((".dict", ".Dict", "Mapping", ".Iterable"))

    def merge(self, vm: Runtime, other: object) -> object:
        if not isinstance(other, DictValue):
            return NotImplemented
        merged = DictValue(vm)
        merged._state["entries"] = self.entries.merge(vm, other.entries)
        return merged

    def parts(self) -> Iterable[object]:
        return self.entries.known.values()

    def taint(self, vm: Runtime) -> None:
        vm.escape(self)
        self._replace(vm, {}, closed=False)

    def absorb(self, vm: Runtime, other: object) -> None:
        """`update` with a dict, or with pairs."""
        if isinstance(other, DictValue):
            if not other.entries.closed:
                self.taint(vm)
            self._replace(vm, {**self.entries.known, **other.entries.known}, self.entries.closed)
            return
        pairs = vm.elements(other)
        if isinstance(pairs, AbstractSequence):
            vm.escape(other)
            self.taint(vm)
            return
        # A table or an archive gives its keys, as a dict does.
        is_mapping = not isinstance(other, (ListValue, tuple)) and all(map(is_scalar, pairs))
        for each in pairs:
            pair = (each, vm.item(other, each)) if is_mapping else each
            self.assign_item(vm, vm.item(pair, 0), vm.item(pair, 1))

    def update(self, vm: Runtime, arguments: Arguments) -> None:
        for other in arguments.positional:
            self.absorb(vm, other)
        self.absorb(vm, keywords_dict(vm, arguments.keywords, arguments.complete))

    def _listed(self, vm: Runtime, items: Iterable[object]) -> Elements:
        if self.entries.closed:
            return tuple(items)
        return AbstractSequence(vm.unknown("a dict whose keys are not all known", self))

    def do_get(self, vm: Runtime, key: object, default: object = None) -> object:
        present = self.contains(vm, key)
        if isinstance(present, Unknown):
            held = () if _is_key(key) else self.parts()
            return vm.unknown("a key that the dict is not known to have", default, *held)
        return self.entries.known[key] if present else default

    def do_pop(self, vm: Runtime, key: object, default: object = UNKNOWN) -> object:
        value = self.do_get(vm, key, default)
        if _is_key(key):
            rest = {name: each for name, each in self.entries.known.items() if name != key}
            self._replace(vm, rest, self.entries.closed)
        else:
            self.taint(vm)
        return value

    def do_setdefault(self, vm: Runtime, key: object, default: object = None) -> object:
        value = self.do_get(vm, key, default)
        self.assign_item(vm, key, value)
        return value

    def do_copy(self, vm: Runtime) -> DictValue:
        return DictValue(vm, self.entries.known, self.entries.closed)

    def do_keys(self, vm: Runtime) -> ListValue:
        return ListValue(vm, self.elements(vm))

    def do_values(self, vm: Runtime) -> ListValue:
        return ListValue(vm, self._listed(vm, self.entries.known.values()))

    def do_items(self, vm: Runtime) -> ListValue:
        return ListValue(vm, self._listed(vm, self.entries.known.items()))


def keywords_dict(vm: Runtime, keywords: Mapping[str, object], closed: bool) -> DictValue:
    return DictValue(vm, {name: value for name, value in keywords.items()}, closed)  # noqa: C416


def _is_key(key: object) -> bool:
    return is_constant(key) and not isinstance(key, (slice, UnknownValue))
