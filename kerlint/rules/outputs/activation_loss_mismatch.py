"""KL107: the output's activation and the loss describe different tasks."""

from collections.abc import Iterator

from kerlint.model.nodes import Call, Role
from kerlint.model.unknown import Unknown
from kerlint.rules.context import Context, Hit
from kerlint.rules.outputs.encodings import categorical_loss_for, class_count
from kerlint.rules.outputs.objectives import CROSS_ENTROPIES, Labels, Objective, objectives
from kerlint.rules.outputs.output_activations import OutputActivation, softmax_size
from kerlint.rules.structure.flow import origin, upstream
from kerlint.rules.structure.labels import activation_label

_SIGMOIDS = ("sigmoid", "hard_sigmoid")
# What each activation does to logits, and the effect.
_CLAMPED = "clamps negative logits to 0", "no gradient reaches those classes"
_SQUEEZES = {
    "relu": _CLAMPED,
    "relu6": _CLAMPED,
    "sigmoid": ("squeezes the logits between 0 and 1", "the model cannot be sure of a class"),
    "tanh": ("squeezes the logits between -1 and 1", "the model cannot be sure of a class"),
}


def check(context: Context) -> Iterator[Hit]:
    for objective in context.ask(objectives):
        final = objective.final
        if final is None or objective.family not in CROSS_ENTROPIES:
            continue
        if objective.constant or objective.single_class:
            continue
        if objective.from_logits is False and (hit := _wrong_task(objective, final)):
            yield hit
        if logits := _squeezed_logits(objective, final):
            change, effect = _SQUEEZES[str(logits.activation)]
            yield Hit(
                logits.span,
                f"{activation_label(logits)} {change} before they become probabilities, so "
                f"{effect}; remove the activation",
                [objective.loss_place],
            )


def _wrong_task(objective: Objective, final: OutputActivation) -> Hit | None:
    head, loss = activation_label(final.call), objective.loss.kind
    several = any(_mark_several(objective, labels) for labels in objective.labels)
    at_head = final.call.span, [objective.loss_place]
    at_loss = objective.loss_span, [objective.output_place]
    size = softmax_size(final.call)
    if final.activation == "softmax" and several:
        span, related = at_head
        message = (
            f"{head} shares a total of 1 among the classes, but the targets mark several a "
            'sample, so it cannot predict them; use "sigmoid" with binary_crossentropy'
        )
    elif objective.family == "binary" and isinstance(size, int) and size > 2:
        span, related = at_loss
        message = (
            f"{loss} scores each of the {size:,} classes of a softmax as a yes or no of its own, "
            f"which understates the loss; use {categorical_loss_for(objective)}, or "
            '"sigmoid" if a sample can have several classes'
        )
    elif final.activation not in _SIGMOIDS:
        return None
    elif objective.family != "binary" and several:
        span, related = at_loss
        message = (
            f"{loss} expects one class a sample, but the targets mark several and the output is "
            f"{head}; use binary_crossentropy"
        )
    elif objective.family != "binary":
        span, related = at_head
        message = (
            f"{head} scores each class alone, but {loss} expects one distribution, so the "
            'predictions do not sum to 1; use "softmax", or binary_crossentropy if a sample can '
            "have several classes"
        )
    elif classes := _exclusive_classes(objective):
        span, related = at_head
        message = (
            f"{head} with {loss} treats {classes:,} classes as independent, but the targets are "
            'one-hot, so the predictions do not sum to 1; use "softmax" with '
            "categorical_crossentropy"
        )
    else:
        return None
    sources = [labels.places[0] for labels in objective.labels if _mark_several(objective, labels)]
    return Hit(span, message, [*related, *sources[:1]])


def _mark_several(objective: Objective, labels: Labels) -> bool:
    """To the sparse loss, a row of zeros and ones is a sequence of ids."""
    return objective.family != "sparse" and labels.array.encoding == "multi-label"


def _exclusive_classes(objective: Objective) -> int | None:
    """Two sigmoids work as well as a softmax, and an autoencoder predicts no classes."""
    for labels in objective.labels:
        count = class_count(labels)
        flat = isinstance(labels.predicted, tuple) and len(labels.predicted) == 2
        if isinstance(count, Unknown) and flat:  # with other units, the model would not run
            count = objective.units
        copies_input = any(array == labels.array for array in labels.model_input.given.values())
        one_hot = labels.array.encoding == "one-hot" and not copies_input
        if one_hot and isinstance(count, int) and count > 2 and count == objective.units:
            return count
    return None


def _squeezed_logits(objective: Objective, final: OutputActivation) -> Call | None:
    """Pooling in between is a design of its own, as in SqueezeNet."""
    carriers: tuple[Role, ...] = ("dropout", "reshape")
    if objective.from_logits is True and not final.gives_probabilities:
        output = objective.graph.outputs[objective.index]
        call = final.call if final.call in upstream(output, carriers) else None
    elif final.gives_probabilities and final.call.role == "activation" and final.call.inputs:
        call = origin(final.call.inputs[0], carriers)
    else:
        return None
    if call is None or call.role not in ("affine", "activation") or call.layer.application:
        return None
    return call if call.activation in _SQUEEZES and call in objective.graph else None
