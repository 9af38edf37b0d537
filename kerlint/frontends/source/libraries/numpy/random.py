"""NumPy's random numbers, from the module and from a generator object."""

import math
from collections.abc import Callable

from kerlint.model.copying import replace
from kerlint.model.data import Array, Range
from kerlint.model.shape import Shape
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ...python.runtime import Runtime
from ...python.values.base import AbstractSequence, Arguments, Value
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownInteger, UnknownValue, is_integer
from ..arrays import algebra
from ..arrays.arguments import dtype_of, family, shape_of, size_of
from ..arrays.describing import described, items_of
from ..arrays.values import ArrayValue, made
from ..registry import function, handler, model_of

_DEVIATIONS = 7  # a normal draw lies further out about once in 400 billion
_DRAWS_FOR_A_DEVIATION = 50
_DRAWS_OF_THE_RAREST = 5


class _Generator(Value):
    def attribute(self, vm: Runtime, name: str) -> object:
        return model_of(f"numpy.random.{name}") or UnknownValue(harmless=True)


@handler("numpy.random.default_rng", "numpy.random.RandomState")
def _generator(vm: Runtime, given: Arguments) -> object:
    return _Generator()


def _drawn(shape: Maybe[Shape], values: Range) -> Maybe[Range]:
    """A few draws need not come near the ends, nor lie on both sides of the mean."""
    fair = algebra.fair_sample(algebra.least_count(shape), UNKNOWN)
    return values if fair else algebra.bound(values)


def uniform(vm: Runtime, shape: Maybe[Shape], low: object, high: object) -> Array:
    ends = items_of(vm, (low, high))
    if ends is None:
        return Array(shape, "float64", encoding="continuous", span=vm.span, mixed=True)
    values = _drawn(shape, Range(min(ends), max(ends), mean=sum(ends) / 2))
    return Array(shape, "float64", values, "continuous", span=vm.span, mixed=True)


def normal(vm: Runtime, shape: Maybe[Shape], mean: object, deviation: object) -> Array:
    array = Array(shape, "float64", encoding="continuous", span=vm.span, mixed=True)
    if (numbers := items_of(vm, (mean, deviation))) is None:
        return array
    middle, spread = numbers[0], abs(numbers[1])
    few = algebra.least_count(shape) < _DRAWS_FOR_A_DEVIATION
    seen = None if few else (middle - spread, middle + spread)
    reach = _DEVIATIONS * spread
    values = Range(middle - reach, middle + reach, False, seen, middle)
    return replace(array, values=_drawn(shape, values))


def integers(
    vm: Runtime, shape: Maybe[Shape], low: object, stop: object, dtype: Maybe[str]
) -> Array:
    if not (isinstance(low, int) and isinstance(stop, int) and -(2**64) < low < stop < 2**64):
        return Array(shape, dtype, span=vm.span, mixed=True)
    count, kinds = algebra.least_count(shape), stop - low
    if low == 0 and stop in (255, 256) and isinstance(shape, tuple) and len(shape) > 2:
        return replace(algebra.pixels(shape, dtype, vm.span), values=Range(0, stop - 1))
    complete = algebra.fair_sample(count, kinds)
    values = Range(low, stop - 1, mean=(low + stop - 1) / 2)
    drawn = values if complete else _drawn(shape, values)
    array = Array(shape, dtype, drawn, span=vm.span, mixed=True)
    if isinstance(shape, Unknown) and low == 0 and stop in (2, 255, 256):
        return array  # its shape would tell ids from pixels, or from rows of several labels
    if (low, stop) == (0, 2) and isinstance(shape, tuple) and len(shape) == 2 and shape[1] != 1:
        return replace(array, encoding="multi-label") if isinstance(shape[1], int) else array
    return (
        replace(array, encoding="ids", classes=kinds if complete else UNKNOWN)
        if low >= 0
        else array
    )


def _size(vm: Runtime, size: object, *parameters: object) -> Maybe[Shape]:
    """Without a size, parameters that are arrays give theirs."""
    if size is None and any(described(vm, each).shape != () for each in parameters):
        return UNKNOWN
    return shape_of(vm, size)


_Draw = Callable[["Runtime", Maybe[Shape], object, object], Array]


@family("numpy.random.", {"rand": uniform, "randn": normal})
def _by_axes(draw: _Draw, vm: Runtime, given: Arguments) -> object:
    shape = shape_of(vm, given.positional) if given.complete else UNKNOWN
    return made(vm, draw(vm, shape, 0, 1))


@family("numpy.random.", {"random random_sample ranf sample": uniform, "standard_normal": normal})
def _standard(draw: _Draw, vm: Runtime, given: Arguments) -> object:
    array = draw(vm, shape_of(vm, given.get(0, "size")), 0, 1)
    return made(vm, replace(array, dtype=dtype_of(given.get(1, "dtype"), "float64")))


@function("numpy.random.uniform")
def _uniform(vm: Runtime, low: object = 0, high: object = 1, size: object = None) -> object:
    return made(vm, uniform(vm, _size(vm, size, low, high), low, high))


@function("numpy.random.normal")
def _normal(vm: Runtime, loc: object = 0, scale: object = 1, size: object = None) -> object:
    return made(vm, normal(vm, _size(vm, size, loc, scale), loc, scale))


@function("numpy.random.randint", "numpy.random.integers")
def _randint(
    vm: Runtime,
    low: object,
    high: object = None,
    size: object = None,
    dtype: object = None,
    endpoint: object = False,
) -> object:
    if high is None:
        low, high = 0, low
    if size is None:
        return UnknownInteger()
    stop = vm.binary("+", high, endpoint)
    return made(vm, integers(vm, shape_of(vm, size), low, stop, dtype_of(dtype, "int64")))


@function("numpy.random.binomial")
def _binomial(vm: Runtime, n: object, p: object, size: object = None) -> object:
    values = Range(0, n, reached=False) if isinstance(n, int) else UNKNOWN
    return made(vm, Array(_size(vm, size, n, p), "int64", values, span=vm.span, mixed=True))


# With the position of `size`.
@family("numpy.random.", {"exponential rayleigh chisquare": 1, "lognormal gamma beta": 2})
def _positive(at: int, vm: Runtime, given: Arguments) -> object:
    shape = _size(vm, given.get(at, "size"), *given.values)
    values = Range(0, math.inf, reached=False)
    return made(vm, Array(shape, "float64", values, "continuous", span=vm.span, mixed=True))


@function("numpy.random.poisson")
def _poisson(vm: Runtime, lam: object = 1, size: object = None) -> object:
    (mean,) = items_of(vm, (lam,)) or (None,)
    shape = _size(vm, size, lam)
    values = _drawn(shape, Range(0, math.inf, reached=False, mean=mean))
    return made(vm, Array(shape, "int64", values, span=vm.span, mixed=True))


@family("random.", {"random uniform": uniform, "gauss normalvariate": normal})
def _one_number(draw: _Draw, vm: Runtime, given: Arguments) -> object:
    """The standard library's, which fill lists that become arrays."""
    first, second = given.positional if len(given.positional) == 2 else (0, 1)
    plain = given.complete and not given.keywords and len(given.positional) != 1
    return ArrayValue(vm, draw(vm, (), first, second)) if plain else UnknownValue(harmless=True)


@function("numpy.random.choice")
def _choice(
    vm: Runtime, a: object, size: object = None, replace: object = True, p: object = None
) -> object:
    if size is None:
        listed = isinstance(a, (ListValue, tuple))
        return (
            UnknownInteger()
            if is_integer(a)
            else vm.item(a, UnknownInteger())
            if listed
            else UnknownValue(harmless=True)
        )
    shape = shape_of(vm, size)
    if is_integer(a) and p is None:
        return made(vm, integers(vm, shape, 0, a, "int64"))
    array, draws = _chosen(vm, a, shape), algebra.least_count(shape)
    complete = draws * _least_chance(vm, a, p) >= _DRAWS_OF_THE_RAREST
    return made(vm, array if complete else algebra.filtered(array))


def _chosen(vm: Runtime, pool: object, shape: Maybe[Shape]) -> Array:
    """As if each option is drawn."""
    array = integers(vm, shape, 0, pool, "int64") if is_integer(pool) else described(vm, pool)
    if options := items_of(vm, pool):
        array = algebra.of_numbers(options * 2, (2 * len(options),), array.dtype, vm.span)
    elif not is_integer(pool) and not (isinstance(array.shape, tuple) and len(array.shape) == 1):
        rows = shape[0] if isinstance(shape, tuple) and shape else UNKNOWN
        return algebra.with_rows(Array(span=vm.span), rows)
    values = replace(array.values, mean=None) if isinstance(array.values, Range) else UNKNOWN
    return replace(algebra.plain(array), shape=shape, values=values, mixed=True, join=None)


def _least_chance(vm: Runtime, pool: object, chances: object) -> float:
    if chances is not None:
        return min(items_of(vm, chances) or (0,))
    options = vm.length(pool)
    return 1 / options if isinstance(options, int) and options else 0


@function("random.sample", "random.choices")
def _sample(
    vm: Runtime, population: object, *given: object, k: object = None, **how: object
) -> object:
    count = size_of(given[0] if k is None and len(given) == 1 else k)
    elements = vm.summarize(vm.elements(population))
    return ListValue(vm, AbstractSequence(elements.like, count))


@function("numpy.random.permutation")
def _permutation(vm: Runtime, x: object) -> object:
    if not is_integer(x):
        source = described(vm, x)
        return made(vm, replace(algebra.reordered(source), mixed=True), source)
    values = Range(0, x - 1) if isinstance(x, int) and x > 0 else UNKNOWN
    return made(vm, Array((size_of(x),), "int64", values, span=vm.span, mixed=True))


@function("numpy.random.shuffle", "random.shuffle")
def _shuffle(vm: Runtime, x: object) -> None:
    if isinstance(x, ArrayValue):
        x.overwrite(vm, replace(algebra.reordered(x.array), mixed=True), moved_only=True)
    elif isinstance(x, ListValue):
        x.do_sort(vm)
    else:
        vm.taint(x)
