"""KL405: a whole data set is copied into one tensor."""

from collections.abc import Iterator
from itertools import groupby

from kerlint.model.events.arrays import Embedded
from kerlint.model.shape import byte_count, element_count
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown, or_none
from kerlint.model.wording import format_bytes, format_shape
from kerlint.rules.context import Context, Hit

_BYTES_A_CHARACTER = 4  # NumPy's fixed-width strings are UTF-32
_FORMULA = "4 x count x longest bytes"


def check(context: Context) -> Iterator[Hit]:
    for _, group in groupby(context.facts.events_of(Embedded), key=lambda event: event.span):
        events = list(group)
        judge = _arguments if events[0].function == "from_generator" else _constant
        if hit := judge(context, events):
            yield hit


def _bytes(event: Embedded) -> Maybe[int]:
    count = element_count(event.array.shape)
    if isinstance(event.longest, int) and isinstance(count, int):
        return _BYTES_A_CHARACTER * count * event.longest
    return byte_count(event.array.shape, event.array.dtype)


def _names(events: list[Embedded], otherwise: str) -> str:
    names = [event.name for event in events if event.name]
    return " and ".join(dict.fromkeys(names)) if len(names) == len(events) else otherwise


def _is_data_set(context: Context, event: Embedded) -> bool:
    size, rows = _bytes(event), event.array.rows
    if isinstance(size, int):
        return size > context.thresholds["argument_bytes"]
    if event.names_files:
        return False
    shape = event.array.shape
    if isinstance(shape, tuple) and len(shape) < 2 and event.array.dtype != "string":
        return False  # a number for each sample: indices or labels
    return not isinstance(rows, int) or rows > context.thresholds["argument_items"]


def _arguments(context: Context, events: list[Embedded]) -> Hit | None:
    large = [event for event in events if _is_data_set(context, event)]
    if not large:
        return None
    worst = max(large, key=lambda event: size if isinstance(size := _bytes(event), int) else 0)
    size, array = _bytes(worst), worst.array
    if isinstance(worst.longest, int) and isinstance(size, int):
        product = f"4 x {array.rows:,} x {worst.longest:,} bytes"
        cost = f"in graph mode the strings take {_FORMULA}: {product} = {format_bytes(size)}"
    elif isinstance(size, int):
        cost = f"that takes {format_bytes(size)} more"
    elif array.dtype in ("string", "object", UNKNOWN):
        counted = f", with a count of {array.rows:,}" if isinstance(array.rows, int) else ""
        cost = (
            f"in graph mode strings take {_FORMULA}{counted}, so one long line can exhaust memory"
        )
    else:
        cost = "that takes its full size in bytes again"
    tensors = "one tensor each" if len(large) > 1 else "one tensor"
    message = (
        f"from_generator(args=...) copies all of {_names(large, 'the data')} into {tensors}: "
        f"{cost}; give the data to the generator in a closure or with functools.partial"
    )
    assumes = "it is the whole data set" if isinstance(size, Unknown) else None
    return Hit(worst.span, message, memory_bytes=or_none(size), assumes=assumes)


def _constant(context: Context, events: list[Embedded]) -> Hit | None:
    sizes = [
        (size, event)
        for event in events
        if isinstance(size := byte_count(event.array.shape, event.array.dtype), int)
    ]
    size, worst = max(sizes, key=lambda pair: pair[0], default=(0, events[0]))
    if size <= context.thresholds["tensor_bytes"]:
        return None
    array = worst.array
    message = (
        f"{worst.function} copies {_names([worst], 'an array')}, {format_shape(array.shape)} of "
        f"{array.dtype}, into one tensor of {format_bytes(size)}, which doubles its memory and is "
        "more than a graph can hold (2 GiB); stream it with from_generator or a PyDataset"
    )
    return Hit(worst.span, message, [(array.span, "the array is made here")], size)
