"""Tensors in a model under construction, and the ops on them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import TYPE_CHECKING

from kerlint.frontends.source.heap import MISSING
from kerlint.frontends.source.library import data
from kerlint.frontends.source.values.base import Arguments, Bag, Elements, Handler, Value
from kerlint.frontends.source.values.constants import SCALAR_TYPES
from kerlint.frontends.source.values.dicts import DictValue
from kerlint.frontends.source.values.lists import ListValue
from kerlint.frontends.source.values.lost import Either, Lost, RunTimeSize, is_whole, narrowed
from kerlint.layers.registry import spec_of
from kerlint.model.data import Array
from kerlint.model.events.api import Package
from kerlint.model.nodes import Call, Gap, Tensor
from kerlint.model.shape import Shape
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter

_OPERATORS = {
    "+": "add", "-": "subtract", "*": "multiply", "/": "divide", "//": "floor_divide",
    "%": "mod", "**": "power", "@": "matmul", "&": "logical_and", "|": "logical_or",
    "^": "logical_xor", "==": "equal", "!=": "not_equal", "<": "less", "<=": "less_equal",
    ">": "greater", ">=": "greater_equal",
}  # fmt: skip
_UNARY = {"-": "negative", "+": "copy", "~": "logical_not", "abs": "absolute"}
_METHODS = {"astype": "cast", "squeeze": "squeeze", "reshape": "reshape"}


@dataclass(eq=False)
class TensorValue(Value):
    tensor: Tensor
    package: Package | None = None  # of the `Input` that it comes from, if it is symbolic

    def attribute(self, vm: Interpreter, name: str) -> object:
        if name in _METHODS:
            path = f"keras.ops.{_METHODS[name]}"
            return Handler(lambda vm, arguments: vm.operate(path, arguments.after(self)))
        found = super().attribute(vm, name)
        return vm.lost(f"the attribute '{name}' of a tensor", self) if found is MISSING else found

    def get_shape(self, vm: Interpreter) -> object:
        return shape_value(self.tensor.shape)

    get__keras_shape = get_shape

    def do_get_shape(self, vm: Interpreter) -> object:
        return self.get_shape(vm)

    def do_set_shape(self, vm: Interpreter, shape: object) -> None:
        return None

    def get_ndim(self, vm: Interpreter) -> object:
        shape = self.tensor.shape
        return Lost() if isinstance(shape, Unknown) else len(shape)

    def get_dtype(self, vm: Interpreter) -> object:
        return self.tensor.dtype

    def get_name(self, vm: Interpreter) -> object:
        return Lost(harmless=True)

    get__keras_mask = get_name

    def get_value(self, vm: Interpreter) -> object:
        return self

    def get_T(self, vm: Interpreter) -> object:
        return vm.operate("keras.ops.transpose", Arguments((self,)))

    def item(self, vm: Interpreter, key: object) -> object:
        parts = tuple(map(_index, key)) if isinstance(key, tuple) else _index(key)
        return vm.operate("keras.ops.get_item", Arguments((self, parts)))

    def binary(self, vm: Interpreter, operator: str, other: object, reflected: bool) -> object:
        if operator not in _OPERATORS or isinstance(other, str):
            return NotImplemented
        operands = (other, self) if reflected else (self, other)
        return vm.operate(f"keras.ops.{_OPERATORS[operator]}", Arguments(operands))

    def unary(self, vm: Interpreter, operator: str) -> object:
        return vm.operate(f"keras.ops.{_UNARY[operator]}", Arguments((self,)))

    def elements(self, vm: Interpreter) -> Elements:
        return Bag(self.item(vm, UNKNOWN if isinstance(self.tensor.shape, Unknown) else 0))

    def truth(self, vm: Interpreter) -> Maybe[bool]:
        self.escape(vm)
        return UNKNOWN

    def is_a(self, name: str) -> Maybe[bool]:
        # One of unknown shape may stand in for a list or dict of inputs.
        plain = not isinstance(self.tensor.shape, Unknown) or self.package is not None
        return False if plain and not name.endswith(("Tensor", "Variable", "ndarray")) else UNKNOWN

    def merge(self, vm: Interpreter, other: object) -> object:
        if isinstance(other, TensorValue) and other.tensor is self.tensor:
            return self
        if not isinstance(other, (TensorValue, Lost)) or isinstance(other, Either):
            return NotImplemented
        if isinstance(other, Lost) and not other.tensors and other.gap is None:
            return NotImplemented
        chosen = vm.builder.choose(self.tensor, as_tensor(vm, other), vm.span)
        return TensorValue(chosen, self.package)

    def escape(self, vm: Interpreter) -> None:
        self.tensor.escaped = True


def _index(part: object) -> object:
    """A whole number takes an axis away, whatever its value is."""
    return Array((), "int32") if isinstance(part, Unknown) and is_whole(part) else part


def shape_value(shape: Maybe[Shape], at_run_time: bool = False) -> object:
    """As `x.shape`, or as `tf.shape(x)`."""
    if isinstance(shape, Unknown):
        return Lost(harmless=True)
    return tuple(RunTimeSize() if dim is None and at_run_time else dim for dim in shape)


def as_tensor(vm: Interpreter, value: object, shape: Maybe[Shape] = UNKNOWN) -> Tensor:
    """The tensor that a layer gets. An unknown value makes a gap; `shape` is what it must be."""
    value = narrowed(value)
    if isinstance(value, TensorValue):
        return value.tensor
    if isinstance(value, Either) and all(map(_is_operand, value.present)):
        other = Tensor(UNKNOWN, UNKNOWN, "constant", branch=vm.builder.branch)
        return reduce(partial(vm.builder.choose, span=vm.span), value.tensors, other)
    if (array := data.array_of(value)) is not None:
        return Tensor(array.shape, array.dtype, "data", span=vm.span, branch=vm.builder.branch)
    lost = value if isinstance(value, Lost) else vm.lost("a value that is not known", value)
    if lost.stand_in is None:
        gap = lost.gap or Gap(vm.span, "a value that is not known")
        gap = Gap(gap.span, f"it depends on {gap.reason}", gap.by_limit)
        lost.stand_in = vm.builder.opaque(lost.tensors, gap, shapes=[shape]).output
    return lost.stand_in


def _is_operand(value: object) -> bool:
    """A tensor, or something that no unknown step has computed, such as Keras's implicit mask."""
    return isinstance(value, TensorValue) or (isinstance(value, Lost) and value.gap is None)


def map_leaves(vm: Interpreter, value: object, change: Callable[[object], object]) -> object:
    """A copy of nested lists, tuples and dicts, with everything else in them changed."""
    if type(value) is TensorValue:
        return change(value)
    vm.spend(1)
    if isinstance(value, tuple):
        return tuple(map_leaves(vm, each, change) for each in value)
    if isinstance(value, ListValue) and isinstance(contents := value.contents, tuple):
        return ListValue(vm, tuple(map_leaves(vm, each, change) for each in contents))
    if isinstance(value, DictValue) and value.entries.closed:
        entries = value.entries.known.items()
        return DictValue(vm, {key: map_leaves(vm, each, change) for key, each in entries})
    return change(value)


def leaves(vm: Interpreter, value: object) -> list[object]:
    if type(value) is tuple:
        items: Iterable[object] = value
    elif type(value) is ListValue and isinstance(contents := value.contents, tuple):
        items = contents
    elif isinstance(value, DictValue) and value.entries.closed:
        items = value.entries.known.values()
    else:
        return [value]
    found: list[object] = []
    for item in items:
        if type(item) is TensorValue or type(item) in SCALAR_TYPES:
            found.append(item)
        else:
            found += leaves(vm, item)
    vm.spend(1 + len(found) // 10)
    return found


def package_of(values: Iterable[object]) -> Package | None:
    """Of the first symbolic tensor among these leaves."""
    for each in values:
        if type(each) is TensorValue and each.package:
            return each.package
    return None


def wrap(
    vm: Interpreter, tensors: Sequence[Tensor], package: Package | None, listed: bool
) -> Value:
    if len(tensors) == 1 and not listed:
        return TensorValue(tensors[0], package)
    return ListValue(vm, tuple(TensorValue(tensor, package) for tensor in tensors))


def outputs_of(vm: Interpreter, call: Call, package: Package | None) -> object:
    """What the program gets back from a call."""
    spec = spec_of(call.layer)
    if call.gap or call.failed or spec is None:
        return TensorValue(call.output, package)
    return wrap(vm, call.outputs, package, spec.returns_list(call))
