"""KL206: a layer with weights, or a variable, is made anew each time `call` runs."""

from collections.abc import Iterator

from kerlint.model.events.structure import MadeInCall
from kerlint.rules.context import Context, Hit
from kerlint.rules.structure.labels import label


def check(context: Context) -> Iterator[Hit]:
    for event in context.facts.events_of(MadeInCall):
        layer = event.layer
        if layer is None:
            made = "a variable"
        elif any(each.weights for each in layer.family()):
            count = layer.params
            made = label(layer) + (f", with {count:,} weights," if isinstance(count, int) else "")
        else:
            continue
        yield Hit(
            event.span,
            f"{made} is made anew each time {event.owner.type} is called, so fit fails, or in "
            "eager mode never trains it; make it in __init__ or build, and keep it on self",
        )
