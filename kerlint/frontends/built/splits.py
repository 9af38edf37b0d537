"""What the values of training and validation data show of how they were split and scaled."""

from __future__ import annotations

import math
from typing import Any

import numpy

from kerlint.frontends.built.columns import one_for_each_row
from kerlint.frontends.built.feeds import Data
from kerlint.model.columns import Lineage, Order, Preparation
from kerlint.model.copying import replace
from kerlint.model.data import Array, Feed
from kerlint.model.span import Span

_FEWEST_ROWS = 20
_MOST_VALUES = 2**22  # each statistic takes a copy
_EXACT = 1e-5  # a scaler that was fitted on other rows does not come so near
_FAR_OFF = 10  # in the units that the scaler gives


def with_order(feeds: tuple[Feed, Feed], data: tuple[Data, Data], share: Any) -> tuple[Feed, Feed]:
    """If the labels of both, one after the other, are sorted by class."""
    arrays, samples = [_only(feed.y) for feed in feeds], [_whole(each, each.y) for each in data]
    first, second = arrays
    if not first or not second or any(each is None for each in samples):
        return feeds
    ours, theirs = map(one_for_each_row, (first, second), samples)
    if ours is None or theirs is None or "continuous" in (first.encoding, second.encoding):
        return feeds
    order = Order.of(numpy.concatenate([ours, theirs]).tolist())
    if order is None or (share and len(ours) != math.floor(order.stop * (1 - share))):
        return feeds
    # With `validation_split`, both stand for the whole, as they do in source.
    cuts = (slice(None),) * 2 if share else (slice(len(ours)), slice(len(ours), None))
    return (
        replace(feeds[0], y=(replace(first, order=order.part(cuts[0])),)),
        replace(feeds[1], y=(replace(second, order=order.part(cuts[1])),)),
    )


def with_scaling(feeds: tuple[Feed, Feed], data: tuple[Data, Data]) -> tuple[Feed, Feed]:
    """If each has the marks of a scaler of its own, or one has and the other is far off."""
    first, second = (_only(feed.x) for feed in feeds)
    ours, theirs = (_whole(each, each.x) for each in data)
    if not (first and second and first.lineage and _is_table(ours) and _is_table(theirs)):
        return feeds
    if ours.shape[1] != theirs.shape[1] or _same_rows(ours, theirs):
        return feeds
    with numpy.errstate(all="ignore"):
        found = _steps(ours.astype(float), theirs.astype(float), feeds[0].span)
    if found is None:
        return feeds
    second = replace(second, lineage=Lineage(first.lineage.root, object(), found[1]))
    first = replace(first, lineage=replace(first.lineage, steps=found[0]))
    return replace(feeds[0], x=(first,)), replace(feeds[1], x=(second,))


def _steps(ours: Any, theirs: Any, span: Span) -> list[tuple[Preparation, ...]] | None:
    for how, marks in (("a standard scaler", _standardized), ("a min-max scaler", _normalized)):
        mine, others = marks(ours), marks(theirs)
        unlike = _far_off(theirs, ours, mine) or _far_off(ours, theirs, others)
        if unlike or (mine & others).any():
            return [
                (Preparation(how, "scaler", span, object(), own=True),) if each.any() else ()
                for each in (mine, others)
            ]
    return None


def _standardized(values: Any) -> Any:
    """For each column. One of as many -1 as 1 has that mean and deviation by itself."""
    spread = numpy.minimum(*(abs(values.std(0, ddof=ddof) - 1) for ddof in (0, 1)))
    return (abs(values.mean(0)) < _EXACT) & (spread < _EXACT) & (abs(values).std(0) > _EXACT)


def _normalized(values: Any) -> Any:
    """For each column. Ratings reach their ends often, and a grid does so in the same rows."""
    once = ((values < _EXACT).sum(0) == 1) & ((values > 1 - _EXACT).sum(0) == 1)
    found = once & (abs(values.min(0)) < _EXACT) & (abs(values.max(0) - 1) < _EXACT)
    ends = {*values.argmin(0)[found], *values.argmax(0)[found]}
    return found & (len(ends) > 3)


def _far_off(values: Any, scaled: Any, columns: Any) -> bool:
    """The later part of a series may be far off though it is scaled alike."""
    if not columns.any():
        return False
    is_series = (numpy.diff(scaled, axis=0).std(0) < scaled.std(0) / 2)[columns].any()
    return not is_series and bool((abs(values).mean(0) > _FAR_OFF)[columns].mean() >= 0.5)


def _same_rows(ours: Any, theirs: Any) -> bool:
    return bool(numpy.array_equal(numpy.sort(ours, 0), numpy.sort(theirs, 0)))


def _is_table(values: Any) -> bool:
    if values is None or values.size > _MOST_VALUES:
        return False
    return values.ndim == 2 and len(values) >= _FEWEST_ROWS


def _only(arrays: object) -> Array | None:
    return arrays[0] if isinstance(arrays, tuple) and len(arrays) == 1 else None


def _whole(data: Data, samples: Any) -> Any:
    """The values of an only array, if all of them were read."""
    is_whole = data.feed.kind == "arrays" and len(samples) == 1 and samples[0] and samples[0][1]
    return samples[0][0] if is_whole else None
