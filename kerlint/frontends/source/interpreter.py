"""The state of one abstract run, and Python's operations on every kind of value."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from astroid import nodes

from kerlint.frontends.source import limits
from kerlint.frontends.source.evaluate import branches, expressions, statements
from kerlint.frontends.source.frames import Frame, Namespace
from kerlint.frontends.source.heap import MISSING, Heap
from kerlint.frontends.source.library import data
from kerlint.frontends.source.modelling.layers import LayerValue
from kerlint.frontends.source.modelling.tensors import TensorValue
from kerlint.frontends.source.values import alternatives, merging, primitives
from kerlint.frontends.source.values.base import Arguments, Bag, Elements, Value
from kerlint.frontends.source.values.classes import Class, Instance
from kerlint.frontends.source.values.constants import SCALAR_TYPES, calculate
from kerlint.frontends.source.values.functions import Function
from kerlint.frontends.source.values.lost import Either, Lost, narrowed, window
from kerlint.layers.builder import GraphBuilder
from kerlint.model.facts import Event
from kerlint.model.nodes import Gap, Tensor
from kerlint.model.span import NOWHERE, Guard, Span
from kerlint.model.target import Target
from kerlint.model.training import Loop
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

if TYPE_CHECKING:
    from kerlint.frontends.source.speculation import Speculation
    from kerlint.frontends.source.tree import Unit

T = TypeVar("T")


class Interpreter:
    """Called `vm` throughout. It knows Python; `library` and `modelling` know the rest."""

    if TYPE_CHECKING:
        frame: Frame

    def __init__(self, path: str, target: Target) -> None:
        self.path = path  # of the file that is linted
        self.target = target
        self.builder = GraphBuilder()
        self.facts = self.builder.facts
        self.heap = Heap()
        self.steps_left = limits.FILE_STEPS
        self.node: nodes.NodeNG | None = None  # the call, or other operation, that is under way
        self.place: Span | None = None
        self.arguments = Arguments()  # of that call
        self.guard: Guard = None
        self.loops: tuple[Loop, ...] = ()
        self.environment: dict[object, object] = {}  # the variables that the program sets
        self.patches: dict[str, object] = {}  # the names that it assigns in libraries
        self.taped = False  # inside a GradientTape
        self.active: list[tuple[nodes.NodeNG, int]] = []  # running functions, and the doubt then
        self.called: set[nodes.NodeNG] = set()
        self.defined: list[Function | Class] = []  # in that file, and not yet tried out
        self.speculation: Speculation | None = None  # while functions that nobody calls are run
        self.instances: list[Instance] = []
        self.at_end: list[Callable[[], None]] = []  # run once the whole program was followed
        self._services: dict[object, Any] = {}
        self._escaping: set[int] = set()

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

    @property
    def span(self) -> Span:
        if self.node is not None:
            return self.frame.unit.span(self.node, self.frame.caller, self.guard)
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

    @contextmanager
    def at_import(self, unit: Unit, namespace: Namespace) -> Iterator[None]:
        """For code that ran when its module was imported, whatever is under way by now."""
        builder = self.builder
        place = self.frame, self.node, self.loops, self.taped, self.guard, self.speculation
        around = builder.scope, builder.doubt
        self.frame = Frame(unit, namespace, depth=self.frame.depth)
        self.loops, self.taped, self.guard, self.speculation = (), False, None, None
        builder.scope, builder.doubt = None, 0
        try:
            with self.heap.for_good():
                yield
        finally:
            self.frame, self.node, self.loops, self.taped, self.guard, self.speculation = place
            builder.scope, builder.doubt = around

    @property
    def in_layer(self) -> bool:
        """A method of one of the program's layers or models is running."""
        return isinstance(getattr(self.frame.receiver, "core", None), LayerValue)

    def span_of(self, node: nodes.NodeNG) -> Span:
        return self.frame.unit.span(node, self.frame.caller, self.guard)

    def argument_span(self, name: str, position: int | None = None) -> Span:
        """Where an argument of the current call stands, or else the call."""
        places = self.arguments.places
        node = places.get(name) or (None if position is None else places.get(position))
        return self.span_of(node) if node else self.span

    def evaluate(self, node: nodes.NodeNG) -> object:
        self.steps_left -= 1
        return expressions.HANDLERS[type(node)](self, node)

    def run_body(self, body: list[nodes.NodeNG]) -> object:
        return statements.run_body(self, body)

    def run_module(self, body: list[nodes.NodeNG]) -> None:
        statements.run_module(self, body)

    def branch(self, *arms: Callable[[], object]) -> object:
        """Run each arm from the same state, and merge the states and the results."""
        result = MISSING
        for value in branches.explore(self, arms):
            result = self.merge(result, value)
        return result

    # Unknown values

    def lost(self, reason: str, *sources: object) -> Lost:
        """An unknown result of the sources. `reason` is a noun phrase; the earliest one is kept."""
        tensors = self.tensors_under(sources)
        earlier = [each for each in sources if isinstance(each, Lost) and each.gap]
        carriers = [each for each in earlier if each.tensors] if tensors else earlier
        for tensor in tensors:
            tensor.escaped = True
        return Lost(carriers[0].gap if carriers else Gap(self.span, reason), tensors)

    def tensors_under(self, value: object) -> tuple[Tensor, ...]:
        return _tensors_among(merging.reachable(self, value))

    def unknown_call(self, what: str, arguments: Arguments, harmless: bool = False) -> Lost:
        """Unless it is harmless, a call that is not followed may change its arguments."""
        given = merging.reachable(self, arguments.values)
        result = Lost(Gap(self.span, what), _tensors_among(given), harmless)
        self._hand_over(given, may_change=not harmless)
        return result

    def escape(self, value: object) -> None:
        """Code that is not followed may use the value."""
        if type(value) not in SCALAR_TYPES:
            self._hand_over(merging.reachable(self, value), may_change=False)

    def taint(self, value: object) -> None:
        """Code that is not followed may use and change the value."""
        self._hand_over(merging.reachable(self, value), may_change=True)

    def _hand_over(self, given: list[Value | Lost], may_change: bool) -> None:
        values = [each for each in given if isinstance(each, Value)]
        for value in values:
            if id(value) not in self._escaping:  # values may hold each other
                self._escaping.add(id(value))
                try:
                    value.escape(self)
                finally:
                    self._escaping.remove(id(value))
        for value in values if may_change else ():
            value.taint(self)

    def merge(self, first: object, second: object) -> object:
        return merging.merge(self, first, second)

    def typical(self, values: Sequence[object]) -> object:
        return merging.typical(self, values)

    def bag(self, elements: Elements) -> Bag:
        """The elements, summed up. `like` is `MISSING` if there are none."""
        if isinstance(elements, Bag):
            return elements
        self.spend(len(elements) // 20)
        return Bag(self.typical(elements), len(elements))

    # Python's operations

    def attribute(self, value: object, name: str) -> object:
        if isinstance(value, Either):
            return alternatives.attribute(self, value, name)
        if isinstance(value, Value):
            found = value.attribute(self, name)
        else:
            found = primitives.attribute(self, value, name)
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
        self.spend(1)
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
        sides = [(left, right, False), (right, left, True)]
        for one, other, reflected in sides[::-1] if isinstance(right, TensorValue) else sides:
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
        if isinstance(value, Unknown):
            return alternatives.truth(self, value) if isinstance(value, Either) else UNKNOWN
        return value.truth(self) if isinstance(value, Value) else bool(value)


def _tensors_among(values: list[Value | Lost]) -> tuple[Tensor, ...]:
    found: list[Tensor] = []
    for each in values:
        if type(each) is TensorValue:
            found.append(each.tensor)
        elif isinstance(each, Lost):
            found += each.tensors
    return tuple(dict.fromkeys(found))
