"""KL201: the result of a layer reaches no output of any model."""

from collections.abc import Iterator
from dataclasses import replace

from kerlint.model.events.structure import LayerDropped, Misplaced
from kerlint.model.facts import Facts
from kerlint.model.graph import Graph
from kerlint.model.nodes import Call, Layer, Scope, Tensor
from kerlint.model.records import dataclass
from kerlint.model.shape import byte_count, total
from kerlint.model.span import Span
from kerlint.model.unknown import or_none
from kerlint.model.wording import format_bytes, plural
from kerlint.rules.context import Context, Hit
from kerlint.rules.shapes.retrace import Edit, builds
from kerlint.rules.structure.chaining import adding, chaining, is_a_row
from kerlint.rules.structure.dead_calls import DeadChain, dead_chains, live_calls
from kerlint.rules.structure.flow import is_unsure, scopes_of
from kerlint.rules.structure.labels import label


@dataclass(frozen=True)
class _Living:
    """What the models do use."""

    calls: set[Call]
    layers: set[Layer]
    scopes: set[Scope]
    paths: set[tuple[Span, ...]]  # each call's place after those of its callers, and every prefix
    spans: set[Span]
    # The serial of the last call at a place that takes a tensor and passes its result on.
    last_taken: dict[tuple[Tensor, tuple[Span, ...]], int]


def check(context: Context) -> Iterator[Hit]:
    facts = context.facts
    # A model that could not be made leaves all its layers unused.
    if not facts.complete or facts.events_of(Misplaced):
        return
    yield from _never_added(facts)
    live = live_calls(facts)
    chains = dead_chains(facts, live)
    if not chains:
        return
    living = _living(facts, live)
    by_place: dict[object, list[tuple[Span, Call | Scope, DeadChain]]] = {}
    for chain in chains:
        step = _dropped_step(chain, living)
        if step is None:
            continue
        if span := step.span if _is_redone(chain, living) else _place(step, living):
            by_place.setdefault(span if span.column else step.layer, []).append((span, step, chain))
    for repeats in by_place.values():
        span, step, first = repeats[0]
        hit = _hit(facts, span, step, [chain for _, _, chain in repeats], living)
        yield replace(hit, branches=[first.fork.branch, *(c.branch for c in first.calls)])


def _never_added(facts: Facts) -> Iterator[Hit]:
    """A layer that stands alone among those of a Sequential. Elsewhere it is only an example."""
    stacks = [graph for graph in facts.graphs if graph.style == "sequential"]
    for event in facts.events_of(LayerDropped):
        layer = event.layer
        if around := [graph for graph in stacks if _amid(graph, layer.span)]:
            yield Hit(
                layer.span,
                f"{label(layer)} is made and never added to the model, so it has no effect; pass "
                "it to add(), or delete it",
                remedy=adding(facts, around[0], layer),
            )


def _amid(graph: Graph, span: Span) -> bool:
    spans = (graph.span, *(step.layer.span for step in graph.steps))
    near = (each for each in spans if (each.path, each.cell) == (span.path, span.cell))
    lines = [each.line for each in near if each.line and each.caller == span.caller]
    return bool(lines and span.line and min(lines) < span.line <= max(lines) + 1)


def _living(facts: Facts, calls: set[Call]) -> _Living:
    scopes = scopes_of(calls)
    layers = {call.layer for call in calls} | {scope.layer for scope in scopes}
    layers.update(run.graph.layer for run in facts.runs if run.graph)
    paths = {call: _path(call.span) for call in facts.calls if call in calls}
    prefixes = {path[: end + 1] for path in set(paths.values()) for end in range(len(path))}
    passed_on = {tensor.producer for call in calls for tensor in call.inputs}
    last_taken = {
        (tensor, path): call.serial
        for call, path in paths.items()
        if call in passed_on
        for tensor in call.inputs
    }
    return _Living(calls, layers, scopes, prefixes, {path[-1] for path in prefixes}, last_taken)


def _path(span: Span) -> tuple[Span, ...]:
    return (*reversed(span.callers), span)


def _dropped_step(chain: DeadChain, living: _Living) -> Call | Scope | None:
    """The last layer of the chain, or the nested model that it is a part of."""
    if any(call.failed or is_unsure(call) for call in chain.calls):
        return None
    steps = [_outermost_dead(call, living) for call in chain.calls]
    # One more call of a layer that a model has loses nothing.
    unused = [
        step
        for step in steps
        if step.layer.kind != "op" and step.layer not in living.layers
        if isinstance(step, Scope) or not step.layer.application
    ]
    return unused[-1] if unused else None


def _outermost_dead(call: Call, living: _Living) -> Call | Scope:
    around = call.scope.chain() if call.scope else []
    return next((scope for scope in around if scope not in living.scopes), call)


def _is_redone(chain: DeadChain, living: _Living) -> bool:
    """A later round of its loop starts from the same tensor, where it should take the result.

    Heads that are made in a loop are there to be chosen from.
    """
    first = chain.calls[0]
    last = living.last_taken.get((chain.fork, _path(first.span)), -1)
    return first.span.column is not None and last > first.serial


def _place(step: Call | Scope, living: _Living) -> Span | None:
    """The outermost expression of which nothing is used.

    There is none for the last round of a loop, or for a result of a helper that another of its
    callers takes.
    """
    if step.span.column is None:
        return step.span
    path = _path(step.span)
    for end, span in enumerate(path, 1):
        if path[:end] not in living.paths:
            return None if span in living.spans else span
    return None


def _hit(
    facts: Facts, span: Span, step: Call | Scope, chains: list[DeadChain], living: _Living
) -> Hit:
    first = chains[0]
    steps = dict.fromkeys(_outermost_dead(call, living) for call in first.calls)
    others = [each for each in steps if each is not step and each.layer.kind != "op"]
    subject = f"the result of {label(step.layer)}"
    if others:
        subject += f", with {plural(len(others), 'layer')} before it,"
    count, size = _lost_weights(chains, living)
    effect = "it has no effect"
    if count != 0:
        amount = "its weights" if count is None else f"{count:,} weights"
        cost = "" if size is None else f" ({format_bytes(size)})"
        effect = f"{amount}{cost} are left out of the model and never trained"
    rivals = [call for call in first.fork.consumers if call in living.calls]
    later = [call for call in rivals if call.serial > first.calls[-1].serial]
    edit = "make it the model's output" if first.past_the_end else "pass it on to the next layer"
    if later and not first.past_the_end and not _can_feed(facts, first, later[0]):
        edit = f"{label(later[0].layer)} cannot take it as it is: use it elsewhere"
    related = [(call.span, "this takes the earlier tensor instead") for call in later[:1]]
    related += [(each.span, f"{label(each.layer)} is unused too") for each in others]
    message = f"{subject} reaches no model output, so {effect}; {edit}, or delete it"
    plain = len(chains) == 1 and span == step.span and step is first.calls[-1]
    remedy = chaining(facts, first, later[0]) if plain and len(later) == 1 else None
    return Hit(span, message, related, size or None, remedy=remedy)


def _can_feed(facts: Facts, chain: DeadChain, taker: Call) -> bool:
    """Whether the model builds with the chain put before a call. Only a plain row is tried."""
    graph = next((each for each in facts.graphs if taker in each and each.certain), None)
    edit = Edit(inserted={(chain.fork, taker): [call.layer for call in chain.calls]})
    return not is_a_row(chain) or builds(graph, edit)


def _lost_weights(chains: list[DeadChain], living: _Living) -> tuple[int | None, int | None]:
    """How many, and their bytes."""
    steps = (_outermost_dead(call, living) for chain in chains for call in chain.calls)
    layers = {step.layer for step in steps} - living.layers
    whole = Layer("", "", sublayers=list(layers))
    weights = {weight for layer in whole.family() for weight in layer.weights}
    count = or_none(whole.params)
    size = total(byte_count(weight.shape, weight.dtype) for weight in weights)
    return count, None if count is None else or_none(size)
