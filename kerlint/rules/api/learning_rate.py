"""The ways to reach an optimizer's learning rate that Keras 3 closed."""

from collections.abc import Iterator

from kerlint.model.changes import RenameAttribute, safe
from kerlint.model.events.api import ApiCall, ApiName
from kerlint.model.span import Span
from kerlint.rules.api import tables
from kerlint.rules.api.op_remedies import backend_remedy
from kerlint.rules.context import Context, Hit

_OLD, _NEW = "keras.optimizers.Optimizer.lr", "keras.optimizers.Optimizer.learning_rate"


def old_rate_uses(context: Context) -> Iterator[tuple[str, Hit]]:
    """Each with its spelling."""
    uses = [
        use
        for use in context.facts.events_of(ApiName)
        if use.path in (_OLD, _NEW)
        if (keras := tables.keras_behind(use.package, context.target)) and keras.major == 3
    ]
    old, new = ([use.span for use in uses if use.path == path] for path in (_OLD, _NEW))
    # With `optimizer.lr = optimizer.learning_rate`, a program gives itself the old name back.
    for at in old if set(map(_line, old)).isdisjoint(map(_line, new)) else ():
        message = (
            "an optimizer has no lr in Keras 3, so reading it raises AttributeError and setting it "
            "does nothing; use learning_rate"
        )
        remedy = safe("use learning_rate", RenameAttribute(at, "lr", "learning_rate"))
        yield _OLD, Hit(at, message, remedy=remedy)
    for call in context.facts.events_of(ApiCall) if new else ():
        if (call.path, call.package) == ("keras.backend.set_value", "tf.keras") and call.spans.get(
            0
        ) in new:
            message = "set_value raises AttributeError on a variable of Keras 3; call its assign"
            assign = backend_remedy(context, call, context.target)
            yield call.path, Hit(call.span, message, remedy=assign)


def _line(at: Span) -> object:
    return at.path, at.cell, at.line
