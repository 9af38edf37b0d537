"""The built-in functions that reach into the interpreter's own scopes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .evaluate.imports import forget_settings
from .values.base import Arguments
from .values.classes import Class, Instance, Super

if TYPE_CHECKING:
    from .interpreter import Interpreter


def _rewriting(vm: Interpreter, arguments: Arguments) -> object:
    forget_settings(vm, vm.frame.namespace.module)
    return _reading(vm, arguments)


def _reading(vm: Interpreter, arguments: Arguments) -> object:
    namespace = vm.frame.namespace
    vm.escape((*namespace.variables.values(), *namespace.module.variables.values()))
    return vm.unknown_call("code that is chosen or made at run time", arguments)


def _super(vm: Interpreter, arguments: Arguments) -> object:
    owner = vm.frame.function.owner if vm.frame.function else None
    after, instance = (
        (*arguments.positional, None)[:2] if arguments.positional else (owner, vm.frame.receiver)
    )
    if isinstance(after, Class) and isinstance(instance, Instance):
        return Super(instance, after)
    return vm.unknown("super()")


FUNCTIONS = {
    "globals": _rewriting,
    "exec": _rewriting,
    "locals": _reading,
    "eval": _reading,
    "super": _super,
}
