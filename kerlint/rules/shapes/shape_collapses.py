"""KL301: a convolution, pooling or cropping leaves a size of 0 or less."""

from collections.abc import Iterator

from kerlint.model.facts import ShapeFault
from kerlint.model.graph import Graph
from kerlint.model.shape import Shape
from kerlint.model.unknown import Unknown
from kerlint.rules.context import Context, Hit
from kerlint.rules.shapes.faults import faults_of, refusal
from kerlint.rules.shapes.resizing import (
    channels_first,
    model_of,
    nearest_working_shape,
    same_padding,
    sole_input,
    starts_with_channels,
    works_with,
)
from kerlint.rules.shapes.retrace import builds
from kerlint.rules.structure.flow import core


def check(context: Context) -> Iterator[Hit]:
    for fault in faults_of(context, "collapse"):
        graph = model_of(context.facts, fault)
        tensor = sole_input(graph)
        yield Hit(
            fault.call.span,
            f"{refusal(fault)}, so nothing is left of the axis; {_edit(fault, graph)}",
            [(tensor.span, f"the input is {tensor.shape}")] if tensor else [],
        )


def _edit(fault: ShapeFault, graph: Graph | None) -> str:
    if graph and (shape := _with_channels_last(graph)):
        return (
            f"the input looks channels-first: declare it as {shape[1:]} and move the data's "
            "channel axis to the end"
        )
    edit = _layer_edit(fault, graph)
    larger = nearest_working_shape(graph)
    return f"{edit}, or an input of at least {larger}" if larger else edit


def _layer_edit(fault: ShapeFault, graph: Graph | None) -> str:
    layer = core(fault.call.layer)
    if layer.application:
        return "use another application"
    if "padding" not in layer.config:
        return "crop less"
    # With padding, this layer may only hand a size of 1 to the next.
    later = [call for call in graph.calls if call.serial >= fault.call.serial] if graph else []
    for calls, where in (([fault.call], ""), (later, " from here on")):
        if builds(graph, same_padding(calls)):
            return f'use padding="same"{where}, a smaller window or fewer layers'
    return "use a smaller window or fewer layers"


def _with_channels_last(graph: Graph) -> Shape | None:
    """The input with its first axis moved to the end, if that looks meant and works."""
    tensor = sole_input(graph)
    if tensor is None or isinstance(tensor.shape, Unknown) or len(tensor.shape) < 4:
        return None
    batch, first, *rest = tensor.shape
    if channels_first(graph) or not starts_with_channels((first, *rest)):
        return None
    moved = (batch, *rest, first)
    return moved if works_with(graph, moved) else None
