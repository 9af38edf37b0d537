"""Sources of batches that have a length and start again for each epoch."""

import math
from typing import TypeGuard

from kerlint.model.data import Array, Trail
from kerlint.model.records import dataclass
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN, Maybe

from ...libraries.arrays import algebra
from ...libraries.arrays.elements import BatchSource, each_array
from ...libraries.arrays.values import ArrayValue
from ...libraries.registry import base_class
from ...python.heap import MISSING, Store
from ...python.runtime import Runtime
from ...python.values.base import AbstractSequence, Elements
from ...python.values.classes import Core, Instance
from ...python.values.unknowns import UnknownValue


@dataclass(eq=False)
class Batches(BatchSource):
    """One of Keras's own: what `flow` and its kin give, or a TimeseriesGenerator."""

    kind = "sequence"
    span: Span
    element: object
    batch_size: Maybe[int]
    count: Maybe[float]
    settings: Store  # attributes, which a program may read and set
    batch_span: Span
    label: str = ""  # the folder and the subset that it was given
    used: bool = False
    arrays: tuple[object, ...] = ()  # the fingerprints of those whose rows it goes through

    @property
    def shuffled(self) -> Maybe[bool]:
        shuffle = self.settings.get("shuffle")
        return shuffle if isinstance(shuffle, bool) else UNKNOWN

    @property
    def shuffle_span(self) -> Span | None:
        return self.span if self.shuffled is True else None

    def order(self) -> tuple[Maybe[bool], Span | None]:
        return self.shuffled, self.shuffle_span

    def attribute(self, vm: Runtime, name: str) -> object:
        if name == "index_array":  # it puts labels in the order of the last pass
            return ArrayValue(vm, Array((UNKNOWN,), "int64", trail=Trail(shuffled=self.span)))
        found = self.settings.get(name, super().attribute(vm, name))
        return UnknownValue(harmless=True) if found is MISSING else found

    def assign_attribute(self, vm: Runtime, name: str, value: object) -> None:
        vm.heap.write(self.settings, name, value)
        if name != "shuffle":  # forgetting need not be undone with a branch
            self.element, self.batch_size, self.count = UnknownValue(), UNKNOWN, UNKNOWN

    def length(self, vm: Runtime) -> Maybe[int]:
        return self.count if isinstance(self.count, int) else UNKNOWN

    def item(self, vm: Runtime, key: object) -> object:
        """Programs ask for one huge batch to get all the data, however little that is."""
        return self._fresh(vm, UNKNOWN if self.count is UNKNOWN else self.batch_size)

    def elements(self, vm: Runtime) -> Elements:
        return AbstractSequence(self.do_next(vm), math.inf if "n" in self.settings else self.count)

    def do_next(self, vm: Runtime) -> object:
        return self._fresh(vm, self.batch_size)

    def escape(self, vm: Runtime) -> None:
        self.used = True

    def _fresh(self, vm: Runtime, rows: Maybe[int]) -> object:
        self.used = True
        return each_array(
            vm, self.element, lambda array: algebra.with_rows(array, rows), tensor=False
        )


class SequenceCore(Core):
    """Of the program's subclasses of `Sequence` and `PyDataset`."""

    used = False

    def escape(self, vm: Runtime) -> None:
        self.used = True

    def is_a(self, name: str) -> Maybe[bool]:
        return (
            True
            if name in ("keras.utils.Sequence", "keras.utils.PyDataset")
            else super().is_a(name)
        )


@base_class("keras.utils.Sequence", "keras.utils.PyDataset")
def _sequence(vm: Runtime, instance: Instance) -> Core:
    return SequenceCore()


def is_sequence(value: object) -> TypeGuard[Instance]:
    return isinstance(value, Instance) and isinstance(value.core, SequenceCore)
