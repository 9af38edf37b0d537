"""KL203: a layer object where a tensor belongs, or a layer class where an object belongs."""

from collections.abc import Iterator

from kerlint.model.events.structure import Misplaced
from kerlint.rules.context import Context, Hit


def check(context: Context) -> Iterator[Hit]:
    for event in context.facts.events_of(Misplaced):
        name, taker = event.type, event.given_to
        if event.found == "class" and taker == name:
            message = f"{name} is given a tensor when it is made, not called; write {name}()(x)"
        elif event.found == "class":
            message = (
                f"{taker} gets the class {name}, not a layer, and refuses it; write {name}(...)"
            )
        else:
            message = (
                f"{name} is never called on a tensor, so {taker} gets the layer itself and refuses "
                f"it; write {name}(...)(x)"
            )
        if event.span.guard is not None:
            yield Hit(event.span, message)
        else:
            yield Hit(event.made, message, [(event.span, f"{taker} gets it here")])
