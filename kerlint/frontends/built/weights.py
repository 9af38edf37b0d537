"""Making the weights in the facts those that the live layers have."""

from typing import Any

from kerlint.frontends.built.inspector import Inspector
from kerlint.frontends.plan.assembler import Assembler
from kerlint.model.nodes import Layer, Weight
from kerlint.model.shape import element_count, total


def settle_weights(inspector: Inspector, assembler: Assembler) -> None:
    """A spec's weights stand where they add up to the real count, or the layer is not built."""
    dialect = inspector.dialect

    def own(live: Any) -> list[Weight]:
        return [inspector.weight(*each) for each in dialect.own_variables(live)]

    def settle(layer: Layer, live: Any) -> None:
        if layer.kind != "layer":
            parts = map(inspector.part, dialect.sublayers(live))
            layer.weights, layer.sublayers = own(live), list(map(assembler.layer, parts))
            # A model with no weights of its own to make may be left unbuilt around built layers.
            layer.weights_known = bool(live.built) or layer.kind == "model"
        elif live.built:
            real = list(dict.fromkeys(w for each in dialect.family(live) for w in own(each)))
            if layer.params != total(element_count(weight.shape) for weight in real):
                layer.weights, layer.sublayers, layer.weights_known = real, [], True

    settled: set[Layer] = set()
    while fresh := [(p, layer) for p, layer in assembler.layers.items() if layer not in settled]:
        # A wrapper is judged by the layers in it, so those of the user's own come first.
        for part, layer in sorted(fresh, key=lambda pair: pair[1].kind == "layer"):
            settled.add(layer)
            if part in inspector.layers:
                settle(layer, inspector.layers[part])
