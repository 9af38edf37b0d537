"""Rows and columns that are picked from an array, with the facts that go along with them."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from typing import Any

from kerlint.layers.ops.indexing import sliced_size
from kerlint.model.columns import Column, Lineage
from kerlint.model.copying import replace
from kerlint.model.data import Array, Range
from kerlint.model.shape import Dim
from kerlint.model.unknown import UNKNOWN, Maybe

from . import algebra, columns

_MOST_CUT = 200  # the cells of a wider table are not worth cutting for each slice


def rooted(array: Array, identity: Hashable) -> Array:
    """With a lineage, which starts here if it has none."""
    return array if array.lineage else replace(array, lineage=Lineage(identity, identity))


def same_rows(first: Array, second: Array) -> bool:
    return bool(first.lineage and second.lineage and first.lineage.rows == second.lineage.rows)


def _chosen(part: Array, whole: Array, choice: Hashable, kept: Sequence[Column]) -> Array:
    lineage = whole.lineage and replace(whole.lineage, rows=(whole.lineage.rows, choice))
    return algebra.restated(replace(part, lineage=lineage), kept)


def drawn(array: Array, count: Dim, choice: Hashable, share: Maybe[float] = UNKNOWN) -> Array:
    """A random part. Arrays of the same rows that are given the same `choice` stay paired."""
    if isinstance(count, int) and isinstance(array.rows, int) and 0 < count <= array.rows:
        share = min(count / array.rows, share if isinstance(share, float) else 1.0)
    part = algebra.some_rows(array, count, at_random=True)
    if share == 1:
        part = replace(algebra.with_rows(array, count), mixed=True)
    highest = array.highest and replace(array.highest, sure=array.highest.sure and share == 1)
    kept = [
        columns.drawn(each, share, algebra.fair_sample(count, each.classes))
        for each in array.columns
    ]
    return _chosen(replace(part, highest=highest, order=None), array, choice, kept)


def sliced(array: Array, key: slice) -> Array:
    bounds = key.start, key.stop, key.step
    if key == slice(None):
        return array
    count = sliced_size(array.rows, key)
    if not all(each is None or type(each) is int for each in bounds) or key.step == 0:
        return algebra.filtered(algebra.with_rows(array, count))
    if isinstance(array.rows, int):
        bounds = key.indices(array.rows)
    if array.mixed and count != 0:
        return drawn(array, count, bounds)
    part = algebra.some_rows(array, count)
    part = replace(part, order=array.order and array.order.part(key))
    return _chosen(part, array, bounds, [_cut(each, key, array) for each in array.columns])


def _cut(column: Column, key: slice, array: Array) -> Column:
    cells = column.cells
    order = column.order and column.order.part(key)
    if not cells or not cells.exact or len(array.columns) > _MOST_CUT:
        return replace(columns.thinned(column), order=order)
    return replace(cells.at(key).described(column), order=order)


def masked(array: Array, mask: Array) -> Array:
    """The rows at which a mask is true."""
    test = mask.columns[0] if mask.aligned and mask.dtype == "bool" else None
    if test is None or not same_rows(array, mask):
        return algebra.filtered(algebra.with_rows(array, UNKNOWN))
    return where(array, test, test.cells and test.cells.data)


def where(array: Array, test: Column, marks: Any) -> Array:
    """`marks` has a truth for each of the cells of `test`, if these are known."""
    cells = test.cells
    if cells and not cells.more and marks.all():
        return array
    count = int(marks.sum()) if cells and cells.complete else UNKNOWN
    kept = [
        each.cells.at(marks).described(each)
        if each.cells and columns.are_paired([test, each])
        else columns.thinned(each)
        for each in array.columns
    ]
    return _chosen(algebra.filtered(algebra.with_rows(array, count)), array, test.origin, kept)


def gathered(array: Array, positions: Array, choice: Hashable) -> Array | None:
    """Rows by numbers that run at random over the whole array. They may repeat."""
    values, rows, count = positions.values, array.rows, positions.rows
    if not (isinstance(values, Range) and isinstance(rows, int)) or count in (0, None):
        return None
    if not positions.mixed or values.attained != (0, rows - 1) or array.join:
        return None
    share = 1 - math.exp(-count / rows) if isinstance(count, int) else UNKNOWN
    return drawn(array, count, choice, share)


def some_columns(array: Array, kept: Sequence[Column], flat: bool = False) -> Array:
    """Of an array with two axes. `flat`: the one that is kept becomes a vector."""
    shape = (array.rows,) if flat else (array.rows, len(kept))
    same = len(kept) == len(array.columns) and not flat
    part = array if same else replace(array, encoding=UNKNOWN, classes=UNKNOWN, order=None)
    return algebra.restated(replace(part, shape=shape, highest=None, top=None), kept)
