"""Whether labels come as one number a sample or as one row of classes."""

from kerlint.model.shape import Dim, differ
from kerlint.model.unknown import UNKNOWN, Unknown
from kerlint.rules.outputs.objectives import Labels, Objective


def lack_class_axis(objective: Objective, labels: Labels) -> bool:
    """One number for each prediction, where the output has a row of several."""
    shape, predicted, units = labels.array.shape, labels.predicted, objective.units
    if units == 1 or labels.array.encoding in ("one-hot", "multi-label"):
        return False
    many_ids = labels.array.encoding == "ids" and bool(labels.reached and labels.reached.high > 1)
    if isinstance(shape, Unknown):
        return many_ids
    if not shape:
        return False
    if len(shape) == 1 or shape[-1] == 1:
        return isinstance(units, int) or len(shape) == 1 or many_ids
    if isinstance(predicted, Unknown):
        return many_ids and differ(shape[-1], units)
    same_steps = len(shape) == len(predicted) - 1 and shape[1:] == predicted[1:-1]
    return same_steps and (many_ids or differ(shape[-1], units))


def have_class_axis(objective: Objective, labels: Labels) -> bool:
    """A row of classes for each prediction."""
    shape, predicted = labels.array.shape, labels.predicted
    one_hot = labels.marks_classes
    if isinstance(shape, Unknown):
        return one_hot
    if len(shape) < 2 or shape[-1] == 1:
        return False
    if isinstance(predicted, Unknown):
        return one_hot
    if len(shape) == len(predicted):
        return one_hot or (isinstance(shape[-1], int) and shape[-1] == objective.units)
    # A row of zeros and a one can also be the ids of a sequence.
    return one_hot and (len(shape) > len(predicted) or differ(shape[-1], predicted[-2]))


def misencoded(objective: Objective, labels: Labels) -> bool:
    if objective.single_class or objective.loss.option("axis", -1) != -1:
        return False
    if objective.family == "categorical":
        return lack_class_axis(objective, labels)
    return objective.family == "sparse" and have_class_axis(objective, labels)


def class_count(labels: Labels) -> Dim:
    """The units that the labels call for."""
    array = labels.array
    if array.encoding == "one-hot" and isinstance(array.shape, tuple) and array.shape:
        return array.shape[-1]
    if array.encoding != "ids":
        return UNKNOWN
    if labels.reached and labels.reached.high < 2**63:
        return int(labels.reached.high) + 1
    return array.classes if isinstance(array.values, Unknown) else UNKNOWN


def known_classes(objective: Objective) -> int | None:
    counts = [count for each in objective.labels if isinstance(count := class_count(each), int)]
    return max(counts, default=None)


def categorical_loss_for(objective: Objective) -> str:
    """The cross-entropy over several classes that suits the labels."""
    ids = any(lack_class_axis(objective, labels) for labels in objective.labels)
    return "sparse_categorical_crossentropy" if ids else "categorical_crossentropy"
