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
from .names import imported
from .session import builder_of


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

    def assign_attribute(self, vm: Runtime, name: str) -> None:
        if name == "trainable":
            vm.service(Freezing).forget()

    def method(self, vm: Runtime, receiver: object, name: str, arguments: Arguments) -> object:
        result = training.on_unknown_object(vm, receiver, name, arguments)
        if result is not MISSING or builder_of(vm).scope:
            return result
        return method_of_unknown(vm, receiver, name, arguments)

    def arithmetic(self, vm: Runtime, operator: str, left: object, right: object) -> object:
        return MISSING if builder_of(vm).scope else arithmetic_on_unknown(vm, operator, left, right)

    @contextmanager
    def at_import(self, vm: Runtime) -> Iterator[None]:
        builder, gradients = builder_of(vm), vm.service(Gradients)
        outer = builder.scope, gradients.tapes
        builder.scope, gradients.tapes = None, 0
        try:
            yield
        finally:
            builder.scope, gradients.tapes = outer
