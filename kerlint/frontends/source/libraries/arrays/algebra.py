"""What is still known of an array once it is rearranged, cut, cast or mixed up with another."""

import math
from collections import Counter
from collections.abc import Sequence

from kerlint.model import shape as shapes
from kerlint.model.copying import replace
from kerlint.model.data import Array, Encoding, Join, Range, Trail
from kerlint.model.shape import Dim, Shape
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown, agreed

UNIT = Range(0, 1)
WITHIN_UNIT = Range(0, 1, reached=False)
PIXELS = Range(0, 255)
_DRAWS_A_CLASS = 5  # with fewer, a class may well be missing
_DRAWS_FOR_ENDS = 30


def is_integer(dtype: Maybe[str]) -> bool:
    return isinstance(dtype, str) and ("int" in dtype or dtype == "bool")


def holds(dtype: Maybe[str], values: Range) -> bool:
    """Whether the values fit the type without wrapping around."""
    if isinstance(dtype, Unknown):
        return all(holds(each, values) for each in ("int8", "uint8"))
    if "int" not in dtype or dtype not in shapes.ITEM_BYTES:
        return True
    size = 256 ** shapes.ITEM_BYTES[dtype]
    lowest = 0 if dtype.startswith("u") else -size // 2
    return lowest <= values.low and values.high < lowest + size


def bound(values: Maybe[Range]) -> Maybe[Range]:
    """The same limits, though no value need come near them."""
    return values if isinstance(values, Unknown) else Range(values.low, values.high, False)


def hull(ranges: Sequence[Maybe[Range]]) -> Maybe[Range]:
    """Of the values of several arrays together."""
    known = [each for each in ranges if isinstance(each, Range)]
    if not known or len(known) < len(ranges):
        return UNKNOWN
    ends = min(each.low for each in known), max(each.high for each in known)
    seen = min(each.attained[0] for each in known), max(each.attained[1] for each in known)
    return Range(*ends) if seen == ends else Range(*ends, False, seen)


def fair_sample(count: Dim, classes: Maybe[int]) -> bool:
    """So many values, drawn at random, come near both ends of their range."""
    needed = _DRAWS_A_CLASS * classes if isinstance(classes, int) else _DRAWS_FOR_ENDS
    return isinstance(count, int) and count >= needed


def least_count(shape: Maybe[Shape]) -> int:
    """How many values an array has at least, unless it is empty."""
    return math.prod(dim for dim in _sized(shape) if isinstance(dim, int))


def common_shape(arrays: Sequence[Array]) -> Maybe[Shape]:
    """Of arrays that must all have one shape; an axis on which they differ is unknown."""
    known = [array.shape for array in arrays if not isinstance(array.shape, Unknown)]
    if len(set(map(len, known))) != 1:
        return UNKNOWN
    sizes = [{dim for dim in dims if isinstance(dim, int)} for dims in zip(*known, strict=True)]
    return tuple(each.pop() if len(each) == 1 else UNKNOWN for each in sizes)


def labels(shape: Maybe[Shape], dtype: Maybe[str], classes: int, span: Span) -> Array:
    return Array(shape, dtype, Range(0, classes - 1), "ids", classes, span, mixed=True)


def pixels(shape: Maybe[Shape], dtype: Maybe[str], span: Span) -> Array:
    return Array(shape, dtype, PIXELS, "pixels", span=span, mixed=True)


def one_hot(ids: Array, width: Maybe[int], dtype: Maybe[str], span: Span) -> Array:
    """It counts as mixed only if the ids fill its width."""
    shape = UNKNOWN if isinstance(ids.shape, Unknown) else (*ids.shape, width)
    mixed = ids.mixed and isinstance(width, int) and exact_ends(ids) == (0, width - 1)
    return Array(
        shape, dtype, UNIT, "one-hot", width, span, (), ids.join, ids.first_axis, mixed, ids.trail
    )


def exact_ends(array: Array) -> tuple[int, int] | None:
    """The lowest and the highest id, where every id between them occurs."""
    values = array.values
    if array.encoding != "ids" or isinstance(values, Unknown) or not values.reached:
        return None
    fills = values.high - values.low + 1 == array.classes
    return (int(values.low), int(values.high)) if fills else None


def positions(array: Array, shape: Maybe[Shape], axis: object, span: Span) -> Array:
    """What `argmax` gives."""
    result = Array(shape, "int64", span=span, mixed=array.mixed, trail=array.trail)
    known = _sized(array.shape)
    if axis != -1 and not (known and axis == len(known) - 1):
        return result
    encoded = array.encoding == "one-hot"
    width = known[-1] if known else array.classes if encoded else UNKNOWN
    if not isinstance(width, int):
        return replace(result, encoding="ids") if encoded else result
    full = encoded and array.mixed and fair_sample(array.rows, width)
    values = Range(0, width - 1, full)
    return replace(result, values=values, encoding="ids", classes=width if full else UNKNOWN)


def of_numbers(numbers: Sequence[float], shape: Shape, dtype: Maybe[str], span: Span) -> Array:
    """An array whose values are all given, row after row."""
    if not numbers or not all(map(math.isfinite, numbers)):
        return Array(shape, dtype, span=span)
    values, distinct = Range(min(numbers), max(numbers)), Counter(numbers)
    width = shape[-1] if len(shape) > 1 and isinstance(shape[-1], int) else 1
    encoding: Maybe[Encoding] = UNKNOWN
    classes: Maybe[int] = UNKNOWN
    if any(number % 1 for number in distinct):
        encoding = "continuous" if len(distinct) > 2 else UNKNOWN
    elif width > 1 and set(distinct) == {0, 1}:
        sums = {sum(numbers[start : start + width]) for start in range(0, len(numbers), width)}
        encoding = "one-hot" if sums == {1} else "multi-label" if max(sums) > 1 else UNKNOWN
    elif values.low in (0, 1) and 0 < values.high < 2 * len(distinct) <= len(numbers):
        encoding, classes = "ids", len(distinct)
    return Array(shape, dtype, values, encoding, classes, span)


def reshaped(array: Array, shape: Maybe[Shape]) -> Array:
    """The same values in another arrangement."""
    before = array.shape
    if shape is before and isinstance(shape, tuple):
        return array
    row_sizes = [shapes.element_count(_sized(each)[1:]) for each in (before, shape)]
    same_rows = bool(_sized(before) and _sized(shape)) and row_sizes[0] == row_sizes[1]
    both = not isinstance(before, Unknown) and not isinstance(shape, Unknown)
    result = replace(array, shape=shape, first_axis=UNKNOWN, join=array.join if same_rows else None)
    if array.encoding in ("one-hot", "multi-label") and not (
        both and _sized(before)[-1:] == _sized(shape)[-1:]
    ):
        return replace(result, encoding=UNKNOWN, classes=UNKNOWN)
    return result


def _sized(shape: Maybe[Shape]) -> Shape:
    return () if isinstance(shape, Unknown) else shape


def widened(array: Array) -> Array:
    """Whoever adds an axis to predictions means them to broadcast."""
    return replace(array, trail=replace(array.trail, widened=bool(array.trail.predicted)))


def with_rows(array: Array, rows: Dim) -> Array:
    if isinstance(array.shape, Unknown) or not array.shape:
        first = rows if isinstance(rows, int) else UNKNOWN
        return replace(array, shape=UNKNOWN, first_axis=first, join=None)
    return replace(array, shape=(rows, *array.shape[1:]), join=None)


def stacked(array: Array, rows: Dim) -> Array:
    """So many arrays like it, along a new first axis."""
    if isinstance(array.shape, Unknown):
        return with_rows(array, rows)
    return replace(array, shape=(rows, *array.shape), join=None)


def row_of(array: Array) -> Array:
    """Each row in turn. It keeps the range, since the rows together do reach its ends."""
    shape = array.shape[1:] if isinstance(array.shape, tuple) and array.shape else UNKNOWN
    if shape == () and array.dtype in ("object", UNKNOWN) and isinstance(array.values, Unknown):
        shape = UNKNOWN  # a cell may hold a list
    result = replace(array, shape=shape, first_axis=UNKNOWN, join=None)
    if shape == () and array.encoding in ("one-hot", "multi-label"):
        return unsorted(result)
    return result


def some_rows(array: Array, rows: Dim, at_random: bool = False) -> Array:
    """A run of its rows, or a random choice of them."""
    result = replace(with_rows(array, rows), mixed=array.mixed or at_random)
    if array.encoding == "pixels" or (isinstance(rows, int) and rows == array.rows):
        return result
    if not result.mixed:
        return filtered(result)
    if array.encoding in ("one-hot", "multi-label") or fair_sample(rows, array.classes):
        return result
    return replace(result, values=bound(array.values))


def filtered(array: Array) -> Array:
    """Rows that were picked by some rule, which may leave out whole classes."""
    if array.encoding in ("pixels", "one-hot"):
        return replace(array, mixed=array.mixed and array.encoding == "pixels")
    return replace(array, values=bound(array.values), classes=UNKNOWN, top=None)


def unsorted(array: Array) -> Array:
    """Values that were picked from anywhere in it."""
    if array.encoding in ("one-hot", "multi-label"):
        array = replace(array, encoding=UNKNOWN)
    return filtered(array)


def forgotten(array: Array) -> Array:
    """Its values were changed in a way that is not known."""
    return Array(
        array.shape,
        array.dtype,
        span=array.span,
        join=array.join,
        first_axis=array.first_axis,
        trail=array.trail,
    )


def cast(array: Array, dtype: Maybe[str]) -> Array:
    result, values = replace(array, dtype=dtype), array.values
    if isinstance(dtype, str) and (dtype == array.dtype or "float" in dtype):
        return result
    whole = is_integer(array.dtype) or array.encoding in ("ids", "one-hot", "multi-label")
    whole |= array.values in (Range(0, 0), Range(1, 1))
    fits = isinstance(values, Range) and holds(dtype, values) and dtype != "string"
    if dtype == "bool" or isinstance(dtype, Unknown):
        fits = isinstance(values, Range) and values.low >= 0 and values.high <= 1
    # Token ids of a vocabulary of unknown size fit any type that is meant for them.
    fits = fits or (array.top is not None and dtype in ("int32", "int64"))
    if fits and (whole or array.raw_pixels):
        return result
    if dtype == "bool":
        return replace(forgotten(result), values=WITHIN_UNIT)
    if fits and is_integer(dtype) and isinstance(values, Range):
        return replace(forgotten(result), values=Range(int(values.low), int(values.high), False))
    return forgotten(result)


def either(first: Array, second: Array) -> Array:
    """What holds for an array that is one of the two."""
    if first == second:
        return first
    values = first.values
    if values != second.values:
        values = bound(hull([values, second.values]))
    rows = agreed(first.rows, second.rows)
    shape = shapes.either(first.shape, second.shape)
    factors = [[step.factor for step in each.scalings] for each in (first, second)]
    return Array(
        shape,
        agreed(first.dtype, second.dtype),
        values,
        agreed(first.encoding, second.encoding),
        agreed(first.classes, second.classes),
        first.span,
        first.scalings if factors[0] == factors[1] else (),
        _either_join(first, second),
        rows if isinstance(rows, int) and isinstance(shape, Unknown) else UNKNOWN,
        first.mixed and second.mixed,
        Trail(
            first.trail.predicted and second.trail.predicted,
            first.trail.shuffled and second.trail.shuffled,
            first.trail.grown or second.trail.grown,
            first.trail.widened or second.trail.widened,
        ),
    )


def _either_join(first: Array, second: Array) -> Join | None:
    if first.join and second.join:
        parts = agreed(first.join.parts, second.join.parts)
        rows_each = agreed(first.join.rows_each, second.join.rows_each)
        return replace(first.join, parts=parts, rows_each=rows_each)
    # A loop that grows a batch tests in each round whether it is the first.
    return next((each.join for each in (first, second) if each.join and each.trail.grown), None)


def trail_of(arrays: Sequence[Array]) -> Trail:
    trails = [array.trail for array in arrays]
    return Trail(
        next((each.predicted for each in trails if each.predicted), None),
        next((each.shuffled for each in trails if each.shuffled), None),
        next((each.grown for each in trails if each.grown), None),
        any(each.widened for each in trails),
    )


def together(arrays: Sequence[Array], shape: Maybe[Shape], dtype: Maybe[str]) -> Array:
    """An array that holds the rows of all of them."""
    like = arrays[0]
    for array in arrays[1:]:
        like = either(like, array)
    values = hull([array.values for array in arrays])
    return replace(
        like,
        shape=shape,
        dtype=dtype,
        values=values,
        classes=like.classes if like.values == values else UNKNOWN,
        join=None,
        first_axis=UNKNOWN,
        trail=trail_of(arrays),
    )
