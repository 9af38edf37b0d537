"""KL108: the range of the output's activation leaves out targets that do occur."""

from collections.abc import Iterator

from kerlint.rules.context import Context, Hit
from kerlint.rules.outputs.encodings import lack_class_axis
from kerlint.rules.outputs.objectives import objectives
from kerlint.rules.outputs.output_activations import RANGES
from kerlint.rules.outputs.ranges import exceed, format_range, spread
from kerlint.rules.structure.labels import activation_label


def check(context: Context) -> Iterator[Hit]:
    for objective in context.ask(objectives):
        final, limits = objective.final, RANGES.get(objective.activation or "")
        if not final or not limits or objective.family != "regression" or objective.constant:
            continue
        for labels in objective.labels:
            # Ids against a row of probabilities need another loss, not another activation.
            classifies = final.gives_probabilities and lack_class_axis(objective, labels)
            if labels.model_input.trains and exceed(labels, *limits) and not classifies:
                # A recurrent layer needs its activation inside, too.
                inner = final.call.role == "recurrent"
                edit = "add a Dense layer after it" if inner else "remove the activation"
                yield Hit(
                    final.call.span,
                    f"{activation_label(final.call)} gives values {format_range(*limits)}, but "
                    f"{labels.named} run {spread(labels)}, so the model can never match them; "
                    f"{edit}, or scale the targets",
                    labels.places,
                )
                break
