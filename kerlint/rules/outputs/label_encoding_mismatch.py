"""KL103: class ids with the one-hot loss, or one-hot labels with the sparse loss."""

from collections.abc import Iterator

from kerlint.rules.context import Context, Hit
from kerlint.rules.outputs.encodings import misencoded
from kerlint.rules.outputs.objectives import Labels, Objective, objectives


def check(context: Context) -> Iterator[Hit]:
    for objective in context.ask(objectives):
        wrong = [labels for labels in objective.labels if misencoded(objective, labels)]
        sure = [labels for labels in wrong if labels.meal.run.span.guard is None]
        if not sure:
            continue
        labels = sure[0]
        # If the loss suits the training targets, it is the others that have to change.
        odd_one_out = not labels.meal.trains and any(each.meal.trains for each in objective.labels)
        fact, other_loss, encode = _words(objective, labels)
        if odd_one_out:
            edit = f"{encode}, as for training"
            yield Hit(labels.meal.run.span, f"{fact}; {edit}", [objective.loss_place])
        else:
            yield Hit(objective.loss_span, f"{fact}; use {other_loss}, or {encode}", labels.places)


def _words(objective: Objective, labels: Labels) -> tuple[str, str, str]:
    """The fact with its effect, the loss that would suit, and the change to the labels."""
    shape = labels.array.shape
    given = labels.subject + (f" of shape {shape}" if isinstance(shape, tuple) else "")
    fails = f"so {labels.meal.failure}"
    loss = objective.loss.kind
    if objective.family == "sparse":
        fact = f"{loss} needs class ids, but {given} hold a row of classes each, {fails}"
        return fact, "categorical_crossentropy", "pass the ids"
    fact = f"{loss} needs one-hot rows, but {given} hold one number each, {fails}"
    return fact, "sparse_categorical_crossentropy", "encode them with to_categorical"
