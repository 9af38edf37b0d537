"""KL104: labels that the cross-entropy has no meaning for."""

from collections.abc import Iterator
from math import isfinite

from kerlint.rules.context import Context, Hit
from kerlint.rules.outputs.encodings import class_count, lack_class_axis, misencoded
from kerlint.rules.outputs.head_edits import are_measurements
from kerlint.rules.outputs.objectives import Labels, Objective, objectives
from kerlint.rules.outputs.ranges import exceed, spread

_SPARSE_EFFECT = "which fails on a CPU and makes the loss NaN elsewhere"


def check(context: Context) -> Iterator[Hit]:
    for objective in context.ask(objectives):
        judge = {"sparse": _sparse, "binary": _binary}.get(objective.family)
        if judge is None or objective.single_class:
            continue
        # Weights of 0 hide labels from the binary loss, but the sparse one still looks them up.
        seen = [
            labels
            for labels in objective.labels
            if judge is _sparse or labels.model_input.run.option("sample_weight") is None
        ]
        if hit := context.first(labels.blame(judge(objective, labels)) for labels in seen):
            yield hit


def _sparse(objective: Objective, labels: Labels) -> Hit | None:
    array, reached, units = labels.array, labels.reached, objective.units
    if misencoded(objective, labels) or objective.loss.option("ignore_class") is not None:
        return None
    places = [objective.loss_place, *labels.places]
    fractions = reached and isfinite(reached.high) and reached.high % 1
    if array.scalings and fractions:
        scaling = array.scalings[-1]
        message = (
            f"{scaling.how} is applied to the class ids, leaving values {spread(labels)}, which "
            f"{objective.loss.kind} cuts to whole numbers; scale only the inputs"
        )
        return Hit(scaling.span, message, places)
    if reached and reached.low <= -1:
        message = (
            f"{labels.subject} run {spread(labels)}, but class ids start at 0, {_SPARSE_EFFECT}; "
            "number the classes from 0, or use a regression loss for measurements"
        )
        return Hit(objective.loss_span, message, labels.places)
    needed = class_count(labels)
    if not isinstance(needed, int) and reached and isfinite(reached.high):
        needed = int(reached.high) + 1
    if not isinstance(needed, int) or not isinstance(units, int) or not 1 < units < needed:
        return None
    edit = f"give the last layer {needed:,} units"
    if are_measurements(labels):
        edit = "they are measurements: use one linear unit and a regression loss"
    elif reached and reached.low == 1 and needed == units + 1:
        edit = "subtract 1 from the labels"
    message = (
        f"the output has {units:,} units, for ids up to {units - 1:,}, but {labels.subject} reach "
        f"{needed - 1:,}, {_SPARSE_EFFECT}; {edit}"
    )
    return Hit(objective.units_span, message, places)


def _binary(objective: Objective, labels: Labels) -> Hit | None:
    # Ids against a row of units need another loss, not other labels.
    if not exceed(labels, 0, 1) or lack_class_axis(objective, labels):
        return None
    classes = class_count(labels)
    if labels.reached and (labels.reached.low, labels.reached.high) in ((-1, 1), (1, 2)):
        edit = "map them to 0 and 1"
    elif isinstance(classes, int) and not are_measurements(labels):
        edit = f"use {classes:,} softmax units and sparse_categorical_crossentropy"
    else:
        edit = "scale them to that range, or use a regression loss"
    message = (
        f"{objective.loss.kind} needs targets from 0 to 1, but {labels.subject} run "
        f"{spread(labels)}, so the loss falls below 0 without end; {edit}"
    )
    return Hit(objective.loss_span, message, [objective.output_place, *labels.places])
