"""The last layer and the loss that the targets call for. Changing one alone may not be enough."""

from kerlint.model.data import Range
from kerlint.model.shape import differ
from kerlint.rules.outputs.encodings import known_classes
from kerlint.rules.outputs.objectives import Labels, Objective

_LEAST_MEASUREMENT = 10


def are_measurements(labels: Labels) -> bool:
    """Fractions, or whole numbers that start too far from 0 to number classes."""
    array = labels.array
    if array.encoding == "ids":
        return isinstance(array.values, Range) and array.values.low >= _LEAST_MEASUREMENT
    return array.encoding == "continuous"


def regression_edit(objective: Objective) -> str | None:
    """`None` unless the targets are known to be measurements."""
    if not any(map(are_measurements, objective.labels)):
        return None
    head = "one unit with no activation and " if differ(objective.units, 1) else ""
    if not head and objective.activation not in (None, "linear"):
        head = "no activation and "
    return f'the targets are measurements: use {head}a regression loss such as "mse"'


def classifier_edit(objective: Objective) -> str | None:
    """For an output of one unit. `None` unless the labels are known to need more."""
    classes = known_classes(objective)
    one_hot = any(labels.array.encoding == "one-hot" for labels in objective.labels)
    if classes is None or classes < (2 if one_hot else 3):
        return None
    edit = f"give the last layer {classes} units, one for each class"
    logits = objective.from_logits is True
    if objective.activation != ("linear" if logits else "softmax"):
        edit += ", and no activation" if logits else ", and a softmax"
    if objective.family != ("categorical" if one_hot else "sparse"):
        edit += f", and use {'' if one_hot else 'sparse_'}categorical_crossentropy"
    return edit
