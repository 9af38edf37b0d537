"""The calls whose results reach no model's output, in the chains that they form."""

from kerlint.model.facts import Facts
from kerlint.model.graph import connected_groups
from kerlint.model.nodes import Call, Tensor
from kerlint.model.records import dataclass
from kerlint.rules.structure.flow import ancestors, scopes_of


@dataclass(frozen=True)
class DeadChain:
    calls: list[Call]  # in running order
    fork: Tensor  # where it leaves a model
    past_the_end: bool  # the fork is a model's output


def live_calls(facts: Facts) -> set[Call]:
    used = [tensor for graph in facts.graphs for tensor in (*graph.outputs, *graph.inputs)]
    used += [tensor for call in facts.calls for tensor in call.outputs if tensor.escaped]
    # What a step that was not followed does with its inputs is unknown.
    used += [tensor for call in facts.calls if call.role == "opaque" for tensor in call.inputs]
    # Inside `call`, a layer that penalizes its output adds to the loss whatever becomes of that.
    penalized = (c for c in facts.calls if c.config.get("activity_regularizer") is not None)
    used += [tensor for call in penalized if call.scope for tensor in call.outputs]
    live = ancestors(used)
    # A layer or model may return more than its caller needs.
    return live | ancestors([t for scope in scopes_of(live) for t in scope.outputs])


def dead_chains(facts: Facts, live: set[Call]) -> list[DeadChain]:
    dead = [call for call in facts.calls if call not in live]
    if not any(call.layer.kind == "layer" for call in dead):
        return []
    in_models = {tensor for graph in facts.graphs for tensor in graph.inputs}
    in_models.update(t for graph in facts.graphs for call in graph.calls for t in call.outputs)
    if not any(t in in_models and t.source != "data" for call in dead for t in call.inputs):
        return []
    outputs = {tensor for graph in facts.graphs for tensor in graph.outputs}
    chains = []
    for calls in connected_groups(dead):
        fork = next((t for call in calls for t in call.inputs if t in in_models), None)
        if fork is not None and fork.source != "data":
            chains.append(DeadChain(calls, fork, fork in outputs))
    return chains
