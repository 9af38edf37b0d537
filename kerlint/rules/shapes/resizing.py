"""The nearest input size at which a model's convolutions and merges work."""

from collections.abc import Iterable, Iterator
from itertools import count, islice

from kerlint.model.facts import Facts, ShapeFault
from kerlint.model.graph import Graph
from kerlint.model.nodes import Call, Tensor
from kerlint.model.shape import Dim, Shape
from kerlint.model.unknown import UNKNOWN, Unknown
from kerlint.rules.shapes.retrace import Edit, retrace
from kerlint.rules.structure.flow import core

_CALL_BUDGET = 12_000  # calls replayed for one axis
_MOST_TRIES = 256
_CHANNEL_COUNTS = (1, 2, 3, 4)


def model_of(facts: Facts, fault: ShapeFault) -> Graph | None:
    """The largest model that holds the refused call."""
    holders = [graph for graph in facts.graphs if fault.call in graph]
    return max(holders, key=lambda graph: len(graph.calls), default=None)


def sole_input(graph: Graph | None) -> Tensor | None:
    return graph.inputs[0] if graph and len(graph.inputs) == 1 else None


def channels_first(graph: Graph) -> bool:
    return any(call.config.get("data_format") == "channels_first" for call in graph.calls)


def starts_with_channels(sample: Shape) -> bool:
    """Whether it is the shape of an image or a volume whose first axis is the channels."""
    last = sample[-1] if len(sample) > 2 else None
    return isinstance(last, int) and sample[0] in _CHANNEL_COUNTS and last not in _CHANNEL_COUNTS


def same_padding(calls: Iterable[Call]) -> Edit:
    layers = (core(call.layer) for call in calls if not call.layer.application)
    unpadded = (layer for layer in layers if layer.config.get("padding") == "valid")
    return Edit({layer: {"padding": "same"} for layer in unpadded})


def nearest_working_shape(graph: Graph | None) -> Shape | None:
    """An input shape, without the batch axis, that differs only in its spatial sizes."""
    tensor = sole_input(graph)
    if graph is None or tensor is None or isinstance(tensor.shape, Unknown) or not graph.followed:
        return None
    shape, rank = list(tensor.shape), len(tensor.shape)
    axes = range(2, rank) if channels_first(graph) else range(1, max(rank - 1, 2))
    for axis in axes if rank > 1 else ():
        size = shape[axis]
        if isinstance(size, int):
            # With the other spatial axes unknown, this one alone decides.
            masked = [UNKNOWN if at in axes else dim for at, dim in enumerate(shape)]
            if (nearest := _nearest_size(graph, masked, axis, size)) is None:
                return None
            shape[axis] = nearest
    return tuple(shape[1:]) if works_with(graph, tuple(shape)) else None


def works_with(graph: Graph, shape: Shape) -> bool:
    return not retrace(graph, dict.fromkeys(graph.inputs, shape), Edit()).faults


def _nearest_size(graph: Graph, shape: list[Dim], axis: int, size: int) -> int | None:
    tries = min(_MOST_TRIES, _CALL_BUDGET // len(graph.calls))
    for candidate in islice(_outwards(size), tries):
        if works_with(graph, (*shape[:axis], candidate, *shape[axis + 1 :])):
            return candidate
    return None


def _outwards(size: int) -> Iterator[int]:
    yield size
    for step in count(1):
        yield size + step
        if step < size:
            yield size - step
