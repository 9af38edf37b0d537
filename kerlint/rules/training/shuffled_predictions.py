"""KL509: predictions in a shuffled order are compared with labels in their own."""

from collections.abc import Iterator

from kerlint.model.events.arrays import Misaligned
from kerlint.rules.context import Context, Hit


def check(context: Context) -> Iterator[Hit]:
    for event in context.facts.events_of(Misaligned):
        comparison = "a comparison" if event.comparison in ("==", "!=") else event.comparison
        yield Hit(
            event.predicted,
            f"predict() reads a source that is shuffled anew on each pass, so {comparison} pairs "
            "each prediction with another sample's label and scores no better than chance; "
            "predict on a source made with shuffle=False",
            [(event.shuffle, "this shuffles"), (event.span, "the predictions are compared here")],
        )
