"""KL404: a generator joins its items along axis 0, so the batch is the sum of their rows."""

from collections.abc import Iterator

from kerlint.model.data import Feed, Join
from kerlint.model.training import Run
from kerlint.model.unknown import Unknown
from kerlint.rules.context import Context, Hit
from kerlint.rules.memory.batches import Price, price

_EDIT = "yield slices of {} rows instead of joining whole items"


def check(context: Context) -> Iterator[Hit]:
    for run in context.facts.runs:
        for feed in (run.data, run.validation):
            if feed is None or feed.kind == "arrays" or isinstance(feed.x, Unknown):
                continue
            join = next((array.join for array in feed.x if array.join), None)
            if join and (hit := _judge(context, run, feed, join)):
                yield hit


def _judge(context: Context, run: Run, feed: Feed, join: Join) -> Hit | None:
    batch, parts = feed.batch_size, join.parts
    if join.rows_each == 1 or (isinstance(parts, int) and (parts < 2 or batch == parts)):
        return None
    inputs = [tensor.shape for tensor in run.graph.inputs] if run.graph else []
    if join.of_vectors and any(isinstance(shape, tuple) and len(shape) < 3 for shape in inputs):
        return None
    cost = price(run, batch) if isinstance(batch, int) else None
    if cost is None or cost.lower_bound <= context.machine.device_memory:
        if isinstance(join.meant, int) and join.meant != parts:
            return None  # its batch size does not count items, so its author has counted rows
        if isinstance(batch, int):
            if join.meant != parts and batch <= context.thresholds["modest_batch"]:
                return None
        elif isinstance(parts, Unknown) and isinstance(join.rows_each, Unknown):
            return None
    related = [
        (feed.span, "the generator is made here"),
        (run.span, f"{run.method} gets its batches"),
    ]
    message = f"{_fact(run, join, batch, cost)}; {_EDIT.format(_meant(join))}"
    return Hit(join.span, message, related, cost.bytes if cost else None)


def _meant(join: Join) -> str:
    return f"{join.parts:,}" if isinstance(join.parts, int) else "a fixed number of"


def _fact(run: Run, join: Join, batch: object, cost: Price | None) -> str:
    parts, rows = join.parts, join.rows_each
    counted = f"{parts:,} items" if isinstance(parts, int) else "its items"
    each = f" of {rows:,} rows each" if isinstance(rows, int) else ""
    instead = f", not {parts:,}" if isinstance(parts, int) else ""
    joined = f"the generator joins {counted}{each} along axis 0"
    if isinstance(batch, int):
        priced = f": {cost.tensors}, {cost.step} a step" if cost else ""
        return f"{joined}, so the batch is {batch:,}{instead}{priced}"
    one = price(run, 1)
    whose = f"{parts:,} files'" if isinstance(parts, int) else "their"
    priced = f"; each row takes {one.tensors}" if one else ""
    return f"{joined}, so the real batch is the sum of {whose} rows{instead}{priced}"
