"""The state of one abstract run, and Python's operations on every kind of value."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from astroid import nodes
from astroid.nodes import Name

from kerlint.frontends.source import limits
from kerlint.frontends.source.evaluate import branches, statements
from kerlint.frontends.source.evaluate.expressions import HANDLERS
from kerlint.frontends.source.frames import Frame, Namespace
from kerlint.frontends.source.heap import MISSING, Heap
from kerlint.frontends.source.library import data
from kerlint.frontends.source.modelling import dispatch, ops
from kerlint.frontends.source.modelling.layers import LayerValue
from kerlint.frontends.source.modelling.tensors import TensorValue
from kerlint.frontends.source.values import alternatives, merging, primitives
from kerlint.frontends.source.values.base import Arguments, Bag, Elements, Lazy, Value
from kerlint.frontends.source.values.classes import Class, Instance
from kerlint.frontends.source.values.constants import SCALAR_TYPES, calculate
from kerlint.frontends.source.values.functions import Function
from kerlint.frontends.source.values.lost import Either, Lost, VersionTest, narrowed, window
from kerlint.layers.builder import GraphBuilder
from kerlint.model.facts import Event
from kerlint.model.nodes import Gap, Tensor
from kerlint.model.origin import ALWAYS, PROGRAM, Assumption, Branch, Origin
from kerlint.model.span import NOWHERE, Span
from kerlint.model.target import Target
from kerlint.model.training import Loop
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

if TYPE_CHECKING:
    from kerlint.frontends.source.project import Project
    from kerlint.frontends.source.tree import Unit

T = TypeVar("T")

_ELSEWHERE = Lazy()


class Interpreter:
    """Called `vm` throughout. It knows Python; `library` and `modelling` know the rest."""

    if TYPE_CHECKING:
        frame: Frame

    # For the modules that these import, and that so cannot import them.
    operate = ops.operate
    call_library = dispatch.call_library
    core_for = dispatch.core_for

    def __init__(self, path: str, target: Target, project: Project, may_assume: bool) -> None:
        self.path = path  # of the file that is linted
        self.target = target
        self.project = project
        self.may_assume, self.has_assumed = may_assume, False
        self.builder = GraphBuilder()
        self.facts = self.builder.facts
        self.heap = Heap()
        self.settings = self.builder.settings = self.heap.store(**self.builder.settings)
        self.steps_left = limits.FILE_STEPS
        self.node: nodes.NodeNG | None = None  # the call, or other operation, that is under way
        self.place: Span | None = None
        self.arguments = Arguments()  # of that call
        self.origin = PROGRAM
        self.versions_read = 0  # how often an expression has given a `VersionTest`
        self.loops: tuple[Loop, ...] = ()
        self.environment = self.heap.store()  # the variables that the program sets
        self.patches = self.heap.store()  # the names that it assigns in libraries
        self.taped = False  # inside a GradientTape
        # For each function that was called: the branch of each of its calls that still run.
        self.called: dict[nodes.NodeNG, list[Branch]] = {}
        self.defined: list[Function | Class] = []  # in that file, and not yet tried out
        self.on_constructed: Callable[[Class], None] | None = None  # told of each new object
        self.instances: list[Instance] = []
        self.at_end: list[Callable[[], None]] = []  # run once the whole program was followed
        self._services: dict[object, Any] = {}
        self._met: set[object] = set()

    def service(self, kind: Callable[[Interpreter], T]) -> T:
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

    def is_first_time(self, what: str) -> bool:
        """That the current node comes to this, in the current circumstances."""
        key = what, self.node, self.origin
        if key in self._met:
            return False
        self._met.add(key)
        return True

    @property
    def span(self) -> Span:
        if self.node is not None:
            return self.frame.unit.span(self.node, self.frame.caller, self.origin)
        return self.place or NOWHERE

    @contextmanager
    def at(self, span: Span | None) -> Iterator[None]:
        """For a call that Keras makes itself, which has no node: `span` stands for it."""
        outer = self.node, self.place
        self.node, self.place = None, span
        try:
            yield
        finally:
            self.node, self.place = outer

    def at_import(self, unit: Unit, namespace: Namespace, action: Callable[[], T]) -> T:
        """For code that ran when its module was imported, whatever is under way by now."""
        builder = self.builder
        place = self.frame, self.node, self.loops, self.taped, self.origin, self.on_constructed
        around = builder.scope, builder.branch, self.heap.open_trial
        self.frame = Frame(unit, namespace, None, self.frame.depth)
        self.loops, self.taped, self.origin, self.on_constructed = (), False, PROGRAM, None
        builder.scope, builder.branch, self.heap.open_trial = None, ALWAYS, None
        try:
            return action()
        finally:
            self.frame, self.node, self.loops, self.taped, self.origin, self.on_constructed = place
            builder.scope, builder.branch, self.heap.open_trial = around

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

    @property
    def in_layer(self) -> bool:
        """A method of one of the program's layers or models is running."""
        return isinstance(getattr(self.frame.receiver, "core", None), LayerValue)

    def span_of(self, node: nodes.NodeNG) -> Span:
        return self.frame.unit.span(node, self.frame.caller, self.origin)

    def argument_span(self, name: str, position: int | None = None) -> Span:
        """Where an argument of the current call stands, or else the call."""
        places = self.arguments.places
        node = places.get(name) or (None if position is None else places.get(position))
        return self.span_of(node) if node else self.span

    def evaluate(self, node: nodes.NodeNG) -> object:
        self.steps_left -= 1
        if type(node) is Name:  # a local variable is the commonest expression by far
            value = self.frame.namespace.variables.get(node.name, _ELSEWHERE)
            if isinstance(value, Lazy):
                value = HANDLERS[Name](self, node)
        else:
            value = HANDLERS[type(node)](self, node)
        if type(value) is VersionTest:
            self.versions_read += 1
        return value

    run_block = statements.run_block
    run_body = statements.run_body
    run_module = statements.run_module

    def branch(self, *arms: Callable[[], object]) -> object:
        """Run each arm from the same state, and merge the states and the results."""
        result = MISSING
        for value in branches.explore(self, arms):
            result = self.merge(result, value)
        return result

    # Unknown values

    def lost(self, reason: str, *sources: object) -> Lost:
        """An unknown result of the sources. `reason` is a noun phrase; the earliest one is kept."""
        tensors = () if _are_bare(sources) else self.tensors_under(sources)
        for tensor in tensors:
            tensor.escaped = True
        for each in sources:
            if isinstance(each, Lost) and each.gap and (each.tensors or not tensors):
                return Lost(each.gap, tensors)
        return Lost(Gap(self.span, reason), tensors)

    def tensors_under(self, value: object) -> tuple[Tensor, ...]:
        return _tensors_among(merging.reachable(self, value))

    def unknown_call(self, what: str, arguments: Arguments, harmless: bool = False) -> Lost:
        """Unless it is harmless, a call that is not followed may change its arguments."""
        if _are_bare(values := arguments.values):
            return Lost(Gap(self.span, what), (), harmless)
        given = merging.reachable(self, values)
        result = Lost(Gap(self.span, what), _tensors_among(given), harmless)
        self._hand_over(given, not harmless)
        return result

    def escape(self, value: object) -> None:
        """Code that is not followed may use the value."""
        if type(value) not in SCALAR_TYPES:
            self._hand_over(merging.reachable(self, value), False)

    def taint(self, value: object) -> None:
        """Code that is not followed may use and change the value."""
        self._hand_over(merging.reachable(self, value), True)

    def _hand_over(self, given: list[Value | Lost], may_change: bool) -> None:
        for value in given:
            if isinstance(value, Value):
                value.escape(self)
        for value in given if may_change else ():
            if isinstance(value, Value):
                value.taint(self)

    merge = merging.merge
    typical = merging.typical

    def bag(self, elements: Elements) -> Bag:
        """The elements, summed up. `like` is `MISSING` if there are none."""
        if isinstance(elements, Bag):
            return elements
        self.spend(len(elements) // 20)
        return Bag(self.typical(elements), len(elements))

    # Python's operations

    def attribute(self, value: object, name: str) -> object:
        if isinstance(value, Value):
            found = value.attribute(self, name)
        elif type(value) is Either:
            return alternatives.attribute(self, value, name)
        else:
            found = MISSING if type(value) is Lost else primitives.attribute(self, value, name)
        if found is not MISSING:
            return found
        if isinstance(value, Lost):
            lost = value.derived()
            if name in ("shape", "dtype", "ndim", "name"):
                lost.tensors = ()
        else:
            lost = Lost(Gap(self.span, f"the attribute '{name}', whose value is not known"))
        lost.member = (value, name)
        return lost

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
            part = container.derived() if isinstance(container, Lost) else Lost()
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
            return calculate(operator, left, right)
        left, right = narrowed(left), narrowed(right)
        # A tensor absorbs arrays and lists, so it is asked first.
        sides = (left, right, False), (right, left, True)
        for one, other, reflected in sides[::-1] if type(right) is TensorValue else sides:
            if isinstance(one, Value):
                result = one.binary(self, operator, other, reflected)
                if result is not NotImplemented:
                    return result
        scaled = data.arithmetic_on_unknown(self, operator, left, right)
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
        if not isinstance(value, Lost):
            return primitives.elements(value)
        if isinstance(value.length, int) and value.length <= limits.ITEMS:
            return tuple(value.derived() for _ in range(value.length))
        return Bag(value.derived(), value.length)

    def length(self, value: object) -> Maybe[int]:
        if isinstance(value, Value):
            return value.length(self)
        if isinstance(value, Lost):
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
        if each.tensors if type(each) is Lost else type(each) not in SCALAR_TYPES:
            return False
    return True


def _tensors_among(values: list[Value | Lost]) -> tuple[Tensor, ...]:
    found: list[Tensor] = []
    for each in values:
        if type(each) is TensorValue:
            found.append(each.tensor)
        elif isinstance(each, Lost):
            found += each.tensors
    return tuple(found if len(found) < 2 else dict.fromkeys(found))
