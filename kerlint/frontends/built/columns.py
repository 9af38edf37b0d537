"""The columns of real data: their names, text, ranges and NaN, and which one repeats the target."""

from __future__ import annotations

from typing import Any

import numpy

from kerlint.model.cells import columns_in
from kerlint.model.columns import Column, NonFinite
from kerlint.model.copying import replace
from kerlint.model.data import Array, Range
from kerlint.model.unknown import UNKNOWN

_MOST_COLUMNS = 2_500
_ROWS_FOR_TEXT = 1_000
_VARIED_ROWS = 10  # with fewer off the median, a feature may match the target by chance


def outlined(data: Any) -> tuple[Column, ...]:
    """Of a pandas table, or an array of text or objects. Other data has nothing to name."""
    is_table = hasattr(data, "iloc")
    if not (is_table or (isinstance(data, numpy.ndarray) and data.dtype.kind in "OU")):
        return ()
    if data.ndim not in (1, 2) or not data.size or data.size > len(data) * _MOST_COLUMNS:
        return ()
    found = columns_in(getattr(data, "iloc", data)[:_ROWS_FOR_TEXT])
    if any(each.cells is None for each in found):  # lists or dates, which no cast would mend
        return ()
    # Keras casts a table, so digits that are text do no harm there.
    return tuple(Column(c.name, dtype=UNKNOWN if is_table else c.dtype, text=c.text) for c in found)


def measured(array: Array, values: Any, whole: bool) -> Array:
    """With the range and the NaN of each column. An array of many axes counts as one."""
    width = values.size // len(values)
    table = values.reshape(-1, width if values.ndim <= 2 and width <= _MOST_COLUMNS else 1)
    named = array.columns or [
        Column(place if table.shape[1] > 1 else None) for place in range(table.shape[1])
    ]
    columns = []
    for column, cells, low, high in zip(named, table.T, table.min(0), table.max(0), strict=True):
        if numpy.isfinite([low, high]).all():
            columns.append(replace(column, values=Range(float(low), float(high))))
        else:
            columns.append(replace(column, non_finite=_non_finite(cells, whole)))
    if array.encoding == "one-hot":  # together, they are one label
        columns = [Column()]
    return replace(array, columns=tuple(columns))


def _non_finite(cells: Any, whole: bool) -> NonFinite:
    if missing := int(numpy.isnan(cells).sum()):
        return NonFinite(missing, at_least=not whole)
    return NonFinite(int(numpy.isinf(cells).sum()), "infinite", at_least=not whole)


def one_for_each_row(labels: Array, values: Any) -> Any:
    """Class ids or measurements; None if a row has several."""
    if labels.encoding == "one-hot" and values.ndim == 2:
        return values.argmax(1)
    return values.ravel() if values.size == len(values) else None


def with_copy_marked(features: Array, values: Any, labels: Array, label_values: Any) -> Array:
    """The feature that repeats the target gets its origin. Class ids may have been scaled."""
    target = one_for_each_row(labels, label_values)
    if target is None or not labels.column or values.shape != (len(target), len(features.columns)):
        return features
    target = target.astype(float)
    if (target != numpy.median(target)).sum() < _VARIED_ROWS:
        return features
    with numpy.errstate(all="ignore"):
        for place, cells in enumerate(values.T):
            if _repeats(cells, target, labels.encoding != "continuous"):
                columns = list(features.columns)
                columns[place] = replace(columns[place], origin=labels.column.origin)
                return replace(features, columns=tuple(columns))
    return features


def _repeats(cells: Any, target: Any, are_classes: bool) -> bool:
    if are_classes:
        return bool(abs(numpy.corrcoef(cells, target)[0, 1]) > 1 - 1e-9)
    return bool(numpy.allclose(cells, target, rtol=1e-6, atol=0))
