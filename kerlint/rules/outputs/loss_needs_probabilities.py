"""KL105: a cross-entropy without `from_logits` is given values that are no probabilities."""

from collections.abc import Iterator

from kerlint.rules.context import Context, Hit
from kerlint.rules.outputs.objectives import CROSS_ENTROPIES, Objective, objectives
from kerlint.rules.outputs.output_activations import RANGES
from kerlint.rules.structure.flow import is_dense
from kerlint.rules.structure.labels import activation_label, label

# The categorical losses divide by the sum, which makes probabilities of any positive values.
_POSITIVE = ("softplus", "exponential")


def check(context: Context) -> Iterator[Hit]:
    for objective in context.ask(objectives):
        final = objective.final
        if final is None or not _lacks_probabilities(objective) or final.gives_probabilities:
            continue
        if final.call.layer.application and not is_dense(final.call):
            continue  # a feature extractor, compiled only out of habit
        wanted = "sigmoid" if objective.family == "binary" else "softmax"
        if final.activation == "linear":
            fact = f"{label(final.call.layer)} has no activation and gives logits"
            edit = f'end the model with "{wanted}", or pass from_logits=True to the loss'
        else:
            fact = f"{activation_label(final.call)} does not give probabilities"
            edit = f'use "{wanted}" instead'
        yield Hit(
            final.call.span,
            f"{fact}, which {objective.loss.kind} clips to the range from 0 to 1, so the loss is "
            f"wrong and most gradients are lost; {edit}",
            [objective.loss_place],
        )


def _lacks_probabilities(objective: Objective) -> bool:
    if objective.family not in CROSS_ENTROPIES or objective.from_logits is not False:
        return False
    if objective.single_class or objective.constant or objective.activation not in RANGES:
        return False
    return objective.family == "binary" or objective.activation not in _POSITIVE
