"""KL103: class ids with the one-hot loss, or one-hot labels with the sparse loss."""

from collections.abc import Iterator

from kerlint.model.shape import differ
from kerlint.rules.context import Context, Hit
from kerlint.rules.outputs.encodings import class_count, misencoded
from kerlint.rules.outputs.head_edits import regression_edit
from kerlint.rules.outputs.loss_remedies import other_encoding
from kerlint.rules.outputs.objectives import Labels, Objective, objectives


def check(context: Context) -> Iterator[Hit]:
    for objective in context.ask(objectives):
        wrong = [labels for labels in objective.labels if misencoded(objective, labels)]
        if hit := context.first(labels.blame(_hit(objective, labels)) for labels in wrong):
            yield hit


def _hit(objective: Objective, labels: Labels) -> Hit:
    # If the loss suits the training targets, it is the others that have to change.
    odd_one_out = not labels.model_input.trains and any(
        each.model_input.trains for each in objective.labels
    )
    fact, other_loss, encode = _words(objective, labels)
    if odd_one_out:
        edit = f"{encode}, as for training"
        return Hit(labels.model_input.run.span, f"{fact}; {edit}", [objective.loss_place])
    edit = _other_head(objective, labels) or f"use {other_loss}, or {encode}"
    enough = not _other_head(objective, labels) and not _units(objective, labels)
    message = f"{fact}; {edit}{_units(objective, labels)}"
    remedy = other_encoding(objective) if enough else None
    return Hit(objective.loss_span, message, labels.places, remedy=remedy)


def _other_head(objective: Objective, labels: Labels) -> str | None:
    """For targets that are not one class a sample in any encoding."""
    if labels.array.encoding == "multi-label":
        return 'they mark several classes a sample: use "sigmoid" with binary_crossentropy'
    return regression_edit(objective) if objective.family == "categorical" else None


def _units(objective: Objective, labels: Labels) -> str:
    """What else has to change for the other loss to run."""
    classes, units = class_count(labels), objective.units
    if not isinstance(classes, int) or not isinstance(units, int) or _other_head(objective, labels):
        return ""
    wrong = classes > units or (objective.family == "sparse" and differ(classes, units))
    return f", and give the last layer {classes:,} units" if wrong else ""


def _words(objective: Objective, labels: Labels) -> tuple[str, str, str]:
    """The fact with its effect, the loss that would suit, and the change to the labels."""
    shape = labels.array.shape
    given = labels.named + (f" of shape {shape}" if isinstance(shape, tuple) else "")
    fails = f"so {labels.model_input.failure}"
    loss = objective.loss.kind
    if objective.family == "sparse":
        fact = f"{loss} needs class ids, but {given} hold a row of classes each, {fails}"
        return fact, "categorical_crossentropy", "pass the ids"
    fact = f"{loss} needs one-hot rows, but {given} hold one number each, {fails}"
    # Left to itself, to_categorical makes rows only as wide as the highest id needs.
    classes, units = class_count(labels), objective.units
    spare = isinstance(units, int) and not (isinstance(classes, int) and classes >= units)
    width = f"(y, {units})" if spare else ""
    return fact, "sparse_categorical_crossentropy", f"encode them with to_categorical{width}"
