"""Operations on a value that is unknown, or is one of several."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from kerlint.model.unknown import UNKNOWN, Maybe

from ..heap import MISSING
from .base import Arguments, Value
from .classes import Class, Instance, Super
from .unknowns import Either, UnknownValue

if TYPE_CHECKING:
    from ..runtime import Runtime

# Methods that leave their arguments alone, whoever defines them.
_READERS = (
    "assert", "append", "extend", "write", "log", "debug", "info", "warn", "error", "format",
    "plot", "set_", "save", "get", "predict", "transform", "fit", "score", "evaluate", "dump",
)  # fmt: skip


def truth(vm: Runtime, either: Either) -> Maybe[bool]:
    first, *others = (vm.truth(option) for option in either.options)
    return first if all(other is first for other in others) else UNKNOWN


def attribute(vm: Runtime, either: Either, name: str) -> object:
    options = either.present
    if (
        name in vm.plugins.correlated_methods
        and sum(isinstance(each, Value) for each in options) > 1
    ):
        # The condition that chose the model has probably chosen its loss and data too.
        method = UnknownValue(either.gap)
        method.member = (either, name)
        return method
    result = MISSING
    with vm.circumstances(version_test=either.by_version):
        for option in options:
            result = vm.merge(result, vm.attribute(option, name))
    return result


def assign_attribute(vm: Runtime, target: object, name: str, value: object) -> None:
    if isinstance(target, Either):
        vm.either(*(partial(vm.assign_attribute, each, name, value) for each in target.present))
        return
    vm.plugins.assign_attribute(vm, target, name)
    vm.escape(value)


def call(vm: Runtime, callee: object, arguments: Arguments) -> object:
    if isinstance(callee, Either):
        options = callee.present
        if len(options) == 1:
            return vm.call(options[0], arguments)
        with vm.circumstances(version_test=callee.by_version):
            return vm.either(*(partial(vm.call, option, arguments) for option in options))
    lost = callee if isinstance(callee, UnknownValue) else UnknownValue()
    harmless = lost.harmless
    if lost.member:
        receiver, name = lost.member
        if (known := vm.plugins.method(vm, receiver, name, arguments)) is not MISSING:
            return known
        harmless |= name.startswith(_READERS)
        if isinstance(receiver, (Value, Either)) and not isinstance(
            receiver, (Instance, Class, Super)
        ):
            vm.taint(receiver)
    result = vm.unknown_call("a call of something that is not known", arguments, harmless)
    result.gap = lost.gap or result.gap
    if lost.tensors:
        result.tensors = tuple(dict.fromkeys(lost.tensors + result.tensors))
    result.harmless = lost.harmless
    return result
