"""KL406: an array, a shuffle buffer or a cache does not fit in the host's memory."""

from collections.abc import Iterator

from kerlint.model.events.arrays import Allocated
from kerlint.model.shape import ITEM_BYTES
from kerlint.model.wording import format_bytes, format_shape
from kerlint.rules.context import Context, Hit


def check(context: Context) -> Iterator[Hit]:
    memory = context.machine.host_memory
    for event in context.facts.events_of(Allocated):
        # What is made from an array that is too large already is the same fault.
        if event.source_bytes <= memory < event.bytes:
            subject, edit = _words(event, memory)
            size = f"{format_bytes(event.bytes)}, and the host has {format_bytes(memory)}"
            yield Hit(event.span, f"{subject} takes {size}; {edit}", memory_bytes=event.bytes)


def _words(event: Allocated, memory: int) -> tuple[str, str]:
    array = event.array
    if array is None:
        each = event.bytes // event.copies
        held = f"{event.copies:,} elements of {format_bytes(each)}"
        if event.kind == "cache":
            return f"a cache of {held}", "give cache() a file name, or cache before the data grows"
        return (
            f"a shuffle buffer of {held}",
            "shuffle file names or indices, or use a smaller buffer",
        )
    described = f"of shape {format_shape(array.shape)} and type {array.dtype}"
    if array.encoding == "one-hot":
        return (
            f"a one-hot matrix {described}",
            "keep the ids and use sparse_categorical_crossentropy",
        )
    halved = array.dtype == "float64" and event.bytes * ITEM_BYTES["float32"] // 8 <= memory
    edit = "make it float32, or load it in batches" if halved else "load it in batches"
    return f"an array {described}", edit
