"""Models whose inputs are inner tensors: cut there on purpose, or by an overwritten variable."""

from kerlint.model.graph import Graph
from kerlint.model.nodes import Tensor
from kerlint.rules.context import Context
from kerlint.rules.structure.flow import ancestors, is_unsure


def overwritten_inputs(context: Context) -> list[tuple[Graph, Tensor, Tensor]]:
    """A model, the inner tensor that it lists, and the `Input` before it that no model lists."""
    facts = context.facts
    if not facts.complete or facts.origin != "source":
        return []
    listed = {tensor for graph in facts.graphs for tensor in graph.inputs}
    found = []
    for graph in facts.graphs:
        for inner in graph.inputs if graph.style == "functional" else ():
            before = sorted(ancestors([inner]), key=lambda call: call.serial)
            if any(is_unsure(call) or call.layer.application for call in before):
                continue
            roots = [t for call in before for t in call.inputs if t.source == "input"]
            if roots and not any(root in listed or root.escaped for root in roots):
                found.append((graph, inner, roots[0]))
    return found
