"""KL202: a model does not list the `Input` that its outputs come from."""

from collections.abc import Iterator

from kerlint.model.graph import Graph
from kerlint.model.nodes import Tensor
from kerlint.rules.context import Context, Hit
from kerlint.rules.structure.cuts import overwritten_inputs
from kerlint.rules.structure.flow import is_unsure
from kerlint.rules.structure.labels import label


def check(context: Context) -> Iterator[Hit]:
    for graph in context.facts.graphs:
        if graph.style == "functional" and (missing := _surely_missing(graph)):
            shapes = " and ".join(f"the Input of shape {_sample(tensor)}" for tensor in missing)
            yield Hit(
                graph.span,
                f"the outputs depend on {shapes}, which `inputs` does not list, so Keras refuses "
                "the model; list it, or build the outputs from the inputs that are listed",
                [(tensor.span, "this Input is not listed") for tensor in missing],
            )
    for graph, inner, root in context.ask(overwritten_inputs):
        if inner.producer is not None:
            yield Hit(
                graph.span,
                f"`inputs` holds the output of {label(inner.producer.layer)}, not the Input of "
                f"shape {_sample(root)}, so the layers between them are left out and the data "
                "will not fit; keep the Input in a variable of its own and pass that",
                [(root.span, "the Input is made here"), (inner.span, "`inputs` is this result")],
            )


def _surely_missing(graph: Graph) -> list[Tensor]:
    """A step that was not followed may ignore a tensor, or may be a listed input itself."""
    if not graph.missing_inputs or any(t.producer and is_unsure(t.producer) for t in graph.inputs):
        return []
    needed = set(graph.outputs)
    for call in reversed(graph.calls):
        if not is_unsure(call) and not needed.isdisjoint(call.outputs):
            needed.update(call.inputs)
    return [tensor for tensor in graph.missing_inputs if tensor in needed]


def _sample(tensor: Tensor) -> object:
    return tensor.shape[1:] if isinstance(tensor.shape, tuple) else tensor.shape
