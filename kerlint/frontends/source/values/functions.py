"""The program's own functions and generators."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from astroid import nodes

from kerlint.frontends.source import limits
from kerlint.frontends.source.frames import Frame, Namespace, Yield
from kerlint.frontends.source.heap import MISSING
from kerlint.frontends.source.values.base import Arguments, Bag, Elements, Raised, Value
from kerlint.frontends.source.values.dicts import keywords_dict
from kerlint.frontends.source.values.lists import ListValue
from kerlint.frontends.source.values.lost import Lost
from kerlint.model.nodes import Gap
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter
    from kerlint.frontends.source.tree import Unit
    from kerlint.frontends.source.values.classes import Class


_HEAD = re.compile(r"(?i)class|label|unit|activ|^(n|nb|num)_?out|^out(put)?_?(dim|size|chan)")
_UNNAMED = "a function"


@dataclass(eq=False)
class Function(Value):
    node: nodes.FunctionDef | nodes.Lambda
    unit: Unit
    closure: Namespace
    defaults: dict[str, object]
    owner: Class | None = None  # the class whose body defines it, for `super()`
    renamed: str | None = None

    @property
    def name(self) -> str:
        return self.renamed or str(self.node.name)

    @cached_property
    def parameters(self) -> list[str]:
        """Those that can be given by position."""
        declared = self.node.args
        return [each.name for each in (*declared.posonlyargs, *(declared.args or ()))]

    def takes(self, name: str) -> bool:
        return name in self.parameters or any(a.name == name for a in self.node.args.kwonlyargs)

    def get___name__(self, vm: Interpreter) -> str:
        return self.name

    def assign_attribute(self, vm: Interpreter, name: str, value: object) -> None:
        if name == "__name__":
            self.renamed = value if isinstance(value, str) else _UNNAMED
        super().assign_attribute(vm, name, value)

    @property
    def is_named(self) -> bool:
        return self.renamed != _UNNAMED

    @property
    def is_brief(self) -> bool:
        """It has one statement, as a property mostly has."""
        if not isinstance(self.node, nodes.FunctionDef):
            return True
        return sum(not isinstance(each, nodes.Expr) for each in self.unit.body_of(self.node)) == 1

    @property
    def text(self) -> str:
        return self.unit.text_of(self.node)

    def call(self, vm: Interpreter, arguments: Arguments) -> object:
        if vm.speculation is None:
            return self._enter(vm, arguments)
        return vm.speculation.follow(vm, self, arguments, lambda: self._enter(vm, arguments))

    def _enter(self, vm: Interpreter, arguments: Arguments) -> object:
        outer = [doubt for node, doubt in vm.active if node is self.node]
        # Recursion that only an unknown condition ends is followed once: it may fork each time.
        endless = len(outer) >= limits.RECURSION_DEPTH or (
            len(outer) > 0 and outer[-1] < vm.builder.doubt and self._repeats(vm, arguments)
        )
        if endless or vm.frame.depth >= limits.CALL_DEPTH:
            return vm.unknown_call(f"{self.name}(), which is nested too deeply", arguments)
        namespace = Namespace(vm.heap.store(), self.closure)
        namespace.variables.update(self._bind(vm, arguments))
        frame = Frame(self.unit, namespace, vm.span, vm.frame.depth + 1, self)
        if arguments.positional:
            frame.receiver = arguments.positional[0]
        vm.called.add(self.node)
        if isinstance(self.node, nodes.FunctionDef) and self.unit.is_generator(self.node):
            return Generator(self, frame, arguments, vm.span)
        return self.run(vm, frame)

    def _repeats(self, vm: Interpreter, arguments: Arguments) -> bool:
        """A method may well be running on another object: a layer inside one of its own class."""
        return self.owner is None or arguments.get(0, "self") is vm.frame.receiver

    def run(self, vm: Interpreter, frame: Frame) -> object:
        outer = vm.frame, vm.node, vm.builder.doubt
        vm.frame = frame
        vm.active.append((self.node, vm.builder.doubt))
        try:
            if isinstance(self.node, nodes.FunctionDef):
                return vm.run_body(self.unit.body_of(self.node))
            return vm.evaluate(self.node.body)
        finally:
            vm.active.pop()
            vm.frame, vm.node, vm.builder.doubt = outer

    def _bind(self, vm: Interpreter, arguments: Arguments) -> dict[str, object]:
        declared, names = self.node.args, self.parameters
        bound = dict(zip(names, arguments.positional, strict=False))
        keywords = dict(arguments.keywords)
        for name in (*names, *(each.name for each in declared.kwonlyargs)):
            if name in keywords:
                bound[name] = keywords.pop(name)
            elif name not in bound:
                default = self.defaults.get(name, MISSING) if arguments.complete else MISSING
                if arguments.made_up and _is_placeholder(name, default):
                    default = MISSING
                bound[name] = self._not_given(name) if default is MISSING else default
        if declared.vararg:
            extra = arguments.positional[len(names) :]
            open_ended = arguments.starred or arguments.made_up
            bound[declared.vararg] = (
                ListValue(vm, Bag(vm.lost("*args", extra))) if open_ended else extra
            )
        if declared.kwarg:
            bound[declared.kwarg] = keywords_dict(
                vm, keywords, arguments.complete and not arguments.made_up
            )
        return bound

    def _not_given(self, name: str) -> Lost:
        reason = f"the parameter '{name}' of {self.name}(), whose value is not known"
        return Lost(Gap(self.unit.span(self.node), reason))

    def escape(self, vm: Interpreter) -> None:
        """Whoever calls it may use the variables around it."""
        around = self.closure.variables.values() if self.closure.parent else ()
        vm.escape(tuple(each for each in around if not isinstance(each, Function)))


def _is_placeholder(name: str, default: object) -> bool:
    """A default such as `classes=1` or `activation=None` is there to be overridden."""
    return (default is None or (type(default) is int and default <= 1)) and bool(_HEAD.search(name))


@dataclass(eq=False)
class Bound(Value):
    """A method with its object, or a `functools.partial`."""

    function: object
    positional: tuple[object, ...]
    keywords: dict[str, object] = field(default_factory=dict)
    complete: bool = True

    def call(self, vm: Interpreter, arguments: Arguments) -> object:
        whole = arguments.after(*self.positional)
        whole.keywords = self.keywords | arguments.keywords
        whole.complete &= self.complete
        return vm.call(self.function, whole)

    def attribute(self, vm: Interpreter, name: str) -> object:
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

    def yields(self, vm: Interpreter) -> list[Yield]:
        frame = self.frame
        if frame.yields is None:
            frame.yields = []
            frame.doubt_outside = vm.builder.doubt
            frame.depth = vm.frame.depth + 1
            try:
                self.function.run(vm, frame)
            except Raised:
                frame.yields.append(Yield(MISSING, UNKNOWN, self.span))
        return [each for each in frame.yields if each.value is not MISSING]

    def count(self, vm: Interpreter) -> Maybe[float]:
        """How many items it gives in all; `math.inf` if it never ends."""
        self.yields(vm)
        counts = [each.times for each in self.frame.yields or ()]
        if math.inf in counts:
            return math.inf
        known = [count for count in counts if not isinstance(count, Unknown)]
        return sum(known) if len(known) == len(counts) else UNKNOWN

    def elements(self, vm: Interpreter) -> Elements:
        self.escaped = True
        yields = self.yields(vm)
        if all(each.times == 1 for each in yields):
            return tuple(each.value for each in yields)
        return Bag(vm.typical([each.value for each in yields]), self.count(vm))

    def escape(self, vm: Interpreter) -> None:
        self.escaped = True
