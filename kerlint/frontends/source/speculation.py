"""How far functions that nobody calls are followed into other files, which have their own turn."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from kerlint.frontends.source import limits
from kerlint.frontends.source.library.external import External
from kerlint.frontends.source.values.base import Arguments
from kerlint.frontends.source.values.classes import Class
from kerlint.frontends.source.values.functions import Function

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter


def is_model_class(value: object) -> bool:
    return isinstance(value, Class) and any(
        isinstance(base, External) and base.name in ("keras.Model", "keras.Sequential")
        for base in value.order
    )


class Speculation:
    def __init__(self, home: str) -> None:
        self.home = home
        self.in_test = False
        self._steps_left = limits.BORROWED_STEPS
        self._admitted = False  # the call under way is followed to its end

    def follow(
        self, vm: Interpreter, callee: Function, arguments: Arguments, run: Callable[[], object]
    ) -> object:
        if self._admitted or callee.unit.path == self.home or callee.is_brief:
            return run()
        builds = callee.name == "__init__" or vm.builder.scope is not None
        if self.in_test and not builds:
            # A shared test helper is worth following only as far as the model that it makes.
            if any(
                isinstance(v, Class) and not v.latest and is_model_class(v)
                for v in arguments.values
            ):
                return run()
        elif self._steps_left > 0 and not (self.in_test and self._is_repeat(vm, callee, arguments)):
            start, self._admitted = vm.steps_left, True
            try:
                return run()
            finally:
                self._admitted = False
                self._steps_left -= start - vm.steps_left
        return vm.unknown_call(f"{callee.name}(), which is followed in its own file", arguments)

    def _is_repeat(self, vm: Interpreter, callee: Function, arguments: Arguments) -> bool:
        made = getattr(arguments.get(0, "self"), "of", None)
        away = vm.frame.unit.path != self.home
        return away and callee.name == "__init__" and sum(i.of is made for i in vm.instances) > 1
