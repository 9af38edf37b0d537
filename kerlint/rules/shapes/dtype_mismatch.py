"""KL307: under mixed precision, TensorFlow is to combine 16 bits with 32."""

from collections.abc import Iterator

from kerlint.model.events.training import DtypeClash
from kerlint.rules.context import Context, Hit
from kerlint.rules.release import keras_of


def check(context: Context) -> Iterator[Hit]:
    if context.facts.backend != "tensorflow" and keras_of(context, None).major > 2:
        return
    for event in context.facts.events_of(DtypeClash):
        operation = event.operation if event.operation[0].isalpha() else f"`{event.operation}`"
        yield Hit(
            event.span,
            f"{operation} gets one tensor of {event.half} and one of float32, and TensorFlow casts "
            "neither, so it raises; tf.cast one to the dtype of the other, or give a model's last "
            "layer dtype='float32'",
            [
                (event.half_span, f"this gives {event.half}"),
                (event.full_span, "this gives float32"),
            ],
        )
