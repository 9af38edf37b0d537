"""A model's weights: their bytes, and which of them are trained."""

from __future__ import annotations

from collections.abc import Iterator

from kerlint.memory.sizing import MOST_ELEMENTS, item_bytes
from kerlint.model.graph import Graph
from kerlint.model.nodes import Call, Layer, Weight
from kerlint.model.shape import element_count
from kerlint.model.unknown import Maybe, Unknown, or_none


class Weights:
    """`frozen` is `None` where each layer's own flag decides. In doubt, a layer is trained."""

    def __init__(self, graph: Graph, frozen: Maybe[frozenset[Layer]] | None) -> None:
        owners = {weight: layer for layer in graph.layers for weight in layer.weights}
        self.sizes = {weight: weight_bytes(weight) for weight in owners}
        self.known = all(layer.weights_known for layer in graph.layers) and all(
            isinstance(element_count(weight.shape), int) for weight in owners
        )
        if isinstance(frozen, frozenset):
            self.frozen, doubtful = frozen, set()
        else:
            self.frozen = frozenset(layer for layer in graph.layers if layer.trainable is False)
            doubtful = {
                layer
                for layer in owners.values()
                if isinstance(frozen, Unknown) or isinstance(layer.trainable, Unknown)
            }
        self.surely_trained = not doubtful
        self.trained = {
            w for w, layer in owners.items() if w.trainable and layer not in self.frozen
        }
        # Of the arms of an unknown condition, only one is in the real model.
        perhaps = {weight for call in graph.calls if call.conditional for weight in used_by(call)}
        self.certain = owners.keys() - perhaps

    def bytes_of(self, weights: set[Weight]) -> int:
        return sum(self.sizes[weight] for weight in weights)


def weight_bytes(weight: Weight) -> int:
    return min(or_none(element_count(weight.shape)) or 0, MOST_ELEMENTS) * item_bytes(weight.dtype)


def used_by(call: Call) -> Iterator[Weight]:
    """The layer's own weights, those of the layers that it wraps, and those given as operands."""
    for layer in call.layer.family():
        yield from layer.weights
    yield from (tensor.weight for tensor in call.inputs if tensor.weight)
