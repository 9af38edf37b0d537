"""KL101: a softmax over an axis of size 1."""

from collections.abc import Iterator

from kerlint.model.changes import AddArgument, Remedy, ReplaceName, Substitute, unsafe
from kerlint.model.nodes import Call
from kerlint.model.unknown import Unknown
from kerlint.rules.api.successors import full_name
from kerlint.rules.context import Context, Hit
from kerlint.rules.outputs.head_edits import classifier_edit, regression_edit
from kerlint.rules.outputs.objectives import Objective, objectives
from kerlint.rules.outputs.output_activations import softmax_size
from kerlint.rules.structure.flow import ELEMENTWISE, origin, width
from kerlint.rules.structure.labels import activation_label
from kerlint.rules.training.arguments import calls_by_place

_USE_SIGMOID = 'use "sigmoid" for two classes, or one unit for each class'


def check(context: Context) -> Iterator[Hit]:
    heads = {each.final.call.layer: each for each in context.ask(objectives) if each.final}
    for call in context.facts.calls:
        if call.failed or softmax_size(call) != 1:
            continue
        objective, scores = heads.get(call.layer), _one_unit_layer(call)
        # Elsewhere a size of 1 is the data's doing: attention over a single step, say.
        if scores is None and objective is None:
            continue
        related = [(scores.span, "this has one unit")] if scores and scores is not call else []
        edit = _edit(call, objective)
        yield Hit(
            call.span,
            f"{activation_label(call)} is taken over a single value, so it is "
            f"{'1.0' if call.activation == 'softmax' else '0.0'} whatever the input; "
            f"{edit}",
            related,
            remedy=_sigmoid(context, call) if edit == _USE_SIGMOID else None,
            branches=(call.branch, scores.branch if scores else call.inputs[0].branch),
        )


def _one_unit_layer(call: Call) -> Call | None:
    shape, axis = call.output.shape, call.activation_axis
    last = axis == -1 or (not isinstance(shape, Unknown) and axis == len(shape) - 1)
    scores = origin(call.output, (*ELEMENTWISE, "pooling", "reshape"))
    if last and scores and scores.role in ("affine", "recurrent") and width(scores.output) == 1:
        # Flattening (batch, 1, 1) gives a size of 1 only because there is one step.
        return scores if isinstance(shape, Unknown) or scores.output.shape == shape else None
    return None


def _edit(call: Call, objective: Objective | None) -> str:
    shape = call.output.shape
    if objective is None and isinstance(shape, tuple) and len(shape) == 3:
        return 'use Softmax(axis=1) to weigh the steps, or "sigmoid" to score each'
    measuring = objective and regression_edit(objective)
    if objective and not measuring and (edit := classifier_edit(objective)):
        return edit
    if objective and objective.family == "regression":
        return "remove the activation"
    if measuring:
        return measuring
    if objective and objective.family == "binary" and objective.from_logits is True:
        return "remove the activation, as the loss takes logits"
    return _USE_SIGMOID


def _sigmoid(context: Context, call: Call) -> Remedy | None:
    """Not where the same line also makes a softmax over several classes."""
    at = call.layer.span
    made_there = (each for each in context.facts.calls if each.layer.span == at)
    if call.activation != "softmax" or any(softmax_size(each) != 1 for each in made_there):
        return None
    made = context.ask(calls_by_place).get(at)
    if call.layer.type != "Softmax":
        given = made.spans.get("activation", at) if made else at
        return unsafe("use a sigmoid", Substitute(given, "softmax", "sigmoid"))
    if made is None or made.positional or made.keywords:
        return None
    layer = ReplaceName(at, full_name("keras.layers.Activation", made.package))
    return unsafe("use a sigmoid", layer, AddArgument(at, "activation", '"sigmoid"'))
