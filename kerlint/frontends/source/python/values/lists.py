"""Lists, and what tuples share with them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from .. import limits
from ..heap import MISSING
from .base import AbstractSequence, Elements, Value
from .unknowns import EachInTurn, UnknownInteger, UnknownValue, linear, window

if TYPE_CHECKING:
    from ..runtime import Runtime


class ListValue(Value):
    """Also stands for the iterators of `zip`, `map` and generator expressions."""

    def __init__(self, vm: Runtime, contents: Elements = ()) -> None:
        self._state = vm.heap.store(contents=contents)

    @property
    def contents(self) -> Elements:
        contents = self._state["contents"]
        return (
            contents
            if isinstance(contents, (tuple, AbstractSequence))
            else AbstractSequence(contents)
        )

    def replace(self, vm: Runtime, contents: Elements) -> None:
        vm.heap.write(self._state, "contents", contents)

    def loosen(self, vm: Runtime) -> None:
        """Skipped rounds of a loop have added to it. The fresh count lets growth be measured."""
        self.replace(vm, AbstractSequence(vm.summarize(self.contents).like, UnknownInteger()))

    def elements(self, vm: Runtime) -> Elements:
        contents = self.contents
        if isinstance(contents, AbstractSequence) and contents.like is MISSING:
            return AbstractSequence(UnknownValue(), contents.count)
        return contents

    def length(self, vm: Runtime) -> Maybe[int]:
        return count_of(self.contents)

    def truth(self, vm: Runtime) -> Maybe[bool]:
        length = self.length(vm)
        return UNKNOWN if isinstance(length, Unknown) else length > 0

    def is_a(self, name: str) -> Maybe[bool]:
        return name.endswith((".list", ".List", "abc.Sequence", "typing.Sequence", ".Iterable"))

    def item(self, vm: Runtime, key: object) -> object:
        if isinstance(key, slice):
            return ListValue(vm, sliced(vm, self.elements(vm), key))
        return indexed(vm, self.elements(vm), key)

    def assign_item(self, vm: Runtime, key: object, value: object) -> None:
        contents = self.contents
        if (
            isinstance(contents, tuple)
            and type(key) is int
            and -len(contents) <= key < len(contents)
        ):
            items = list(contents)
            items[key] = value
            self.replace(vm, tuple(items))
        elif isinstance(key, slice):
            super().assign_item(vm, key, value)
        else:
            self.replace(
                vm,
                AbstractSequence(vm.typical([vm.summarize(contents).like, value]), self.length(vm)),
            )

    def binary(self, vm: Runtime, operator: str, other: object, reflected: bool) -> object:
        if operator == "+" and isinstance(other, (ListValue, tuple, Unknown)):
            pair = [self.contents, vm.elements(other)]
            return ListValue(vm, joined(vm, *(pair[::-1] if reflected else pair)))
        if operator == "*" and isinstance(other, (int, Unknown)):
            return ListValue(vm, multiplied(vm, self.contents, other))
        if operator in ("==", "!=") and not isinstance(other, Unknown):
            if not isinstance(other, (ListValue, tuple)):
                return NotImplemented if isinstance(other, Value) else operator == "!="
            mine, theirs = self.contents, vm.elements(other)
            if isinstance(mine, tuple) and isinstance(theirs, tuple):
                return vm.binary(operator, mine, theirs)
        return NotImplemented

    def augment(self, vm: Runtime, operator: str, other: object) -> object:
        if operator != "+":
            return super().augment(vm, operator, other)
        self.do_extend(vm, other)
        return self

    def contains(self, vm: Runtime, item: object) -> Maybe[bool]:
        contents = self.contents
        return vm.contains(contents, item) if isinstance(contents, tuple) else UNKNOWN

    def merge(self, vm: Runtime, other: object) -> object:
        if not isinstance(other, (ListValue, tuple)):
            return NotImplemented
        merged = vm.merge(self.contents, vm.elements(other))
        return ListValue(
            vm,
            merged if isinstance(merged, (tuple, AbstractSequence)) else AbstractSequence(merged),
        )

    def parts(self) -> Iterable[object]:
        contents = self.contents
        return contents if isinstance(contents, tuple) else (contents.like,)

    def taint(self, vm: Runtime) -> None:
        self.replace(vm, AbstractSequence(vm.unknown("a list that other code may change", self)))

    def do_append(self, vm: Runtime, item: object) -> None:
        self.replace(vm, joined(vm, self.contents, (item,)))

    def do_extend(self, vm: Runtime, items: object) -> None:
        self.replace(vm, joined(vm, self.contents, vm.elements(items)))

    def do_insert(self, vm: Runtime, index: object, item: object) -> None:
        contents = self.contents
        if isinstance(contents, tuple) and isinstance(index, int):
            self.replace(vm, (*contents[:index], item, *contents[index:]))
        else:
            self.replace(vm, joined(vm, vm.summarize(contents), (item,)))

    def do_pop(self, vm: Runtime, index: object = -1) -> object:
        contents, item = self.contents, self.item(vm, index)
        if isinstance(contents, tuple) and type(index) is int and contents:
            index %= len(contents)
            self.replace(vm, contents[:index] + contents[index + 1 :])
        else:
            self.replace(vm, AbstractSequence(vm.summarize(contents).like))
        return item

    def do_reverse(self, vm: Runtime) -> None:
        self.replace(vm, sliced(vm, self.contents, slice(None, None, -1)))

    def do_sort(self, vm: Runtime, **order: object) -> None:
        self.replace(vm, vm.summarize(self.contents))

    def do_clear(self, vm: Runtime) -> None:
        self.replace(vm, ())

    def do_copy(self, vm: Runtime) -> ListValue:
        return ListValue(vm, self.contents)

    def do_index(self, vm: Runtime, item: object) -> object:
        contents = self.contents
        if isinstance(item, EachInTurn):
            return item.mapped(lambda each: self.do_index(vm, each))
        for index, each in enumerate(contents if isinstance(contents, tuple) else ()):
            same = vm.truth(vm.binary("==", each, item))
            if same is not False:
                return index if same is True else UnknownValue()
        return UnknownValue()

    def do_count(self, vm: Runtime, item: object) -> object:
        return UnknownValue()

    def do_as_list(self, vm: Runtime) -> ListValue:
        return self


def count_of(elements: Elements) -> Maybe[int]:
    if isinstance(elements, tuple):
        return len(elements)
    return elements.count if isinstance(elements.count, (int, Unknown)) else UNKNOWN


class StandIns:
    """Values that stand for each item of a sequence, so the same one need not be the same item."""

    def __init__(self, vm: Runtime) -> None:
        self._vm = vm
        self._by_identity: dict[int, tuple[object, object]] = {}  # each with its first index

    def item_of(self, elements: AbstractSequence, index: object) -> object:
        """An object that has a history of its own can stand for one of the items only."""
        like = elements.like
        _, first = self._by_identity.setdefault(id(like), (like, index))
        if isinstance(like, Value) and like.has_history and type(index) is int and index != first:
            return self._vm.unknown("another item of a list whose length is not known")
        return elements.one()

    def __contains__(self, value: object) -> bool:
        return id(value) in self._by_identity


def indexed(vm: Runtime, elements: Elements, key: object) -> object:
    if isinstance(elements, AbstractSequence):
        return vm.service(StandIns).item_of(elements, key)
    if not isinstance(key, int):
        return vm.typical(elements) if elements and isinstance(key, Unknown) else UnknownValue()
    if -len(elements) <= key < len(elements):
        return elements[key]
    return vm.unknown("an index past the end")


def sliced(vm: Runtime, elements: Elements, key: slice) -> Elements:
    bounds = (key.start, key.stop, key.step)
    known = all(bound is None or isinstance(bound, int) for bound in bounds) and key.step != 0
    if known and isinstance(elements, tuple):
        return elements[key]
    count, length = count_of(elements), window(key)
    if isinstance(count, int) and count < 2**62:
        if known:
            length = len(range(count)[key])
        elif isinstance(length, int):
            length = min(length, count)
    like = vm.summarize(elements).like
    return AbstractSequence(UnknownValue() if like is MISSING else like, length)


def joined(vm: Runtime, first: Elements, second: Elements) -> Elements:
    if isinstance(first, tuple) and isinstance(second, tuple):
        vm.spend((len(first) + len(second)) // 1000)
        if len(first) + len(second) <= limits.ITEMS:
            return first + second
    counts = count_of(first), count_of(second)
    count: object = linear("+", *counts)
    if isinstance(counts[0], int) and isinstance(counts[1], int):
        count = counts[0] + counts[1]
    like = vm.typical([vm.summarize(first).like, vm.summarize(second).like])
    return AbstractSequence(like, count if isinstance(count, (int, UnknownValue)) else UNKNOWN)


def multiplied(vm: Runtime, elements: Elements, times: object) -> Elements:
    count = count_of(elements)
    if not isinstance(times, int) or not isinstance(count, int):
        return AbstractSequence(vm.summarize(elements).like)
    count *= max(times, 0)
    if isinstance(elements, tuple) and count <= limits.ITEMS:
        vm.spend(count // 100)
        return elements * times if count else ()
    return AbstractSequence(
        vm.summarize(elements).like, count if count.bit_length() < limits.INT_BITS else UNKNOWN
    )
