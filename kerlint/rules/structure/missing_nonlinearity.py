"""KL204: layers in a row, with no activation between them, that make one linear map."""

from collections.abc import Iterator
from dataclasses import replace

from kerlint.model.facts import Facts
from kerlint.model.graph import Graph
from kerlint.model.nodes import Call, Tensor
from kerlint.model.shape import Dim
from kerlint.model.unknown import UNKNOWN
from kerlint.rules.context import Context, Hit
from kerlint.rules.structure.flow import core, downstream, is_dense, model_outputs, swept, width
from kerlint.rules.structure.labels import label

_CONVOLUTIONS = ("Conv1D", "Conv2D", "Conv3D")
# With one of these, a linear layer does something that the next one could not.
_PURPOSES = ("kernel_constraint", "activity_regularizer")


def check(context: Context) -> Iterator[Hit]:
    handed_out = context.ask(model_outputs)
    for graph in context.facts.graphs:
        if _is_sketch(context.facts, graph):
            continue
        links = {
            call: after
            for call in graph.calls
            if (after := _next_linear_map(graph, call, handed_out)) is not None
        }
        later = set(links.values())
        for first in links:
            if first not in later:
                run = [first]
                while run[-1] in links:
                    run.append(links[run[-1]])
                idle = [call for call in run[:-1] if _adds_nothing(call, links[call])]
                if idle and context.ask(swept).isdisjoint(call.span for call in run):
                    linear = run[run.index(idle[0]) :]
                    yield replace(_hit(linear), branches=[call.branch for call in linear])


def _is_sketch(facts: Facts, graph: Graph) -> bool:
    """Linear throughout and never trained: it stands in for a model, in a test or a guide."""
    known = {call.activation for call in graph.calls if isinstance(call.activation, str)}
    if facts.origin != "source" or known - {"linear"}:
        return False
    trained = [each.graph for each in facts.compiles] + [r.graph for r in facts.runs if r.trains]
    return not any(each and each.layer is graph.layer for each in trained)


def _next_linear_map(graph: Graph, call: Call, handed_out: set[Tensor]) -> Call | None:
    """The layer of the same kind that takes this one's output unchanged."""
    if not _is_plain_map(call) or call.activation != "linear":
        return None
    if any(core(call.layer).config.get(key) is not None for key in _PURPOSES):
        return None
    previous = call
    for after in downstream(graph, call):
        if previous.output in handed_out:
            return None
        if after.role != "dropout" and (after.role, after.activation) != ("activation", "linear"):
            same_kind = _is_plain_map(after) and core(after.layer).type == core(call.layer).type
            return after if same_kind else None
        previous = after
    return None


def _is_plain_map(call: Call) -> bool:
    """Not so the factors of a convolution: 1x7 then 7x1, or grouped then 1x1."""
    layer = core(call.layer)
    if call.failed or layer.application or layer.trainable is not True:
        return False
    if layer.type in _CONVOLUTIONS:
        window = _window(call)
        square = bool(window) and all(isinstance(n, int) and n == window[0] for n in window)
        return square and layer.config.get("groups", 1) == 1
    return is_dense(call)


def _window(call: Call) -> tuple[object, ...]:
    size = core(call.layer).config.get("kernel_size")
    return tuple(size) if isinstance(size, (tuple, list)) else (size,)


def _adds_nothing(call: Call, after: Call) -> bool:
    """Surely no bottleneck, and no 1x1 projection ahead of a wider window."""
    if _window(call)[0] == 1 and _window(after)[0] != 1:
        return False
    if core(call.layer) is core(after.layer):
        return False
    size = _size(call)
    sides = (_input_size(call), _size(after))
    return isinstance(size, int) and any(isinstance(each, int) and each <= size for each in sides)


def _size(call: Call) -> object:
    config = core(call.layer).config
    return config.get("units", config.get("filters"))


def _input_size(call: Call) -> Dim:
    last = core(call.layer).config.get("data_format") in (None, "channels_last")
    return width(call.inputs[0]) if last else UNKNOWN


def _hit(run: list[Call]) -> Hit:
    names = [label(call.layer) for call in run]
    if len(run) == 2:
        fact = f"{names[0]} feeds {names[1]} with no activation between them"
        where = names[0]
    else:
        fact = f"{len(run)} layers, {names[0]} to {names[-1]}, have no activation between them"
        where = "each but the last"
    return Hit(
        run[0].span,
        f'{fact}, so together they are one linear map; add activation="relu" to {where}',
        [(call.span, "part of the same linear map") for call in run[1:]],
    )
