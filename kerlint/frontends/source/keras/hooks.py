"""Keras's answers to the questions in `python.plugins`."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..libraries.arrays.pairing import Gradients
from ..libraries.arrays.unknowns import arithmetic_on_unknown, method_of_unknown
from ..python.heap import MISSING
from ..python.runtime import Runtime
from ..python.values.base import Arguments, Native
from ..python.values.lists import ListValue
from ..python.values.unknowns import UnknownValue
from . import guesses, training
from .freezing import Freezing
from .gradients import optimizers
from .gradients.tapes import unrecorded
from .names import imported
from .precision import note_operands
from .rates import RATES, note_rate, package_of_optimizer
from .returns import OF_A_MODEL, NoResult
from .session import Session, builder_of

_HYPERPARAMETERS = ("Int", "Choice")


class Hooks:
    setup_functions = frozenset({
        "set_image_data_format", "set_image_dim_ordering", "set_global_policy", "set_dtype_policy",
        "set_floatx", "get_custom_objects", "register_keras_serializable",
    })  # fmt: skip
    correlated_methods = training.METHODS
    imported = staticmethod(imported)

    def undefined(self, name: str) -> object:
        return guesses.guess(name) or MISSING

    def module_behind(self, vm: Runtime, unknown: UnknownValue, member: str) -> object:
        return guesses.module_behind(vm, unknown, member) or MISSING

    def attribute(self, vm: Runtime, value: object, name: str) -> object:
        if name in RATES:
            note_rate(vm, name, package_of_optimizer(vm, value))
        if type(value) is NoResult and name in OF_A_MODEL:
            value.made.note_mistaken(vm, "None", name)
        if isinstance(value, UnknownValue) and name in ("shape", "dtype", "ndim", "name"):
            described = UnknownValue(
                value.gap, (), value.harmless
            )  # no tensor's values go into these
            described.member = (value, name)
            return described
        if isinstance(value, str):
            from ..libraries.files.paths import path_attribute

            return path_attribute(vm, value, name)
        if isinstance(value, tuple) and name in ("rank", "ndims"):  # a TensorShape is a tuple
            return len(value)
        if isinstance(value, tuple) and name == "as_list":
            return Native(lambda vm: ListValue(vm, value))
        is_dimension = name == "value" and (value is None or isinstance(value, int))
        return value if is_dimension else MISSING  # of TensorFlow 1

    def assign_attribute(self, vm: Runtime, owner: object, name: str) -> None:
        if name in RATES:
            note_rate(vm, name, package_of_optimizer(vm, owner))
        if name == "trainable":
            vm.service(Freezing).forget()
        vm.service(Session).names_known &= name not in ("name", "_name")

    def method(self, vm: Runtime, receiver: object, name: str, arguments: Arguments) -> object:
        if name == "apply_gradients":
            return optimizers.call_method(vm, None, name, arguments)
        if name in _HYPERPARAMETERS and type(receiver) is UnknownValue:
            from .tuning import on_unknown_object

            return on_unknown_object(vm, name, arguments)
        result = training.on_unknown_object(vm, receiver, name, arguments)
        if result is not MISSING or builder_of(vm).scope:
            return result
        return method_of_unknown(vm, receiver, name, arguments)

    def arithmetic(self, vm: Runtime, operator: str, left: object, right: object) -> object:
        return MISSING if builder_of(vm).scope else arithmetic_on_unknown(vm, operator, left, right)

    def operands(self, vm: Runtime, operator: str, left: object, right: object) -> None:
        note_operands(vm, operator, (left, right))

    @contextmanager
    def at_import(self, vm: Runtime) -> Iterator[None]:
        builder, gradients = builder_of(vm), vm.service(Gradients)
        outer = builder.scope, gradients.tapes
        builder.scope, gradients.tapes = None, 0
        try:
            with unrecorded(vm):
                yield
        finally:
            builder.scope, gradients.tapes = outer
