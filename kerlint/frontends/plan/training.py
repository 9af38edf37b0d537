"""The arguments of `compile`, from their serialized form."""

from collections.abc import Mapping
from typing import Any

from kerlint.frontends.plan.configs import decode
from kerlint.frontends.plan.parts import map_leaves
from kerlint.model.component import Component
from kerlint.model.graph import Graph
from kerlint.model.nodes import Layer
from kerlint.model.span import Span
from kerlint.model.training import Compile
from kerlint.model.unknown import UNKNOWN, Unknown

_OPTIONS = ("loss_weights", "weighted_metrics", "run_eagerly", "jit_compile")


def read_compile(graph: Graph, settings: Mapping[str, Any], span: Span, major: int) -> Compile:
    def components(value: object) -> object:
        return map_leaves(lambda leaf: _component(leaf, span), decode(value, span))

    optimizer = components(settings.get("optimizer") or settings.get("optimizer_config"))
    options = {key: decode(settings[key], span) for key in _OPTIONS if settings.get(key)}
    if "weighted_metrics" in options:
        options["weighted_metrics"] = components(settings["weighted_metrics"])
    return Compile(
        graph,
        optimizer if isinstance(optimizer, Component) else UNKNOWN,
        components(settings.get("loss")),
        components(settings.get("metrics")),
        options,
        frozen_layers(graph, major),
        span=span,
        keras_major=major,
    )


def _component(value: object, span: Span) -> Component | Unknown | None:
    if not isinstance(value, Component):
        if isinstance(value, str):
            return Component(value, span=span)
        return None if value is None else UNKNOWN
    if value.name.startswith("LossScaleOptimizer"):
        return _component(value.option("inner_optimizer"), span)
    if value.name == "MeanMetricWrapper":
        # What Keras 2 makes of a name or a function once it has trained with it.
        name, function = value.option("name"), value.option("fn")
        if name in ("accuracy", "acc") and str(function).endswith("_accuracy"):
            return Component(str(name), span=span)
        return Component(str(name), "custom", {"name": name}, span)
    return value


def frozen_layers(graph: Graph, major: int) -> frozenset[Layer]:
    frozen = [layer for layer in graph.layers if layer.trainable is False]
    if major == 2:  # a frozen model overrules the flags of its layers
        frozen = [below for layer in frozen for below in layer.family()]
    return frozenset(frozen)
