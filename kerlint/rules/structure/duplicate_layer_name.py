"""KL209: two layers of one model have one name."""

from collections.abc import Iterator

from kerlint.model.events.structure import TrainableSet
from kerlint.model.graph import Graph
from kerlint.model.nodes import Call, Layer, Scope
from kerlint.model.origin import Branch
from kerlint.model.span import Span
from kerlint.model.unknown import Unknown
from kerlint.rules.context import Context, Hit
from kerlint.rules.structure.labels import label


def check(context: Context) -> Iterator[Hit]:
    # Code that was not followed leaves a model's flags unknown, and may rename its layers too.
    handed_over = {
        layer
        for event in context.facts.events_of(TrainableSet)
        if isinstance(event.value, Unknown)
        for layer in event.layer.family()
    }
    for graph in context.facts.graphs:
        if graph.style == "subclassed":
            continue
        firsts: dict[str, tuple[Span, Branch]] = {}
        for name, what, span, branch in _named_parts(graph, handed_over):
            if name not in firsts:
                firsts[name] = span, branch
            else:
                yield Hit(
                    span,
                    f"{what} is named '{name}', as is an earlier layer of the same model, so Keras "
                    "refuses the model; give each a name of its own",
                    [(firsts[name][0], "the name is first used here"), (graph.span, "the model")],
                    branches=(firsts[name][1], branch),
                    fails_at=[graph.span],
                )


def _named_parts(graph: Graph, handed_over: set[Layer]) -> Iterator[tuple[str, str, Span, Branch]]:
    """The inputs, and the layers that the user named; a shared layer comes once."""
    for tensor in dict.fromkeys(graph.inputs):
        if tensor.name is not None and graph.declared_input:
            yield tensor.name, "Input", tensor.span, tensor.branch
    steps = ((graph.step_of(call), call.branch) for call in graph.calls)
    branches = {step.layer: branch for step, branch in steps if not _is_alternative(step)}
    for layer, branch in branches.items():
        part = layer.application and layer.kind != "model"
        if layer.named and isinstance(layer.name, str) and not (part and layer in handed_over):
            yield layer.name, ("a layer of " if part else "") + label(layer), layer.span, branch


def _is_alternative(step: Call | Scope) -> bool:
    return any(call.role == "choice" for tensor in step.outputs for call in tensor.consumers)
