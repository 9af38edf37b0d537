"""KL506: `cache` stores the outcome of a step that should differ in each epoch."""

from collections.abc import Iterator

from kerlint.model.events.pipelines import RandomnessCached
from kerlint.rules.context import Context, Hit

_HELD_OUT = frozenset({"validation", "evaluate", "predict"})


def check(context: Context) -> Iterator[Hit]:
    for event in context.facts.events_of(RandomnessCached):
        if "training" not in event.uses and event.uses & _HELD_OUT:
            continue
        if event.uses == {"training"} and _may_train_one_epoch(context):
            continue
        if event.step == "map":
            message = (
                f"cache() stores what {event.how} drew in the first epoch, so every epoch sees the "
                "same augmented samples; move cache() before that map()"
            )
        elif event.uses & {"shuffle", "split"}:  # shuffled again, or held still to be split
            continue
        else:
            message = (
                "cache() stores the order that shuffle() drew in the first epoch, so every epoch "
                "sees the same batches in the same order; move cache() before shuffle()"
            )
        yield Hit(event.span, message, [(event.step_span, f"the random {event.step}")])


def _may_train_one_epoch(context: Context) -> bool:
    fits = [run for run in context.facts.runs if run.method == "fit"]
    if len(fits) != 1 or fits[0].loops:
        return False
    epochs = fits[0].option("epochs", 1)
    return not isinstance(epochs, int) or epochs == 1
