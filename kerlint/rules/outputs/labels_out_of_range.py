"""KL104: labels that the cross-entropy has no meaning for."""

from collections.abc import Iterator
from functools import partial
from math import isfinite

from kerlint.model.data import Range
from kerlint.rules.context import Context, Hit
from kerlint.rules.data.wording import HIGHEST_IS_KEPT, classes_in
from kerlint.rules.outputs.encodings import class_count, lack_class_axis, misencoded
from kerlint.rules.outputs.head_edits import are_measurements
from kerlint.rules.outputs.objectives import Labels, Objective, objectives
from kerlint.rules.outputs.ranges import exceed, spread
from kerlint.rules.release import backend_of

_ON_TENSORFLOW = "which on TensorFlow fails on a CPU and makes the loss NaN elsewhere"
_ON_OTHERS = {
    "jax": "which JAX takes silently, and never learns",
    "torch": "which fails on PyTorch",
}


def check(context: Context) -> Iterator[Hit]:
    for objective in context.ask(objectives):
        if objective.family not in ("sparse", "binary") or objective.single_class:
            continue
        sparse = objective.family == "sparse"
        effect = _ON_OTHERS.get(backend_of(context, objective.graph), _ON_TENSORFLOW)
        judge = partial(_sparse, effect=effect) if sparse else _binary
        # Weights of 0 hide labels from the binary loss, but the sparse one still looks them up.
        seen = [
            labels
            for labels in objective.labels
            if sparse or labels.model_input.run.option("sample_weight") is None
        ]
        if hit := context.first(labels.blame(judge(objective, labels)) for labels in seen):
            yield hit


def _sparse(objective: Objective, labels: Labels, effect: str) -> Hit | None:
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
            f"{labels.named} run {spread(labels)}, but class ids start at 0, {effect}; "
            "number the classes from 0, or use a regression loss for measurements"
        )
        return Hit(objective.loss_span, message, labels.places)
    sure, needed = _least_units(labels)
    if not isinstance(units, int) or not 1 < units < needed:
        return None
    fact = (
        f"the output has {units:,} units, for ids up to {units - 1:,}, but {labels.named} reach "
        f"{needed - 1:,}"
    )
    if (classes := classes_in(array.column)) and array.column and array.column.classes == needed:
        fact = f"{classes}, and the last layer has {units:,} units"
    bounded = isinstance(array.values, Range) and array.values.high < needed
    exact = bounded or class_count(labels) == needed
    edit = f"give the last layer {'' if exact else 'at least '}{needed:,} units"
    if are_measurements(labels):
        edit = "they are measurements: use one linear unit and a regression loss"
    elif reached and reached.low == 1 and needed == units + 1:
        edit = "subtract 1 from the labels"
    return Hit(
        objective.units_span,
        f"{fact}, {effect}; {edit}",
        places,
        assumes=HIGHEST_IS_KEPT if sure <= units else None,
    )


def _least_units(labels: Labels) -> tuple[int, int]:
    """For the ids that surely occur, and for those that a random split may have left out."""
    array = labels.array
    ends: list[float] = [count - 1] if isinstance(count := class_count(labels), int) else []
    if isinstance(array.values, Range) and (array.values.reached or array.columns):
        ends.append(array.values.attained[1])
    if (
        array.aligned
        and array.column
        and isinstance(array.column.classes, int)
        and array.encoding != "continuous"
    ):
        ends.append(array.column.classes - 1)
    sure = int(max(filter(isfinite, ends), default=0)) + 1
    highest = array.highest and array.highest.value
    return sure, max(sure, int(highest) + 1) if isinstance(highest, (int, float)) else sure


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
        f"{objective.loss.kind} needs targets from 0 to 1, but {labels.named} run "
        f"{spread(labels)}, so the loss falls below 0 without end; {edit}"
    )
    return Hit(objective.loss_span, message, [objective.output_place, *labels.places])
