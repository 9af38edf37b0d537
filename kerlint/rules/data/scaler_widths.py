"""For KL305: a scaler is asked to undo its work on another number of columns."""

from collections.abc import Iterator

from kerlint.model.events.arrays import OtherWidthUnscaled
from kerlint.model.wording import plural
from kerlint.rules.context import Context, Hit


def other_widths(context: Context) -> Iterator[Hit]:
    for event in context.facts.events_of(OtherWidthUnscaled):
        yield Hit(
            event.span,
            f"{event.scaler} was fitted on {plural(event.fitted, 'column')}, and inverse_transform "
            f"is given {event.given:,}, so it fails; fit a scaler of their own on the targets",
            [(event.fit_span, "it is fitted here")],
        )
