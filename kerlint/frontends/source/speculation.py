"""How far functions that nobody calls are followed into other files, which have their own turn."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from kerlint.frontends.source import limits
from kerlint.frontends.source.library.external import External
from kerlint.frontends.source.values.base import Arguments
from kerlint.frontends.source.values.classes import Class
from kerlint.frontends.source.values.functions import Function

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter


def keras_bases(of: Class) -> set[str]:
    return {base.name for base in of.order if isinstance(base, External) and base.package}


def is_unused_model_class(value: object) -> bool:
    if not isinstance(value, Class) or value.latest is not None:
        return False
    return not keras_bases(value).isdisjoint(("keras.Model", "keras.Sequential"))


class Speculation:
    """`aim` says what the function under way is run for.

    A "program" may use anything. Of a "test", only the models that it makes matter. A "part" is a
    layer, or a method of a layer or model: other files' layers inside it would show nothing new.
    """

    def __init__(self, home: str) -> None:
        self.aim: Literal["program", "test", "part"] = "program"
        self._home = home
        self._steps_left = limits.BORROWED_STEPS
        self._admitted = False  # the call under way is followed to its end

    def follow(
        self, vm: Interpreter, callee: Function, arguments: Arguments, run: Callable[[], object]
    ) -> object:
        if self._admitted or callee.unit.path == self._home or callee.is_brief:
            return run()
        if self.aim == "part":
            if arguments.get(0, "self") is vm.frame.receiver and callee.name == "__init__":
                return run()
        elif self.aim == "test" and callee.name != "__init__" and vm.builder.scope is None:
            # A shared test helper is worth following only as far as the model that it makes.
            if any(is_unused_model_class(value) for value in arguments.values):
                return run()
        elif self._steps_left > 0 and not self._is_repeat(vm, callee, arguments):
            return self._borrow(vm, run)
        return vm.unknown_call(f"{callee.name}(), which is followed in its own file", arguments)

    def _borrow(self, vm: Interpreter, run: Callable[[], object]) -> object:
        start, self._admitted = vm.steps_left, True
        try:
            return run()
        finally:
            self._admitted = False
            self._steps_left -= start - vm.steps_left

    def _is_repeat(self, vm: Interpreter, callee: Function, arguments: Arguments) -> bool:
        """A test helper makes a second object of a class."""
        if self.aim != "test" or vm.frame.unit.path == self._home or callee.name != "__init__":
            return False
        made = getattr(arguments.get(0, "self"), "of", None)
        return sum(instance.of is made for instance in vm.instances) > 1
