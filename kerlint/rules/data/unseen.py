"""For KL003: the calls of `fit` whose data is not known, and what was missing."""

from collections.abc import Iterator

from kerlint.model.events.arrays import NotRead
from kerlint.rules.context import Context, Hit

_MOST_REASONS = 3


def unseen_data(context: Context) -> Iterator[Hit]:
    fits = [run for run in context.facts.runs if run.method == "fit"]
    known = {run.span for run in fits if not run.data.unseen}
    unread = context.facts.events_of(NotRead)
    reasons = list(dict.fromkeys(each.reason for each in unread))[:_MOST_REASONS]
    why = f" ({'; '.join(reasons)})" if reasons else ""
    for run in fits if context.facts.origin == "source" else ():
        if run.span not in known:
            missing = " or ".join(run.data.unseen)
            message = f"kerlint does not know {missing}{why}, so this fit is checked only in part"
            yield Hit(run.span, message, [(each.span, each.reason) for each in unread])
