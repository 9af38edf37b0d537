"""A second interpreter, for code whose effects must not reach the program."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial

from astroid import nodes

from kerlint.model.origin import ALWAYS

from ..syntax.tree import Unit
from .evaluate import definitions
from .frames import Frame, Namespace
from .interpreter import Interpreter
from .unreached import Passage
from .values.base import Arguments, Lazy
from .values.classes import Class, Foreign
from .values.functions import Function, Generator
from .values.unknowns import VersionTest

StandIn = Callable[[Interpreter, object], object]


class _Deferred(Lazy):
    def __init__(self, make: Callable[[], object]) -> None:
        self._make = cache(make)

    def resolve(self) -> object:
        return self._make()


class Sandbox:
    """`stand_in` gives what takes the place there of each of the program's values."""

    def __init__(self, outer: Interpreter, units: Sequence[Unit], stand_in: StandIn) -> None:
        self._outer, self._stand_in = outer, stand_in
        self.vm = vm = Interpreter(outer.path, outer.trees, outer.plugins, may_assume=False)
        vm.unreached.reached = outer.unreached.reached
        vm.unreached.backend_flags = outer.unreached.backend_flags
        vm.called.update({node: [] for node in outer.called})
        self._globals, self._module = outer.modules.main.namespace, vm.modules.main.namespace
        self._module.stars += [e if isinstance(e, Foreign) else None for e in self._globals.stars]
        self._module.variables.update(self._stand_ins(self._globals.variables))
        for unit in units:
            self._define_again(unit)

    def passages(self) -> Iterator[Passage]:
        yield from self._outer.unreached.take(self._outer)
        self.vm.called.update({node: [] for node in self._outer.called})
        yield from self.vm.unreached.take(self.vm)

    def run(self, passage: Passage) -> None:
        vm, first = self.vm, passage.code[0]
        variables = vm.heap.store()
        variables.update(self._stand_ins(passage.values))
        vm.frame = Frame(passage.unit, Namespace(variables, self._module))
        vm.origin, vm.node, vm.facts.branch = passage.origin, None, ALWAYS
        with vm.heap.trial():
            if passage.function:
                function = definitions.function(vm, passage.function.node)
                result = vm.call(function, Arguments(made_up=True))
                if isinstance(result, Generator):
                    result.yields(vm)
            elif first.is_statement:
                vm.run_block(passage.code)
            else:
                vm.evaluate(first)

    def _stand_ins(self, values: Mapping[str, object]) -> dict[str, object]:
        """The file's own functions and classes are left to `_define_again`."""
        flags, made = self._outer.unreached.backend_flags, dict[str, object]()
        for name, value in values.items():
            known = self._module.variables.get(name)
            shared = value is known or value is self._globals.variables.get(name)
            if known is not None and shared:
                continue
            defer = _Deferred(partial(self._stand_in, self.vm, value))
            made[name] = VersionTest() if name in flags or type(value) is VersionTest else defer
        return made

    def _define_again(self, unit: Unit) -> None:
        self.vm.frame = Frame(unit, self._module)
        for node in unit.statements:
            if isinstance(node, (nodes.FunctionDef, nodes.ClassDef)):
                value = self._globals.variables.get(node.name)
                if isinstance(value, (Function, Class)) and value.span == unit.span(node):
                    self._module.variables[node.name] = definitions.Postponed(self.vm, node)
