"""KL102: a cross-entropy over classes, on an output with one unit."""

from collections.abc import Iterator

from kerlint.rules.context import Context, Hit
from kerlint.rules.outputs.encodings import known_classes
from kerlint.rules.outputs.objectives import objectives


def check(context: Context) -> Iterator[Hit]:
    for objective in context.ask(objectives):
        if not objective.single_class:
            continue
        effect = "the loss is always 0 and nothing is learnt"
        if objective.family == "sparse":
            effect = "every label but 0 is out of range and nothing is learnt"
        fact = f"{objective.loss.kind} is given an output with one unit, so {effect}"
        classes = known_classes(objective)
        if classes is not None and classes > 2:
            edit = f"give the last layer {classes} units, one for each class, and a softmax"
            yield Hit(objective.units_span, f"{fact}; {edit}", [objective.loss_place])
        else:
            edit = "use binary_crossentropy with a sigmoid, or one unit for each class"
            yield Hit(objective.loss_span, f"{fact}; {edit}", [objective.output_place])
