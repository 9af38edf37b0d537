"""`tf.data.Dataset` and its transformations."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import field
from operator import add, mul
from typing import Literal

from kerlint.model.columns import Subset
from kerlint.model.copying import replace
from kerlint.model.data import Array
from kerlint.model.events.arrays import Allocated
from kerlint.model.events.pipelines import Discarded, Use
from kerlint.model.records import dataclass
from kerlint.model.shape import byte_count, total
from kerlint.model.span import NOWHERE, Span
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown, agreed, any_true

from ...python.runtime import Runtime
from ...python.values.base import AbstractSequence, Arguments, Elements, Handler, Native, Value
from ...python.values.unknowns import UnknownValue
from ..arrays import algebra
from ..arrays.arguments import batches_in, size_of
from ..arrays.elements import BatchSource, Draws, applied, arrays_in, as_tensors, each_array
from ..arrays.values import ArrayValue, number
from .uses import Shuffle, Watcher, watch_cache

# Methods that give a dataset of which nothing is worked out.
_OPAQUE = frozenset({
    "bucket_by_sequence_length", "group_by_window", "ragged_batch", "sparse_batch", "rebatch",
    "rejection_resample", "scan", "enumerate",
})  # fmt: skip
_NEUTRAL = frozenset({"prefetch", "with_options", "snapshot"})
_THINNING = frozenset({"filter", "take_while", "unique", "shard", "ignore_errors"})


@dataclass(eq=False)
class Dataset(BatchSource):
    """Immutable, as TensorFlow's is: each method gives another."""

    kind = "dataset"
    span: Span
    element: object = UNKNOWN
    count: Maybe[float] = UNKNOWN
    batch_size: Maybe[int] = UNKNOWN
    batch_span: Span = NOWHERE
    shuffled: Maybe[bool] = UNKNOWN
    shuffle: Shuffle | None = None
    random_map: tuple[str, Span] | None = None
    counted_out: bool = False  # by `range` or `repeat(n)`: a random map makes the data itself
    label: str = ""  # the folder and the subset that a loader was given
    class_names: object = UNKNOWN
    watchers: tuple[Watcher, ...] = ()  # for events that need to know what becomes of it
    subset: Subset | None = None
    used: bool = field(default=False, init=False)  # it only silences, so no branch undoes it

    @property
    def shuffle_span(self) -> Span | None:
        return self.shuffle.span if self.shuffle else None

    def note(self, vm: Runtime, use: Use) -> None:
        self.used = True
        for watcher in self.watchers:
            watcher.note(vm, use)

    def order(self) -> tuple[Maybe[bool], Span | None]:
        return self.shuffled, self.shuffle_span

    def escape(self, vm: Runtime) -> None:
        self.note(vm, "escape")

    def elements(self, vm: Runtime) -> Elements:
        self.note(vm, "loop")
        return AbstractSequence(
            self.element if not isinstance(self.element, Unknown) else UnknownValue(), self.count
        )

    def length(self, vm: Runtime) -> Maybe[int]:
        return self.count if isinstance(self.count, int) else UNKNOWN

    def is_a(self, name: str) -> Maybe[bool]:
        if name.startswith("tensorflow.data.Dataset"):
            return True
        return False if name.startswith(("builtins.", "numpy.")) else UNKNOWN

    def merge(self, vm: Runtime, other: object) -> object:
        return self._either(vm, other) if isinstance(other, Dataset) else NotImplemented

    def repeated(self, vm: Runtime, before: object, rounds: Maybe[float]) -> object:
        if not isinstance(before, Dataset):
            return self
        return replace(self._either(vm, before), count=UNKNOWN)

    def _either(self, vm: Runtime, other: Dataset) -> Dataset:
        return replace(
            self,
            element=vm.merge(self.element, other.element),
            count=agreed(self.count, other.count),
            batch_size=agreed(self.batch_size, other.batch_size),
            shuffled=agreed(self.shuffled, other.shuffled),
            shuffle=self.shuffle and other.shuffle,
            random_map=self.random_map and other.random_map,
            class_names=UNKNOWN,
            subset=self.subset if self.subset == other.subset else None,
            watchers=tuple(dict.fromkeys(self.watchers + other.watchers)),
        )

    def attribute(self, vm: Runtime, name: str) -> object:
        method = self.method(vm, name)
        if method is None:
            return super().attribute(vm, name)

        def transform(vm: Runtime, arguments: Arguments) -> object:
            self.used = True
            if vm.site.is_statement:
                vm.emit(Discarded(name, vm.site.receiver, vm.span))
            return vm.call(method, arguments)

        return Handler(transform)

    def method(self, vm: Runtime, name: str) -> Value | None:
        """A method that gives a new dataset."""
        if modelled := getattr(self, f"then_{name}", None):
            return Native(modelled)
        if name in _NEUTRAL:
            return Handler(lambda vm, arguments: replace(self))
        if name in _THINNING:
            return Handler(lambda vm, arguments: self._thinned(vm))
        if name in _OPAQUE:
            return Handler(lambda vm, arguments: self._opaque())
        return None

    def _thinned(self, vm: Runtime) -> Dataset:
        return replace(self, element=each_array(vm, self.element, algebra.filtered), count=UNKNOWN)

    def _opaque(self) -> Dataset:
        return replace(self, element=UNKNOWN, count=UNKNOWN, batch_size=UNKNOWN, shuffled=UNKNOWN)

    def get_class_names(self, vm: Runtime) -> object:
        return UnknownValue(harmless=True) if self.class_names is UNKNOWN else self.class_names

    def do_cardinality(self, vm: Runtime) -> object:
        return number(self.length(vm))

    def do_as_numpy_iterator(self, vm: Runtime) -> object:
        return self

    def do_next(self, vm: Runtime) -> object:
        """Of the iterator, which the dataset stands for."""
        return vm.summarize(self.elements(vm)).one()

    def do_get_single_element(self, vm: Runtime) -> object:
        return self.do_next(vm)

    def then_apply(self, vm: Runtime, transformation_func: object) -> object:
        result = vm.invoke(transformation_func, self)
        return result if isinstance(result, Dataset) else Dataset(self.span)

    def then_batch(
        self, vm: Runtime, batch_size: object, drop_remainder: object = False, **rest: object
    ) -> Dataset:
        size = size_of(batch_size)
        rows = (
            min(size, self.count) if isinstance(size, int) and isinstance(self.count, int) else size
        )
        return replace(
            self,
            element=each_array(vm, self.element, lambda array: algebra.stacked(array, rows)),
            count=batches_in(self.count, size, vm.truth(drop_remainder)),
            batch_size=rows,
            batch_span=vm.span,
        )

    def then_padded_batch(
        self,
        vm: Runtime,
        batch_size: object,
        padded_shapes: object = None,
        padding_values: object = None,
        drop_remainder: object = False,
    ) -> Dataset:
        def padded(array: Array) -> Array:
            if array.shape == () or (padded_shapes is None and padding_values is None):
                return array
            shape = (
                array.shape if isinstance(array.shape, Unknown) else (UNKNOWN,) * len(array.shape)
            )
            return Array(shape, array.dtype, span=array.span, filler=filler)

        # Of a tuple of them, the first is for the inputs, which are all that is masked.
        value = (
            next(iter(padding_values), None) if type(padding_values) is tuple else padding_values
        )
        filler = (value, vm.span) if isinstance(value, (int, float)) else None
        ragged = replace(self, element=each_array(vm, self.element, padded))
        return ragged.then_batch(vm, batch_size, drop_remainder)

    def then_unbatch(self, vm: Runtime) -> Dataset:
        count = math.inf if self.count == math.inf else UNKNOWN
        element = each_array(vm, self.element, algebra.row_of)
        return replace(self, element=element, count=count, batch_size=UNKNOWN)

    def then_repeat(self, vm: Runtime, count: object = None) -> Dataset:
        if count is None or count == -1 or self.count == math.inf:
            return replace(self, count=math.inf)
        count = size_of(vm.binary("*", self.count, count))
        return replace(self, count=count, counted_out=True)

    def then_shuffle(
        self,
        vm: Runtime,
        buffer_size: object,
        seed: object = None,
        reshuffle_each_iteration: object = None,
        name: object = None,
    ) -> Dataset:
        if buffer_size == 1:
            return replace(self)
        self.note(vm, "shuffle")
        if isinstance(buffer_size, int) and not isinstance(self.count, Unknown):
            self._note_held(vm, "shuffle", min(buffer_size, self.count))
        anew = reshuffle_each_iteration is None or reshuffle_each_iteration is True
        return replace(self, shuffled=True, shuffle=Shuffle(vm) if anew else self.shuffle)

    def then_cache(self, vm: Runtime, filename: object = "", name: object = None) -> Dataset:
        if filename == "" and isinstance(self.count, int):
            self._note_held(vm, "cache", self.count)
        watchers = self.watchers
        if self.shuffle and not self.shuffle.by_loader:
            watchers += (watch_cache(vm, "shuffle", "shuffle", self.shuffle.span),)
        if self.random_map:
            watchers += (watch_cache(vm, "map", *self.random_map),)
        return replace(self, shuffle=None, random_map=None, watchers=watchers)

    def _note_held(self, vm: Runtime, kind: Literal["shuffle", "cache"], copies: float) -> None:
        size = total(byte_count(each.shape, each.dtype) for each in arrays_in(vm, self.element))
        if isinstance(size, int) and isinstance(copies, int) and copies > 0:
            vm.emit(Allocated(kind, size * copies, vm.span, copies=copies))

    def then_take(self, vm: Runtime, count: object, name: object = None) -> Dataset:
        left = self.count if count == -1 else _counted(min, self.count, size_of(count))
        return self._cut(vm, "take", size_of(count), left)

    def then_skip(self, vm: Runtime, count: object, name: object = None) -> Dataset:
        self.note(vm, "split")
        left = _counted(lambda have, skipped: max(have - skipped, 0), self.count, size_of(count))
        return self._cut(vm, "skip", size_of(count), left)

    def _cut(self, vm: Runtime, method: str, count: Maybe[int], left: Maybe[float]) -> Dataset:
        watchers = self.watchers
        if self.shuffle:
            watchers += (self.shuffle.watch_cut(vm, self, method, count, self.count),)
        # Each element has at least one row.
        rows = _counted(mul, left, self.batch_size if isinstance(self.batch_size, int) else 1)

        def part(array: Array) -> Array:
            mixed = array.mixed or self.shuffled is True
            fair = mixed and algebra.fair_sample(size_of(rows), array.classes)
            return algebra.thinned(array) if fair else algebra.filtered(array)

        element = each_array(vm, self.element, part)
        return replace(self, element=element, count=left, watchers=watchers)

    def then_map(self, vm: Runtime, map_func: object, *how: object, **options: object) -> Dataset:
        draws = vm.service(Draws)
        before = len(draws)
        element = as_tensors(vm, applied(vm, map_func, self.element))
        drawn = draws.first_sure(before)
        random = (drawn, vm.span) if drawn and not self.counted_out else None
        return replace(self, element=element, random_map=self.random_map or random)

    def then_flat_map(
        self, vm: Runtime, map_func: object, *how: object, **options: object
    ) -> Dataset:
        inner = applied(vm, map_func, self.element)
        if not isinstance(inner, Dataset):
            return self._opaque()
        count = size_of(vm.binary("*", self.count, inner.count))
        shuffled = any_true([self.shuffled, inner.shuffled])
        return replace(
            self, element=inner.element, count=count, batch_size=inner.batch_size, shuffled=shuffled
        )

    then_interleave = then_flat_map

    def then_window(
        self,
        vm: Runtime,
        size: object,
        shift: object = None,
        stride: object = 1,
        drop_remainder: object = False,
    ) -> Dataset:
        length = size_of(size) if drop_remainder is True and stride == 1 else UNKNOWN
        starts = _counted(lambda have, taken: max(have - taken + 1, 0), self.count, length)

        def window(element: object) -> object:
            if isinstance(element, tuple):
                return tuple(map(window, element))
            if not isinstance(element, ArrayValue):
                return UnknownValue()
            return Dataset(self.span, element, length, shuffled=False)

        count = batches_in(starts, size_of(size if shift is None else shift))
        return replace(self, element=window(self.element), count=count, batch_size=UNKNOWN)

    def then_concatenate(self, vm: Runtime, dataset: object, name: object = None) -> Dataset:
        if not isinstance(dataset, Dataset):
            return self._opaque()
        dataset.used = True
        return replace(self._either(vm, dataset), count=_counted(add, self.count, dataset.count))


def _counted(
    combine: Callable[[float, float], float], first: Maybe[float], second: Maybe[float]
) -> Maybe[float]:
    if isinstance(first, Unknown) or isinstance(second, Unknown):
        return UNKNOWN
    return combine(first, second)
