"""KL704: the column to predict is among the features."""

from collections.abc import Iterator

from kerlint.model.columns import Column, OtherColumns
from kerlint.model.data import Array, Feed
from kerlint.model.span import Span
from kerlint.model.unknown import Unknown
from kerlint.rules.context import Context, Hit
from kerlint.rules.data.wording import place_of_labels


def check(context: Context) -> Iterator[Hit]:
    for run in context.facts.runs:
        feed = run.data
        if not run.trains or isinstance(feed.x, Unknown) or isinstance(feed.y, Unknown):
            continue
        # A target of several columns may be the input itself, and a step of its own may mask it.
        if any(each.column is None for each in feed.y) or (run.compile and run.compile.own_step):
            continue
        for features, targets in ((x, y) for x in feed.x for y in feed.y):
            if targets.column and (leak := _leak(feed, features, targets, targets.column)):
                yield _hit(run.span, features, targets, leak)


def _leak(feed: Feed, features: Array, targets: Array, target: Column) -> Column | None:
    ours, theirs, shape = features.lineage, targets.lineage, features.shape
    if not (ours and theirs and ours.rows == theirs.rows) or isinstance(shape, Unknown):
        return None
    # A window over a series holds its earlier values, and the labels may be an input of their own.
    if features.column or not (len(shape) == 2 or (feed.kind == "arrays" and features.aligned)):
        return None
    return next((each for each in features.columns if each.holds(target)), None)


def _hit(span: Span, features: Array, targets: Array, leak: Column) -> Hit:
    same = (
        leak.name == targets.columns[0].name
        or isinstance(leak.origin, OtherColumns)
        or not leak.label
    )
    subject = f"the target, {place}," if (place := place_of_labels(targets)) else "the target"
    return Hit(
        span,
        f"{subject} is among the features{'' if same else f' as {leak.label}'}, so the model can "
        "copy it, and its scores say nothing of new data; drop it from the features",
        [(features.span, "the features come from here")],
    )
