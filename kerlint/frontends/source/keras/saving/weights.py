"""`load_weights`, into a model that has no weights yet or has others."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from kerlint.model.events.saving import WeightsDoNotFit
from kerlint.model.graph import Graph
from kerlint.model.nodes import Layer
from kerlint.model.shape import Shape

from ...python.runtime import Runtime
from ...python.values.base import Arguments
from ...python.values.unknowns import UnknownString
from ..readiness import note_unbuilt
from .files import Files, Saved, note_read, path_of

if TYPE_CHECKING:
    from ..models import ModelValue

_READ_AT_ONCE = (".h5", ".hdf5", ".keras")  # TensorFlow's checkpoints wait for the layers


def load(vm: Runtime, model: ModelValue, arguments: Arguments) -> None:
    given = arguments.get(0, "filepath")
    note_read(vm, "load_weights", given)
    name = given.suffix if isinstance(given, UnknownString) else given
    strict = arguments.complete and len(arguments.values) == 1
    if not strict or not isinstance(name, str) or not name.endswith(_READ_AT_ONCE):
        return
    note_unbuilt(vm, model)
    saved = vm.service(Files).saved.get(path := path_of(vm, given))
    if path is None or not isinstance(saved, Saved):
        return
    ours, theirs = _shapes(model.graph(vm)), _shapes(saved.weights)
    # With other layers, Keras may leave some out. In another order, it may still pair them.
    if [layer.type for layer, _ in ours] != [layer.type for layer, _ in theirs]:
        return
    if Counter(shape for _, shape in ours) != Counter(shape for _, shape in theirs):
        pairs = zip(ours, theirs, strict=True)
        (layer, shape), (_, other) = next((a, b) for a, b in pairs if a[1] != b[1])
        vm.emit(WeightsDoNotFit(path, layer, shape, other, vm.span, saved.span))


def _shapes(graph: Graph | None) -> list[tuple[Layer, Shape]]:
    """Of each weight; none unless all are known."""
    if graph is None or not graph.certain or not all(e.weights_known for e in graph.layers):
        return []
    if any(each.kind == "custom" and each.weights for each in graph.layers):
        return []  # its `load_own_variables` may resize what it is given
    every = [(layer, weight.shape) for layer in graph.layers for weight in layer.weights]
    known = [
        (layer, shape)
        for layer, shape in every
        if isinstance(shape, tuple) and all(isinstance(size, int) for size in shape)
    ]
    return known if len(known) == len(every) else []
