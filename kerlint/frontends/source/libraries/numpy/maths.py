"""NumPy's functions on values: element by element, and over an axis."""

import math
from collections.abc import Callable, Sequence

from kerlint.model.copying import replace
from kerlint.model.data import Array, Range, Trail
from kerlint.model.shape import Shape, broadcast
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ...python.runtime import Runtime
from ...python.values.base import Arguments
from ...python.values.constants import attempt
from ...python.values.unknowns import UnknownInteger, UnknownValue
from ..arrays import algebra, arithmetic, extremes, tracking
from ..arrays.arguments import family, op_shape
from ..arrays.choices import note_argmax
from ..arrays.describing import MOST_ITEMS, ArrayLike, described, is_unknown, items_of
from ..arrays.samples import class_ids, has_every_class
from ..arrays.values import ArrayValue, like, made, operate, vector
from ..arrays.views import note_tested_for_gaps
from ..registry import function

OPERATORS = {
    "add": "+", "subtract": "-", "multiply": "*", "divide true_divide": "/", "floor_divide": "//",
    "mod": "%", "power pow": "**", "matmul": "@", "equal": "==", "not_equal": "!=", "less": "<",
    "less_equal": "<=", "greater": ">", "greater_equal": ">=",
}  # fmt: skip
_Function = Callable[[float], float]
_RISING: dict[str, _Function] = {
    "sqrt": math.sqrt, "exp": math.exp, "log": math.log, "log2": math.log2, "log10": math.log10,
    "log1p": math.log1p, "expm1": math.expm1, "tanh": math.tanh, "arctan": math.atan,
}  # fmt: skip
_ROUNDING: dict[str, _Function] = {
    "ceil": math.ceil,
    "floor": math.floor,
    "rint round around": round,
}
_NO_ROWS = Trail(widened=True)
_WAVES: dict[str, _Function] = {"sin": math.sin, "cos": math.cos}


def _operand(vm: Runtime, given: Arguments, out_at: int | None = 1) -> object:
    """The first argument; unknown if the result is written to `out`."""
    if (out := given.get(out_at, "out")) is not None:
        vm.taint(out)
        return UNKNOWN
    return given.get(0, "a", UNKNOWN)


def _result(vm: Runtime, value: object, array: Array) -> object:
    """A function of something unknown is as likely a number as an array."""
    if is_unknown(value) and isinstance(array.shape, Unknown):
        return vm.unknown("arithmetic on a value that is not known", value)
    return (isinstance(value, ArrayLike) and value.same_kind(vm, array)) or like(vm, value, array)


@family("numpy.", OPERATORS | {"dot": "@"})
def _operator(symbol: str, vm: Runtime, given: Arguments) -> object:
    left, right = _operand(vm, given, 2), given.get(1, "b", UNKNOWN)
    if symbol == "@" and () in (described(vm, left).shape, described(vm, right).shape):
        symbol = "*"
    result = operate(vm, symbol, left, right)
    return UnknownValue() if result is NotImplemented else result


@family("numpy.", {name: name for name in _RISING})
def _rising(name: str, vm: Runtime, given: Arguments) -> object:
    value, compute = _operand(vm, given), _RISING[name]
    if isinstance(value, (int, float)):
        return attempt(compute, value)
    array = described(vm, value)
    dtype = array.dtype if array.dtype in ("float32", "float64") else UNKNOWN
    result = replace(
        algebra.forgotten(array),
        dtype="float64" if array.dtype in ("int32", "int64") else dtype,
        values=arithmetic.monotone(array.values, compute),
        encoding="continuous" if array.encoding == "continuous" else UNKNOWN,
        mixed=array.mixed,
    )
    plain = given.complete and not given.keywords
    return _result(vm, value, tracking.applied(name, array, result, vm.span) if plain else result)


@family("numpy.", {name: name for name in ("isnan", "isinf", "isfinite")})
def _is_gap(name: str, vm: Runtime, given: Arguments) -> object:
    note_tested_for_gaps(vm, _operand(vm, given))
    return vm.unknown_call(f"numpy.{name}(), which kerlint does not know", given, harmless=True)


@family("numpy.", _WAVES)
def _wave(compute: _Function, vm: Runtime, given: Arguments) -> object:
    value = _operand(vm, given)
    if isinstance(value, (int, float)):
        return attempt(compute, value)
    array = described(vm, value)
    if (items := items_of(vm, value)) and array.dtype in ("int64", "float64"):
        vm.spend(len(items) // 10)
        return vector(vm, tuple(map(compute, items)), "float64")
    ends = array.values
    smooth = array.encoding == "continuous"
    turns = smooth and isinstance(ends, Range) and ends.reached and ends.high - ends.low > 6.2
    result = replace(
        algebra.forgotten(array),
        dtype="float64" if array.dtype in ("int32", "int64", "float64") else UNKNOWN,
        values=Range(-1, 1, turns and algebra.fair_sample(array.rows, UNKNOWN)),
        encoding="continuous" if smooth else UNKNOWN,
    )
    return _result(vm, value, result)


@family("numpy.", _ROUNDING)
def _rounded(compute: _Function, vm: Runtime, given: Arguments) -> object:
    value, decimals = _operand(vm, given, 2), given.get(1, "decimals", 0)
    if isinstance(value, (int, float)) and decimals == 0:
        whole = attempt(compute, value)
        return attempt(type(value), whole) if isinstance(whole, int) else whole
    array = described(vm, value)
    if array.dtype == "bool":
        array = replace(array, dtype=UNKNOWN)
    if algebra.is_integer(array.dtype) and decimals == 0:
        return _result(vm, value, array)
    values = arithmetic.monotone(algebra.bound(array.values), compute) if decimals == 0 else UNKNOWN
    return _result(vm, value, replace(algebra.forgotten(array), values=values))


@family("numpy.", {"abs absolute fabs": abs, "square": lambda value: value * value})
def _unsigned(compute: _Function, vm: Runtime, given: Arguments) -> object:
    value = _operand(vm, given)
    if isinstance(value, (int, float)):
        return attempt(compute, value)
    array = described(vm, value)
    result = replace(algebra.forgotten(array), values=Range(0, math.inf, reached=False))
    if array.encoding == "continuous":
        result = replace(result, encoding="continuous")
    return _result(
        vm, value, algebra.forgotten(array) if algebra.is_integer(array.dtype) else result
    )


@family("numpy.", {"nan_to_num": True, "sign negative": False})
def _same_shape(takes_copy: bool, vm: Runtime, given: Arguments) -> object:
    value = _operand(vm, given, None if takes_copy else 1)
    if takes_copy and given.get(1, "copy", True) is not True:
        vm.taint(value)
    return _result(vm, value, algebra.forgotten(described(vm, value)))


@family("numpy.", {"clip": None})
def _clip(_: None, vm: Runtime, given: Arguments) -> object:
    value = _operand(vm, given, 3)
    array = described(vm, value)
    low, high = (
        given.get(at, f"a_{end}", given.get(None, end)) for at, end in ((1, "min"), (2, "max"))
    )
    ends = items_of(vm, (low, high))
    if ends is None or isinstance(value, (int, float)):
        return UnknownValue() if array.shape == () else _result(vm, value, algebra.forgotten(array))
    if algebra.is_integer(array.dtype) and (array.dtype == "bool" or float in map(type, ends)):
        array = replace(array, dtype="float64" if float in map(type, ends) else "int64")
    values = array.values
    if isinstance(values, Range) and ends[0] <= values.low and values.high <= ends[1]:
        return _result(vm, value, array)
    clipped = replace(algebra.forgotten(array), values=Range(ends[0], ends[1], False))
    return _result(vm, value, clipped)


def _broadcast(arrays: Sequence[Array]) -> Maybe[Shape]:
    shape: Maybe[Shape] | None = ()
    for array in arrays:
        shape = broadcast(UNKNOWN if shape is None else shape, array.shape)
    return UNKNOWN if shape is None else shape


@family("numpy.", {"maximum": max, "minimum": min})
def _extreme_of_two(pick: Callable[..., float], vm: Runtime, given: Arguments) -> object:
    pair = (_operand(vm, given, 2), given.get(1, "x2", UNKNOWN))
    if numbers := items_of(vm, pair):
        return pick(numbers)
    return _result(vm, pair[0], Array(_broadcast([described(vm, each) for each in pair])))


@function("numpy.where")
def _where(vm: Runtime, condition: object, x: object = None, y: object = None) -> object:
    if x is None:
        return UnknownValue(harmless=True)
    test, *options = (described(vm, each) for each in (condition, x, y))
    values = algebra.bound(algebra.hull([each.values for each in options]))
    dtype = arithmetic.common_dtype(options)
    if items_of(vm, (x, y)) is None:  # a number takes the type of the array beside it
        dtype, values = UNKNOWN, UNKNOWN
    if (x, y) in ((0, 1), (1, 0)) and test.dtype == "bool":
        result = replace(test, dtype=dtype)
    else:
        result = Array(_broadcast([test, *options]), dtype, values, span=vm.span, trail=test.trail)
    given = [
        each if isinstance(each, (str, int, float)) else described(vm, each) for each in (x, y)
    ]
    return made(vm, tracking.chosen(test, given, result), test)


def _mean(numbers: Sequence[float]) -> float:
    return sum(numbers) / len(numbers)


def _reduced(vm: Runtime, array: Array, given: Arguments) -> Maybe[Shape]:
    """Where `keepdims` stands differs from function to function."""
    keep = given.get(None, "keepdims", False) if len(given.positional) < 4 else UNKNOWN
    return op_shape(vm, "sum", array, given.get(1, "axis"), keep)


@family(
    "numpy.",
    {"sum": sum, "prod product": math.prod, "mean": _mean, "max amax": max, "min amin": min,
     "std var median average": None},
)  # fmt: skip
def _reduce(compute: Callable[..., float] | None, vm: Runtime, given: Arguments) -> object:
    value = _operand(vm, given, None)
    array = described(vm, value)
    shape, items = _reduced(vm, array, given), items_of(vm, value)
    if shape == () and compute and items is not None:
        return attempt(compute, items)
    if shape == () and isinstance(value, (int, float)) and compute:
        return value
    values, keeps = array.values, compute in (max, min)
    if (
        shape == ()
        and compute
        and (known := extremes.statistic(array, compute.__name__)) is not None
    ):
        return known
    if shape == () and keeps and isinstance(values, Range):
        raw = array.encoding == "pixels" and values == algebra.PIXELS and array.mixed
        if algebra.exact_ends(array) or (raw and algebra.fair_sample(array.rows, UNKNOWN)):
            end = values.high if compute is max else values.low
            return int(end) if algebra.is_integer(array.dtype) else float(end)
    if shape == () and compute is math.prod and isinstance(value, tuple):
        return UnknownInteger()
    smooth = array.encoding == "continuous"
    values = algebra.bound(values) if keeps or compute is _mean else UNKNOWN
    width = array.shape[-1] if isinstance(array.shape, tuple) and len(array.shape) == 2 else None
    if (
        smooth
        and compute is sum
        and given.get(1, "axis") in (1, -1)
        and isinstance(width, int)
        and width <= MOST_ITEMS
    ):
        values = arithmetic.weighted_sum(array.values, (1,) * width)
    for_each_column = given.get(1, "axis") == 0 and shape != () and not array.trail.predicted
    result = Array(
        shape,
        array.dtype if keeps or array.dtype in ("float32", "float64") else UNKNOWN,
        values,
        "continuous" if smooth else UNKNOWN,
        span=vm.span,
        trail=replace(array.trail, widened=array.trail.widened or for_each_column),
    )
    if shape == () and compute is max and isinstance(value, ArrayLike):
        return extremes.maximum(vm, value, result)
    return _result(vm, value, result)


@family("numpy.", {"argmax": True, "argmin": False})
def _position(largest: bool, vm: Runtime, given: Arguments) -> object:
    value = _operand(vm, given, 2)
    array, axis = described(vm, value), given.get(1, "axis")
    if largest:
        note_argmax(vm, array, axis)
    if axis is None and isinstance(array.shape, tuple) and len(array.shape) == 1:
        axis = 0
    source = array if largest else algebra.forgotten(array)
    result = algebra.positions(source, _reduced(vm, array, given), axis, vm.span)
    return ArrayValue(vm, result) if array.trail.predicted else made(vm, result)


@family("numpy.", {"cumsum": "cumsum", "diff": "diff"})
def _running(op: str, vm: Runtime, given: Arguments) -> object:
    value = _operand(vm, given, None)
    array = described(vm, value)
    plain = given.complete and given.keywords.keys() <= {"axis", "n"}
    shape = op_shape(vm, op, array, *given.positional[1:], **given.keywords) if plain else UNKNOWN
    smooth = array.encoding == "continuous"
    result = Array(shape, array.dtype if smooth and plain else UNKNOWN, span=vm.span)
    return _result(vm, value, replace(result, encoding="continuous") if smooth else result)


@function("numpy.digitize")
def _digitize(vm: Runtime, x: object, bins: object, right: object = False) -> object:
    array, count = described(vm, x), vm.length(bins)
    values = Range(0, count if isinstance(count, int) else math.inf, reached=False)
    return _result(vm, x, Array(array.shape, "int64", values, "ids", span=vm.span))


@function("numpy.unique")
def _unique(vm: Runtime, ar: object, **options: object) -> object:
    array = described(vm, ar)
    if options == {"return_inverse": True} and array.shape == (array.rows,):
        # Among objects, NaN upsets the sorting.
        ids = array if has_every_class(array) else algebra.forgotten(array)
        return _unique(vm, ar), ArrayValue(vm, class_ids(ids, ids, vm.span))
    if options == {"return_counts": True}:
        return _unique(vm, ar), UnknownValue(harmless=True)
    if options:
        return UnknownValue(harmless=True)
    if (items := items_of(vm, ar)) is not None:
        return vector(vm, tuple(sorted(set(items))), array.dtype)
    if array.aligned and len(array.columns) == 1 and isinstance(array.classes, int):
        return extremes.Distinct(vm, array.columns[0], array.columns[0].levels)
    if ends := algebra.exact_ends(array):
        if ends[1] - ends[0] < 1000:
            return vector(vm, tuple(range(ends[0], ends[1] + 1)), array.dtype)
        return made(vm, Array((array.classes,), array.dtype, array.values, span=vm.span))
    result = Array((UNKNOWN,), array.dtype, array.values, span=vm.span, trail=_NO_ROWS)
    return made(vm, replace(result, highest=array.highest))
