"""Following values along a graph, forwards and backwards."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from kerlint.model.events.structure import ModelMade
from kerlint.model.graph import Graph
from kerlint.model.nodes import Call, Layer, Role, Scope, Tensor
from kerlint.model.shape import Dim, as_dim
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN, Unknown
from kerlint.rules.context import Context

# Roles whose output has the shape of their input.
ELEMENTWISE: tuple[Role, ...] = ("activation", "dropout", "normalization")
_UNSURE: tuple[Role, ...] = ("choice", "opaque")


def core(layer: Layer) -> Layer:
    """The layer that a wrapper such as TimeDistributed holds, or else the layer itself."""
    inner = layer.config.get("layer")
    return core(inner) if isinstance(inner, Layer) else layer


def is_dense(call: Call) -> bool:
    return call.role == "affine" and core(call.layer).type == "Dense"


def is_fixed(layer: Layer) -> bool:
    """Whether it is, or may be, made with `trainable=False`."""
    return core(layer).config.get("trainable") not in (None, True)


def is_unsure(call: Call) -> bool:
    return call.role in _UNSURE


def upstream(tensor: Tensor, through: Collection[Role]) -> Iterator[Call]:
    """The calls that made a tensor, last first, up to the first whose role is not in `through`."""
    call = tensor.producer
    while call is not None:
        yield call
        passes = call.role in through and call.inputs and not call.failed
        call = call.inputs[0].producer if passes else None


def origin(tensor: Tensor, through: Collection[Role]) -> Call | None:
    """The nearest call before a tensor whose role is not in `through`."""
    return next((call for call in upstream(tensor, through) if call.role not in through), None)


def downstream(graph: Graph, call: Call) -> Iterator[Call]:
    """The calls after one, for as long as each result has a single use."""
    while len(call.outputs) == 1 and call.output not in graph.outputs and not call.output.escaped:
        consumers = graph.consumers(call.output)
        if len(consumers) != 1 or consumers[0].failed:
            return
        call = consumers[0]
        yield call


def ancestors(tensors: Collection[Tensor]) -> set[Call]:
    """Every call that the tensors depend on, in any model."""
    found: set[Call] = set()
    pending = list(tensors)
    while pending:
        call = pending.pop().producer
        if call is not None and call not in found:
            found.add(call)
            pending.extend(call.inputs)
    return found


def width(tensor: Tensor) -> Dim:
    """The size of the last axis, which a Dense layer fixes even where the rank is unknown."""
    if not isinstance(tensor.shape, Unknown):
        return tensor.shape[-1] if tensor.shape else UNKNOWN
    call = origin(tensor, ELEMENTWISE)
    if call is None or call.failed or not is_dense(call):
        return UNKNOWN
    return as_dim(core(call.layer).config.get("units", UNKNOWN))


def placed_calls(context: Context) -> list[tuple[Graph, Call]]:
    """Each accepted call with each model that it is in."""
    graphs = context.facts.graphs
    return [(graph, call) for graph in graphs for call in graph.calls if not call.failed]


def scopes_of(calls: Iterable[Call]) -> set[Scope]:
    innermost = {call.scope for call in calls if call.scope is not None}
    return {scope for each in innermost for scope in each.chain()}


def model_outputs(context: Context) -> set[Tensor]:
    """The tensors that some model, or some custom layer, hands out."""
    outputs = {tensor for graph in context.facts.graphs for tensor in graph.outputs}
    # `Sequential(model.layers[:-1])` calls the layers anew.
    last = {tensor.producer.layer for tensor in outputs if tensor.producer}
    outputs.update(t for call in context.facts.calls if call.layer in last for t in call.outputs)
    return outputs.union(*(scope.outputs for scope in scopes_of(context.facts.calls)))


def swept(context: Context) -> set[Span]:
    """Places whose activation or initializer a loop varies, to compare poor choices with good."""
    looped = {event.layer for event in context.facts.events_of(ModelMade) if event.loops}
    choices: dict[tuple[Span, int], set[object]] = defaultdict(set)
    for graph in context.facts.graphs:
        for place, call in enumerate(graph.calls if graph.layer in looped else ()):
            start = core(call.layer).config.get("kernel_initializer")
            choices[call.span, place].add((call.activation, getattr(start, "name", str(start))))
    return {span for (span, _), tried in choices.items() if len(tried) > 1}
