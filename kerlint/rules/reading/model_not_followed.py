"""KL003: where the trail of a model was lost, and why."""

from collections.abc import Iterator

from kerlint.rules.context import Context, Hit
from kerlint.rules.data.unseen import unseen_data


def check(context: Context) -> Iterator[Hit]:
    followed = context.facts.followed_places()
    for model, gap in context.facts.gaps_by_model():
        if not followed[model]:
            message = (
                f"the model is not followed from here: {gap.reason}; it is checked only in part"
            )
            related = [(model, "the model is made here")] if model != gap.span else []
            yield Hit(gap.span if gap.span.path else model, message, related)
    for gap in context.facts.cuts:
        yield Hit(gap.span, f"this code is not followed to its end: {gap.reason}")
    yield from unseen_data(context)
