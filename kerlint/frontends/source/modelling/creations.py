"""Variables, and noticing weights that a `call` would make anew each time."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from astroid import nodes

from kerlint.frontends.source.library.data.calls import dtype_of
from kerlint.frontends.source.modelling.layers import (
    LayerValue,
    Registry,
)
from kerlint.frontends.source.modelling.tensors import TensorValue
from kerlint.model.events.structure import MadeInCall
from kerlint.model.nodes import Layer, Tensor, Weight
from kerlint.model.shape import Shape
from kerlint.model.span import Span
from kerlint.model.unknown import Maybe

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter


class Creations:
    """Variables, and the layers in `Registry.made`, with whether an `if` stands around each."""

    def __init__(self, vm: Interpreter) -> None:
        self.variables: list[tuple[TensorValue, Span]] = []
        self.conditional: set[object] = set()
        self.accounted: set[object] = set()  # made in a `build`, or already reported

    def note(self, vm: Interpreter, made: object) -> None:
        around = vm.node.node_ancestors() if vm.node else ()
        function = vm.frame.function
        if function and function.name != "call" and getattr(function.node, "decorators", None):
            self.accounted.add(made)  # the decorator may be a cache
        in_call = function is not None and function.name == "call"
        if not in_call or any(isinstance(each, nodes.If | nodes.Try) for each in around):
            self.conditional.add(made)


def make_variable(
    vm: Interpreter, shape: Maybe[Shape], name: str, trainable: object, dtype: object
) -> TensorValue:
    kind = dtype_of(dtype, "float32")
    weight = Weight(name, shape, trainable is not False, kind)
    variable = TensorValue(Tensor(shape, kind, "weight", weight=weight, doubt=vm.builder.doubt))
    creations = vm.service(Creations)
    creations.variables.append((variable, vm.span))
    creations.note(vm, variable)
    return variable


@contextmanager
def watching_creations(vm: Interpreter, owner: LayerValue) -> Iterator[None]:
    """Note the weights that the block, a `call`, would make anew each time."""
    made, creations = vm.service(Registry).made, vm.service(Creations)
    layers, variables = len(made), len(creations.variables)
    yield
    fresh: list[tuple[object, Layer | None, Span]] = [
        (each, each.layer, each.layer.span) for each in made[layers:]
    ]
    fresh += [(variable, None, span) for variable, span in creations.variables[variables:]]
    fresh = [entry for entry in fresh if entry[0] not in creations.accounted]
    if not fresh:
        return
    kept = {id(each) for each in owner.held(vm)}
    nested = {sub for _, layer, _ in fresh if layer for sub in list(layer.family())[1:]}
    owned = {w for _, layer, _ in fresh if layer for sub in layer.family() for w in sub.weights}
    for value, layer, span in fresh:
        creations.accounted.add(value)
        if layer is not None:
            matters = layer not in nested and any(sub.weights for sub in layer.family())
        else:
            matters = isinstance(value, TensorValue) and value.tensor.weight not in owned
        if matters and not (id(value) in kept and value in creations.conditional):
            vm.emit(MadeInCall(owner.layer, layer, span))
