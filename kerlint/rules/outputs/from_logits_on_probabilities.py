"""KL106: `from_logits=True` after a softmax or a sigmoid."""

from collections.abc import Iterator

from kerlint.rules.context import Context, Hit
from kerlint.rules.outputs.objectives import CROSS_ENTROPIES, objectives
from kerlint.rules.structure.labels import activation_label


def check(context: Context) -> Iterator[Hit]:
    for objective in context.ask(objectives):
        final = objective.final
        if objective.family not in CROSS_ENTROPIES or objective.from_logits is not True:
            continue
        if final and final.gives_probabilities and not objective.constant:
            yield Hit(
                objective.loss_span,
                f"from_logits=True, but {activation_label(final.call)} already gives "
                "probabilities: the loss is right only where Keras can recover the logits, and "
                "predictions get misread as logits; remove from_logits=True, or the activation",
                [objective.output_place],
            )
