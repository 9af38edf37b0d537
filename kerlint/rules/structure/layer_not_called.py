"""KL203: a layer object where a tensor belongs, or a layer class where an object belongs."""

from collections.abc import Iterator

from kerlint.model.events.structure import Misplaced
from kerlint.rules.context import Context, Hit


def check(context: Context) -> Iterator[Hit]:
    models = {graph.span for graph in context.facts.graphs}
    for event in context.facts.events_of(Misplaced):
        name, taker = event.type, event.given_to
        if event.found == "layer" and event.made in models:
            message = (
                f"{taker} gets a {name} model, not a tensor, and refuses it; pass the model's "
                "`.output`, or call it on a tensor"
            )
            yield Hit(event.span, message, [(event.made, "the model is made here")])
            continue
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
        yield Hit(
            event.made, message, [(event.span, f"{taker} gets it here")], fails_at=[event.span]
        )
