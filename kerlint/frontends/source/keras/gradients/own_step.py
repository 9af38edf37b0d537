"""A model's own `train_step`, on one batch of what `fit` is given."""

from contextlib import suppress

from kerlint.model.copying import replace
from kerlint.model.data import Feed
from kerlint.model.events.members import UnfitFunction
from kerlint.model.unknown import UNKNOWN

from ...libraries.arrays import algebra
from ...libraries.arrays.describing import ArrayLike
from ...libraries.arrays.elements import BatchSource
from ...libraries.arrays.values import ArrayValue
from ...python.runtime import Runtime
from ...python.values.base import Raised
from ...python.values.functions import Bound, Function
from ...python.values.unknowns import UnknownValue
from ..session import Session
from ..tensors import leaves, map_leaves


def follow_step(vm: Runtime, step: object, x: object, y: object, feed: Feed, plain: bool) -> None:
    """`plain`: no weights of samples or classes make a third part of each batch."""
    vm.service(Session).has_graphs = True
    with suppress(Raised):
        logs = vm.invoke(step, _batch(vm, x, y, feed) if plain else UnknownValue())
        method = step.function if isinstance(step, Bound) else None
        if logs is None and isinstance(method, Function) and method.mentions.called:  # no stub
            vm.emit(UnfitFunction("train_step", "step", "no result", method.span, vm.span))


def _batch(vm: Runtime, x: object, y: object, feed: Feed) -> object:
    def rows_of(array: object) -> object:
        assert isinstance(array, ArrayLike)
        rows, dtype = algebra.some_rows(array.array, feed.batch_size), array.array.dtype
        known = "float32" if str(dtype).startswith("float") else UNKNOWN
        return ArrayValue(vm, replace(rows, dtype=known), tensor=True)

    if isinstance(x, BatchSource):
        return x.element if x.kind == "dataset" else UnknownValue()
    parts = x if y is None and isinstance(x, ArrayLike) else (x, y)
    if feed.kind == "arrays" and all(isinstance(each, ArrayLike) for each in leaves(vm, parts)):
        return map_leaves(vm, parts, rows_of)
    return UnknownValue()
