"""Descriptions of features and labels, as data sets and encoders give them."""

import math

from kerlint.model.columns import Column
from kerlint.model.copying import replace
from kerlint.model.data import Array, Range
from kerlint.model.shape import Dim, Shape
from kerlint.model.span import NOWHERE, Span
from kerlint.model.unknown import UNKNOWN, Unknown

from . import algebra, columns


def measured(shape: Shape, low: float, high: float, dtype: str = "float64") -> Array:
    return Array(shape, dtype, Range(low, high), "continuous", mixed=True)


def features(shape: Shape, dtype: str = "float64") -> Array:
    """Columns of any kind: one of them may well be a label."""
    return Array(shape, dtype, mixed=True)


def labels(rows: Dim, classes: int, mixed: bool = True) -> Array:
    return replace(algebra.labels((rows,), "int64", classes, NOWHERE), mixed=mixed)


def has_every_class(array: Array) -> bool:
    if array.dtype == "string" or (array.aligned and len(array.columns) == 1):
        return isinstance(array.classes, int)
    return isinstance(array.values, Range) and array.values.reached and array.encoding == "ids"


def class_ids(fitted: Array, given: Array, span: Span) -> Array:
    """The labels `given`, numbered by the classes that are in `fitted`."""
    classes = fitted.classes if has_every_class(fitted) else UNKNOWN
    values = (
        Range(0, classes - 1) if isinstance(classes, int) else Range(0, math.inf, reached=False)
    )
    ids = Array((given.rows,), "int64", values, "ids", classes, span, mixed=given.mixed)
    ids = ids if has_every_class(given) else replace(ids, values=algebra.bound(values))
    ids = replace(ids, order=given.order, lineage=given.lineage)
    if len(given.columns) != 1 or not given.aligned:
        return ids
    source, model = given.columns[0], fitted.columns[0] if fitted.aligned else Column()
    levels = model.levels and columns.distinct(model)
    column = columns.numbered(source, levels, len(model.levels or ()))
    if isinstance(column.values, Unknown):
        column = replace(columns.of_array(ids, source.name), file=source.file, origin=source.origin)
        if model.cells and model.cells is source.cells and (seen := model.cells.least_classes):
            column = replace(column, values=Range(0, math.inf, False, (0, seen - 1)))
    return algebra.restated(ids, [column])
