"""Tensors in a model under construction, and the ops on them."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce

from kerlint.layers.registry import spec_of
from kerlint.model.data import Array
from kerlint.model.events.api import Package
from kerlint.model.events.members import ShapeRead
from kerlint.model.nodes import Call, Gap, Tensor
from kerlint.model.records import dataclass
from kerlint.model.shape import Shape
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ..libraries.arrays.describing import array_of
from ..python.heap import MISSING
from ..python.runtime import Runtime
from ..python.values.base import AbstractSequence, Arguments, Elements, Handler, Value
from ..python.values.constants import SCALAR_TYPES
from ..python.values.dicts import DictValue
from ..python.values.lists import ListValue
from ..python.values.unknowns import Either, RunTimeSize, UnknownValue, is_integer, narrowed
from .session import Session, builder_of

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

    @property
    def tensors(self) -> tuple[Tensor, ...]:
        return (self.tensor,)

    def attribute(self, vm: Runtime, name: str) -> object:
        if name in _METHODS:
            path = f"keras.ops.{_METHODS[name]}"
            return Handler(lambda vm, arguments: _operate(vm, path, arguments.after(self)))
        if name in ("get_shape", "_keras_shape") and vm.site.is_call:
            return UnknownValue(harmless=True)  # what `hasattr` finds depends on the release
        if name == "numpy" and (method := self._to_numpy(vm)):
            return method
        if name.startswith("assign") and self.tensor.weight:
            vm.service(Session).assigned.add(self.tensor.weight)
        found = super().attribute(vm, name)
        return (
            vm.unknown(f"the attribute '{name}' of a tensor", self) if found is MISSING else found
        )

    def _to_numpy(self, vm: Runtime) -> Handler | None:
        from .eager import is_eager, to_numpy  # which is built on this module

        if not is_eager(vm, self):
            return None
        if vm.site.is_member_of_call:  # `model(x).numpy()` does more than look at the result
            self.tensor.escaped = False
        return Handler(lambda vm, arguments: to_numpy(vm, self))

    def get_shape(self, vm: Runtime) -> object:
        if listing := vm.site.method_call("as_list"):
            self._note_old_way(vm, "as_list", listing.span)
        return shape_value(self.tensor.shape)

    def get__keras_shape(self, vm: Runtime) -> object:
        self._note_old_way(vm, "_keras_shape", vm.span)
        return shape_value(self.tensor.shape)

    def do_get_shape(self, vm: Runtime) -> object:
        self._note_old_way(vm, "get_shape", vm.span)
        return shape_value(self.tensor.shape)

    def _note_old_way(self, vm: Runtime, name: str, span: Span) -> None:
        """Inside a layer it is one of TensorFlow's tensors, which still answer."""
        if self.package and builder_of(vm).scope is None:
            vm.emit(ShapeRead(name, self.package, span))

    def do_set_shape(self, vm: Runtime, shape: object) -> None:
        return None

    def get_ndim(self, vm: Runtime) -> object:
        shape = self.tensor.shape
        return UnknownValue() if isinstance(shape, Unknown) else len(shape)

    def get_dtype(self, vm: Runtime) -> object:
        from .precision import is_mixed, real_dtype  # which is built on this module

        dtype = self.tensor.dtype
        if is_mixed(vm) and builder_of(vm).scope and "float" in str(dtype):
            return real_dtype(vm, self.tensor) or UNKNOWN
        return dtype

    def get_name(self, vm: Runtime) -> object:
        return UnknownValue(harmless=True)

    get__keras_mask = get_name

    def get_value(self, vm: Runtime) -> object:
        return self

    def get_T(self, vm: Runtime) -> object:
        return _operate(vm, "keras.ops.transpose", Arguments((self,)))

    def item(self, vm: Runtime, key: object) -> object:
        parts = tuple(map(_index, key)) if isinstance(key, tuple) else _index(key)
        return _operate(vm, "keras.ops.get_item", Arguments((self, parts)))

    def binary(self, vm: Runtime, operator: str, other: object, reflected: bool) -> object:
        if operator not in _OPERATORS or isinstance(other, str):
            return NotImplemented
        operands = (other, self) if reflected else (self, other)
        return _operate(vm, f"keras.ops.{_OPERATORS[operator]}", Arguments(operands))

    def unary(self, vm: Runtime, operator: str) -> object:
        return _operate(vm, f"keras.ops.{_UNARY[operator]}", Arguments((self,)))

    def elements(self, vm: Runtime) -> Elements:
        return AbstractSequence(
            self.item(vm, UNKNOWN if isinstance(self.tensor.shape, Unknown) else 0)
        )

    def truth(self, vm: Runtime) -> Maybe[bool]:
        self.escape(vm)
        return UNKNOWN

    def is_a(self, name: str) -> Maybe[bool]:
        # One of unknown shape may stand in for a list or dict of inputs.
        plain = not isinstance(self.tensor.shape, Unknown) or self.package is not None
        return False if plain and not name.endswith(("Tensor", "Variable", "ndarray")) else UNKNOWN

    def merge(self, vm: Runtime, other: object) -> object:
        if isinstance(other, TensorValue) and other.tensor is self.tensor:
            return self
        if not isinstance(other, (TensorValue, UnknownValue)) or isinstance(other, Either):
            return NotImplemented
        if isinstance(other, UnknownValue) and not other.tensors and other.gap is None:
            return NotImplemented
        chosen = builder_of(vm).choose(self.tensor, as_tensor(vm, other), vm.span)
        return TensorValue(chosen, self.package)

    def escape(self, vm: Runtime) -> None:
        self.tensor.escaped = True


def _index(part: object) -> object:
    """A whole number takes an axis away, whatever its value is."""
    return Array((), "int32") if isinstance(part, Unknown) and is_integer(part) else part


def _operate(vm: Runtime, path: str, arguments: Arguments) -> object:
    from .ops import operate  # which is built on this module

    return operate(vm, path, arguments)


def shape_value(shape: Maybe[Shape], at_run_time: bool = False) -> object:
    """As `x.shape`, or as `tf.shape(x)`."""
    if isinstance(shape, Unknown):
        return UnknownValue(harmless=True)
    return tuple(RunTimeSize() if dim is None and at_run_time else dim for dim in shape)


def as_tensor(vm: Runtime, value: object, shape: Maybe[Shape] = UNKNOWN) -> Tensor:
    """The tensor that a layer gets. An unknown value makes a gap; `shape` is what it must be."""
    value = narrowed(value)
    if isinstance(value, TensorValue):
        return value.tensor
    if isinstance(value, Either) and all(map(_is_operand, value.present)):
        other = Tensor(UNKNOWN, UNKNOWN, "constant", branch=vm.facts.branch)
        return reduce(partial(builder_of(vm).choose, span=vm.span), value.tensors, other)
    if (array := array_of(value)) is not None:
        return Tensor(array.shape, array.dtype, "data", span=vm.span, branch=vm.facts.branch)
    unknown = (
        value if isinstance(value, UnknownValue) else vm.unknown("a value that is not known", value)
    )
    if unknown.stand_in is None:
        gap = unknown.gap or Gap(vm.span, "a value that is not known")
        gap = Gap(gap.span, f"it depends on {gap.reason}", gap.by_limit)
        unknown.stand_in = builder_of(vm).opaque(unknown.tensors, gap, shapes=[shape]).output
    return unknown.stand_in


def _is_operand(value: object) -> bool:
    """A tensor, or something that no unknown step has computed, such as Keras's implicit mask."""
    return isinstance(value, TensorValue) or (isinstance(value, UnknownValue) and value.gap is None)


def map_leaves(vm: Runtime, value: object, change: Callable[[object], object]) -> object:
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


def leaves(vm: Runtime, value: object) -> list[object]:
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


def wrap(vm: Runtime, tensors: Sequence[Tensor], package: Package | None, listed: bool) -> Value:
    if len(tensors) == 1 and not listed:
        return TensorValue(tensors[0], package)
    return ListValue(vm, tuple(TensorValue(tensor, package) for tensor in tensors))


def outputs_of(vm: Runtime, call: Call, package: Package | None) -> object:
    """What the program gets back from a call."""
    spec = spec_of(call.layer)
    if call.gap or call.failed or spec is None:
        return TensorValue(call.output, package)
    return wrap(vm, call.outputs, package, spec.returns_list(call))
