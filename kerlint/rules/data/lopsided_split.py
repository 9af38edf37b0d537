"""KL705: rows that are sorted by class are split without being shuffled."""

import math
from collections.abc import Iterator

from kerlint.model.columns import Order, listed
from kerlint.rules.context import Context, Hit
from kerlint.rules.data.wording import place_of_labels
from kerlint.rules.outputs.objectives import CROSS_ENTROPIES, Labels, objectives


def check(context: Context) -> Iterator[Hit]:
    for objective in context.ask(objectives):
        ordered = [each for each in objective.labels if each.array.order and not each.array.mixed]
        trained = [each for each in objective.labels if each.model_input.trains]
        if objective.family in CROSS_ENTROPIES and trained and trained[0] in ordered:
            # Other rows that it is trained on may make up for what these lack.
            hits = (_hit(trained[0], each, len(trained) > 1) for each in ordered)
            if hit := context.first(hits):
                yield hit


def _hit(trained: Labels, other: Labels, trained_again: bool) -> Hit | None:
    ours, theirs, run = trained.array.order, other.array.order, other.model_input.run
    if not ours or not theirs or ours.runs != theirs.runs or other.model_input.trains:
        return None
    share = run.option("validation_split") if "validation_data" not in run.option_spans else None
    if isinstance(share, float) and 0 < share < 1 and run is trained.model_input.run:
        kept = math.floor((ours.stop - ours.start) * (1 - share))
        parts = ours.part(slice(kept)), ours.part(slice(kept, None))
        cut = f"validation_split={share:g} holds out the last"
        edit = "shuffle the rows before fit, which shuffles only after it splits"
    elif (ours.stop <= theirs.start or theirs.stop <= ours.start) and not trained_again:
        parts, cut, edit = (
            (ours, theirs),
            "the split holds out a run of",
            "shuffle before splitting",
        )
    else:
        return None
    if not (parts[0] and parts[1] and (effect := _effect(parts[0], parts[1]))):
        return None
    where = f" in {place}" if (place := place_of_labels(trained.array)) else ""
    message = (
        f"the rows are sorted by the class{where}, and {cut} {parts[1].stop - parts[1].start:,} of "
        f"them, so {effect}; {edit}"
    )
    return Hit(run.span, message, trained.places[:1])


def _effect(trained: Order, held_out: Order) -> str | None:
    if unseen := [each for each in held_out.classes if each not in trained.classes]:
        return f"the model is never trained on {_classes(unseen)}"
    untested = [each for each in trained.classes if each not in held_out.classes]
    return f"the model is never scored on {_classes(untested)}" if untested else None


def _classes(labels: list[object]) -> str:
    return f"{'classes' if labels[1:] else 'class'} {listed(labels)}"
