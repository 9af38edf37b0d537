"""KL708: a scaler learns from rows that are held out afterwards."""

from collections.abc import Iterator

from kerlint.model.events.arrays import FittedBeforeSplit
from kerlint.rules.context import Context, Hit


def check(context: Context) -> Iterator[Hit]:
    for event in context.facts.events_of(FittedBeforeSplit):
        rows = f"all {event.rows:,} rows" if isinstance(event.rows, int) else "all rows"
        yield Hit(
            event.step.span,
            f"{event.step.how} is fitted on {rows}, which are split afterwards, so the held-out "
            "rows shape the training data; split first, and fit it on the training rows alone",
            [(event.span, "the rows are split here")],
        )
