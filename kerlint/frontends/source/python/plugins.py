"""What the interpreter asks of those who know the libraries."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from .runtime import Runtime
    from .values.base import Arguments
    from .values.classes import Foreign
    from .values.unknowns import UnknownValue


class Plugins(Protocol):
    """A method that has no answer gives `MISSING`, and Python's own rule then holds."""

    # Functions that configure a library, so a module that calls one is run even if it is not used.
    setup_functions: frozenset[str]
    # Methods whose arguments were probably chosen by the condition that chose their object.
    correlated_methods: frozenset[str]

    def imported(self, dotted: str) -> Foreign:
        """A module or a name from outside the program."""

    def undefined(self, name: str) -> object:
        """What a name means whose import is missing."""

    def module_behind(self, vm: Runtime, unknown: UnknownValue, member: str) -> object:
        """The module that an unknown variable stands for, if `member` gives it away."""

    def attribute(self, vm: Runtime, value: object, name: str) -> object:
        """Of a constant or an unknown value."""

    def assign_attribute(self, vm: Runtime, owner: object, name: str) -> None:
        """An attribute of an unknown object is assigned."""

    def method(self, vm: Runtime, receiver: object, name: str, arguments: Arguments) -> object:
        """A call of a method that is not known."""

    def arithmetic(self, vm: Runtime, operator: str, left: object, right: object) -> object:
        """With an unknown operand."""

    def operands(self, vm: Runtime, operator: str, left: object, right: object) -> None:
        """An operator is about to be applied to two objects."""

    def at_import(self, vm: Runtime) -> AbstractContextManager[None]:
        """For a block that runs as if no call were under way."""
