"""KL514: an optimizer is applied to weights other than those that it was built for."""

from collections.abc import Iterator

from kerlint.model.events.training import OptimizerReused
from kerlint.model.wording import plural
from kerlint.rules.api.arguments import checked_calls
from kerlint.rules.context import Context, Hit
from kerlint.rules.release import keras_of
from kerlint.rules.structure.labels import label

_ALL_STRICT = (2, 13)


def check(context: Context) -> Iterator[Hit]:
    events = context.facts.events_of(OptimizerReused)
    calls = context.ask(checked_calls) if events else ()
    strict = {each.call.span for each in calls if each.is_new_optimizer}
    firsts: dict[object, Hit] = {}
    for event in events:
        by_name = event.optimizer.form == "string" and keras_of(context, None).since(*_ALL_STRICT)
        seen = context.facts.origin == "built"  # the live optimizer has shown it
        if (seen or by_name or event.optimizer.span in strict) and context.admits(
            hit := _hit(event)
        ):
            firsts.setdefault(event.optimizer, hit)
    yield from firsts.values()


def _hit(event: OptimizerReused) -> Hit:
    name, (first, *others) = event.optimizer.name, event.layers
    new = label(first) + (f" and {plural(len(others), 'more layer')}" if others else "")
    related = [(event.optimizer.span, f"{name} is made here")]
    if event.first == event.span:
        edit = "make a new optimizer for each model"
    else:
        edit = "make a second optimizer, or call its build on all the weights first"
        related.append((event.first, "it is built here"))
    fact = f"this {name} was built for other weights than those of {new}, so the update raises"
    return Hit(event.span, f"{fact}; {edit}", related)
