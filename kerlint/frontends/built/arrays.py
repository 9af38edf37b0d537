"""The shape, range and encoding of real data."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy

from kerlint.frontends.built import columns
from kerlint.frontends.built.objects import dtype_of, shape_of
from kerlint.model.data import Array, Encoding, Range
from kerlint.model.shape import Shape
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

MAX_ELEMENTS = 2**24  # of a larger array, rows are sampled evenly
# From fewer rows than these, a sample may miss a class, or a row with two labels.
_ROWS_FOR_EACH_CLASS = 20
_ROWS_FOR_ONE_HOT = 100


def split(data: Any) -> tuple[list[Any], tuple[str, ...] | None]:
    """One array for each input or output, and the keys if they come as a dict."""
    if data is None:
        return [], None
    if isinstance(data, Mapping):
        keys = sorted(data, key=str)
        found = [array for key in keys for array in split(data[key])[0]]
        return found, tuple(map(str, keys)) if len(found) == len(keys) else None
    if isinstance(data, (list, tuple)) and not is_literal(data):
        return [array for item in data for array in split(item)[0]], None
    return [data], None


def is_literal(data: Sequence[Any]) -> bool:
    """Nested lists of numbers or strings are one array."""
    first: Any = data
    while isinstance(first, (list, tuple)) and first:
        first = first[0]
    return isinstance(first, (int, float, str, bytes, numpy.generic))


def outline(data: Any, span: Span) -> Array:
    """Without looking at the numbers."""
    dtype = dtype_of(data)
    if hasattr(data, "iloc") and dtype == "string":  # its columns say if it spells numbers
        dtype = UNKNOWN
    return Array(shape_of(data), dtype, span=span, columns=columns.outlined(data))


def numbers(data: Any) -> tuple[Any, bool] | None:
    """Some rows as a NumPy array, and whether they are all; None for anything but numbers."""
    shape = shape_of(data)
    if isinstance(shape, Unknown) or None in shape:
        return None
    stride = max(1, math.ceil(math.prod(data.shape) / MAX_ELEMENTS))
    try:
        rows = getattr(data, "iloc", data)[::stride] if stride > 1 else data
        values = numpy.asarray(rows.detach().cpu() if hasattr(rows, "detach") else rows)
        if values.dtype == object and all(each.kind in "biuf" for each in rows.dtypes):
            values = values.astype(float)  # a table of booleans and numbers, which Keras casts
    except Exception:  # sparse, ragged, or on another device
        return None
    return (values, stride == 1) if values.dtype.kind in "biuf" and values.size else None


def with_values(array: Array, values: Any, whole: bool, output: Maybe[Shape] | None) -> Array:
    """Add what the values say. `output` is the shape that labels go with, and None for inputs."""
    if not values.ndim:
        return array
    return columns.measured(_encoded(array, values, whole, output), values, whole)


def _encoded(array: Array, values: Any, whole: bool, output: Maybe[Shape] | None) -> Array:
    low, high = float(values.min()), float(values.max())
    if not math.isfinite(low + high):
        return array
    integral = values.dtype.kind != "f" or bool((values == numpy.floor(values)).all())
    array = replace(array, values=Range(low, high))
    if output is None:
        return replace(array, encoding=_input_encoding(values, low, high, integral))
    if not integral or low < 0:
        soft = low >= 0 and values.ndim > 1 and numpy.allclose(values.sum(-1), 1, atol=1e-3)
        return array if soft else replace(array, encoding="continuous")
    has_class_axis = values.ndim > 1 and values.shape[-1] > 1
    if not isinstance(output, Unknown) and len(output) > values.ndim:
        has_class_axis = has_class_axis and values.shape[1:] != output[1:-1]
    if high <= 1 and has_class_axis:
        encoding = _binary_encoding(values, whole)
        classes = UNKNOWN if isinstance(encoding, Unknown) else values.shape[-1]
        return replace(array, encoding=encoding, classes=classes)
    return replace(array, encoding="ids", classes=_classes(values, high) if whole else UNKNOWN)


def _input_encoding(values: Any, low: float, high: float, integral: bool) -> Maybe[Encoding]:
    images = values.ndim == 3 or (values.ndim == 4 and {1, 3} & {values.shape[1], values.shape[3]})
    if images and low >= 0 and 200 <= high <= 255 and (integral or values.ndim == 4):
        return "pixels"
    return "ids" if integral and low >= 0 else "continuous"


def _binary_encoding(values: Any, whole: bool) -> Maybe[Encoding]:
    labels = values.sum(-1)
    if labels.max() > 1:
        return "multi-label" if values.min() == 0 else UNKNOWN
    return (
        "one-hot" if labels.min() == 1 and (whole or labels.size >= _ROWS_FOR_ONE_HOT) else UNKNOWN
    )


def _classes(ids: Any, high: float) -> Maybe[int]:
    count = int(high) + 1
    if count < 2 or len(ids) < count * _ROWS_FOR_EACH_CLASS or len(numpy.unique(ids)) < count:
        return UNKNOWN
    return count
