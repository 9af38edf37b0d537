"""Putting a layer that was left out into its model, where the model's outputs keep their shapes."""

from kerlint.model.changes import PassResult, Remedy, Rewrite, unsafe
from kerlint.model.events.api import ApiCall
from kerlint.model.facts import Facts
from kerlint.model.graph import Graph
from kerlint.model.nodes import Call, Layer, Tensor
from kerlint.rules.shapes.retrace import Edit, retrace
from kerlint.rules.structure.dead_calls import DeadChain


def is_a_row(chain: DeadChain) -> bool:
    made = [chain.fork, *(call.output for call in chain.calls)]
    return all(
        call.layer.kind == "layer" and call.inputs == (tensor,)
        for call, tensor in zip(chain.calls, made, strict=False)
    )


def chaining(facts: Facts, chain: DeadChain, taker: Call) -> Remedy | None:
    """The next call that takes the earlier tensor gets the result, be that call dead or not."""
    last, graph = chain.calls[-1], next((each for each in facts.graphs if taker in each), None)
    if chain.past_the_end or not is_a_row(chain) or taker.inputs != (chain.fork,) or not graph:
        return None
    if not _fits(graph, chain.fork, taker, [call.layer for call in chain.calls]):
        return None
    following = next(call for call in chain.fork.consumers if call.serial > last.serial)
    return unsafe("pass the result on to the next layer", PassResult(last.span, following.span))


def adding(facts: Facts, graph: Graph, layer: Layer) -> Remedy | None:
    """For a layer that stands alone between two calls of `add`."""
    at, line = layer.span, layer.span.line or 0
    adds = [
        call
        for call in facts.events_of(ApiCall)
        if call.name == "keras.Model.add"
        and _is_beside(call, layer)
        and (call.span.line or 0) < line
    ]
    steps = {step.layer: step for step in graph.steps}
    before = next(iter(adds[-1].positional), None) if adds else None
    step = steps.get(before) if isinstance(before, Layer) else None
    if not isinstance(step, Call):
        return None
    taker = next((call for call in step.output.consumers if call in graph), None)
    if not _fits(graph, step.output, taker, [layer]):
        return None
    return unsafe("add it to the model", Rewrite(at, "{owner}.add({it})", (adds[-1].span,)))


def _is_beside(call: ApiCall, layer: Layer) -> bool:
    one, other = call.span, layer.span
    return (one.path, one.cell, one.caller) == (other.path, other.cell, other.caller)


def _fits(graph: Graph, tensor: Tensor, taker: Call | None, layers: list[Layer]) -> bool:
    if not graph.certain:
        return False
    before, after = (
        retrace(graph, {}, Edit()),
        retrace(graph, {}, Edit(inserted={(tensor, taker): layers})),
    )
    return not after.faults and after.outputs == before.outputs
