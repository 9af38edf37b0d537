"""The elements of datasets and generators: arrays, nested in tuples and dicts."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from kerlint.frontends.source.heap import MISSING
from kerlint.frontends.source.library.data.arrays import ArrayValue
from kerlint.frontends.source.library.data.describing import Concrete, Faint, described
from kerlint.frontends.source.values.base import Raised, Value
from kerlint.frontends.source.values.dicts import DictValue
from kerlint.frontends.source.values.functions import Bound, Function
from kerlint.frontends.source.values.lists import ListValue
from kerlint.frontends.source.values.lost import Lost, Whole
from kerlint.model.data import Array
from kerlint.model.origin import Branch
from kerlint.model.unknown import Unknown

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter

_DEEPEST = 4


class Draws:
    """What has drawn random numbers so far, by name."""

    def __init__(self, vm: Interpreter) -> None:
        self._builder = vm.builder
        self._drawn: list[tuple[str, Branch]] = []

    def __len__(self) -> int:
        return len(self._drawn)

    def note(self, name: str) -> None:
        self._drawn.append((name, self._builder.branch))

    def first_sure(self, start: int) -> str | None:
        """Of the draws from that one on, the first that no condition may have skipped."""
        sure = (
            name for name, branch in self._drawn[start:] if self._builder.branch.implies(branch)
        )
        return next(sure, None)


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
    if isinstance(element, Unknown) and not isinstance(element, (Faint, Whole)):
        return Lost(harmless=True)
    if isinstance(element, Value) and not isinstance(element, (Concrete, ListValue)):
        return Lost(harmless=True)
    return ArrayValue(vm, change(described(vm, element)), tensor=tensor)


def as_tensors(vm: Interpreter, result: object) -> object:
    """What a mapped function returns, where a list is a tuple."""
    listed = vm.elements(result) if isinstance(result, ListValue) else None
    return each_array(vm, listed if isinstance(listed, tuple) else result, lambda array: array)


def applied(vm: Interpreter, function: object, element: object) -> object:
    """The result of a function that is mapped over such elements."""
    parts = element if isinstance(element, tuple) else (element,)
    # It may pop from a dict, which is its own copy.
    parts = tuple(as_tensors(vm, part) if isinstance(part, DictValue) else part for part in parts)
    # It is given tensors, even where nothing else is known of them.
    given: list[object] = [
        ArrayValue(vm, Array(span=vm.span), tensor=True) if isinstance(part, Unknown) else part
        for part in parts
    ]
    if isinstance(element, Unknown):
        required, open_ended = _parameters(function)
        given = [as_tensors(vm, given[0]) for _ in range(required)]
    else:
        open_ended = False
    result = call_back(vm, function, *given)
    return Lost() if open_ended else result


def _parameters(function: object) -> tuple[int, bool]:
    """How many parts a function needs, and whether it may well be given more."""
    bound = 0
    if isinstance(function, Bound):
        bound, function = len(function.positional), function.function
    if not isinstance(function, Function):
        return 1, False
    names = function.parameters[bound:]
    optional = any(function.defaults.get(name, MISSING) is None for name in names)
    required = sum(name not in function.defaults for name in names)
    return max(required, 1), optional or bool(function.node.args.vararg)


def call_back(vm: Interpreter, function: object, *given: object) -> object:
    """Call a function that a library calls later, so that the program goes on if it raises."""
    node = vm.node
    try:
        return vm.invoke(function, *given)
    except Raised:
        return Lost()
    finally:
        vm.node = node


def arrays_in(vm: Interpreter, element: object, depth: int = 0) -> Iterator[Array]:
    vm.spend(1)
    if isinstance(element, (tuple, DictValue)) and depth <= _DEEPEST:
        for part in element if isinstance(element, tuple) else element.parts():
            yield from arrays_in(vm, part, depth + 1)
    else:
        yield described(vm, element)
