"""Where variables live, and the state of one call."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import field
from itertools import chain
from typing import TYPE_CHECKING

from kerlint.model.origin import ALWAYS, Branch
from kerlint.model.records import dataclass
from kerlint.model.span import Span
from kerlint.model.unknown import Maybe

from .heap import MISSING, Store

if TYPE_CHECKING:
    from ..syntax.tree import Unit
    from .values.classes import Class
    from .values.functions import Function


@dataclass(eq=False, slots=True)
class Namespace:
    variables: Store
    parent: Namespace | None = None  # None for a module
    declared: dict[str, Namespace] = field(default_factory=dict)  # global and nonlocal names
    stars: list[object] = field(default_factory=list)  # the modules imported with *
    owner: Class | None = None  # of a class body, whose names its functions do not see

    @property
    def module(self) -> Namespace:
        return self.parent.module if self.parent else self

    def holder(self, name: str) -> Namespace | None:
        namespace: Namespace | None = self
        while namespace is not None and name not in namespace.variables:
            namespace = namespace.declared.get(name, namespace.parent)
        return namespace


@dataclass(frozen=True)
class Yield:
    value: object
    times: Maybe[float]  # how often this statement runs in all; `math.inf` if without end
    span: Span


@dataclass(eq=False, slots=True)
class Frame:
    unit: Unit
    namespace: Namespace
    caller: Span | None = None
    depth: int = 0
    function: Function | None = None
    receiver: object = MISSING  # the first argument, for `super()`
    early_returns: list[object] = field(default_factory=list)  # under unknown conditions
    yields: list[Yield] | None = None
    repeats: Maybe[float] = 1  # how many rounds of loops the current statement stands for
    outer_branch: Branch = ALWAYS  # where a generator began

    def variables(self) -> Iterable[tuple[str, object]]:
        return chain(self.namespace.module.variables.items(), self.namespace.variables.items())

    def value_of(self, name: str) -> object:
        """An undefined name gives the same answer each time."""
        holder = self.namespace.holder(name)
        return holder.variables[name] if holder else (Namespace, name)
