"""NumPy's random numbers, from the module and from a generator object."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from kerlint.frontends.source.library.data import algebra
from kerlint.frontends.source.library.data.arrays import ArrayValue, made
from kerlint.frontends.source.library.data.calls import dtype_of, family, shape_of, size_of
from kerlint.frontends.source.library.data.describing import described, items_of
from kerlint.frontends.source.library.registry import function, handler, model_of
from kerlint.frontends.source.values.base import Arguments, Value
from kerlint.frontends.source.values.lists import ListValue
from kerlint.frontends.source.values.lost import Lost, Whole, is_whole
from kerlint.model.data import Array, Range
from kerlint.model.shape import Shape, element_count
from kerlint.model.unknown import UNKNOWN, Maybe

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter

_DEVIATIONS = 7  # a normal draw lies further out about once in 400 billion
_DRAWS_FOR_A_DEVIATION = 50


class _Generator(Value):
    def attribute(self, vm: Interpreter, name: str) -> object:
        return model_of(f"numpy.random.{name}") or Lost(harmless=True)


@handler("numpy.random.default_rng", "numpy.random.RandomState")
def _generator(vm: Interpreter, given: Arguments) -> object:
    return _Generator()


def uniform(vm: Interpreter, shape: Maybe[Shape], low: object, high: object) -> Array:
    ends = items_of(vm, (low, high))
    if ends is None:
        return Array(shape, "float64", encoding="continuous", span=vm.span, mixed=True)
    values = Range(min(ends), max(ends), algebra.fair_sample(element_count(shape), UNKNOWN))
    return Array(shape, "float64", values, "continuous", span=vm.span, mixed=True)


def normal(vm: Interpreter, shape: Maybe[Shape], mean: object, deviation: object) -> Array:
    array = Array(shape, "float64", encoding="continuous", span=vm.span, mixed=True)
    if (numbers := items_of(vm, (mean, deviation))) is None:
        return array
    middle, spread, count = numbers[0], abs(numbers[1]), element_count(shape)
    few = isinstance(count, int) and count < _DRAWS_FOR_A_DEVIATION
    seen = None if few else (middle - spread, middle + spread)
    reach = _DEVIATIONS * spread
    return replace(array, values=Range(middle - reach, middle + reach, False, seen))


def integers(
    vm: Interpreter, shape: Maybe[Shape], low: object, stop: object, dtype: Maybe[str]
) -> Array:
    if not (isinstance(low, int) and isinstance(stop, int) and low < stop):
        return Array(shape, dtype, span=vm.span, mixed=True)
    count, kinds = element_count(shape), stop - low
    if low == 0 and stop in (255, 256) and isinstance(shape, tuple) and len(shape) > 2:
        return replace(algebra.pixels(shape, dtype, vm.span), values=Range(0, stop - 1))
    complete = algebra.fair_sample(count, kinds) and isinstance(count, int)
    values = Range(low, stop - 1, complete or algebra.fair_sample(count, UNKNOWN))
    array = Array(shape, dtype, values, span=vm.span, mixed=True)
    if (low, stop) == (0, 2) and isinstance(shape, tuple) and len(shape) == 2 and shape[1] != 1:
        return replace(array, encoding="multi-label") if isinstance(shape[1], int) else array
    return (
        replace(array, encoding="ids", classes=kinds if complete else UNKNOWN)
        if low >= 0
        else array
    )


def _size(vm: Interpreter, size: object, *parameters: object) -> Maybe[Shape]:
    """Without a size, parameters that are arrays give theirs."""
    if size is None and any(described(vm, each).shape != () for each in parameters):
        return UNKNOWN
    return shape_of(vm, size)


_Draw = Callable[["Interpreter", Maybe[Shape], object, object], Array]


@family("numpy.random.", {"rand": uniform, "randn": normal})
def _by_axes(draw: _Draw, vm: Interpreter, given: Arguments) -> object:
    shape = shape_of(vm, given.positional) if given.complete else UNKNOWN
    return made(vm, draw(vm, shape, 0, 1))


@family("numpy.random.", {"random random_sample ranf sample": uniform, "standard_normal": normal})
def _standard(draw: _Draw, vm: Interpreter, given: Arguments) -> object:
    array = draw(vm, shape_of(vm, given.get(0, "size")), 0, 1)
    return made(vm, replace(array, dtype=dtype_of(given.get(1, "dtype"), "float64")))


@function("numpy.random.uniform")
def _uniform(vm: Interpreter, low: object = 0, high: object = 1, size: object = None) -> object:
    return made(vm, uniform(vm, _size(vm, size, low, high), low, high))


@function("numpy.random.normal")
def _normal(vm: Interpreter, loc: object = 0, scale: object = 1, size: object = None) -> object:
    return made(vm, normal(vm, _size(vm, size, loc, scale), loc, scale))


@function("numpy.random.randint", "numpy.random.integers")
def _randint(
    vm: Interpreter,
    low: object,
    high: object = None,
    size: object = None,
    dtype: object = None,
    endpoint: object = False,
) -> object:
    if high is None:
        low, high = 0, low
    if size is None:
        return Whole()
    stop = vm.binary("+", high, endpoint)
    return made(vm, integers(vm, shape_of(vm, size), low, stop, dtype_of(dtype, "int64")))


@function("numpy.random.binomial")
def _binomial(vm: Interpreter, n: object, p: object, size: object = None) -> object:
    values = Range(0, n, reached=False) if isinstance(n, int) else UNKNOWN
    return made(vm, Array(_size(vm, size, n, p), "int64", values, span=vm.span, mixed=True))


@function("numpy.random.exponential")
def _exponential(vm: Interpreter, scale: object = 1, size: object = None) -> object:
    array = Array(_size(vm, size, scale), "float64", Range(0, math.inf, False), "continuous")
    return made(vm, replace(array, span=vm.span, mixed=True))


@function("numpy.random.choice")
def _choice(
    vm: Interpreter, a: object, size: object = None, replace: object = True, p: object = None
) -> object:
    shape = shape_of(vm, size)
    if is_whole(a):
        if size is None:
            return Whole()
        drawn = integers(vm, shape, 0, a, "int64")
        return made(vm, drawn if p is None else algebra.filtered(drawn))
    if size is None:
        return vm.item(a, Whole()) if isinstance(a, ListValue | tuple) else Lost(harmless=True)
    pool, options = described(vm, a), items_of(vm, a)
    if (
        options
        and p is None
        and list(options) == list(range(int(options[0]), int(options[-1]) + 1))
    ):
        return made(vm, integers(vm, shape, int(options[0]), int(options[-1]) + 1, pool.dtype))
    if not (isinstance(shape, tuple) and len(shape) == 1):
        return made(vm, Array(span=vm.span))
    return made(vm, algebra.filtered(algebra.with_rows(pool, shape[0])))


@function("numpy.random.permutation")
def _permutation(vm: Interpreter, x: object) -> object:
    if not is_whole(x):
        source = described(vm, x)
        return made(vm, replace(source, mixed=True), source)
    values = Range(0, x - 1) if isinstance(x, int) and x > 0 else UNKNOWN
    return made(vm, Array((size_of(x),), "int64", values, span=vm.span, mixed=True))


@function("numpy.random.shuffle")
def _shuffle(vm: Interpreter, x: object) -> None:
    if isinstance(x, ArrayValue):
        x.overwrite(vm, replace(x.array, mixed=True), moved_only=True)
    elif isinstance(x, ListValue):
        x.do_sort(vm)
