"""NumPy's functions that make arrays."""

import math

from kerlint.model.copying import replace
from kerlint.model.data import Array, Range
from kerlint.model.shape import ITEM_BYTES, Shape
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ...python.runtime import Runtime
from ...python.values.base import Arguments
from ...python.values.constants import attempt, is_scalar
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownInteger, UnknownValue, is_integer
from ..arrays import algebra
from ..arrays.arguments import dtype_of, family, shape_of, size_of
from ..arrays.arithmetic import is_number
from ..arrays.describing import MOST_ITEMS, described, items_of
from ..arrays.values import ArrayValue, like, made, vector
from ..arrays.views import View
from ..registry import constant, function

for _name, _value in {"newaxis": None, "pi": math.pi, "e": math.e, "inf": math.inf}.items():
    constant(f"numpy.{_name}", _value)

_FILLS = {"zeros": 0, "ones": 1, "empty": 0}  # an empty array is there to be filled, as zeros are


def _filled(vm: Runtime, shape: Maybe[Shape], fill: object, dtype: Maybe[str]) -> Array:
    values = described(vm, fill)
    return algebra.cast(Array(shape, values.dtype, values.values, span=vm.span), dtype)


@family("numpy.", _FILLS | {"ndarray": 0})
def _constant(fill: int, vm: Runtime, given: Arguments) -> object:
    dtype = dtype_of(given.get(1, "dtype"), "float64")
    return made(vm, _filled(vm, shape_of(vm, given.get(0, "shape")), fill, dtype))


@family("numpy.", {f"{name}_like": fill for name, fill in _FILLS.items()})
def _constant_like(fill: int, vm: Runtime, given: Arguments) -> object:
    model = described(vm, given.get(0, "a"))
    shape = model.shape if given.get(4, "shape") is None else UNKNOWN
    return made(vm, _filled(vm, shape, fill, dtype_of(given.get(1, "dtype"), model.dtype)), model)


@function("numpy.full")
def _full(vm: Runtime, shape: object, fill_value: object, dtype: object = None) -> object:
    kind = dtype_of(dtype, described(vm, fill_value).dtype)
    return made(vm, _filled(vm, shape_of(vm, shape), fill_value, kind))


@function("numpy.eye")
def _eye(vm: Runtime, N: object, M: object = None, k: object = 0, dtype: object = None) -> object:
    width = size_of(N if M is None else M)
    matrix = algebra.one_hot(Array((size_of(N),)), width, dtype_of(dtype, "float64"), vm.span)
    return made(vm, matrix if M is None and k == 0 else algebra.forgotten(matrix))


@function("numpy.identity")
def _identity(vm: Runtime, n: object, dtype: object = None) -> object:
    return _eye(vm, n, dtype=dtype)


def converted(vm: Runtime, value: object, dtype: Maybe[str] | None, copy: bool) -> object:
    source = described(vm, value)
    array = source if dtype is None else algebra.cast(source, dtype)
    same = dtype is None or (isinstance(dtype, str) and dtype == source.dtype)
    dtype, items = array.dtype, items_of(vm, value)
    if (
        items is not None
        and not array.columns
        and dtype in ("int32", "int64", "float32", "float64")
    ):
        numbers = tuple(map(int if algebra.is_integer(dtype) else float, items))
        if isinstance(value, ArrayValue) and not copy and same:
            return value
        return vector(vm, numbers, dtype)
    if isinstance(value, ArrayValue) and not copy and not value.tensor and same:
        return value
    if isinstance(value, ArrayValue) and not copy and isinstance(dtype, Unknown):
        return value.view(vm, array)
    if isinstance(value, View) and not isinstance(value, ArrayValue) and not copy:  # a table
        return value.share(ArrayValue(vm, array))
    return made(vm, array, source)


@family("numpy.", {"array copy": True, "asarray asanyarray ascontiguousarray": False})
def _array(copy: bool, vm: Runtime, given: Arguments) -> object:
    if given.get(None, "ndmin", 0) != 0:
        return made(vm, Array(span=vm.span))
    value = given.get(0, "object" if "object" in given.keywords else "a", UNKNOWN)
    dtype = given.get(1, "dtype")
    copy = copy and given.get(None, "copy", True) is True
    return converted(vm, value, None if dtype is None else dtype_of(dtype), copy)


@function("numpy.ndarray.astype", "numpy.astype")
def astype(vm: Runtime, a: object, dtype: object, copy: object = True, **rest: object) -> object:
    return converted(vm, a, dtype_of(dtype), copy is True)


@family("numpy.", {name: name for name in ITEM_BYTES if "complex" not in name} | {"int": "int64"})
def _typed(dtype: str, vm: Runtime, given: Arguments) -> object:
    value = given.get(0, "value", 0)
    if algebra.is_integer(dtype):  # it stays a number, since it may be a size
        if isinstance(value, (int, float)) and algebra.holds(dtype, Range(value, value)):
            return attempt(bool if dtype == "bool" else int, value)
        if isinstance(value, UnknownInteger):
            return value
    return converted(vm, value, dtype, copy=False)


@function("numpy.ndarray.numpy", "numpy.ndarray.toarray", "numpy.ndarray.todense")
def _as_numpy(vm: Runtime, tensor: object) -> object:
    return converted(vm, tensor, None, copy=False)


@function("numpy.ndarray.tolist")
def _as_list(vm: Runtime, a: object) -> object:
    array = described(vm, a)
    if array.shape == ():
        return made(vm, array)
    if array.dtype == "object":  # an array that is made of the list finds its dtype anew
        array = replace(array, dtype=UNKNOWN)
    return ListValue(vm, vm.elements(ArrayValue(vm, array, items_of(vm, a))))


@function("numpy.arange")
def _arange(
    vm: Runtime, start: object = 0, stop: object = None, step: object = 1, dtype: object = None
) -> object:
    if stop is None:
        start, stop = 0, start
    bounds = (start, stop, 1 if step is None else step)
    whole = all(is_integer(each) for each in bounds)
    natural = "int64" if whole else "float64" if all(map(is_scalar, bounds)) else UNKNOWN
    numbers = items_of(vm, bounds)
    if numbers is None or not numbers[2] or not is_number((numbers[1] - numbers[0]) / numbers[2]):
        return made(vm, Array((UNKNOWN,), dtype_of(dtype, natural), span=vm.span))
    count = max(0, math.ceil((numbers[1] - numbers[0]) / numbers[2]))
    return _steps(vm, numbers[0], numbers[2], count, natural, dtype)


@function("numpy.linspace")
def _linspace(
    vm: Runtime,
    start: object,
    stop: object,
    num: object = 50,
    endpoint: object = True,
    *,
    dtype: object = None,
) -> object:
    ends, count = items_of(vm, (start, stop)), size_of(num)
    if ends is None or not isinstance(count, int) or not isinstance(endpoint, bool):
        plain = all(described(vm, end).shape == () for end in (start, stop))
        return made(vm, Array((count,) if plain else UNKNOWN, dtype_of(dtype, "float64")))
    step = (ends[1] - ends[0]) / max(count - endpoint, 1)
    return _steps(vm, float(ends[0]), step, count, "float64", dtype)


def _steps(
    vm: Runtime, first: float, step: float, count: int, natural: Maybe[str], dtype: object
) -> object:
    if count <= MOST_ITEMS:
        vm.spend(count // 10)
        result: object = vector(vm, tuple(first + step * index for index in range(count)), natural)
    else:
        low, high = sorted((first, first + step * (count - 1)))
        array = Array((size_of(count),), natural, Range(low, high), span=vm.span)
        result = made(vm, replace(array, encoding="continuous") if step % 1 else array)
    return result if dtype is None else converted(vm, result, dtype_of(dtype), copy=False)


@family("numpy.", {"fromfile frombuffer fromstring": None})
def _load(_: None, vm: Runtime, given: Arguments) -> object:
    return ArrayValue(vm, Array(span=vm.span))


@function("numpy.shape")
def _shape(vm: Runtime, a: object) -> object:
    return ArrayValue(vm, described(vm, a)).get_shape(vm)


@function("numpy.ndim")
def _ndim(vm: Runtime, a: object) -> object:
    return ArrayValue(vm, described(vm, a)).get_ndim(vm)


@family(
    "numpy.",
    {"copyto put place putmask put_along_axis fill_diagonal nditer": None,
     "add.at subtract.at multiply.at minimum.at maximum.at": None},
)  # fmt: skip
def _write(_: None, vm: Runtime, given: Arguments) -> object:
    vm.taint(given.values)
    return UnknownValue(harmless=True)


@function("numpy.ndarray.sort")
def _sort_in_place(vm: Runtime, a: object, axis: object = -1, **how: object) -> None:
    if isinstance(a, ArrayValue):
        a.overwrite(vm, replace(algebra.unsorted(a.array), mixed=False))


@function("numpy.ndarray.resize")
def _resize_in_place(vm: Runtime, a: object, *shape: object, **how: object) -> None:
    if isinstance(a, ArrayValue):
        sizes = UNKNOWN if vm.arguments.starred else shape[0] if len(shape) == 1 else shape
        a.overwrite(vm, Array(shape_of(vm, sizes), a.array.dtype))


@function("numpy.ndarray.copy", "numpy.ndarray.__copy__")
def _copy(vm: Runtime, a: object, order: object = None) -> object:
    return converted(vm, a, None, copy=True) if items_of(vm, a) else like(vm, a, described(vm, a))
