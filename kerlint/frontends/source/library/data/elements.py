"""The elements of datasets and generators: arrays, nested in tuples and dicts."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from kerlint.frontends.source.library.data import algebra
from kerlint.frontends.source.library.data.arrays import ArrayValue, Faint, described
from kerlint.frontends.source.values.base import Value
from kerlint.frontends.source.values.dicts import DictValue
from kerlint.frontends.source.values.functions import Generator
from kerlint.frontends.source.values.lists import ListValue
from kerlint.frontends.source.values.lost import Lost, Whole
from kerlint.model.data import Array
from kerlint.model.unknown import Unknown

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter

_DEEPEST = 4
_YIELDS_COMPARED = 32


def each_array(
    vm: Interpreter,
    element: object,
    change: Callable[[Array], Array],
    tensor: bool = True,
    depth: int = 0,
) -> object:
    """The same nesting, of tensors. A part that is unknown may be nested too, and stays unknown."""
    vm.spend(1)
    if depth > _DEEPEST:
        return Lost()
    if isinstance(element, tuple):
        return tuple(each_array(vm, part, change, tensor, depth + 1) for part in element)
    if isinstance(element, DictValue):
        parts = {
            key: each_array(vm, v, change, tensor, depth + 1)
            for key, v in element.entries.known.items()
        }
        return DictValue(vm, parts, element.entries.closed)
    if isinstance(element, Unknown) and not isinstance(element, Faint | Whole):
        return Lost(harmless=True)
    if isinstance(element, Value) and not isinstance(element, ArrayValue | ListValue):
        return Lost(harmless=True)
    return ArrayValue(vm, change(described(vm, element)), tensor=tensor)


def arrays_in(vm: Interpreter, element: object, depth: int = 0) -> Iterator[Array]:
    if isinstance(element, tuple | DictValue) and depth <= _DEEPEST:
        for part in element if isinstance(element, tuple) else element.parts():
            yield from arrays_in(vm, part, depth + 1)
    else:
        yield described(vm, element)


def yielded(vm: Interpreter, generator: Generator) -> object:
    """What a generator's items have in common, with the rows of the first."""
    values = [each.value for each in generator.yields(vm)][:_YIELDS_COMPARED]
    result = values[0] if values else Lost()
    for value in values[1:]:
        result = _common(vm, result, value)
    return result


def _common(vm: Interpreter, first: object, other: object) -> object:
    if isinstance(first, tuple) and isinstance(other, tuple) and len(first) == len(other):
        return tuple(_common(vm, *pair) for pair in zip(first, other, strict=True))
    if not (isinstance(first, ArrayValue) and isinstance(other, ArrayValue)):
        return vm.merge(first, other)
    ours, theirs = first.array, other.array
    if isinstance(ours.rows, int) and isinstance(theirs.rows, int) and theirs.rows < ours.rows:
        theirs = replace(
            algebra.with_rows(theirs, ours.rows), join=ours.join
        )  # a last, short batch
    return ArrayValue(vm, algebra.either(ours, theirs))
