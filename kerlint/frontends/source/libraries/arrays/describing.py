"""What NumPy would make of any of the program's values."""

from collections.abc import Sequence
from typing import TypeAlias

from kerlint.model.columns import Order
from kerlint.model.copying import replace
from kerlint.model.data import Array, Range
from kerlint.model.lazy import lazy
from kerlint.model.nodes import Gap
from kerlint.model.shape import Dim
from kerlint.model.unknown import UNKNOWN, Unknown

from ...python.runtime import Runtime
from ...python.values.base import AbstractSequence, Elements, Value
from ...python.values.lists import ListValue
from ...python.values.unknowns import (
    UnknownInteger,
    UnknownString,
    UnknownValue,
    is_integer,
    narrowed,
)
from ..external import External
from . import algebra, arithmetic, turns

Items: TypeAlias = tuple[float, ...]

MOST_ITEMS = 1000  # the values of a longer vector are not kept one by one
_DEEPEST_LIST = 8
_MOST_NUMBERS = 50_000


class ArrayLike(Value):
    """A value that surely is an array or an eager tensor."""

    @property
    def array(self) -> Array:
        raise NotImplementedError

    @property
    def items(self) -> Items | None:
        """The values of a short vector, where each is known."""
        raise NotImplementedError

    def same_kind(self, vm: Runtime, array: Array) -> object:
        """What one of NumPy's functions on each value gives, unless that is an array."""
        return None

    @lazy
    def counted_rows(self) -> UnknownInteger:
        """Its `shape[0]` where that is unknown: always one object, so rules can know it again."""
        return UnknownInteger()


class UnknownArray(UnknownValue):
    """A number, or what may as well be a symbolic tensor: unknown, unless it is used as data."""

    __slots__ = ("array",)

    def __init__(self, vm: Runtime, array: Array) -> None:
        super().__init__(Gap(vm.span, "a value that is computed from data"), harmless=True)
        self.array = array
        if isinstance(array.rows, int):
            self.length = array.rows


class Maximum(UnknownArray):
    """The largest value of an array. `whole` is the one object that stands for it as a size."""

    __slots__ = ("whole",)

    def __init__(self, vm: Runtime, array: Array, whole: Unknown) -> None:
        super().__init__(vm, array)
        self.whole = whole


def array_of(value: object) -> Array | None:
    """What is known of a concrete array or eager tensor; `None` for any other value."""
    value = narrowed(value)
    if isinstance(value, ArrayLike) or (isinstance(value, UnknownArray) and has_axes(value.array)):
        return value.array
    return None


def is_unknown(value: object) -> bool:
    """A name from another package, such as `FLAGS.size`, may hold anything too."""
    return isinstance(value, (Unknown, External))


def has_axes(array: Array) -> bool:
    return isinstance(array.shape, tuple) and len(array.shape) > 0


def items_of(vm: Runtime, value: object) -> Items | None:
    """The numbers in a short vector, list or tuple, where each is known."""
    if isinstance(value, ArrayLike):
        return value.items
    listed = vm.elements(value) if isinstance(value, (ListValue, tuple, range)) else None
    if isinstance(listed, tuple) and len(listed) <= MOST_ITEMS:
        numbers = tuple(each for each in listed if isinstance(each, (int, float)))
        if len(numbers) == len(listed) and all(map(arithmetic.is_number, numbers)):
            return numbers
    return None


def described(vm: Runtime, value: object, depth: int = 0) -> Array:
    """What NumPy would make of any value."""
    value = narrowed(value)
    if isinstance(value, (ArrayLike, UnknownArray)):
        return value.array
    if isinstance(value, (str, bytes, UnknownString)):
        return Array((), "string", span=vm.span)
    if isinstance(value, (int, float)):
        dtype = {bool: "bool", float: "float64"}.get(type(value), "int64")
        values = Range(value, value) if arithmetic.is_number(value) else UNKNOWN
        return Array((), dtype, values, span=vm.span)
    if is_integer(value):
        return Array((), "int64", span=vm.span)
    if isinstance(value, (ListValue, tuple, range)) and depth < _DEEPEST_LIST:
        return _of_list(vm, vm.elements(value), depth)
    rows = value.length if isinstance(value, UnknownValue) else UNKNOWN
    return Array(span=vm.span, first_axis=rows if isinstance(rows, int) else UNKNOWN)


def _of_list(vm: Runtime, elements: Elements, depth: int) -> Array:
    if isinstance(elements, AbstractSequence):
        rows = elements.count if isinstance(elements.count, int) else UNKNOWN
        like = elements.like
        if cells := _cells_of(vm, like):
            return turns.gathered(cells, rows, like is cells[0], vm.span)
        array = algebra.stacked(described(vm, like, depth + 1), rows)
        # A list of unknown length may hold only the items that passed some test.
        return array if isinstance(rows, int) else algebra.filtered(array)
    if not elements:
        return Array((0,), "float64", span=vm.span)
    if all(isinstance(each, str) for each in elements):
        array = Array((len(elements),), "string", classes=len(set(elements)), span=vm.span)
        return replace(array, order=Order.of(elements))
    if literal := _literal(vm, elements):
        return literal
    distinct = {id(each): each for each in elements}.values()
    vm.spend(len(distinct) + len(elements) // 100)
    rows_given = [described(vm, each, depth + 1) for each in distinct]
    row = algebra.together(rows_given, UNKNOWN, arithmetic.common_dtype(rows_given))
    shape = algebra.common_shape(rows_given)
    sized = (each.shape for each in rows_given if isinstance(each.shape, tuple))
    if isinstance(shape, tuple) and any(any(map(_is_lost, each, shape)) for each in sized):
        shape = UNKNOWN  # the rows differ in length
    return algebra.stacked(replace(row, shape=shape), len(elements))


def _cells_of(vm: Runtime, item: object) -> list[turns.Cell]:
    """If it is one, or a row of nothing else."""
    row = vm.elements(item) if isinstance(item, (ListValue, tuple)) else (item,)
    cells = [each for each in row if isinstance(each, turns.Cell)] if isinstance(row, tuple) else []
    return cells if len(cells) == vm.length(row) else []


def _is_lost(own: Dim, common: Dim) -> bool:
    return isinstance(own, int) and own != common


def _literal(vm: Runtime, elements: tuple[object, ...]) -> Array | None:
    """Nested lists that hold nothing but numbers."""
    level: Sequence[object] = elements
    shape = [len(elements)]
    while level and len(shape) < _DEEPEST_LIST and isinstance(level[0], (ListValue, tuple)):
        rows = [vm.elements(row) if isinstance(row, (ListValue, tuple)) else None for row in level]
        listed = [row for row in rows if isinstance(row, tuple)]
        if len(listed) < len(rows) or len({len(row) for row in listed}) > 1:
            return None
        shape.append(len(listed[0]))
        if len(listed) * shape[-1] > _MOST_NUMBERS:
            return None
        vm.spend(len(listed) * shape[-1] // 10)
        level = [item for row in listed for item in row]
    vm.spend(len(level) // 10)
    numbers = [
        each for each in level if isinstance(each, (int, float)) and arithmetic.is_number(each)
    ]
    if len(numbers) < len(level):
        return None
    kinds = set(map(type, numbers))
    dtype = "bool" if kinds == {bool} else "int64" if kinds and float not in kinds else "float64"
    return algebra.of_numbers(numbers, tuple(shape), dtype, vm.span)
