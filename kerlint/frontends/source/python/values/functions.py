"""The program's own functions and generators."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import field
from typing import TYPE_CHECKING

from astroid import nodes

from kerlint.model.nodes import Gap
from kerlint.model.origin import PROGRAM, Assumption
from kerlint.model.records import dataclass
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ...syntax.mentions import Mentions, mentions
from ...syntax.rebuilding import FunctionDef
from ...syntax.site import Site
from .. import limits
from ..evaluate.versions import evaluate_marked
from ..frames import Frame, Namespace, Yield
from ..heap import MISSING, Store
from .base import AbstractSequence, Arguments, Elements, Raised, Value
from .dicts import keywords_dict
from .lists import ListValue
from .unknowns import UnknownValue

if TYPE_CHECKING:
    from ..interpreter import Interpreter
    from ..runtime import Runtime
    from .classes import Class


_UNNAMED = "a function"


class Function(Value):
    def __init__(
        self,
        vm: Interpreter,
        node: nodes.FunctionDef | nodes.Lambda,
        closure: Namespace,
        owner: Class | None,
    ) -> None:
        self._vm, self.node, self.unit, self.closure = vm, node, vm.frame.unit, closure
        self.owner = owner  # the class whose body defines it, for `super()`
        self.name = str(node.name)
        # Those that can be given by position, and all that have a name.
        self.parameters, self._keywords = self.unit.ask(_parameters, node)
        self.defaults: dict[str, object] = {}
        self._escaping = False

    def takes(self, name: str) -> bool:
        return name in self._keywords

    def get___name__(self, vm: Runtime) -> str:
        return self.name

    def assign_attribute(self, vm: Runtime, name: str, value: object) -> None:
        if name == "__name__":
            self.name = value if isinstance(value, str) else _UNNAMED
        super().assign_attribute(vm, name, value)

    @property
    def is_named(self) -> bool:
        return self.name != _UNNAMED

    @property
    def is_brief(self) -> bool:
        """It has one statement, as a property mostly has."""
        if not isinstance(self.node, nodes.FunctionDef):
            return True
        return len(self.node.body) - list(map(type, self.node.body)).count(nodes.Expr) == 1

    @property
    def span(self) -> Span:
        return self.unit.span(self.node)

    @property
    def site(self) -> Site:
        return Site(self.node, self.unit, self.span, PROGRAM, {}, lambda name: name)

    @property
    def takes_any_positional(self) -> bool:
        return bool(self.node.args.vararg)

    @property
    def takes_any_keyword(self) -> bool:
        return bool(self.node.args.kwarg)

    @property
    def is_decorated(self) -> bool:
        return bool(getattr(self.node, "decorators", None))

    @property
    def mentions(self) -> Mentions:
        return self.unit.ask(mentions, self.node)

    def call(self, vm: Runtime, arguments: Arguments) -> object:
        vm = self._vm
        node, depth = self.node, vm.frame.depth
        outer = vm.called.setdefault(node, [])
        if len(outer) >= limits.RECURSION_DEPTH or depth >= limits.CALL_DEPTH:
            return self._skip(vm, arguments, "is nested too deeply", by_limit=True)
        # Recursion that only an unknown condition ends is followed once: it may fork each time.
        if outer and outer[-1] is not vm.facts.branch and self._repeats(vm, arguments):
            return self._skip(vm, arguments, "calls itself an unknown number of times")
        if not self._accepts(arguments):
            return self._skip(vm, arguments, "does not take these arguments")
        namespace = Namespace(self._bind(vm, arguments), self.closure)
        frame = Frame(self.unit, namespace, vm.span, function=self)
        if arguments.positional:
            frame.receiver = arguments.positional[0]
        if type(node) is FunctionDef and node.body and node.yields:
            return Generator(self, frame, arguments, vm.span)
        return self.run(frame)

    def _skip(self, vm: Runtime, arguments: Arguments, why: str, by_limit: bool = False) -> object:
        """Leave the call out, and forget the variables around the function that it assigns."""
        self.escape(vm)
        for name in self.mentions.declared:
            if holder := self.closure.holder(name):
                vm.heap.write(holder.variables, name, UnknownValue())
        result = vm.unknown_call("", arguments)
        result.gap = Gap(vm.span, f"{self.name}(), which {why}", by_limit)
        return result

    def _accepts(self, arguments: Arguments) -> bool:
        fits = len(arguments.positional) <= len(self.parameters) or self.takes_any_positional
        return fits and (self.takes_any_keyword or all(map(self.takes, arguments.keywords)))

    def _repeats(self, vm: Runtime, arguments: Arguments) -> bool:
        """A method may well be running on another object: a layer inside one of its own class."""
        return self.owner is None or arguments.get(0, "self") is vm.frame.receiver

    def run(self, frame: Frame) -> object:
        vm, node = self._vm, self.node
        running, frame.depth = vm.called[node], vm.frame.depth + 1
        outer = vm.frame, vm.node, vm.facts.branch, vm.versions_read
        vm.frame = frame
        running.append(vm.facts.branch)
        try:
            if isinstance(node, nodes.FunctionDef):
                return vm.run_body(node.body)
            return evaluate_marked(vm, node.body)
        finally:
            running.pop()
            vm.frame, vm.node, vm.facts.branch, vm.versions_read = outer

    def _bind(self, vm: Runtime, arguments: Arguments) -> Store:
        declared, names = self.node.args, self.parameters
        bound = vm.heap.store()
        bound.update(zip(names, arguments.positional, strict=False))
        keywords = dict(arguments.keywords)
        for name in self._keywords if keywords or len(bound) < len(self._keywords) else ():
            if name in keywords:
                bound[name] = keywords.pop(name)
            elif name not in bound:
                default = self.defaults.get(name, MISSING) if arguments.complete else MISSING
                if arguments.made_up and not self._assumes_default(vm, default):
                    default = MISSING
                bound[name] = self._not_given(name) if default is MISSING else default
        if declared.vararg:
            extra = arguments.positional[len(names) :]
            open_ended = arguments.starred or arguments.made_up
            bound[declared.vararg] = (
                ListValue(vm, AbstractSequence(vm.unknown("*args", extra))) if open_ended else extra
            )
        if declared.kwarg:
            bound[declared.kwarg] = keywords_dict(
                vm, keywords, arguments.complete and not arguments.made_up
            )
        return bound

    def _assumes_default(self, vm: Runtime, default: object) -> bool:
        """A rate or a weight of 0.0 turns off code that its callers turn on."""
        if default is MISSING or (type(default) is float and default == 0):
            return False
        name = self.owner.name if self.owner and self.name == "__init__" else self.name
        return vm.assume(Assumption("default", f"{name}() is called with its defaults"))

    def _not_given(self, name: str) -> UnknownValue:
        reason = f"the parameter '{name}' of {self.name}(), whose value is not known"
        return UnknownValue(Gap(self.span, reason))

    def escape(self, vm: Runtime) -> None:
        """Whoever calls it may use the variables around it."""
        if self.closure.parent and not self._escaping:  # those may hold it in turn
            self._escaping = True
            try:
                around = self.closure.variables.values()
                vm.escape(tuple([each for each in around if type(each) is not Function]))
            finally:
                self._escaping = False


def _parameters(node: nodes.FunctionDef | nodes.Lambda) -> tuple[list[str], list[str]]:
    declared = node.args
    positional = [each.name for each in (*declared.posonlyargs, *(declared.args or ()))]
    return positional, positional + [each.name for each in declared.kwonlyargs]


@dataclass(eq=False)
class Bound(Value):
    """A method with its object, or a `functools.partial`."""

    function: object
    positional: tuple[object, ...]
    keywords: dict[str, object] = field(default_factory=dict)
    complete: bool = True

    def call(self, vm: Runtime, arguments: Arguments) -> object:
        whole = arguments.after(*self.positional)
        if self.keywords:
            whole.keywords = self.keywords | arguments.keywords
        whole.complete &= self.complete
        return vm.call(self.function, whole)

    def attribute(self, vm: Runtime, name: str) -> object:
        return vm.attribute(self.function, name)

    def parts(self) -> Iterable[object]:
        return self.keywords.values()


@dataclass(eq=False)
class Generator(Value):
    """A generator object. Its body is followed once, when it is first asked for its items."""

    function: Function
    frame: Frame
    arguments: Arguments
    span: Span  # of the call that made it
    escaped: bool = False

    @property
    def started(self) -> bool:
        return self.frame.yields is not None

    def variable(self, name: str) -> object:
        return self.frame.value_of(name)

    def yields(self, vm: Runtime) -> list[Yield]:
        frame = self.frame
        if frame.yields is None:
            frame.yields = []
            frame.outer_branch = vm.facts.branch
            try:
                self.function.run(frame)
            except Raised:
                frame.yields.append(Yield(MISSING, UNKNOWN, self.span))
        return [each for each in frame.yields if each.value is not MISSING]

    def count(self, vm: Runtime) -> Maybe[float]:
        """How many items it gives in all; `math.inf` if it never ends."""
        self.yields(vm)
        counts = [each.times for each in self.frame.yields or ()]
        if math.inf in counts:
            return math.inf
        known = [count for count in counts if not isinstance(count, Unknown)]
        return sum(known) if len(known) == len(counts) else UNKNOWN

    def elements(self, vm: Runtime) -> Elements:
        self.escaped = True
        yields = self.yields(vm)
        if all(each.times == 1 for each in yields):
            return tuple(each.value for each in yields)
        return AbstractSequence(vm.typical([each.value for each in yields]), self.count(vm))

    def escape(self, vm: Runtime) -> None:
        self.escaped = True
