"""KL209: two layers of one model have one name."""

from collections.abc import Iterator

from kerlint.model.graph import Graph
from kerlint.model.span import Span
from kerlint.rules.context import Context, Hit
from kerlint.rules.structure.labels import label


def check(context: Context) -> Iterator[Hit]:
    for graph in context.facts.graphs:
        if graph.style == "subclassed":
            continue
        firsts: dict[str, Span] = {}
        for name, what, span in _named_parts(graph):
            if name not in firsts:
                firsts[name] = span
            elif graph.span.guard != "test":
                yield Hit(
                    span,
                    f"{what} is named '{name}', as is an earlier layer of the same model, so Keras "
                    "refuses the model; give each a name of its own",
                    [(firsts[name], "the name is first used here"), (graph.span, "the model")],
                )


def _named_parts(graph: Graph) -> Iterator[tuple[str, str, Span]]:
    """The inputs, and the layers that the user named; a shared layer comes once."""
    for tensor in dict.fromkeys(graph.inputs):
        if tensor.name is not None and graph.declared_input:
            yield tensor.name, "Input", tensor.span
    # Layers in two arms of a condition may share a name.
    steps = (graph.step_of(call) for call in graph.calls if not call.conditional)
    for layer in dict.fromkeys(step.layer for step in steps):
        inside_application = layer.application and layer.kind != "model"
        if layer.named and isinstance(layer.name, str) and not inside_application:
            yield layer.name, label(layer), layer.span
