"""Arrays and eager tensors, as values of the program."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeAlias

from kerlint.frontends.source.heap import MISSING
from kerlint.frontends.source.library import registry
from kerlint.frontends.source.library.data import algebra, arithmetic, indexing
from kerlint.frontends.source.values.base import Bag, Elements, Handler, Value
from kerlint.frontends.source.values.constants import calculate
from kerlint.frontends.source.values.lists import ListValue
from kerlint.frontends.source.values.lost import Lost, Text, Whole, is_whole, narrowed
from kerlint.model.data import Array, Join, Range
from kerlint.model.events.arrays import Allocated, Broadcast, Misaligned
from kerlint.model.nodes import Gap
from kerlint.model.shape import Dim, byte_count, element_count
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter

Items: TypeAlias = tuple[float, ...]

MOST_ITEMS = 1000  # the values of a longer vector are not kept one by one
_WORTH_AN_EVENT = 2**24  # bytes
_DEEPEST_LIST = 8
_MOST_VIEWS = 200
_WRITING_METHODS = frozenset({"fill", "put", "itemset", "partition", "setfield", "byteswap"})


class Faint(Lost):
    """A number, or what may as well be a symbolic tensor: unknown, unless it is used as data."""

    __slots__ = ("array",)

    def __init__(self, vm: Interpreter, array: Array) -> None:
        super().__init__(Gap(vm.span, "a value that is computed from data"), harmless=True)
        self.array = array
        if isinstance(array.rows, int):
            self.length = array.rows


@dataclass(frozen=True, eq=False)
class _Contents(Value):
    array: Array
    items: Items | None = None

    def merge(self, vm: Interpreter, other: object) -> object:
        if not isinstance(other, _Contents):
            return NotImplemented
        for blank, filled in ((self.array, other.array), (other.array, self.array)):
            if indexing.is_blank(blank) and not isinstance(filled.encoding, Unknown):
                return _Contents(filled)
        return _Contents(algebra.either(self.array, other.array))

    def repeated(self, vm: Interpreter, before: object, rounds: Maybe[float]) -> object:
        """Rows that were filled in stay as they are; any other write may go on in each round."""
        filled = isinstance(before, _Contents) and (
            before.array == self.array
            or (indexing.is_blank(before.array) and not isinstance(self.array.encoding, Unknown))
        )
        return _Contents(self.array if filled else algebra.forgotten(self.array))


class ArrayValue(Value):
    """Its methods are the models of "numpy.ndarray.<name>", or else of "numpy.<name>"."""

    def __init__(
        self, vm: Interpreter, array: Array, items: Items | None = None, tensor: bool = False
    ) -> None:
        self._state = vm.heap.store(contents=_Contents(array, items))
        self._views = [self]  # all that share its memory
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
        """The values of a short vector, where each is known."""
        return self._contents.items

    def view(self, vm: Interpreter, array: Array, items: Items | None = None) -> ArrayValue:
        """Another array on the same memory: a write to one changes the other."""
        view = ArrayValue(vm, array, items, self.tensor)
        # The first few are the ones that a program keeps; the latest are those of a loop.
        del self._views[_MOST_VIEWS // 2 : -_MOST_VIEWS // 2]
        self._views.append(view)
        view._views = self._views
        return view

    def overwrite(self, vm: Interpreter, array: Array, moved_only: bool = False) -> None:
        """With `moved_only`, the values have only changed places."""
        vm.spend(len(self._views) // 10)
        for view in self._views:
            before = view.array
            after = before if moved_only else algebra.forgotten(before)
            if view is not self and (view.items or after != before):
                vm.heap.write(view._state, "contents", _Contents(after))
        vm.heap.write(self._state, "contents", _Contents(array))

    def taint(self, vm: Interpreter) -> None:
        if not self.tensor:
            self.overwrite(vm, algebra.forgotten(self.array))

    def attribute(self, vm: Interpreter, name: str) -> object:
        found = super().attribute(vm, name)
        if found is not MISSING or name in _WRITING_METHODS:
            return found
        model = registry.model_of(f"numpy.ndarray.{name}") or registry.model_of(f"numpy.{name}")
        if model is None:
            return Lost(Gap(vm.span, f"an array's {name}"), harmless=True)
        return Handler(lambda vm, arguments: vm.call(model, arguments.after(self)))

    def assign_attribute(self, vm: Interpreter, name: str, value: object) -> None:
        changed = vm.invoke(self.attribute(vm, "reshape"), value) if name == "shape" else None
        array = changed.array if isinstance(changed, ArrayValue) else Array()
        self.overwrite(vm, array, moved_only=name == "shape")

    def get_shape(self, vm: Interpreter) -> object:
        shape = self.array.shape
        return Lost(harmless=True) if isinstance(shape, Unknown) else tuple(map(number, shape))

    def get_ndim(self, vm: Interpreter) -> object:
        shape = self.array.shape
        return Whole() if isinstance(shape, Unknown) else len(shape)

    def get_size(self, vm: Interpreter) -> object:
        return number(element_count(self.array.shape))

    def get_T(self, vm: Interpreter) -> object:
        return vm.invoke(self.attribute(vm, "transpose"))

    def length(self, vm: Interpreter) -> Maybe[int]:
        rows = self.array.rows
        return rows if isinstance(rows, int) else UNKNOWN

    def truth(self, vm: Interpreter) -> Maybe[bool]:
        return UNKNOWN

    def is_a(self, name: str) -> Maybe[bool]:
        if name == "numpy.ndarray" and _has_axes(self.array):
            return not self.tensor
        containers = ("builtins.list", "builtins.tuple", "builtins.dict", "builtins.str")
        return False if name in containers and isinstance(self.array.shape, tuple) else UNKNOWN

    def elements(self, vm: Interpreter) -> Elements:
        if self.items is not None:
            return self.items
        return Bag(self.view(vm, algebra.row_of(self.array)), self.length(vm))

    def item(self, vm: Interpreter, key: object) -> object:
        if isinstance(key, str) or vm.tensors_under(key):  # an archive, or a symbolic lookup
            return (
                ArrayValue(vm, Array(span=vm.span))
                if isinstance(key, str)
                else vm.lost("an item", key)
            )
        if self.items is not None and isinstance(key, int | slice):
            part = vm.item(self.items, key)
            if isinstance(part, tuple):
                known = vector(vm, part, self.array.dtype)  # type: ignore[arg-type]
                return self.view(vm, known.array, known.items)
            if arithmetic.is_number(part):
                return part
        return self.view(vm, indexing.picked(self.array, _key_parts(vm, key)))

    def assign_item(self, vm: Interpreter, key: object, value: object) -> None:
        vm.escape(value)
        self.overwrite(vm, indexing.written(self.array, _key_parts(vm, key), described(vm, value)))

    def binary(self, vm: Interpreter, operator: str, other: object, reflected: bool) -> object:
        return operate(vm, operator, *((other, self) if reflected else (self, other)))

    def augment(self, vm: Interpreter, operator: str, other: object) -> object:
        result = vm.binary(operator, self, other)
        if self.tensor or self.array.shape == () or vm.tensors_under(result):
            return result
        before, after = self.array, described(vm, result)
        kept = replace(after, shape=before.shape, first_axis=before.first_axis)
        self.overwrite(
            vm, algebra.cast(kept, before.dtype) if before.dtype != after.dtype else kept
        )
        return self

    def unary(self, vm: Interpreter, operator: str) -> object:
        if operator == "-":
            return operate(vm, "*", self, -1)
        return self if operator == "+" else like(vm, self, algebra.forgotten(self.array))

    def merge(self, vm: Interpreter, other: object) -> object:
        mine = self.array
        if isinstance(other, ArrayValue | Faint):
            merged = self.view(vm, algebra.either(mine, other.array))
            if isinstance(other, ArrayValue) and other._views is not self._views:
                other._views.append(merged)
            return merged
        if mine.join and mine.trail.grown and not vm.tensors_under(other):
            return ArrayValue(vm, algebra.either(mine, Array(shape=UNKNOWN)))
        return NotImplemented

    def forget(self, vm: Interpreter) -> object:
        if self.array.rows != 0:
            return NotImplemented
        return ArrayValue(vm, Array(join=Join(0, UNKNOWN, vm.span)))  # a batch may grow from it

    def repeated(self, vm: Interpreter, before: object, rounds: Maybe[float]) -> object:
        mine = self.array
        if mine.trail.grown:
            return ArrayValue(vm, replace(algebra.with_rows(mine, UNKNOWN), join=mine.join))
        if not isinstance(before, ArrayValue) or before.array == mine:
            return self
        both = algebra.either(mine, before.array)
        same = both.values == mine.values
        return like(vm, self, both if same else algebra.forgotten(both))


def array_of(value: object) -> Array | None:
    """What is known of a concrete array or eager tensor; `None` for any other value."""
    value = narrowed(value)
    if isinstance(value, ArrayValue) or (isinstance(value, Faint) and _has_axes(value.array)):
        return value.array
    return None


def _has_axes(array: Array) -> bool:
    return isinstance(array.shape, tuple) and len(array.shape) > 0


def number(size: Dim) -> object:
    """A size, as the program sees it."""
    return size if isinstance(size, int) else Whole()


def is_tensor(value: object) -> bool:
    return isinstance(value, ArrayValue) and value.tensor


def made(vm: Interpreter, array: Array, *sources: Array, tensor: bool = False) -> object:
    """A new array, which takes memory of its own."""
    if array.shape == ():
        return Faint(vm, array)
    size = byte_count(array.shape, array.dtype)
    if isinstance(size, int) and size >= _WORTH_AN_EVENT and not tensor:
        sizes = [byte_count(source.shape, source.dtype) for source in sources]
        largest = max((each for each in sizes if isinstance(each, int)), default=0)
        kind = "one-hot" if array.encoding == "one-hot" else "array"
        vm.emit(Allocated(kind, size, vm.span, array, source_bytes=largest))  # type: ignore[arg-type]
    return ArrayValue(vm, array, tensor=tensor)


def like(vm: Interpreter, original: object, array: Array) -> object:
    """A new array, or a tensor if the original is one."""
    return made(vm, array, described(vm, original), tensor=is_tensor(original))


def viewed(vm: Interpreter, original: object, array: Array) -> object:
    return original.view(vm, array) if isinstance(original, ArrayValue) else made(vm, array)


def vector(vm: Interpreter, items: Items, dtype: Maybe[str]) -> ArrayValue:
    array = algebra.of_numbers(items, (len(items),), dtype, vm.span)
    return ArrayValue(vm, array, items if len(items) <= MOST_ITEMS else None)


def items_of(vm: Interpreter, value: object) -> Items | None:
    """The numbers in a short vector, list or tuple, where each is known."""
    if isinstance(value, ArrayValue):
        return value.items
    listed = vm.elements(value) if isinstance(value, ListValue | tuple | range) else None
    if isinstance(listed, tuple) and len(listed) <= MOST_ITEMS:
        numbers = tuple(each for each in listed if isinstance(each, int | float))
        if len(numbers) == len(listed) and all(map(arithmetic.is_number, numbers)):
            return numbers
    return None


def described(vm: Interpreter, value: object, depth: int = 0) -> Array:
    """What NumPy would make of any value."""
    value = narrowed(value)
    if isinstance(value, ArrayValue | Faint):
        return value.array
    if isinstance(value, str | bytes | Text):
        return Array((), "string", span=vm.span)
    if isinstance(value, int | float):
        dtype = {bool: "bool", float: "float64"}.get(type(value), "int64")
        values = Range(value, value) if arithmetic.is_number(value) else UNKNOWN
        return Array((), dtype, values, span=vm.span)
    if is_whole(value):
        return Array((), "int64", span=vm.span)
    if isinstance(value, ListValue | tuple | range) and depth < _DEEPEST_LIST:
        return _of_list(vm, vm.elements(value), depth)
    rows = value.length if isinstance(value, Lost) else UNKNOWN
    return Array(span=vm.span, first_axis=rows if isinstance(rows, int) else UNKNOWN)


def _of_list(vm: Interpreter, elements: Elements, depth: int) -> Array:
    if isinstance(elements, Bag):
        rows = elements.count if isinstance(elements.count, int) else UNKNOWN
        return algebra.stacked(described(vm, elements.like, depth + 1), rows)
    if not elements:
        return Array((0,), "float64", span=vm.span)
    if literal := _literal(vm, elements):
        return literal
    vm.spend(len(elements))
    rows_given = [described(vm, each, depth + 1) for each in elements]
    row = algebra.together(rows_given, UNKNOWN, arithmetic.common_dtype(rows_given))
    shapes = {each.shape for each in rows_given if not isinstance(each.shape, Unknown)}
    return algebra.stacked(
        replace(row, shape=shapes.pop() if len(shapes) == 1 else UNKNOWN), len(elements)
    )


def _literal(vm: Interpreter, elements: tuple[object, ...]) -> Array | None:
    """Nested lists that hold nothing but numbers."""
    level: Sequence[object] = elements
    shape = [len(elements)]
    while level and len(shape) < _DEEPEST_LIST and isinstance(level[0], ListValue | tuple):
        rows = [vm.elements(row) if isinstance(row, ListValue | tuple) else None for row in level]
        listed = [row for row in rows if isinstance(row, tuple)]
        if len(listed) < len(rows) or len({len(row) for row in listed}) > 1:
            return None
        shape.append(len(listed[0]))
        vm.spend(len(listed) * shape[-1] // 10)
        level = [item for row in listed for item in row]
    vm.spend(len(level) // 10)
    numbers = [
        each for each in level if isinstance(each, int | float) and arithmetic.is_number(each)
    ]
    if len(numbers) < len(level):
        return None
    kinds = set(map(type, numbers))
    dtype = "bool" if kinds == {bool} else "int64" if kinds and float not in kinds else "float64"
    return algebra.of_numbers(numbers, tuple(shape), dtype, vm.span)


def _key_parts(vm: Interpreter, key: object) -> list[object]:
    return [
        part if part is None or part is ... or isinstance(part, slice) else described(vm, part)
        for part in (key if isinstance(key, tuple) else (key,))
    ]


def operate(vm: Interpreter, operator: str, left: object, right: object) -> object:
    """An operator with an array on one side; `NotImplemented` unless the other is like one."""
    usable = ArrayValue | ListValue | tuple | range | int | float | Unknown
    if not (isinstance(left, usable) and isinstance(right, usable)):
        return NotImplemented
    if vm.tensors_under(tuple(each for each in (left, right) if not isinstance(each, ArrayValue))):
        return NotImplemented
    if exact := _on_items(vm, operator, left, right):
        return exact
    first, second = described(vm, left), described(vm, right)
    tensor = is_tensor(left) or is_tensor(right)
    if operator == "@":
        return made(vm, arithmetic.product(first, second), tensor=tensor)
    operands = [
        value if isinstance(value, int | float) and arithmetic.is_number(value) else array
        for value, array in ((left, first), (right, second))
    ]
    if not any(isinstance(each, Array) for each in operands):
        return calculate(operator, left, right)
    result = arithmetic.combined(operator, operands[0], operands[1], vm.span, tensor)
    if _note_pairing(vm, operator, first, second, result):
        result = Array(result.shape, result.dtype, span=vm.span)  # one finding, no cascade
    centred = operator in ("-", "/") and isinstance(first.shape, tuple) and len(first.shape) > 1
    if isinstance(second.shape, Unknown) and centred:  # by a mean or a deviation
        result = replace(result, shape=first.shape)
    elif not any(isinstance(each, ArrayValue) for each in (left, right)) or (
        isinstance(result.shape, Unknown) and Lost in (type(left), type(right))
    ):
        return Faint(vm, result)
    return made(vm, result, first, second, tensor=tensor)


def _on_items(vm: Interpreter, operator: str, left: object, right: object) -> ArrayValue | None:
    listed = left if isinstance(left, ArrayValue) else right
    other = right if listed is left else left
    if not isinstance(listed, ArrayValue) or not listed.items or not arithmetic.is_number(other):
        return None
    plain = listed.array.dtype in ("int64", "float64") and listed.array.encoding != "ids"
    if not plain or operator not in ("+", "-", "*", "/", "//", "**"):
        return None
    vm.spend(len(listed.items) // 10)
    pairs = ((item, other) if listed is left else (other, item) for item in listed.items)
    results = items_of(vm, tuple(calculate(operator, *pair) for pair in pairs))
    if results is None or max(map(abs, results)) >= 2**63:
        return None
    return vector(vm, results, "float64" if isinstance(results[0], float) else "int64")


def _note_pairing(
    vm: Interpreter, operator: str, first: Array, second: Array, result: Array
) -> bool:
    """Record predictions that meet the wrong values; true if they were broadcast."""
    predicted, other = (first, second) if first.trail.predicted else (second, first)
    made_at = predicted.trail.predicted
    if made_at is None:
        return False
    if operator in ("==", "!=") and other.encoding in ("ids", "one-hot") and other.shape != ():
        note_comparison(vm, operator, predicted, other)
    ours, theirs, both = predicted.shape, other.shape, result.shape
    if isinstance(ours, Unknown) or isinstance(theirs, Unknown) or isinstance(both, Unknown):
        return False
    if crossed := arithmetic.crosses(ours, theirs) and not (
        first.trail.widened or second.trail.widened
    ):
        vm.emit(Broadcast(ours, theirs, both, operator, vm.span, made_at, other.span, vm.taped))
    return crossed


def note_comparison(vm: Interpreter, comparison: str, *arrays: Array) -> None:
    """The arrays are compared row by row."""
    shuffled = [array.trail for array in arrays if array.trail.shuffled]
    if len(shuffled) == 1 and shuffled[0].predicted and shuffled[0].shuffled:
        vm.emit(Misaligned(comparison, vm.span, shuffled[0].predicted, shuffled[0].shuffled))
