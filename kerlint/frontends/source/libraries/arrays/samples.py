"""Descriptions of features and labels, as data sets and encoders give them."""

import math

from kerlint.model.copying import replace
from kerlint.model.data import Array, Range
from kerlint.model.shape import Dim, Shape
from kerlint.model.span import NOWHERE, Span
from kerlint.model.unknown import UNKNOWN

from . import algebra


def measured(shape: Shape, low: float, high: float, dtype: str = "float64") -> Array:
    return Array(shape, dtype, Range(low, high), "continuous", mixed=True)


def features(shape: Shape, dtype: str = "float64") -> Array:
    """Columns of any kind: one of them may well be a label."""
    return Array(shape, dtype, mixed=True)


def labels(rows: Dim, classes: int, mixed: bool = True) -> Array:
    return replace(algebra.labels((rows,), "int64", classes, NOWHERE), mixed=mixed)


def _has_every_class(array: Array) -> bool:
    if array.dtype == "string":
        return isinstance(array.classes, int)
    return isinstance(array.values, Range) and array.values.reached and array.encoding == "ids"


def class_ids(fitted: Array, given: Array, span: Span) -> Array:
    """The labels `given`, numbered by the classes that are in `fitted`."""
    classes = fitted.classes if _has_every_class(fitted) else UNKNOWN
    values = (
        Range(0, classes - 1) if isinstance(classes, int) else Range(0, math.inf, reached=False)
    )
    ids = Array((given.rows,), "int64", values, "ids", classes, span, mixed=given.mixed)
    return ids if _has_every_class(given) else replace(ids, values=algebra.bound(values))
