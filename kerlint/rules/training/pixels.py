"""What a model does to an input before it learns from it."""

from collections.abc import Iterator

from kerlint.layers.applications.pixels import input_range
from kerlint.model.data import Array, Feed, Scaling
from kerlint.model.graph import Graph
from kerlint.model.nodes import Call, Tensor
from kerlint.model.records import dataclass
from kerlint.model.scaling import keeps_scale, linear_map, scaling_by
from kerlint.model.unknown import Unknown


@dataclass(frozen=True)
class Entrance:
    scalings: tuple[Scaling, ...]  # by the model's own layers, in order
    then: Call | None  # the first call that does something else, or an application's first


def entrance(graph: Graph, tensor: Tensor) -> Entrance:
    scalings: list[Scaling] = []
    while len(consumers := graph.consumers(tensor)) == 1:
        call = consumers[0]
        if call.branch is not tensor.branch:  # in the other arm, something else comes first
            break
        if step := _preprocessing(call):
            scalings.append(step)
            tensor = call.output
            continue
        line = linear_map(call)
        passes = keeps_scale(call) or call.layer.type in ("RandomBrightness", "Dropout")
        if not (passes or (line and not call.layer.application)):
            return Entrance(tuple(scalings), call)
        if line and line[0] != 1:
            scalings.append(scaling_by(call, line[0]))
        tensor = call.output
    return Entrance(tuple(scalings), None)


def _preprocessing(call: Call) -> Scaling | None:
    """An application's `preprocess_input` on a tensor. Some of them do nothing."""
    path = call.config.get("preprocess_input")
    if not isinstance(path, str):
        return None
    how = ".".join(path.split(".")[-2:])
    scale = input_range(how)
    if isinstance(scale, Unknown) or scale.rescales_itself:
        return None
    return Scaling(how, call.span, min((scale.high - scale.low) / 255, 1))


def fed_inputs(graph: Graph | None, feed: Feed | None) -> Iterator[tuple[Array, Tensor | None]]:
    """Each array, with the model's input that it goes to, where that is known."""
    if feed is None or isinstance(feed.x, Unknown):
        return
    inputs = graph.inputs if graph else ()
    matched = len(inputs) == len(feed.x) and (len(inputs) == 1 or feed.x_keys is None)
    for index, array in enumerate(feed.x):
        yield array, inputs[index] if matched else None
