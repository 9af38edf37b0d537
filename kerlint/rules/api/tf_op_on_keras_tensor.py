"""KL603: a TensorFlow function is given a symbolic tensor of Keras 3."""

from collections.abc import Iterator

from kerlint.model.events.api import RawOp
from kerlint.model.target import Target
from kerlint.rules.api import tables
from kerlint.rules.api.op_remedies import op_remedy
from kerlint.rules.api.ops import successor_of
from kerlint.rules.api.wording import once_a_file
from kerlint.rules.context import Context, Hit


def check(context: Context) -> Iterator[Hit]:
    return once_a_file(
        (op.name, Hit(op.span, _message(op, keras), remedy=op_remedy(context, op.call, keras)))
        for op in context.facts.events_of(RawOp)
        if (keras := tables.keras_behind(op.package, context.target)) and keras.major == 3
    )


def _message(op: RawOp, keras: Target) -> str:
    successor = successor_of(op.call.path, keras)
    edit = f"use {successor}" if successor else "move it into a Lambda or a layer's call"
    return f"{op.name} is given a symbolic Keras tensor, which raises in Keras 3; {edit}"
