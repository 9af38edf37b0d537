"""NumPy's functions that rearrange, repeat or cut one array."""

from itertools import pairwise

from kerlint.model.columns import Order
from kerlint.model.copying import replace
from kerlint.model.data import Array, Range
from kerlint.model.shape import Shape, differ
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ...python.runtime import Runtime
from ...python.values.base import AbstractSequence, Arguments
from ...python.values.lists import ListValue
from ...python.values.unknowns import is_integer
from ...syntax.idioms import starts_with_one
from ..arrays import algebra, picking, rows
from ..arrays.arguments import family, op_shape, op_shapes, shape_of, size_of
from ..arrays.describing import described, items_of
from ..arrays.values import ArrayValue, like, made, viewed
from ..registry import function, model_of


def _by_spec(vm: Runtime, op: str, given: Arguments) -> tuple[object, Array, Maybe[Shape]]:
    """The first argument, what is known of it, and the shape of the result."""
    value = given.get(0, "a", UNKNOWN)
    array = described(vm, value)
    keywords = {name: each for name, each in given.keywords.items() if name != "a"}
    shape = (
        op_shape(vm, op, array, *given.positional[1:], **keywords) if given.complete else UNKNOWN
    )
    return value, array, shape


@function("numpy.reshape")
def _reshape(
    vm: Runtime, a: object, shape: object = UNKNOWN, order: object = "C", newshape: object = None
) -> object:
    array, wanted = described(vm, a), shape if newshape is None else newshape
    array = array if order == "C" else algebra.plain(array)
    sizes = op_shape(vm, "reshape", array, wanted)
    result = algebra.reshaped(array, sizes)
    if isinstance(sizes, Unknown) and starts_with_one(vm.site):
        result = algebra.with_rows(result, 1)
    if isinstance(sizes, tuple) and sizes[1:] and array.join and _keeps_rows(vm, array, wanted):
        result = replace(result, join=array.join)
    return viewed(vm, a, result)


def _keeps_rows(vm: Runtime, array: Array, wanted: object) -> bool:
    """Where nothing else is known, `(-1, ...)` is taken to give each row its shape."""
    sizes = vm.elements(wanted)
    return isinstance(array.shape, Unknown) and isinstance(sizes, tuple) and sizes[:1] == (-1,)


@function("numpy.ndarray.reshape")
def reshape_method(vm: Runtime, a: object, *shape: object, order: object = "C") -> object:
    if not vm.arguments.complete:  # `reshape(1, *image.shape)`
        return viewed(
            vm,
            a,
            algebra.with_rows(
                algebra.reshaped(described(vm, a), UNKNOWN), size_of((*shape, None)[0])
            ),
        )
    return _reshape(vm, a, shape[0] if len(shape) == 1 else shape, order)


@function("numpy.ravel", "numpy.ndarray.flatten")
def _ravel(vm: Runtime, a: object, order: object = "C") -> object:
    return _reshape(vm, a, -1)


@function("numpy.expand_dims")
def _expand_dims(vm: Runtime, a: object, axis: object) -> object:
    array = described(vm, a)
    result = algebra.reshaped(algebra.widened(array), op_shape(vm, "expand_dims", array, axis))
    if axis == 0 and isinstance(result.shape, Unknown):
        result = algebra.with_rows(result, 1)
    elif isinstance(axis, int) and axis != 0:
        result = replace(result, join=array.join, first_axis=array.first_axis)
    return viewed(vm, a, result)


@family("numpy.", {"squeeze": "squeeze"})
def _squeeze(op: str, vm: Runtime, given: Arguments) -> object:
    value, array, shape = _by_spec(vm, op, given)
    if (
        isinstance(array.shape, tuple)
        and len(given.values) == 1
        and isinstance(array.rows, Unknown)
    ):
        shape = op_shape(vm, op, algebra.with_rows(array, None))  # rows are taken to be several
    return viewed(vm, value, algebra.reshaped(array, shape))


@family("numpy.", {name: name for name in ("transpose", "swapaxes", "moveaxis")})
def _move_axes(op: str, vm: Runtime, given: Arguments) -> object:
    value, array, shape = _by_spec(vm, op, given)
    if array.encoding in ("one-hot", "multi-label"):
        array = algebra.unsorted(array)
    result = algebra.reshaped(algebra.plain(array), shape)
    return viewed(vm, value, replace(result, mixed=array.mixed and array.encoding == "pixels"))


@function("numpy.ndarray.transpose")
def _transpose_method(vm: Runtime, a: object, *axes: object) -> object:
    order = (axes,) if len(axes) > 1 else axes
    given = Arguments((a, *order), complete=vm.arguments.complete)
    return vm.call(model_of("numpy.transpose"), given)


@family("numpy.", {name: name for name in ("tile", "repeat", "broadcast_to")})
def _repeat(op: str, vm: Runtime, given: Arguments) -> object:
    renamed = {"repeats" if name == "reps" else name: v for name, v in given.keywords.items()}
    value, array, shape = _by_spec(vm, op, replace(given, keywords=renamed))
    if (items := items_of(vm, value)) and isinstance(shape, tuple) and shape[1:] == ():
        array = algebra.of_numbers(items * 2, (2 * len(items),), array.dtype, vm.span)
    if op == "repeat" and not is_integer(counts := given.get(1, "repeats")):
        shape = shape if isinstance(shape, Unknown) else (UNKNOWN,) * len(shape)
        if not min(items_of(vm, counts) or (0,)):  # a count of 0 leaves a value out
            array = algebra.unsorted(array)
    result = replace(algebra.reshaped(algebra.plain(array), shape), mixed=False, join=None)
    times = given.get(1, "repeats") if op == "repeat" else None
    if items and type(times) is int and result.encoding == "ids" and len(set(items)) == len(items):
        order = Order(tuple((each, times) for each in items), 0, times * len(items))
        result = replace(result, order=order if times > 1 else None)
    if op == "broadcast_to" and isinstance(value, ArrayValue):  # it takes no memory
        return value.view(vm, result)
    return like(vm, value, result)


@family("numpy.", {"flip fliplr flipud roll": False, "sort": True})
def _reorder(sorts: bool, vm: Runtime, given: Arguments) -> object:
    value = given.get(0, "a", UNKNOWN)
    array = described(vm, value)
    if array.encoding in ("one-hot", "multi-label"):
        array = algebra.unsorted(array)
    if isinstance(array.values, Range):
        array = replace(array, values=replace(array.values, mean=None))
    axis = given.get(1, "axis", -1) if sorts else -1
    result = replace(algebra.plain(array), mixed=False)
    if not isinstance(axis, int):  # `sort` flattens for an axis of `None`
        result = algebra.reshaped(result, op_shape(vm, "cumsum", array, axis))
    return like(vm, value, result)


@family("numpy.", {"pad": "pad"})
def _pad(op: str, vm: Runtime, given: Arguments) -> object:
    value = given.get(0, "array", UNKNOWN)
    array = described(vm, value)
    shape = op_shape(vm, op, array, given.get(1, "pad_width"))
    with_zeros = given.get(None, "constant_values", 0) == 0 and array.encoding == "pixels"
    result = replace(algebra.plain(array), shape=shape, first_axis=UNKNOWN, join=None)
    starts_at_zero = not isinstance(array.values, Unknown) and array.values.low == 0
    result = result if with_zeros and starts_at_zero else algebra.forgotten(result)
    filler = given.get(None, "constant_values", 0)
    constant = given.get(2, "mode", "constant") == "constant"
    if constant and isinstance(filler, (int, float)) and _has_more_steps(array.shape, shape):
        result = replace(result, filler=(filler, vm.span))
    return like(vm, value, result)


def _has_more_steps(before: Maybe[Shape], after: Maybe[Shape]) -> bool:
    """A batch of sequences has grown along its second axis alone."""
    if isinstance(before, Unknown) or isinstance(after, Unknown):
        return False
    return [
        axis for axis, sizes in enumerate(zip(before, after, strict=False)) if differ(*sizes)
    ] == [1]


@function("numpy.delete")
def _delete(vm: Runtime, arr: object, obj: object, axis: object = None) -> object:
    array = described(vm, arr)
    shape: Maybe[Shape] = (UNKNOWN,) if axis is None else UNKNOWN
    if (
        isinstance(array.shape, tuple)
        and isinstance(axis, int)
        and -len(array.shape) <= axis < len(array.shape)
    ):
        if array.aligned and array.shape[1:] == (len(array.columns),) and axis in (1, -1):
            gone = picking.positions(vm, obj, len(array.columns))
            kept = [each for at, each in enumerate(array.columns) if at not in (gone or ())]
            if gone and kept:
                return made(vm, rows.some_columns(array, kept), array)
        dims = list(array.shape)
        size = dims[axis]
        dims[axis] = size - 1 if isinstance(size, int) and isinstance(obj, int) else UNKNOWN
        shape = tuple(dims)
    return made(vm, algebra.reshaped(algebra.unsorted(array), shape), array)


@function("numpy.atleast_2d")
def _atleast_2d(vm: Runtime, a: object) -> object:
    array = described(vm, a)
    shape = (
        array.shape
        if isinstance(array.shape, Unknown)
        else (1, 1)[len(array.shape) :] + array.shape
    )
    return viewed(vm, a, algebra.reshaped(array, shape))


@function("numpy.lib.stride_tricks.sliding_window_view")
def _sliding_windows(vm: Runtime, x: object, window_shape: object, axis: object = None) -> object:
    array = described(vm, x)
    shape: Maybe[Shape] = UNKNOWN
    if (
        isinstance(array.shape, tuple)
        and isinstance(window_shape, int)
        and (axis == 0 or len(array.shape) == 1)
    ):
        count = size_of(vm.binary("-", array.rows, window_shape - 1))
        shape = (count, *array.shape[1:], size_of(window_shape))
    return viewed(vm, x, algebra.reshaped(algebra.unsorted(array), shape))


@function("numpy.resize")
def _resize(vm: Runtime, a: object, new_shape: object) -> object:
    array = described(vm, a)
    return made(vm, algebra.reshaped(algebra.unsorted(array), shape_of(vm, new_shape)), array)


@function("numpy.split", "numpy.array_split")
def _split(vm: Runtime, ary: object, indices_or_sections: object, axis: object = 0) -> object:
    array = described(vm, ary)

    def part(shape: Maybe[Shape]) -> object:
        if axis == 0 and isinstance(shape, tuple):
            return viewed(vm, ary, algebra.some_rows(array, shape[0]))
        return viewed(vm, ary, algebra.reshaped(algebra.unsorted(array), shape))

    cuts = items_of(vm, indices_or_sections)
    if isinstance(ary, ArrayValue) and array.aligned and axis == 1 and cuts:
        ends = pairwise([None, *cuts, None])
        return ListValue(vm, tuple(ary.item(vm, (slice(None), slice(*each))) for each in ends))
    if shapes := op_shapes(vm, "split", array, indices_or_sections, axis):
        vm.spend(len(shapes))
        return ListValue(vm, tuple(map(part, shapes)))
    shape = algebra.with_rows(array, UNKNOWN).shape if axis == 0 else UNKNOWN
    count = indices_or_sections if isinstance(indices_or_sections, int) else UNKNOWN
    return ListValue(vm, AbstractSequence(part(shape), count))
