"""What the program's own generators yield."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from kerlint.frontends.source.library.data import algebra
from kerlint.frontends.source.library.data.arrays import ArrayValue
from kerlint.frontends.source.library.data.describing import Faint
from kerlint.frontends.source.library.data.tree_queries import loops_once_over
from kerlint.frontends.source.values.functions import Generator
from kerlint.frontends.source.values.lists import ListValue
from kerlint.frontends.source.values.lost import Lost
from kerlint.model.copying import replace

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter

_YIELDS_COMPARED = 32


def yielded(vm: Interpreter, generator: Generator) -> object:
    """What a generator's items have in common, with the rows of the first."""
    values = [each.value for each in generator.yields(vm)][:_YIELDS_COMPARED]
    result = values[0] if values else Lost()
    for value in values[1:]:
        result = _common(vm, result, value)
    return result


def _common(vm: Interpreter, first: object, other: object) -> object:
    vm.spend(1)
    if isinstance(first, tuple) and isinstance(other, tuple) and len(first) == len(other):
        return tuple(_common(vm, *pair) for pair in zip(first, other, strict=True))
    if not (isinstance(first, (ArrayValue, Faint)) and isinstance(other, (ArrayValue, Faint))):
        return vm.merge(first, other)
    ours, theirs = first.array, other.array
    if isinstance(ours.rows, int) and isinstance(theirs.rows, int) and theirs.rows < ours.rows:
        theirs = replace(
            algebra.with_rows(theirs, ours.rows), join=ours.join
        )  # a last, short batch
    return ArrayValue(vm, algebra.either(ours, theirs))


def makes_one_pass(vm: Interpreter, generator: Generator) -> bool:
    """Whether it has a single loop around its `yield`, and that loop goes through the data."""

    def holds_data(variable: str) -> bool:
        holder = generator.frame.namespace.holder(variable)
        value = holder.variables[variable] if holder else None
        listed = isinstance(value, (ArrayValue, ListValue))
        return listed and vm.bag(vm.elements(value)).count != math.inf

    return loops_once_over(generator.function.node, holds_data)
