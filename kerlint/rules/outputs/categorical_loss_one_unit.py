"""KL102: a cross-entropy over classes, on an output with one unit."""

from collections.abc import Iterator

from kerlint.rules.context import Context, Hit
from kerlint.rules.outputs.encodings import known_classes
from kerlint.rules.outputs.head_edits import classifier_edit, regression_edit
from kerlint.rules.outputs.objectives import Objective, objectives


def check(context: Context) -> Iterator[Hit]:
    for objective in context.ask(objectives):
        if not objective.single_class:
            continue
        effect = "the loss is always 0 and nothing is learnt"
        if objective.family == "sparse":
            effect = "every label but 0 is out of range and nothing is learnt"
        fact = f"{objective.loss.kind} is given an output with one unit, so {effect}"
        measuring = regression_edit(objective)
        if not measuring and (edit := classifier_edit(objective)):
            yield Hit(objective.units_span, f"{fact}; {edit}", [objective.loss_place])
        else:
            edit = measuring or _two_classes(objective)
            yield Hit(objective.loss_span, f"{fact}; {edit}", [objective.output_place])


def _two_classes(objective: Objective) -> str:
    binary = "binary_crossentropy with a sigmoid"
    if known_classes(objective):
        return f"use {binary}"
    return f"use {binary}, one unit for each class, or a regression loss for measurements"
