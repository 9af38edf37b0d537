"""Registering the models of a table's methods, which a frame and a series share."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from ...python.runtime import Runtime
from ...python.values.base import Arguments, Handler, Native
from .. import registry
from .tables import METHOD, Table

F = TypeVar("F", bound=Callable[..., object])
T = TypeVar("T")


class _Method(Native):
    def call(self, vm: Runtime, arguments: Arguments) -> object:
        """A program may also call it on the class, and give it anything."""
        if not isinstance(arguments.get(0, ""), Table):
            return vm.unknown_call("a method of something that is not a table", arguments)
        return super().call(vm, arguments)


def method(names: str) -> Callable[[F], F]:
    """Model each of the words as `model(vm, table, ...)`."""

    def register(model: F) -> F:
        registry.register(_Method(model), *(METHOD + name for name in names.split()))
        return model

    return register


def methods(
    table: dict[str, T],
) -> Callable[[Callable[[T, Runtime, Table, Arguments], object]], None]:
    """As `family`, for a `model(value, vm, table, arguments)` whose arguments start with it."""

    def register(model: Callable[[T, Runtime, Table, Arguments], object]) -> None:
        def call(value: T, vm: Runtime, given: Arguments) -> object:
            if not isinstance(receiver := given.get(0, ""), Table):
                return vm.unknown_call("a method of something that is not a table", given)
            return model(value, vm, receiver, given)

        for names, value in table.items():
            handler = Handler(partial(call, value))
            registry.register(handler, *(METHOD + name for name in names.split()))

    return register
