"""The largest value of an array and its distinct values, from which programs take their sizes."""

from __future__ import annotations

from collections.abc import Sequence

from kerlint.model.columns import Column, Highest
from kerlint.model.copying import replace
from kerlint.model.data import Array, Range, Trail
from kerlint.model.unknown import UNKNOWN, Unknown

from ...python.runtime import Runtime
from ...python.values.base import AbstractSequence, Elements, Native
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownInteger, UnknownValue
from . import algebra
from .describing import ArrayLike, Maximum, UnknownArray
from .values import ArrayValue


def statistic(array: Array, name: str) -> float | None:
    """The "max" or the "min" of all its values, where columns tell it exactly."""
    kept = array.columns
    if name not in ("max", "min") or not array.aligned or any(each.non_finite for each in kept):
        return None
    found = [each.cells.statistic(name) if each.cells else None for each in kept]
    numbers = [each for each in found if each is not None]
    if len(numbers) < len(found) or isinstance(array.dtype, Unknown):
        return None
    end = max(numbers) if name == "max" else min(numbers)
    return end if algebra.is_integer(array.dtype) else float(end)


def maximum(vm: Runtime, value: ArrayLike, result: Array) -> object:
    """A symbol, which the array remembers, so that a size is known to be that very number."""
    array = value.array
    highest = array.highest
    if highest and highest.sure and isinstance(highest.value, Unknown):
        return Maximum(vm, result, highest.value)
    if not isinstance(value, ArrayValue) or value.tensor or array.encoding == "continuous":
        return UnknownArray(vm, result)
    whole = UnknownInteger()
    value.learn(vm, replace(array, highest=Highest(whole)))
    return Maximum(vm, result, whole)


class Distinct(ArrayValue):
    """What `unique` gives. `levels` are in the order that it has them in."""

    def __init__(self, vm: Runtime, column: Column, levels: Sequence[object] | None) -> None:
        count = UNKNOWN if column.non_finite else column.classes
        values = column.values if isinstance(column.values, Range) else UNKNOWN
        dtype = UNKNOWN if column.dtype == "category" else column.dtype
        array = Array((count,), dtype, values, span=vm.span, trail=Trail(widened=True))
        self._levels = tuple(levels) if levels and len(levels) == count else None
        numbers = tuple(each for each in self._levels or () if isinstance(each, (int, float)))
        self._made = replace(array, highest=column.highest)
        super().__init__(vm, self._made, numbers if numbers and len(numbers) == count else None)

    def elements(self, vm: Runtime) -> Elements:
        if self._levels and self.array is self._made:  # nothing has sorted it since
            return self._levels
        return AbstractSequence(UnknownValue(harmless=True), self.length(vm))

    def attribute(self, vm: Runtime, name: str) -> object:
        if name == "tolist":
            return Native(lambda vm: ListValue(vm, self.elements(vm)))
        return super().attribute(vm, name)
