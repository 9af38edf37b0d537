"""Where in a model's graph the gradients stop, for weights that a step gave none."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from kerlint.model.facts import Facts
from kerlint.model.graph import Graph
from kerlint.model.nodes import Call, Layer, Tensor

_WITHOUT_GRADIENT = frozenset(
    (
        *("argmax", "argmin", "argsort", "round", "rint", "floor", "ceil", "trunc", "sign"),
        *("equal", "not_equal", "greater", "greater_equal", "less", "less_equal"),
        *("numpy_function", "stop_gradient", "Discretization"),
    )
)


def only_cut(facts: Facts, missed: Collection[Layer]) -> Call | None:
    """For a step with no gradient at all: a call that explains it, if one does."""
    trained = [run.graph for run in facts.runs if run.graph] or [
        graph for graph in facts.graphs if any(layer in missed for layer in graph.layers)
    ]
    for graph in trained:
        upstream = list(_upstream(graph, graph.outputs))
        cuts = [cut for call, cut in upstream if call.layer.weights]
        if cuts and all(cuts):
            return cuts[0]
    return None


def cut_off_layers(
    facts: Facts, missed: Collection[Layer], reached: Collection[Layer]
) -> dict[Call | None, list[Layer]]:
    """The missed layers that feed the loss, by the call that cuts them off, if that is known.

    A teacher network, a head with no loss and a layer that is not called feed none. Layers behind
    `stop_gradient`, or behind code that was not followed and may hold one, are left out too.
    """
    cuts: dict[Layer, Call | None] = {}
    for graph in facts.graphs:
        trained = [call for call in graph.calls if call.layer in reached]
        ends = [*(call.output for call in trained), *_outputs_with_a_loss(facts, graph)]
        for call, cut in _upstream(graph, ends, stop_at_intent=True):
            around = [scope.layer for scope in call.scope.chain()] if call.scope else []
            # A wrapper's weights are those of the layers in it.
            inside = list(call.layer.family()) if call.layer.kind == "layer" else [call.layer]
            in_code = graph.style == "subclassed" or any(each.kind == "custom" for each in around)
            if in_code and cut is None and call.layer.kind == "layer":
                inside = []  # the code may have left it out of this one step, as LayerDrop does
            for layer in (*inside, *around):
                if layer in missed:
                    cuts.setdefault(layer, cut)
    by_cut: dict[Call | None, list[Layer]] = {}
    for layer in filter(cuts.__contains__, missed):
        by_cut.setdefault(cuts[layer], []).append(layer)
    return by_cut


def _outputs_with_a_loss(facts: Facts, graph: Graph) -> list[Tensor]:
    """A loss of the user's own may leave an output of several out, or stop its gradient."""
    compiles = [run.compile for run in facts.runs if run.graph is graph and run.compile]
    return [
        output
        for compile in compiles
        for index, output in enumerate(graph.outputs)
        if not compile.own_step and getattr(compile.loss_for(index), "form", "custom") != "custom"
    ]


def _upstream(
    graph: Graph, ends: Iterable[Tensor], stop_at_intent: bool = False
) -> Iterator[tuple[Call, Call | None]]:
    """The calls that lead to `ends`, last first, each with a cut if all its paths have one."""
    cuts: dict[Tensor, Call | None] = dict.fromkeys(ends)
    for call in reversed(graph.calls):
        ways = [cuts[output] for output in call.outputs if output in cuts]
        if not ways:
            continue
        cut = ways[0] if all(ways) else None
        yield call, cut
        name = call.layer.type
        is_cut = name in _WITHOUT_GRADIENT and call.layer.weights == []
        if stop_at_intent and (name == "stop_gradient" or (call.gap and not is_cut)):
            continue
        for tensor in call.inputs:
            if cuts.get(tensor, call):
                cuts[tensor] = call if is_cut else cut
