"""Dense layers that are large because a grid of features was flattened for them."""

from collections.abc import Iterator, Mapping
from math import prod

from kerlint.memory.sizing import MOST_ELEMENTS
from kerlint.model.facts import Facts
from kerlint.model.graph import Graph
from kerlint.model.nodes import Call, Layer, Tensor
from kerlint.model.records import dataclass
from kerlint.model.shape import element_count
from kerlint.model.unknown import Unknown

_PASSING = ("dropout", "activation", "normalization")


@dataclass(frozen=True)
class Oversized:
    dense: Call
    flatten: Call
    grid: tuple[int, ...]  # one sample, before it is flattened
    values: int  # that the layer gets
    weights: int
    graph: Graph  # the outermost model that it is a part of
    share: float | None  # of that model's weights


def oversized_layers(facts: Facts, thresholds: Mapping[str, float]) -> Iterator[Oversized]:
    least = min(thresholds["weights"], thresholds["weights_at_any_share"])
    seen: set[Layer] = set()
    for dense in facts.calls:
        layer = dense.layer
        if layer.type != "Dense" or layer.kind != "layer" or layer.application or layer in seen:
            continue
        weights = layer.params
        if dense.failed or isinstance(weights, Unknown) or not least <= weights < MOST_ELEMENTS:
            continue
        found = _flattening(dense)
        if found is None:
            continue
        graphs = [graph for graph in facts.graphs if layer in graph.layers]
        if not graphs:
            continue
        seen.add(layer)
        graph = max(graphs, key=lambda graph: len(graph.layers))
        dominant = all(weights >= thresholds["share"] * _rivals(graph) for graph in graphs)
        if dominant or weights >= thresholds["weights_at_any_share"]:
            share = None if isinstance(graph.params, Unknown) else weights / graph.params
            yield Oversized(dense, *found, _width(dense.inputs[0]), weights, graph, share)


def _rivals(graph: Graph) -> float:
    """The model's weights, leaving out an output layer whose number of classes is unknown."""
    if isinstance(graph.params, int):
        return graph.params
    if not graph.certain:
        return float("inf")
    heads = {head.call.layer for head in map(graph.head, graph.outputs) if head}
    counted = [layer for layer in graph.layers if not (layer in heads and layer.type == "Dense")]
    counts = [element_count(weight.shape) for layer in counted for weight in layer.weights]
    known = [count for count in counts if isinstance(count, int)]
    complete = len(known) == len(counts) and all(layer.weights_known for layer in counted)
    return sum(known) if complete else float("inf")


def _flattening(dense: Call) -> tuple[Call, tuple[int, ...]] | None:
    """The call that makes most of the layer's inputs out of a grid, and that grid."""
    if not dense.inputs:  # it is called on something that is no tensor
        return None
    features, units = _width(dense.inputs[0]), _width(dense.output)
    if features <= units:  # it is large for its outputs, as a vocabulary's is
        return None
    call = dense.inputs[0].producer
    while call is not None and call.inputs and not call.layer.application:
        source = max(call.inputs, key=_width)
        if call.role == "reshape" and _width(source) < _width(call.output):
            grid = _sample(source)
            flat = _sample(call.output)
            flattens = len(grid) > len(flat) and prod(grid) == prod(flat)
            return (call, grid) if flattens and 2 * _width(call.output) > features else None
        if call.role not in ("reshape", *_PASSING) and call.layer.type.lower() != "concatenate":
            break
        call = source.producer
    return None


def _sample(tensor: Tensor) -> tuple[int, ...]:
    """Empty unless every axis but the batch's has a size."""
    shape = () if isinstance(tensor.shape, Unknown) else tensor.shape[1:]
    known = tuple(dim for dim in shape if isinstance(dim, int))
    return known if len(known) == len(shape) else ()


def _width(tensor: Tensor) -> int:
    return (_sample(tensor) or (0,))[-1]
