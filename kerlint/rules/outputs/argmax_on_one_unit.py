"""KL111: `argmax` over predictions that hold one value a sample."""

from collections.abc import Iterator

from kerlint.model.events.training import ArgmaxOfOne
from kerlint.rules.context import Context, Hit


def check(context: Context) -> Iterator[Hit]:
    for event in context.facts.events_of(ArgmaxOfOne):
        yield Hit(
            event.span,
            f"argmax picks among predictions of shape {event.shape} along an axis of size 1, so it "
            "is always 0; compare them with a threshold instead: > 0.5 for a sigmoid, > 0 for a "
            "logit",
            [(event.predicted, "the predictions are made here")],
            branches=event.branches,
        )
