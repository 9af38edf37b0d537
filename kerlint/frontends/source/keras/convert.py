"""From the interpreter's values to the plain ones that facts hold."""

from collections.abc import Callable

from kerlint.model.component import Component
from kerlint.model.data import Array
from kerlint.model.events.api import PartialText
from kerlint.model.nodes import Tensor
from kerlint.model.unknown import UNKNOWN

from ..libraries.arrays.arguments import dtype_of
from ..libraries.arrays.describing import Maximum, UnknownArray, array_of
from ..libraries.external import External
from ..python.runtime import Runtime
from ..python.values.base import Value
from ..python.values.classes import Class, Core, Instance
from ..python.values.constants import SCALAR_TYPES, is_scalar
from ..python.values.dicts import DictValue
from ..python.values.functions import Function
from ..python.values.lists import ListValue
from ..python.values.unknowns import (
    LinearInteger,
    RunTimeSize,
    UnknownInteger,
    UnknownString,
    UnknownValue,
)
from .session import Session, builder_of
from .tensors import TensorValue, as_tensor

_SECTIONS = "losses metrics optimizers callbacks initializers regularizers constraints"
COMPONENT_MODULES = tuple(f"keras.{section}." for section in _SECTIONS.split())
_ACTIVATION_MODULES = ("keras.activations", "keras.ops", "keras.backend", "tensorflow")
_ACTIVATIONS = frozenset({
    "relu", "relu6", "leaky_relu", "elu", "selu", "gelu", "silu", "swish", "mish", "sigmoid",
    "hard_sigmoid", "hard_silu", "hard_swish", "tanh", "softmax", "log_softmax", "softplus",
    "softsign", "exponential", "linear",
})  # fmt: skip
_DEPTH = 8


class KerasBase(Core):
    def may_have(self, name: str) -> bool:
        return name in ("losses", "metrics", "optimizer", "model", "quantization_mode")


class FactValue(Value):
    """A value that stands for an object of `kerlint.model`."""

    has_history = True

    def fact(self) -> object:
        raise NotImplementedError


def plain(vm: Runtime, value: object) -> object:
    """As in `Layer.config`."""
    return value if type(value) in SCALAR_TYPES else _nested(vm, value, _configured)


def written(vm: Runtime, value: object) -> object:
    """As in `ApiCall`: a function is not confused with its name, and the end of a text is kept."""
    return value if type(value) in SCALAR_TYPES else _nested(vm, value, _written)


def operand(vm: Runtime, value: object) -> object:
    """As an op takes it: whatever came from a tensor or an array is a tensor."""
    return value.tensor if type(value) is TensorValue else _nested(vm, value, _operand)


def _nested(
    vm: Runtime, value: object, leaf: Callable[[Runtime, object], object], depth: int = 0
) -> object:
    if type(value) in SCALAR_TYPES:
        return value
    vm.spend(1)
    if type(value) is TensorValue:
        return value.tensor
    if depth > _DEPTH:
        return UNKNOWN
    if isinstance(value, slice):
        bounds = (value.start, value.stop, value.step)
        return slice(*(each if is_scalar(each) else UNKNOWN for each in bounds))
    if isinstance(value, tuple):
        return tuple([_nested(vm, each, leaf, depth + 1) for each in value])
    if isinstance(value, ListValue) and isinstance(contents := value.contents, tuple):
        return [_nested(vm, each, leaf, depth + 1) for each in contents]
    if isinstance(value, DictValue) and value.entries.closed:
        return {key: _nested(vm, v, leaf, depth + 1) for key, v in value.entries.known.items()}
    return leaf(vm, value)


def _written(vm: Runtime, value: object) -> object:
    if isinstance(value, Instance) and isinstance(value.core, FactValue):
        value = value.core
    if isinstance(value, FactValue):
        return value.fact()
    if isinstance(
        value, (UnknownInteger, LinearInteger)
    ):  # rules may know it again by its identity
        return value
    if isinstance(value, Maximum):
        return value.whole
    if isinstance(value, UnknownArray) and (number := value.array.number) is not None:
        return number
    if isinstance(value, UnknownString) and value.suffix:
        return PartialText(value.suffix)
    if isinstance(value, (Function, Class)):
        vm.escape(value)
        named = isinstance(value, Class) or value.is_named
        known = isinstance(value, Function)  # an object picks its own name and settings
        return Component(value.name, "custom", {}, vm.span, known) if named else UNKNOWN
    if isinstance(value, Instance):
        return Component(value.of.name, "custom", span=value.span, config_known=False)
    if isinstance(value, External) and value.name.startswith(COMPONENT_MODULES):
        name = value.name.rpartition(".")[2]
        return Component(name, "class" if name[0].isupper() else "function", span=vm.span)
    return UNKNOWN


def _configured(vm: Runtime, value: object) -> object:
    if isinstance(value, External):
        name = value.name.rpartition(".")[2]
        if name in _ACTIVATIONS and value.name.startswith(_ACTIVATION_MODULES):
            return name
        if isinstance(dtype := dtype_of(value), str):
            return dtype
    return UNKNOWN if isinstance(value, UnknownString) else _written(vm, value)


def _operand(vm: Runtime, value: object) -> object:
    if isinstance(value, RunTimeSize):
        return None
    if isinstance(value, Array):
        return value
    if (array := array_of(value)) is not None:
        tensor = Tensor(array.shape, array.dtype, "data", span=vm.span, branch=vm.facts.branch)
        if builder_of(vm).scope:
            tensor.source = "constant"
        else:
            vm.service(Session).arrays[tensor] = array
        return tensor
    if isinstance(value, (UnknownValue, ListValue, DictValue)) and vm.tensors_under(value):
        return as_tensor(vm, value)
    return _configured(vm, value)
