"""The values that indexing reads and writes. The shape is that of the op `get_item`."""

from collections.abc import Sequence

from kerlint.layers.ops.arguments import OpArguments
from kerlint.layers.ops.indexing import get_item, sliced_size
from kerlint.model.copying import replace
from kerlint.model.data import Array, Range
from kerlint.model.shape import Dim, Shape
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ...python.values.unknowns import window
from . import algebra

# The parts of a key are slices, `None`, `...`, and arrays: a number is an array without axes.
_ALL = slice(None)


def picked(array: Array, parts: Sequence[object]) -> Array:
    shape, first = _shape(array, parts), parts[0] if parts else _ALL
    if any(part is None for part in parts):
        array = algebra.widened(array)
    if isinstance(first, Array) and first.trail.shuffled:
        array = replace(array, trail=replace(array.trail, shuffled=first.trail.shuffled))
    if all(map(_takes_all, parts)):
        result = algebra.reshaped(array, shape)
        result = algebra.plain(result) if first is None else result
        rows = 1 if first is None else array.rows if first == _ALL else UNKNOWN
        if first is not None:
            result = replace(result, join=array.join)
        return algebra.with_rows(result, rows) if isinstance(shape, Unknown) else result
    if all(map(_takes_all, parts[1:])):
        # Of one sample, the first axis has its columns.
        chosen = _rows(array if _has_rows(array) else algebra.plain(array), first)
        cell = shape == () and isinstance(chosen.shape, Unknown)
        return chosen if cell else replace(chosen, shape=shape)
    result = replace(algebra.unsorted(array), shape=shape, first_axis=UNKNOWN, join=None)
    alike = isinstance(array.values, Range) and array.values.mean is not None
    if alike and first == _ALL and algebra.fair_sample(array.rows, array.classes):
        result = replace(result, values=array.values, classes=array.classes)
    if first == _ALL:
        result = replace(result, join=array.join, first_axis=array.first_axis)
    return result


def _has_rows(array: Array) -> bool:
    return len(array.columns) < 2 or (isinstance(array.shape, tuple) and len(array.shape) > 1)


def written(array: Array, parts: Sequence[object], new: Array) -> Array:
    """The array once `new` was assigned to a part of it."""
    array, new = algebra.plain(array), algebra.cast(algebra.plain(new), array.dtype)
    values = algebra.bound(algebra.hull([array.values, new.values]))
    if is_blank(array) and all(map(_takes_all, parts[1:])):
        array = replace(new, shape=array.shape, first_axis=array.first_axis, span=array.span)
        return replace(
            array, join=None, values=new.values if new.values == _span(values) else values
        )
    alike = algebra.either(array, replace(new, shape=array.shape, first_axis=array.first_axis))
    if all(map(_takes_all, parts[1:])):
        return replace(alike, dtype=array.dtype, join=array.join)
    return replace(algebra.forgotten(array), values=values)


def marked(array: Array, parts: Sequence[object]) -> Array | None:
    """One-hot rows, if `zeros[row, label] = 1` is how they come about."""
    if (
        not is_blank(array)
        or not isinstance(array.shape, tuple)
        or not len(parts) == len(array.shape) == 2
    ):
        return None
    row, label = parts
    if not (isinstance(row, Array) and isinstance(label, Array) and isinstance(label.classes, int)):
        return None
    every_row = row.shape == (array.rows,) or (row.shape == () and isinstance(row.values, Unknown))
    if not every_row or label.shape != row.shape or label.encoding != "ids":
        return None
    width = array.shape[1] if isinstance(array.shape[1], int) else UNKNOWN
    return replace(algebra.one_hot(label, width, array.dtype, array.span), shape=array.shape)


def is_blank(array: Array) -> bool:
    """Zeros, waiting to be filled."""
    return array.values == Range(0, 0)


def _span(values: Maybe[Range]) -> Maybe[Range]:
    return values if isinstance(values, Unknown) else Range(values.low, values.high)


def _takes_all(part: object) -> bool:
    return part is None or part is ... or part == _ALL


def _rows(array: Array, part: object) -> Array:
    if isinstance(part, slice):
        return algebra.some_rows(array, _count(array.rows, part))
    if not isinstance(part, Array) or isinstance(part.shape, Unknown):
        return algebra.filtered(replace(algebra.row_of(array), shape=UNKNOWN))
    if part.shape == ():
        return algebra.filtered(algebra.row_of(array))
    identity = array.encoding == "one-hot" and array.shape == (array.classes,) * 2
    if identity and part.dtype != "bool":  # np.eye(10)[labels]
        return algebra.one_hot(part, array.classes, array.dtype, array.span)
    if part.dtype == "bool" or isinstance(part.dtype, Unknown):  # a mask, or what may be one
        array = array if len(part.shape) == 1 else algebra.unsorted(array)
        return algebra.filtered(algebra.with_rows(array, UNKNOWN))
    # Only row numbers that run over the whole array pick a fair sample of it.
    values, rows = part.values, array.rows
    spread = (
        isinstance(values, Range) and isinstance(rows, int) and values.attained == (0, rows - 1)
    )
    if array.join and part.mixed and part.shape == (rows,):  # a batch, shuffled
        return algebra.filtered(array)
    if part.mixed and spread:
        return algebra.some_rows(array, part.rows, at_random=True)
    return algebra.filtered(algebra.with_rows(array, part.rows))


def _count(rows: Dim, part: slice) -> Dim:
    """A window of rows such as `[i : i + 8]` is taken to be full."""
    length = window(part)
    if isinstance(length, Unknown):
        return sliced_size(rows, part)
    return min(length, rows) if isinstance(rows, int) else length


def _shape(array: Array, parts: Sequence[object]) -> Maybe[Shape]:
    shape = OpArguments({"x": array, "key": tuple(parts)}).attempt(get_item)
    if isinstance(shape, tuple) and parts and isinstance(parts[0], slice):
        picks = [part for part in parts if isinstance(part, Array)]
        if len(picks) < 2 or not any(pick.shape != () for pick in picks):  # the rows stay first
            return (_count(array.rows, parts[0]), *shape[1:])
    return shape
