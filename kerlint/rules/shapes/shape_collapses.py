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
    sole_input,
    works_with,
)

_CHANNEL_COUNTS = (1, 2, 3, 4)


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
            'channel axis to the end, or set data_format="channels_first"'
        )
    padded = "padding" in fault.call.config
    edit = 'use padding="same", a smaller window or fewer layers' if padded else "crop less"
    larger = nearest_working_shape(graph)
    return f"{edit}, or an input of at least {larger}" if larger else edit


def _with_channels_last(graph: Graph) -> Shape | None:
    """The input with its first axis moved to the end, if that looks meant and works."""
    tensor = sole_input(graph)
    if tensor is None or isinstance(tensor.shape, Unknown) or len(tensor.shape) < 4:
        return None
    batch, first, *rest = tensor.shape
    if channels_first(graph) or first not in _CHANNEL_COUNTS or rest[-1] in _CHANNEL_COUNTS:
        return None
    moved = (batch, *rest, first)
    return moved if works_with(graph, moved) else None
