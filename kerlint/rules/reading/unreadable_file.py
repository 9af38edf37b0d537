"""KL001: a file or a cell that could not be decoded or parsed, or is past a limit."""

from collections.abc import Iterator

from kerlint.model.events.structure import Unreadable
from kerlint.rules.context import Context, Hit


def check(context: Context) -> Iterator[Hit]:
    for event in context.facts.events_of(Unreadable):
        yield Hit(event.span, event.reason)
