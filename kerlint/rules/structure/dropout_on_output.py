"""KL207: dropout after the last layer with weights."""

from collections.abc import Iterator

from kerlint.model.component import Component
from kerlint.model.graph import Graph
from kerlint.model.nodes import Call
from kerlint.rules.context import Context, Hit
from kerlint.rules.structure.flow import upstream
from kerlint.rules.structure.labels import label


def check(context: Context) -> Iterator[Hit]:
    for graph in _whole_models(context):
        for output in graph.outputs:
            tail = list(upstream(output, ("dropout", "activation", "reshape")))
            if tail and tail[-1].role in ("affine", "recurrent") and tail[-1] in graph:
                yield from (_hit(call, tail[-1]) for call in tail if _drops(call))


def _whole_models(context: Context) -> list[Graph]:
    """The models that predict something. A block or a feature extractor may end in dropout."""
    facts = context.facts
    nested = {step.layer for graph in facts.graphs for step in graph.steps}
    trained = {run.graph for run in facts.runs if run.trains and not run.taped}
    return [
        graph
        for each in facts.compiles
        if (graph := each.graph) and not each.own_step and _has_plain_loss(each.loss)
        if graph in trained
        or not (graph.layer in nested or any(tensor.consumers for tensor in graph.outputs))
    ]


def _has_plain_loss(loss: object) -> bool:
    """A contrastive loss of the user's own takes embeddings, where dropout is meant."""
    if isinstance(loss, (list, tuple, dict)):
        return all(map(_has_plain_loss, loss.values() if isinstance(loss, dict) else loss))
    return isinstance(loss, Component) and loss.form != "custom"


def _drops(call: Call) -> bool:
    rate = call.config.get("rate")
    return "Dropout" in call.layer.type and isinstance(rate, (int, float)) and rate > 0


def _hit(dropout: Call, last: Call) -> Hit:
    share = f"{dropout.config['rate']:.0%}"
    return Hit(
        dropout.span,
        f"{label(dropout.layer)} follows {label(last.layer)}, the last layer with weights, so in "
        f"training {share} of the predictions are wiped out and the rest distorted; move it before "
        "that layer",
        [(last.span, "the last layer with weights")],
    )
