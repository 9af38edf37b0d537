"""KL211: a layer of Keras 3 holds a `tf.Variable`, which Keras does not count among its weights."""

from collections.abc import Iterator

from kerlint.model.events.training import UntrackedVariable
from kerlint.rules.context import Context, Hit


def check(context: Context) -> Iterator[Hit]:
    # A live layer does not show what its code does with the variable.
    assumes = "the program does not update it" if context.facts.origin == "built" else None
    for event in context.facts.events_of(UntrackedVariable):
        yield Hit(
            event.span,
            f"Keras 3 does not count a tf.Variable among the weights of {event.owner.type}, so it "
            "is never trained or saved; make it with self.add_weight or keras.Variable",
            assumes=assumes,
        )
