"""Trying a model on other input shapes, without leaving a trace in the facts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from kerlint.layers.builder import GraphBuilder
from kerlint.model.facts import ShapeFault
from kerlint.model.graph import Graph
from kerlint.model.shape import Shape
from kerlint.model.unknown import Maybe


@dataclass(frozen=True)
class Rehearsal:
    outputs: list[Maybe[Shape]]
    faults: list[ShapeFault]


def rehearse(graph: Graph, shapes: Sequence[Maybe[Shape]], rebuild: bool = False) -> Rehearsal:
    """`rebuild`: as if the model had been declared for these shapes, with weights to suit."""
    builder = GraphBuilder()
    inputs = [builder.input(new, old.dtype) for new, old in zip(shapes, graph.inputs, strict=True)]
    with _restoring(graph):
        for layer in graph.layers if rebuild else ():
            layer.built_for, layer.weights = None, []
        outputs = builder.replay(graph, inputs)
    return Rehearsal([tensor.shape for tensor in outputs], builder.facts.faults)


@contextmanager
def _restoring(graph: Graph) -> Iterator[None]:
    """A replay builds layers, and joins the consumers of the constants that it shares."""
    layers = [(each, each.built_for, each.weights, each.weights_known) for each in graph.layers]
    uses = {tensor: len(tensor.consumers) for call in graph.calls for tensor in call.inputs}
    try:
        yield
    finally:
        for layer, built_for, weights, known in layers:
            layer.built_for, layer.weights, layer.weights_known = built_for, weights, known
        for tensor, count in uses.items():
            del tensor.consumers[count:]
