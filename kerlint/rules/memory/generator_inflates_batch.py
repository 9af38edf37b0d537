"""KL404: a generator joins its items along axis 0, so the batch is the sum of their rows."""

from collections.abc import Iterator

from kerlint.model.data import Feed, Join
from kerlint.model.graph import Graph
from kerlint.model.training import Run
from kerlint.model.unknown import Maybe, Unknown
from kerlint.model.wording import plural
from kerlint.rules.context import Context, Hit
from kerlint.rules.memory.batches import Price, price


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
    if join.rows_each == 1 or (isinstance(batch, int) and batch == parts):
        return None
    targets = () if isinstance(feed.y, Unknown) else feed.y
    one_target_each = any(not each.join and each.rows == parts for each in targets)
    if one_target_each and isinstance(parts, int) and isinstance(join.rows_each, Unknown):
        return None
    cost = price(run, batch) if isinstance(batch, int) else None
    too_large = cost is not None and cost.lower_bound > context.machine.device_memory
    if not too_large and _may_be_meant(context, run, batch, join):
        return None
    rows = plural(parts, "row") if isinstance(parts, int) else "a fixed number of rows"
    return Hit(
        join.span,
        f"{_fact(run, join, batch, cost)}; yield slices of {rows} instead of joining whole items",
        [(feed.span, "the generator is made here"), (run.span, f"{run.method} gets its batches")],
        cost.bytes if cost else None,
        assumes=None if isinstance(join.rows_each, int) else "each item has several rows",
    )


def _may_be_meant(context: Context, run: Run, batch: Maybe[int], join: Join) -> bool:
    if join.parts in (0, 1) or (join.of_vectors and run.graph and not _takes_grids(run.graph)):
        return True
    if isinstance(batch, int):
        return batch <= context.thresholds["modest_batch"]
    return isinstance(join.parts, Unknown) and isinstance(join.rows_each, Unknown)


def _takes_grids(graph: Graph) -> bool:
    shapes = [tensor.shape for tensor in graph.inputs]
    return bool(shapes) and all(isinstance(shape, tuple) and len(shape) > 2 for shape in shapes)


def _fact(run: Run, join: Join, batch: Maybe[int], cost: Price | None) -> str:
    parts, rows = join.parts, join.rows_each
    counted = plural(parts, "item") if isinstance(parts, int) else "its items"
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
