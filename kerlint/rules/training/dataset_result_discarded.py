"""KL505: a dataset's transformation is called as a statement."""

from collections.abc import Iterator

from kerlint.model.events.pipelines import Discarded
from kerlint.rules.context import Context, Hit


def check(context: Context) -> Iterator[Hit]:
    for event in context.facts.events_of(Discarded):
        # A bare `take` is a look at the data, left over from a notebook.
        if event.method != "take":
            name = event.name or "dataset"
            yield Hit(
                event.span,
                f"{event.method}() returns a new dataset and leaves {event.name or 'this one'} as "
                f"it was, so this statement has no effect; assign the result: {name} = "
                f"{name}.{event.method}(...)",
                # Without `prefetch` or `cache`, a program is slower and no less right.
                level="warning" if event.method in ("prefetch", "cache", "with_options") else None,
            )
