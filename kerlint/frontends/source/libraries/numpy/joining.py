"""NumPy's functions that join arrays, and what they show of how a batch is put together."""

from collections.abc import Sequence

from kerlint.layers.ops.arguments import spliced
from kerlint.model.columns import Order
from kerlint.model.copying import replace
from kerlint.model.data import Array, Join, Range
from kerlint.model.records import dataclass
from kerlint.model.shape import Shape, total
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ...python.runtime import Runtime
from ...python.values.base import AbstractSequence, Value
from ...python.values.classes import Instance
from ...python.values.unknowns import UnknownValue
from ...syntax.accumulation import Accumulation, accumulation
from ...syntax.idioms import divides_a_number
from ...syntax.site import Site
from ..arrays import algebra, tracking
from ..arrays.arguments import op_shape, size_of
from ..arrays.arithmetic import common_dtype
from ..arrays.describing import described
from ..arrays.values import made
from ..registry import constant, function

_MOST_OPERANDS = 512
_STEPS_TO_READ_A_FUNCTION = 20


def _operands(vm: Runtime, arrays: object) -> tuple[list[Array], Maybe[int]]:
    """The arrays, and how often the list holds each."""
    elements = vm.elements(arrays)
    if isinstance(elements, tuple) and len(elements) > _MOST_OPERANDS:
        elements = vm.summarize(elements)
    if isinstance(elements, AbstractSequence):
        like = described(vm, elements.like)
        if isinstance(elements.count, int):
            return [like], elements.count
        return [algebra.filtered(like)], UNKNOWN
    vm.spend(len(elements))
    return ([_item(vm, each) for each in elements], 1) if elements else ([Array()], UNKNOWN)


def _item(vm: Runtime, value: object) -> Array:
    """Items that one loop made come from one place."""
    array = described(vm, value)
    return (
        replace(array, span=value.gap.span) if type(value) is UnknownValue and value.gap else array
    )


def _joined_shape(arrays: Sequence[Array], times: Maybe[int], axis: object) -> Maybe[Shape]:
    shape = algebra.common_shape(arrays)
    if isinstance(shape, Unknown) or not isinstance(axis, int):
        return UNKNOWN
    if not -len(shape) <= axis < len(shape):
        return UNKNOWN
    lengths = (size_of(a.shape[axis]) if isinstance(a.shape, tuple) else UNKNOWN for a in arrays)
    return spliced(shape, axis % len(shape), _times(total(lengths), times))


def _contents(vm: Runtime, arrays: Sequence[Array], shape: Maybe[Shape], axis: object) -> Array:
    """The values of a join along an axis."""
    filled = [array for array in arrays if array.rows != 0] or arrays
    result = algebra.together(filled, shape, common_dtype(arrays))
    ranges = [array.values for array in filled if isinstance(array.values, Range)]
    constants = {each.low for each in ranges if each.low == each.high}
    if axis in (1, -1) and isinstance(shape, tuple) and len(shape) == 2 and arrays[0].columns:
        return tracking.joined(arrays, replace(result, encoding=UNKNOWN, classes=UNKNOWN))
    if axis != 0 and result.encoding in ("one-hot", "multi-label", "ids"):
        return replace(result, encoding=UNKNOWN, classes=UNKNOWN)
    if axis == 0 and len(constants) == len(filled) > 1 and constants == set(range(len(filled))):
        flat = isinstance(shape, tuple) and shape[1:] in ((), (1,))
        if flat:  # np.zeros(50), np.ones(50)
            result = replace(result, encoding="ids", classes=len(constants), span=vm.span)
            counts = [each.rows for each in filled if isinstance(each.rows, int)]
            runs = tuple(zip((each.low for each in ranges), counts, strict=False))
            whole = sum(counts) == result.rows and min(counts) > 1
            return replace(result, order=Order(runs, 0, sum(counts))) if whole else result
    return result


def _join(
    vm: Runtime,
    arrays: list[Array],
    times: Maybe[int],
    axis: object,
    of_vectors: bool = False,
    pair: bool = False,
) -> object:
    """With `pair`, the call has the two arrays as two arguments."""
    result = _contents(vm, arrays, _joined_shape(arrays, times, axis), axis)
    listed = _operands_written(vm.site, pair)
    growth = accumulation(vm.site, listed) if listed and vm.loops else None
    if growth:
        result = replace(result, trail=replace(result.trail, grown=vm.span))
    if axis == 0 and (growth or (listed is None and len({each.span for each in arrays}) == 1)):
        items = [array for at, array in enumerate(arrays) if not growth or at != growth.carried]
        rows = {array.rows if isinstance(array.rows, int) else UNKNOWN for array in items}
        rows_each = rows.pop() if len(rows) == 1 else UNKNOWN
        parts = (
            _grown_parts(vm, growth, arrays[growth.carried])
            if growth
            else _times(len(arrays), times)
        )
        if isinstance(result.rows, int) and isinstance(rows_each, int) and rows_each:
            parts = result.rows // rows_each
        vm.spend(_STEPS_TO_READ_A_FUNCTION)
        if not any(each.trail.widened for each in items) and not _counts_rows(vm, parts, rows_each):
            result = replace(result, join=Join(parts, rows_each, vm.span, of_vectors=of_vectors))
    return made(vm, result, *arrays)


def _times(count: Maybe[int], times: Maybe[int]) -> Maybe[int]:
    return size_of(count * times) if isinstance(count, int) and isinstance(times, int) else UNKNOWN


def _operands_written(site: Site, pair: bool) -> list[Site] | None:
    """The operands, where the call names each of them rather than a list that a loop filled."""
    if pair and site.is_call:
        return list(filter(None, map(site.argument, (0, 1))))
    first = site.argument(0, "arrays", "tup", "values")
    return first.items if first else None


def _grown_parts(vm: Runtime, growth: Accumulation, carried: Array) -> Maybe[int]:
    """How many items the array holds once the loop has ended."""
    rounds = vm.loops[-1].rounds
    if not growth.regular or not isinstance(rounds, int):
        return UNKNOWN
    if carried.join and carried.join.span == vm.span:  # an earlier round has worked it out
        return carried.join.parts
    empty = carried.rows == 0 or (carried.join is not None and carried.join.parts == 0)
    return rounds if growth.guarded or empty else rounds + 1


def _counts_rows(vm: Runtime, parts: Maybe[int], rows_each: Maybe[int]) -> bool:
    """Whether the code around the join holds the total of the rows, or shares a number out."""
    frame, rows = vm.frame, _times(parts, rows_each)
    held = [value for _, value in frame.variables()]
    held += frame.receiver.attributes.values() if isinstance(frame.receiver, Instance) else ()
    divides = frame.function is not None and divides_a_number(frame.function.site)
    return divides or any(type(each) is int and each == rows for each in held)


@function("numpy.concatenate", "numpy.concat")
def concatenate(vm: Runtime, arrays: object, axis: object = 0, *, dtype: object = None) -> object:
    if dtype is not None or axis is None:
        return made(vm, Array(span=vm.span))
    return _join(vm, *_operands(vm, arrays), axis)


@function("numpy.append")
def _append(vm: Runtime, arr: object, values: object, axis: object = None) -> object:
    arrays = [described(vm, each) for each in (arr, values)]
    if axis is not None:
        return _join(vm, arrays, 1, axis, pair=True)
    flat = [algebra.reshaped(array, op_shape(vm, "ravel", array)) for array in arrays]
    return _join(vm, flat, 1, -1, pair=True)


@function("numpy.vstack", "numpy.row_stack")
def _vstack(vm: Runtime, tup: object) -> object:
    arrays, times = _operands(vm, tup)
    rows = [algebra.stacked(each, 1) if _rank(each) == 1 else each for each in arrays]
    return _join(vm, rows, times, 0, of_vectors=max(map(_rank, arrays)) < 0)


@function("numpy.hstack")
def _hstack(vm: Runtime, tup: object) -> object:
    arrays, times = _operands(vm, tup)
    rank = max(map(_rank, arrays))
    return _join(vm, arrays, times, UNKNOWN if rank < 1 else min(rank - 1, 1))


@function("numpy.column_stack")
def _column_stack(vm: Runtime, tup: object) -> object:
    arrays, times = _operands(vm, tup)
    return _join(vm, list(map(_as_columns, arrays)), times, 1)


@function("numpy.dstack")
def _dstack(vm: Runtime, tup: object) -> object:
    arrays, times = _operands(vm, tup)
    planes = [
        algebra.reshaped(a, (*a.shape, 1)) if isinstance(a.shape, tuple) and _rank(a) == 2 else a
        for a in arrays
    ]
    return _join(vm, planes, times, 2)


@function("numpy.stack")
def stack(vm: Runtime, arrays: object, axis: object = 0) -> object:
    array = described(vm, arrays)
    array = algebra.stacked(algebra.row_of(array), array.rows)
    array = array if axis == 0 else algebra.plain(array)
    if axis == 0:
        return made(vm, array, algebra.row_of(array))
    shape = op_shape(vm, "moveaxis", array, 0, axis)
    kept = array if array.encoding in ("pixels", "continuous") else algebra.unsorted(array)
    return (
        made(vm, algebra.reshaped(kept, shape))
        if not isinstance(arrays, UnknownValue)
        else made(vm, Array())
    )


def _rank(array: Array) -> int:
    return -1 if isinstance(array.shape, Unknown) else len(array.shape)


@dataclass(eq=False)
class _Joiner(Value):
    """`np.r_` and `np.c_`."""

    axis: int

    def item(self, vm: Runtime, key: object) -> object:
        arrays = [described(vm, each) for each in key] if isinstance(key, tuple) else []
        if not arrays or any(_rank(array) < 1 for array in arrays):
            return made(vm, Array(span=vm.span))
        if self.axis:
            arrays = list(map(_as_columns, arrays))
        return made(
            vm, _contents(vm, arrays, _joined_shape(arrays, 1, self.axis), self.axis), *arrays
        )


def _as_columns(array: Array) -> Array:
    return algebra.reshaped(array, (array.rows, 1)) if _rank(array) == 1 else array


constant("numpy.r_", _Joiner(0))
constant("numpy.c_", _Joiner(-1))
