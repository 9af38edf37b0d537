"""Arrays and eager tensors, as values of the program."""

from __future__ import annotations

from kerlint.model.copying import replace
from kerlint.model.data import Array, Join
from kerlint.model.events.arrays import Allocated
from kerlint.model.nodes import Gap
from kerlint.model.records import dataclass
from kerlint.model.shape import Dim, byte_count, element_count
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ...python.heap import MISSING
from ...python.runtime import Runtime
from ...python.values.base import AbstractSequence, Elements, Handler, Value
from ...python.values.constants import calculate
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownInteger, UnknownValue, is_integer
from .. import registry
from . import algebra, arithmetic, indexing, pairing, picking, rows, tracking
from .describing import (
    MOST_ITEMS,
    ArrayLike,
    Items,
    UnknownArray,
    described,
    has_axes,
    is_unknown,
    items_of,
)
from .views import View

_WORTH_AN_EVENT = 2**24  # bytes
_MOST_UNPACKED = 16
_MOST_VALUES = 2**63  # no array has more
_WRITING_METHODS = frozenset({"fill", "put", "itemset", "partition", "setfield", "byteswap"})
_WAYS_IN = frozenset({"flat", "view", "base", "ctypes"})  # to its memory, and not followed


@dataclass(frozen=True, eq=False)
class _Contents(Value):
    array: Array
    items: Items | None = None

    def merge(self, vm: Runtime, other: object) -> object:
        if not isinstance(other, _Contents):
            return NotImplemented
        for blank, filled in ((self.array, other.array), (other.array, self.array)):
            if indexing.is_blank(blank) and not isinstance(filled.encoding, Unknown):
                return _Contents(filled)
        return _Contents(algebra.either(self.array, other.array))

    def repeated(self, vm: Runtime, before: object, rounds: Maybe[float]) -> object:
        """Rows that were filled in stay as they are; any other write may go on in each round."""
        filled = isinstance(before, _Contents) and (
            before.array == self.array
            or (indexing.is_blank(before.array) and not isinstance(self.array.encoding, Unknown))
        )
        return _Contents(self.array if filled else algebra.forgotten(self.array))


class ArrayValue(View):
    """Its methods are the models of "numpy.ndarray.<name>", or else of "numpy.<name>"."""

    def __init__(
        self, vm: Runtime, array: Array, items: Items | None = None, tensor: bool = False
    ) -> None:
        if isinstance(count := element_count(array.shape), int) and count > _MOST_VALUES:
            array = Array(span=array.span)
        self._state = vm.heap.store(contents=_Contents(array, items))
        super().__init__()
        self.tensor = tensor

    @property
    def _contents(self) -> _Contents:
        contents = self._state["contents"]
        return contents if isinstance(contents, _Contents) else _Contents(Array())

    @property
    def array(self) -> Array:
        return self._contents.array

    @property
    def items(self) -> Items | None:
        return self._contents.items

    def view(self, vm: Runtime, array: Array, items: Items | None = None) -> ArrayValue:
        """Another array on the same memory: a write to one changes the other."""
        return self.share(ArrayValue(vm, array, items, self.tensor))

    @property
    def rooted(self) -> Array:
        return rows.rooted(self.array, self._contents)

    def overwrite(self, vm: Runtime, array: Array, moved_only: bool = False) -> None:
        """With `moved_only`, the values have only changed places."""
        self.changed(vm, self.array.columns, moved_only)
        self.learn(vm, array)

    def learn(self, vm: Runtime, array: Array) -> None:
        vm.heap.write(self._state, "contents", _Contents(array))

    def blur(self, vm: Runtime, origins: frozenset[object] | None, moved_only: bool) -> None:
        before = self.array
        after = algebra.reordered(before) if moved_only else algebra.forgotten(before)
        if self.items or after != before:
            self.learn(vm, after)

    def taint(self, vm: Runtime) -> None:
        if not self.tensor:
            self.overwrite(vm, algebra.forgotten(self.array))

    def attribute(self, vm: Runtime, name: str) -> object:
        found = super().attribute(vm, name)
        if name in _WAYS_IN:
            self.taint(vm)
        if found is not MISSING or name in _WRITING_METHODS:
            return found
        model = registry.model_of(f"numpy.ndarray.{name}") or registry.model_of(f"numpy.{name}")
        if model is None:
            return UnknownValue(Gap(vm.span, f"an array's {name}"), harmless=True)
        return Handler(lambda vm, arguments: vm.call(model, arguments.after(self)))

    def assign_attribute(self, vm: Runtime, name: str, value: object) -> None:
        changed = vm.invoke(self.attribute(vm, "reshape"), value) if name == "shape" else None
        array = changed.array if isinstance(changed, ArrayValue) else Array()
        self.overwrite(vm, array, moved_only=name == "shape")
        vars(self).pop("counted_rows", None)

    def get_shape(self, vm: Runtime) -> object:
        return shape_seen(self)

    def get_ndim(self, vm: Runtime) -> object:
        shape = self.array.shape
        return UnknownInteger() if isinstance(shape, Unknown) else len(shape)

    def get_size(self, vm: Runtime) -> object:
        return number(element_count(self.array.shape))

    def get_T(self, vm: Runtime) -> object:
        return vm.invoke(self.attribute(vm, "transpose"))

    def length(self, vm: Runtime) -> Maybe[int]:
        rows = self.array.rows
        return rows if isinstance(rows, int) else self.counted_rows

    def truth(self, vm: Runtime) -> Maybe[bool]:
        return UNKNOWN

    def is_a(self, name: str) -> Maybe[bool]:
        if name == "numpy.ndarray" and has_axes(self.array):
            return not self.tensor
        containers = ("builtins.list", "builtins.tuple", "builtins.dict", "builtins.str")
        return False if name in containers and isinstance(self.array.shape, tuple) else UNKNOWN

    def elements(self, vm: Runtime) -> Elements:
        if self.items is not None:
            return self.items
        row, rows = algebra.row_of(self.array), self.length(vm)
        if not isinstance(rows, int) or rows <= _MOST_UNPACKED:  # each may hold another quantity
            row = algebra.filtered(row)
        return AbstractSequence(self.view(vm, row), rows)

    def item(self, vm: Runtime, key: object) -> object:
        if isinstance(key, str) or vm.tensors_under(key):  # an archive, or a symbolic lookup
            return (
                ArrayValue(vm, Array(span=vm.span))
                if isinstance(key, str)
                else vm.unknown("an item", key)
            )
        if self.items is not None and isinstance(key, (int, slice)):
            part = vm.item(self.items, key)
            if isinstance(part, tuple):
                known = vector(vm, part, self.array.dtype)
                order = self.array.order and isinstance(key, slice) and self.array.order.part(key)
                return self.view(vm, replace(known.array, order=order or None), known.items)
            if arithmetic.is_number(part):
                return part
        # TensorFlow reads a list as a tuple, where other backends read it as NumPy does.
        parts = _key_parts(vm, UNKNOWN if self.tensor and isinstance(key, ListValue) else key)
        picked = indexing.picked(self.array, parts)
        picked = picking.refined(vm, self, key, picked)
        copied = any(isinstance(part, Array) and has_axes(part) for part in parts)
        return like(vm, self, picked) if copied else self.view(vm, picked)

    def assign_item(self, vm: Runtime, key: object, value: object) -> None:
        vm.escape(value)
        parts = _key_parts(vm, key)
        if value == 1 and len(vm.loops) < 2 and (encoded := indexing.marked(self.array, parts)):
            self.overwrite(vm, encoded)
        elif assigned := picking.with_columns(vm, self.array, key, described(vm, value)):
            self.changed(vm, [each for each in self.array.columns if each not in assigned.columns])
            self.learn(vm, assigned)
        else:
            self.overwrite(vm, indexing.written(self.array, parts, described(vm, value)))

    def binary(self, vm: Runtime, operator: str, other: object, reflected: bool) -> object:
        if isinstance(other, str) and operator in ("==", "!=") and self.array.columns:
            return made(vm, tracking.compared_with_text(operator, self.array, other, vm.span))
        result = operate(vm, operator, *((other, self) if reflected else (self, other)))
        if operator in arithmetic.COMPARISONS and self.array.shape in ((), (1,)):
            # A label that is tested may be used only where the test passes.
            vm.heap.write(self._state, "contents", _Contents(algebra.filtered(self.array)))
        return result

    def augment(self, vm: Runtime, operator: str, other: object) -> object:
        result = vm.binary(operator, self, other)
        if self.tensor or self.array.shape == () or vm.tensors_under(result):
            return result
        before, after = self.array, described(vm, result)
        kept = replace(after, shape=before.shape, first_axis=before.first_axis)
        self.overwrite(
            vm, algebra.cast(kept, before.dtype) if before.dtype != after.dtype else kept
        )
        return self

    def unary(self, vm: Runtime, operator: str) -> object:
        if operator == "-":
            return operate(vm, "*", self, -1)
        return self if operator == "+" else like(vm, self, algebra.forgotten(self.array))

    def merge(self, vm: Runtime, other: object) -> object:
        mine = self.array
        if isinstance(other, (ArrayValue, UnknownArray)):
            merged = self.view(vm, algebra.either(mine, other.array))
            if isinstance(other, ArrayValue):
                other.tell(merged)
            return merged
        if mine.join and mine.trail.grown and not vm.tensors_under(other):
            return ArrayValue(vm, algebra.either(mine, Array(shape=UNKNOWN)))
        return NotImplemented

    def forget(self, vm: Runtime, in_place: bool) -> object:
        if in_place:
            self.taint(vm)
        if self.array.rows != 0:
            return NotImplemented
        return ArrayValue(vm, Array(join=Join(0, UNKNOWN, vm.span)))  # a batch may grow from it

    def repeated(self, vm: Runtime, before: object, rounds: Maybe[float]) -> object:
        mine = self.array
        if mine.trail.grown:
            return ArrayValue(vm, replace(algebra.with_rows(mine, UNKNOWN), join=mine.join))
        if not isinstance(before, ArrayValue) or before.array == mine:
            return self
        both = algebra.either(mine, before.array)
        same = both.values == mine.values
        return like(vm, self, both if same else algebra.forgotten(both))


def number(size: Dim) -> object:
    """A size, as the program sees it."""
    return size if isinstance(size, int) else UnknownInteger()


def shape_seen(value: ArrayLike) -> object:
    """A shape, as the program sees it."""
    shape = value.array.shape
    if isinstance(shape, Unknown):
        return UnknownValue(harmless=True)
    sizes = tuple(map(number, shape))
    return (value.counted_rows, *sizes[1:]) if shape and isinstance(shape[0], Unknown) else sizes


def is_tensor(value: object) -> bool:
    return isinstance(value, ArrayValue) and value.tensor


def made(vm: Runtime, array: Array, *sources: Array, tensor: bool = False) -> object:
    """A new array, which takes memory of its own."""
    if array.shape == ():
        return UnknownArray(vm, array)
    value = ArrayValue(vm, array, tensor=tensor)
    size = byte_count(value.array.shape, array.dtype)
    if isinstance(size, int) and size >= _WORTH_AN_EVENT and not tensor:
        sizes = [byte_count(source.shape, source.dtype) for source in sources]
        largest = max((each for each in sizes if isinstance(each, int)), default=0)
        vm.emit(Allocated("array", size, vm.span, array, source_bytes=largest))
    return value


def like(vm: Runtime, original: object, array: Array) -> object:
    """A new array, or a tensor if the original is one."""
    return made(vm, array, described(vm, original), tensor=is_tensor(original))


def viewed(vm: Runtime, original: object, array: Array) -> object:
    return original.view(vm, array) if isinstance(original, ArrayValue) else made(vm, array)


def vector(vm: Runtime, items: Items, dtype: Maybe[str]) -> ArrayValue:
    array = algebra.of_numbers(items, (len(items),), dtype, vm.span)
    return ArrayValue(vm, array, items if len(items) <= MOST_ITEMS else None)


def _key_parts(vm: Runtime, key: object) -> list[object]:
    return [
        part if part is None or part is ... or isinstance(part, slice) else described(vm, part)
        for part in (key if isinstance(key, tuple) else (key,))
    ]


def operate(
    vm: Runtime, operator: str, left: object, right: object, tensor: bool = False
) -> object:
    """An operator with an array on one side; `NotImplemented` unless the other is like one."""
    usable = (ArrayValue, ListValue, tuple, range, int, float)
    if not all(isinstance(each, usable) or is_unknown(each) for each in (left, right)):
        return NotImplemented
    if vm.tensors_under(tuple(each for each in (left, right) if not isinstance(each, ArrayValue))):
        return NotImplemented
    if exact := _on_items(vm, operator, left, right):
        return exact
    first, second = described(vm, left), described(vm, right)
    tensor = tensor or is_tensor(left) or is_tensor(right)
    if operator == "@":
        return made(vm, arithmetic.product(first, second, items_of(vm, right)), tensor=tensor)
    if arithmetic.is_number(left) and arithmetic.is_number(right):
        return calculate(operator, left, right)
    kinds = _kind(left, first, tensor), _kind(right, second, tensor)
    dtype = arithmetic.result_dtype(operator, *kinds, tensor)
    result = arithmetic.combined(operator, first, second, dtype, vm.span)
    result = tracking.operated(operator, first, second, result, vm.span)
    if pairing.note_operator(vm, operator, first, second):
        result = Array(result.shape, result.dtype, span=vm.span)  # one finding, no cascade
    # An unknown operand may be a symbolic tensor, and then so is the result.
    unsure = any(is_unknown(each) and not is_integer(each) for each in (left, right))
    has_array = any(isinstance(each, ArrayValue) for each in (left, right))
    if not has_array or (unsure and isinstance(result.shape, Unknown)):
        return UnknownArray(vm, result)
    return made(vm, result, first, second, tensor=tensor)


def _kind(operand: object, array: Array, tensor: bool) -> arithmetic.Kind:
    """Beside a tensor, the numbers in a list give way as single numbers do."""
    if is_integer(operand) or isinstance(operand, float):
        return float if isinstance(operand, float) else int
    if tensor and isinstance(operand, (ListValue, tuple, range)):
        return {"int64": int, "float64": float}.get(str(array.dtype), UNKNOWN)
    return array.dtype


def _on_items(vm: Runtime, operator: str, left: object, right: object) -> ArrayValue | None:
    listed = left if isinstance(left, ArrayValue) else right
    other = right if listed is left else left
    if not isinstance(listed, ArrayValue) or not listed.items or not arithmetic.is_number(other):
        return None
    plain = listed.array.dtype in ("int64", "float64") and listed.array.encoding != "ids"
    if not plain or operator not in ("+", "-", "*", "/", "//", "%", "**"):
        return None
    vm.spend(len(listed.items) // 10)
    pairs = ((item, other) if listed is left else (other, item) for item in listed.items)
    results = items_of(vm, tuple(calculate(operator, *pair) for pair in pairs))
    if results is None or max(map(abs, results)) >= 2**63:
        return None
    return vector(vm, results, "float64" if isinstance(results[0], float) else "int64")
