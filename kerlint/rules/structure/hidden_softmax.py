"""KL205: a softmax feeds a Dense layer, a convolution or another softmax."""

from collections.abc import Iterator

from kerlint.model.graph import Graph
from kerlint.model.nodes import Call
from kerlint.rules.context import Context, Hit
from kerlint.rules.structure.flow import (
    ELEMENTWISE,
    core,
    downstream,
    is_fixed,
    model_outputs,
    origin,
    placed_calls,
    swept,
    width,
)
from kerlint.rules.structure.labels import activation_label, label

_CARRIERS = ("dropout", "normalization", "pooling", "reshape")
# Without pooling, the next layer would get a feature map in place of a vector.
_WITHOUT_TOP = 'pass include_top=False and pooling="avg"'


def check(context: Context) -> Iterator[Hit]:
    for graph, call in context.ask(placed_calls):
        if not _is_softmax(call) or call.activation_axis != -1 or width(call.output) == 1:
            continue
        taker = _taker(graph, call)
        if taker is None:
            continue
        branches = call.branch, taker.branch
        if taker.role == "activation" and _is_softmax(taker) and taker.activation_axis == -1:
            yield Hit(
                taker.span,
                f"softmax is applied to probabilities, which {activation_label(call)} has already "
                "made, so the predictions are flattened towards uniform; remove one of the two",
                [(call.span, "the first softmax")],
                branches=branches,
            )
        elif taker.role in ("affine", "recurrent") and _is_hidden(context, call, taker):
            edit = _WITHOUT_TOP if call.layer.application else 'use "relu" here'
            yield Hit(
                call.span,
                f"{activation_label(call)} is not the output: it feeds {label(taker.layer)} with "
                f"values that sum to 1, which starves the gradients; {edit}",
                [(taker.span, "this takes the probabilities")],
                branches=branches,
            )


def _is_softmax(call: Call) -> bool:
    return call.activation == "softmax" and call.role in ("affine", "activation", "recurrent")


def _taker(graph: Graph, call: Call) -> Call | None:
    return next((each for each in downstream(graph, call) if each.role not in _CARRIERS), None)


def _is_hidden(context: Context, call: Call, taker: Call) -> bool:
    """Not so a prediction that a second model takes, or weights for a table of vectors."""
    if call.layer.application:
        return not taker.layer.application
    # Fixed weights on probabilities give an expected value.
    if call.span in context.ask(swept) or is_fixed(taker.layer):
        return False
    scores = origin(call.output, ELEMENTWISE)
    return (
        scores is not None
        and scores.role in ("affine", "recurrent")
        and call.output not in context.ask(model_outputs)
        and core(taker.layer).config.get("use_bias", True) is True
    )
