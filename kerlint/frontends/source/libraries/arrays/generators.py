"""What the program's own generators yield."""

import math

from kerlint.model.copying import replace

from ...python.runtime import Runtime
from ...python.values.functions import Generator
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownValue
from ...syntax.idioms import loops_once_over
from . import algebra
from .describing import UnknownArray
from .values import ArrayValue

_YIELDS_COMPARED = 32


def yielded(vm: Runtime, generator: Generator) -> object:
    """What a generator's items have in common, with the rows of the first."""
    values = [each.value for each in generator.yields(vm)][:_YIELDS_COMPARED]
    result = values[0] if values else UnknownValue()
    for value in values[1:]:
        result = _common(vm, result, value)
    return result


def _common(vm: Runtime, first: object, other: object) -> object:
    vm.spend(1)
    if isinstance(first, tuple) and isinstance(other, tuple) and len(first) == len(other):
        return tuple(_common(vm, *pair) for pair in zip(first, other, strict=True))
    if not (
        isinstance(first, (ArrayValue, UnknownArray))
        and isinstance(other, (ArrayValue, UnknownArray))
    ):
        return vm.merge(first, other)
    ours, theirs = first.array, other.array
    if isinstance(ours.rows, int) and isinstance(theirs.rows, int) and theirs.rows < ours.rows:
        theirs = replace(
            algebra.with_rows(theirs, ours.rows), join=ours.join
        )  # a last, short batch
    return ArrayValue(vm, algebra.either(ours, theirs))


def makes_one_pass(vm: Runtime, generator: Generator) -> bool:
    """Whether it has a single loop around its `yield`, and that loop goes through the data."""

    def holds_data(variable: str) -> bool:
        value = generator.variable(variable)
        listed = isinstance(value, (ArrayValue, ListValue))
        return listed and vm.summarize(vm.elements(value)).count != math.inf

    return loops_once_over(generator.function.site, holds_data)
