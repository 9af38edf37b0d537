"""What is still known of an array once it is rearranged, cut, cast or mixed up with another."""

import math
from collections import Counter
from collections.abc import Callable, Sequence

from kerlint.model import shape as shapes
from kerlint.model.columns import Column, Lineage, Order
from kerlint.model.copying import replace
from kerlint.model.data import Array, Encoding, Join, Range, Trail
from kerlint.model.shape import Dim, Shape
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown, agreed

from . import columns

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
    values = Range(1, 1) if width == 1 else UNIT
    hot = Array(
        shape, dtype, values, "one-hot", width, span, (), ids.join, ids.first_axis, mixed, ids.trail
    )
    if ids.column is None and ids.order is None:
        return hot
    # A column that stands for all of the new ones, and is aligned with none of them.
    source = ids.column and replace(columns.changed(ids.column), classes=ids.column.classes)
    kept = (source,) if source and width != 1 else ()
    return replace(hot, columns=kept, order=None if ids.mixed else ids.order, lineage=ids.lineage)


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
    marked = (isinstance(c.values, Range) and c.values.attained[1] == 1 for c in array.columns)
    drawn = array.mixed and fair_sample(array.rows, width)
    full = encoded and (drawn or (array.aligned and all(marked)))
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
    order = Order.of(numbers) if encoding == "ids" and shape[1:] in ((), (1,)) else None
    return Array(shape, dtype, values, encoding, classes, span, order=order)


def plain(array: Array) -> Array:
    """Without what is known of its columns and of their rows."""
    if array.columns or array.lineage or array.order or array.highest:
        return replace(array, columns=(), highest=None, order=None, lineage=None)
    return array


def restated(array: Array, kept: Sequence[Column]) -> Array:
    """With these columns. If they are aligned, they tell its values."""
    if not kept and not array.columns:
        return array
    array = replace(array, columns=tuple(kept))
    if not array.aligned or array.encoding == "pixels":
        return array
    if len(kept) == 1:
        (only,) = kept
        return replace(
            array,
            values=_values_of(only),
            encoding=only.encoding,
            classes=only.classes,
            highest=only.highest,
            order=only.order,
        )
    if array.encoding == "one-hot":
        return array
    values, cells = hull(list(map(_values_of, kept))), [c.cells for c in kept if c.cells]
    encoding: Maybe[Encoding] = UNKNOWN
    if all(each.encoding == "continuous" for each in kept):
        encoding = "continuous"
    elif len(cells) == len(kept) and values == UNIT and all(each.are_marks for each in cells):
        encoding = cells[0].marks_with(cells[1:])
    classes = len(kept) if encoding == "one-hot" else UNKNOWN
    return replace(array, values=values, encoding=encoding, classes=classes, highest=None)


def _values_of(column: Column) -> Maybe[Range]:
    """A column's range leaves out its NaN, which an array may later cast to any whole number."""
    if column.non_finite and isinstance(column.values, Range):
        return Range(-math.inf, math.inf, False, column.values.attained)
    return column.values


def _unpaired(array: Array, change: Callable[[Column], Column]) -> Array:
    """Its rows are no longer known to be those of any other array."""
    if not (array.columns or array.lineage or array.order):
        return array
    kept = tuple(map(change, array.columns))
    return replace(array, columns=kept, order=None, lineage=_relinked(array.lineage))


def reordered(array: Array) -> Array:
    """All of its rows, in an order that is not known."""
    return _unpaired(array, lambda each: columns.drawn(each, 1.0, fair=True))


def thinned(array: Array) -> Array:
    """As `filtered`, for what is known of its columns alone."""
    array = _unpaired(array, columns.thinned)
    return replace(array, highest=None) if array.highest else array


def reshaped(array: Array, shape: Maybe[Shape]) -> Array:
    """The same values in another arrangement."""
    before = array.shape
    if shape is before and isinstance(shape, tuple):
        return array
    row_sizes = [shapes.element_count(_sized(each)[1:]) for each in (before, shape)]
    same_rows = bool(_sized(before) and _sized(shape)) and row_sizes[0] == row_sizes[1]
    both = not isinstance(before, Unknown) and not isinstance(shape, Unknown)
    result = replace(array, shape=shape, first_axis=UNKNOWN, join=array.join if same_rows else None)
    if not same_rows or isinstance(row_sizes[0], Unknown):
        if array.columns and array.encoding != "pixels":  # its extremes may be single cells
            result = replace(result, values=_outer(array.values))
        result = replace(plain(result), highest=array.highest, lineage=_relinked(array.lineage))
    if array.encoding in ("one-hot", "multi-label") and not (
        both and _sized(before)[-1:] == _sized(shape)[-1:]
    ):
        return replace(result, encoding=UNKNOWN, classes=UNKNOWN)
    return result


def _outer(values: Maybe[Range]) -> Maybe[Range]:
    """Not reached, so that a part of the rows is not said to come near its ends."""
    return (
        values
        if isinstance(values, Unknown)
        else Range(values.low, values.high, False, values.attained)
    )


def _relinked(lineage: Lineage | None) -> Lineage | None:
    return lineage and replace(lineage, rows=object())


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
    if array.dtype == "object" and array.columns and shape in ((), UNKNOWN):
        result = replace(result, dtype=UNKNOWN)  # a cell has a type of its own
    if array.columns or array.order:  # a loop may use each row with any other
        kept = tuple(replace(each, cells=None, order=None) for each in array.columns)
        result = replace(result, columns=kept, order=None)
    if shape == () and array.encoding in ("one-hot", "multi-label"):
        return unsorted(result)
    return result


def some_rows(array: Array, rows: Dim, at_random: bool = False) -> Array:
    """A run of its rows, or a random choice of them."""
    result = replace(with_rows(array, rows), mixed=array.mixed or at_random)
    if isinstance(rows, int) and rows == array.rows:
        return reordered(result)
    if array.encoding == "pixels":
        return thinned(result)
    if not result.mixed:
        return filtered(result)
    result = thinned(result)
    if array.encoding in ("one-hot", "multi-label") or fair_sample(rows, array.classes):
        return result
    return replace(result, values=bound(array.values))


def filtered(array: Array) -> Array:
    """Rows that were picked by some rule, which may leave out whole classes."""
    array = thinned(array)
    if array.encoding in ("pixels", "one-hot"):
        return replace(array, mixed=array.mixed and array.encoding == "pixels")
    return replace(array, values=bound(array.values), classes=UNKNOWN, top=None)


def unsorted(array: Array) -> Array:
    """Values that were picked from anywhere in it."""
    if array.encoding in ("one-hot", "multi-label"):
        array = replace(array, encoding=UNKNOWN)
    return filtered(plain(array))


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
    result = _cast(array, dtype)
    if not array.columns or isinstance(dtype, Unknown):
        return result if isinstance(dtype, str) else plain(result)
    if array.encoding == "pixels" != result.encoding:
        return result
    if is_integer(dtype) and not (array.aligned or array.encoding in ("pixels", "one-hot")):
        result = forgotten(result)  # NaN becomes any number
    kept = [columns.cast(each, dtype) for each in array.columns]
    return restated(replace(result, lineage=array.lineage), kept)


def _cast(array: Array, dtype: Maybe[str]) -> Array:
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
        lineage=_either_lineage(first.lineage, second.lineage),
    )


def _either_lineage(first: Lineage | None, second: Lineage | None) -> Lineage | None:
    if not (first and second and (first.root, first.steps) == (second.root, second.steps)):
        return None
    return first if first.rows == second.rows else _relinked(first)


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
        plain(like),
        shape=shape,
        dtype=dtype,
        values=values,
        classes=like.classes if like.values == values else UNKNOWN,
        join=None,
        first_axis=UNKNOWN,
        trail=trail_of(arrays),
        lineage=_relinked(like.lineage),
    )
