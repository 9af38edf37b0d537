"""The elements of datasets and generators: arrays, nested in tuples and dicts."""

from collections.abc import Callable, Iterator
from typing import ClassVar, Literal

from kerlint.model.columns import Subset
from kerlint.model.data import Array
from kerlint.model.events.pipelines import Use
from kerlint.model.origin import Branch
from kerlint.model.span import Span
from kerlint.model.unknown import Maybe, Unknown

from ...python.heap import MISSING
from ...python.runtime import Runtime
from ...python.values.base import Raised, Value
from ...python.values.dicts import DictValue
from ...python.values.functions import Bound, Function
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownInteger, UnknownValue
from .describing import ArrayLike, UnknownArray, described
from .values import ArrayValue

_DEEPEST = 4


class BatchSource(Value):
    """A library's source of batches, such as a dataset or a loader."""

    kind: ClassVar[Literal["dataset", "sequence"]]
    span: Span
    element: object
    used: bool
    batch_size: Maybe[int]
    batch_span: Span
    count: Maybe[float]
    subset: Subset | None = None

    def note(self, vm: Runtime, use: Use) -> None:
        self.used = True

    def order(self) -> tuple[Maybe[bool], Span | None]:
        """Whether it shuffles, and where, if it draws a new order for each pass."""
        raise NotImplementedError


class Draws:
    """What has drawn random numbers so far, by name."""

    def __init__(self, vm: Runtime) -> None:
        self._facts = vm.facts
        self._drawn: list[tuple[str, Branch]] = []

    def __len__(self) -> int:
        return len(self._drawn)

    def note(self, name: str) -> None:
        self._drawn.append((name, self._facts.branch))

    def first_sure(self, start: int) -> str | None:
        """Of the draws from that one on, the first that no condition may have skipped."""
        sure = (name for name, branch in self._drawn[start:] if self._facts.branch.implies(branch))
        return next(sure, None)


def each_array(
    vm: Runtime,
    element: object,
    change: Callable[[Array], Array],
    tensor: bool = True,
    depth: int = 0,
) -> object:
    """The same nesting, of tensors. A part that is unknown may be nested too, and stays unknown."""
    vm.spend(1)
    if depth > _DEEPEST:
        return UnknownValue()
    if isinstance(element, tuple):
        return tuple(each_array(vm, part, change, tensor, depth + 1) for part in element)
    if isinstance(element, DictValue):
        parts = {
            key: each_array(vm, v, change, tensor, depth + 1)
            for key, v in element.entries.known.items()
        }
        return DictValue(vm, parts, element.entries.closed)
    if isinstance(element, Unknown) and not isinstance(element, (UnknownArray, UnknownInteger)):
        return UnknownValue(harmless=True)
    if isinstance(element, Value) and not isinstance(element, (ArrayLike, ListValue)):
        return UnknownValue(harmless=True)
    return ArrayValue(vm, change(described(vm, element)), tensor=tensor)


def as_tensors(vm: Runtime, result: object) -> object:
    """What a mapped function returns, where a list is a tuple."""
    listed = vm.elements(result) if isinstance(result, ListValue) else None
    return each_array(vm, listed if isinstance(listed, tuple) else result, lambda array: array)


def applied(vm: Runtime, function: object, element: object) -> object:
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
    return UnknownValue() if open_ended else result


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
    return max(required, 1), optional or function.takes_any_positional


def call_back(vm: Runtime, function: object, *given: object) -> object:
    """Call a function that a library calls later, so that the program goes on if it raises."""
    try:
        return vm.invoke(function, *given)
    except Raised:
        return UnknownValue()


def arrays_in(vm: Runtime, element: object, depth: int = 0) -> Iterator[Array]:
    vm.spend(1)
    if isinstance(element, (tuple, DictValue)) and depth <= _DEEPEST:
        for part in element if isinstance(element, tuple) else element.parts():
            yield from arrays_in(vm, part, depth + 1)
    else:
        yield described(vm, element)
