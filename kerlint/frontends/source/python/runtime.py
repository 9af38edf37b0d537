"""The part of the interpreter that values and the models of libraries work with."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from kerlint.model.facts import Draft, Event
from kerlint.model.nodes import Gap, Tensor
from kerlint.model.origin import PROGRAM, Assumption, Origin
from kerlint.model.span import Span
from kerlint.model.training import Loop
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown
from kerlint.workspace.imports import ImportPath

from . import limits
from .heap import MISSING, Heap
from .plugins import Plugins
from .unreached import Unreached
from .values import alternatives, merging, primitives
from .values.base import AbstractSequence, Arguments, Elements, Value
from .values.constants import SCALAR_TYPES, calculate
from .values.functions import Function
from .values.unknowns import Either, UnknownValue, narrowed, window

if TYPE_CHECKING:
    from ..syntax.site import Site


T = TypeVar("T")


class Caller(Protocol):
    """The function of the program that is running."""

    @property
    def function(self) -> Function | None: ...
    @property
    def receiver(self) -> object: ...  # its first argument
    @property
    def repeats(self) -> Maybe[float]: ...  # how many rounds of loops this statement stands for
    def variables(self) -> Iterable[tuple[str, object]]: ...  # its module's, then its own


class Runtime(ABC):
    """Called `vm` throughout: Python's operations on every kind of value, and no syntax."""

    frame: Caller

    def __init__(self, plugins: Plugins, import_path: ImportPath, may_assume: bool) -> None:
        self.plugins, self.import_path = plugins, import_path
        self.may_assume, self.has_assumed = may_assume, False
        self.facts, self.heap = Draft(), Heap()
        self.steps_left = limits.FILE_STEPS
        self.arguments = Arguments()  # of the call that is under way
        self.origin = PROGRAM
        self.loops: tuple[Loop, ...] = ()
        self.at_end: list[Callable[[], None]] = []  # run once the whole program was followed
        self.unfollowed = 0  # how many calls were not followed
        self.unreached = Unreached()
        self._services: dict[object, Any] = {}

    @property
    @abstractmethod
    def span(self) -> Span:
        """Of the call, or other operation, that is under way."""

    @property
    @abstractmethod
    def site(self) -> Site:
        """The same place, for questions about the code around it."""

    @abstractmethod
    def at(self, span: Span | None) -> AbstractContextManager[None]:
        """For a call that a library makes itself, which has no node: `span` stands for it."""

    @abstractmethod
    def either(self, *arms: Callable[[], object]) -> object:
        """Run each arm from the same state, and merge the states and the results."""

    def service(self, kind: Callable[[Runtime], T]) -> T:
        """This run's one object of a class, for state that a library model keeps."""
        if kind not in self._services:
            self._services[kind] = kind(self)
        found: T = self._services[kind]
        return found

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise limits.Exhausted

    def emit(self, event: Event) -> None:
        self.facts.events.append(event)

    def assume(self, assumption: Assumption) -> bool:
        """The one way to take something for granted: whether the caller may go on as if it held.

        It marks the places that are reached from here on, or to the end of `assumptions_end`. A
        finding rests on it if a second reading, in which this is always false, does not give it.
        """
        self.has_assumed |= self.may_assume
        earlier = self.origin.assumptions
        if self.may_assume and assumption not in earlier:
            self.origin = replace(self.origin, assumptions=(*earlier, assumption))
        return self.may_assume

    def origin_with(
        self, caught: Iterable[str] = (), version_test: bool = False, in_test: bool = False
    ) -> Origin:
        now = self.origin
        return Origin(
            now.assumptions,
            now.caught.union(caught),
            now.version_test or version_test,
            now.in_test or in_test,
        )

    @contextmanager
    def circumstances(
        self, caught: Iterable[str] = (), version_test: bool = False, in_test: bool = False
    ) -> Iterator[None]:
        """Add to `origin` for a block."""
        outer, self.origin = self.origin, self.origin_with(caught, version_test, in_test)
        try:
            yield
        finally:
            assumed = self.origin.assumptions
            self.origin = (
                outer if assumed is outer.assumptions else replace(outer, assumptions=assumed)
            )

    @contextmanager
    def assumptions_end(self) -> Iterator[None]:
        """For a call that kerlint makes up: what is assumed in the block ends with it."""
        outer = self.origin
        try:
            yield
        finally:
            self.origin = outer

    # Unknown values

    def unknown(self, reason: str, *sources: object) -> UnknownValue:
        """An unknown result of the sources. `reason` is a noun phrase; the earliest one is kept."""
        tensors = () if _are_bare(sources) else self.tensors_under(sources)
        for tensor in tensors:
            tensor.escaped = True
        for each in sources:
            if isinstance(each, UnknownValue) and each.gap and (each.tensors or not tensors):
                return UnknownValue(each.gap, tensors)
        return UnknownValue(Gap(self.span, reason), tensors)

    def tensors_under(self, value: object) -> tuple[Tensor, ...]:
        return _tensors_among(merging.reachable(self, value))

    def unknown_call(self, what: str, arguments: Arguments, harmless: bool = False) -> UnknownValue:
        """Unless it is harmless, a call that is not followed may change its arguments."""
        self.unfollowed += 1
        if _are_bare(values := arguments.values):
            return UnknownValue(Gap(self.span, what), (), harmless)
        given = merging.reachable(self, values)
        result = UnknownValue(Gap(self.span, what), _tensors_among(given), harmless)
        self._hand_over(given, not harmless)
        return result

    @contextmanager
    def accounted_for(self) -> Iterator[None]:
        """For unknown calls that are known to use nothing but what they are given."""
        before = self.unfollowed
        yield
        self.unfollowed = before

    def escape(self, value: object) -> None:
        """Code that is not followed may use the value."""
        if type(value) not in SCALAR_TYPES:
            self._hand_over(merging.reachable(self, value), False)

    def taint(self, value: object) -> None:
        """Code that is not followed may use and change the value."""
        self._hand_over(merging.reachable(self, value), True)

    def _hand_over(self, given: list[Value | UnknownValue], may_change: bool) -> None:
        for value in given:
            if isinstance(value, Value):
                value.escape(self)
        for value in given if may_change else ():
            if isinstance(value, Value):
                value.taint(self)

    def summarize(self, elements: Elements) -> AbstractSequence:
        """The elements, summed up. `like` is `MISSING` if there are none."""
        if isinstance(elements, AbstractSequence):
            return elements
        self.spend(len(elements) // 20)
        return AbstractSequence(self.typical(elements), len(elements))

    merge = merging.merge
    typical = merging.typical

    # Python's operations

    def attribute(self, value: object, name: str) -> object:
        if isinstance(value, Value):
            found = value.attribute(self, name)
        elif type(value) is Either:
            return alternatives.attribute(self, value, name)
        elif (found := self.plugins.attribute(self, value, name)) is MISSING:
            found = primitives.attribute(self, value, name)
        if found is not MISSING:
            return found
        if isinstance(value, UnknownValue):
            unknown = value.derived()
        else:
            unknown = UnknownValue(
                Gap(self.span, f"the attribute '{name}', whose value is not known")
            )
        unknown.member = (value, name)
        return unknown

    def assign_attribute(self, target: object, name: str, value: object) -> None:
        if isinstance(target, Value):
            target.assign_attribute(self, name, value)
        else:
            alternatives.assign_attribute(self, target, name, value)

    def call(self, callee: object, arguments: Arguments) -> object:
        self.steps_left -= 1
        if self.steps_left < 0:
            raise limits.Exhausted
        outer, self.arguments = self.arguments, arguments
        try:
            if isinstance(callee, Value):
                return callee.call(self, arguments)
            return alternatives.call(self, callee, arguments)
        finally:
            self.arguments = outer

    def invoke(self, callee: object, *positional: object, **keywords: object) -> object:
        return self.call(callee, Arguments(positional, keywords))

    def item(self, container: object, key: object) -> object:
        container = narrowed(container)
        if isinstance(container, Value):
            return container.item(self, key)
        if isinstance(container, Unknown):
            part = container.derived() if isinstance(container, UnknownValue) else UnknownValue()
            first = key[0] if isinstance(key, tuple) and key else key
            part.length = 1 if first is None else window(first)
            return part
        return primitives.item(self, container, key)

    def assign_item(self, container: object, key: object, value: object) -> None:
        if isinstance(container, Value):
            container.assign_item(self, key, value)
        else:
            self.escape(value)
            self.taint(container)

    def binary(self, operator: str, left: object, right: object) -> object:
        """Arithmetic, and the comparisons from `==` to `>=`."""
        if type(left) in SCALAR_TYPES and type(right) in SCALAR_TYPES:
            is_path = operator == "/" and type(left) is str  # a `pathlib.Path` is held as its text
            return (
                primitives.binary(self, operator, left, right)
                if is_path
                else calculate(operator, left, right)
            )
        left, right = narrowed(left), narrowed(right)
        if isinstance(left, Value) and isinstance(right, Value):
            self.plugins.operands(self, operator, left, right)
        # A tensor absorbs arrays and lists, so it is asked first.
        sides = (left, right, False), (right, left, True)
        for one, other, reflected in (
            sides[::-1] if isinstance(right, Value) and right.tensors else sides
        ):
            if isinstance(one, Value):
                result = one.binary(self, operator, other, reflected)
                if result is not NotImplemented:
                    return result
        scaled = self.plugins.arithmetic(self, operator, left, right)
        return primitives.binary(self, operator, left, right) if scaled is MISSING else scaled

    def contains(self, container: object, item: object) -> Maybe[bool]:
        if isinstance(container, Value):
            return container.contains(self, item)
        return primitives.contains(self, container, item)

    def elements(self, value: object) -> Elements:
        """What a loop over the value goes through."""
        value = narrowed(value)
        if isinstance(value, tuple):
            return value
        if isinstance(value, Value):
            return value.elements(self)
        if not isinstance(value, UnknownValue):
            return primitives.elements(value)
        if isinstance(value.length, int) and value.length <= limits.ITEMS:
            return tuple(value.derived() for _ in range(value.length))
        return AbstractSequence(value.derived(), value.length)

    def length(self, value: object) -> Maybe[int]:
        if isinstance(value, Value):
            return value.length(self)
        if isinstance(value, UnknownValue):
            return value.length
        elements = self.elements(value)
        return len(elements) if isinstance(elements, tuple) else elements.length(self)

    def truth(self, value: object) -> Maybe[bool]:
        if type(value) is bool:
            return value
        if isinstance(value, Unknown):
            return alternatives.truth(self, value) if type(value) is Either else UNKNOWN
        return value.truth(self) if isinstance(value, Value) else bool(value)


def _are_bare(values: tuple[object, ...]) -> bool:
    """They hold no object and no tensor, as most operands do not."""
    for each in values:
        if each.tensors if type(each) is UnknownValue else type(each) not in SCALAR_TYPES:
            return False
    return True


def _tensors_among(values: list[Value | UnknownValue]) -> tuple[Tensor, ...]:
    found = [tensor for each in values for tensor in each.tensors]
    return tuple(found if len(found) < 2 else dict.fromkeys(found))
