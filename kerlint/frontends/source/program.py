"""Following one file: its top level first, then the functions and classes that nobody used."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from astroid import nodes

from kerlint.frontends.source import limits
from kerlint.frontends.source.document import Document, document_from_text
from kerlint.frontends.source.entries import Entries
from kerlint.frontends.source.evaluate.imports import Modules
from kerlint.frontends.source.frames import Frame
from kerlint.frontends.source.interpreter import Interpreter
from kerlint.frontends.source.modelling.layers import layer_value
from kerlint.frontends.source.modelling.models import Models, ModelValue
from kerlint.frontends.source.tree import Unit, parse
from kerlint.frontends.source.values.base import Raised
from kerlint.frontends.source.values.classes import Class
from kerlint.frontends.source.values.functions import Function
from kerlint.model.errors import KerlintError
from kerlint.model.events.structure import Unreadable
from kerlint.model.facts import Facts
from kerlint.model.nodes import Gap
from kerlint.model.target import Target

_GIVEN_UP = (limits.Exhausted, RecursionError)


class Program:
    def __init__(self, document: Document, target: Target) -> None:
        self.document = document
        self.vm = vm = Interpreter(document.path, target)
        self.module = vm.service(Modules).main
        self.units: list[Unit] = []
        self.models = vm.service(Models)

    def follow(self, expression: str | None = None) -> Facts:
        vm = self.vm
        vm.facts.events += self.document.problems
        if expression is not None:  # only its definitions are wanted
            self.module.namespace.variables["__name__"] = "module"
        self._run_top_level()
        if self.units and expression is not None:
            self.models.open.clear()
            self._evaluate(expression)
        elif self.units:
            self._run_unused()
        elif expression is not None:
            raise KerlintError(f"{self.document.path} cannot be read as Python")
        vm.steps_left = max(vm.steps_left, limits.ENTRY_STEPS)
        self._finish(0, 0)
        with suppress(*_GIVEN_UP):
            for action in vm.at_end:
                action()
        vm.facts.graphs.sort(key=lambda graph: self.models.order[graph.layer])
        return vm.facts

    def _run_top_level(self) -> None:
        vm = self.vm
        for unit in parse(self.document):
            if isinstance(unit, Unreadable):
                vm.emit(unit)
                vm.facts.complete = False
                continue
            self.units.append(unit)
            vm.frame = Frame(unit, self.module.namespace)
            if vm.steps_left > 0:
                self._attempt(partial(vm.run_module, unit.statements))

    def _attempt(self, action: Callable[[], object]) -> object:
        """If the steps run out, the models that may be half made are given up."""
        vm, first = self.vm, len(self.models.open)
        try:
            return action()
        except Raised:
            vm.facts.complete = False
        except _GIVEN_UP:
            vm.facts.complete = False
            for model in self.models.open[first:]:
                if model.style != "functional" and model.state["compiled"] is None:
                    gap = Gap(model.layer.span, "following it takes too many steps")
                    vm.facts.abandoned[model.layer.span] = gap
                    self.models.open.remove(model)
        return None

    def _finish(self, first_model: int, first_instance: int) -> None:
        vm, models = self.vm, self.models.open
        while len(models) > first_model:  # building one may make others
            # Outer models are made last, and give the shapes to those inside them.
            model = max(models[first_model:], key=_is_outermost)
            models.remove(model)
            vm.node = None
            with vm.at(model.layer.span):
                model.finish(vm)
        with suppress(*_GIVEN_UP):  # methods that were not followed may use what objects hold
            vm.escape(
                tuple(tuple(each.attributes.values()) for each in vm.instances[first_instance:])
            )

    def _evaluate(self, expression: str) -> None:
        (unit,) = parse(document_from_text(expression, self.document.path))
        if isinstance(unit, Unreadable) or [type(s) for s in unit.statements] != [nodes.Expr]:
            raise KerlintError(f"{expression!r} is not a Python expression")
        (node,), vm = unit.statements[0].get_children(), self.vm
        name = node.func if isinstance(node, nodes.Call) else node
        if isinstance(name, nodes.Name) and name.name not in self.module.namespace.variables:
            raise KerlintError(f"{self.document.path} does not define {name.name!r}")
        vm.frame = Frame(unit, self.module.namespace)
        result = self._attempt(lambda: vm.evaluate(node))
        if isinstance(result, Function | Class):
            result = self._attempt(partial(vm.invoke, result))
        model = layer_value(result)
        if isinstance(model, ModelValue) and model not in self.models.open:
            self.models.open.append(model)

    def _run_unused(self) -> None:
        vm = self.vm
        try:
            for entry in Entries(vm, self.document):
                vm.spend(1)
                self._run_entry(entry)
        except _GIVEN_UP:
            vm.facts.complete = False

    def _run_entry(self, entry: Callable[[], object]) -> None:
        """Each starts from the state that the top level left, and has a budget of its own."""
        vm = self.vm
        reserve = max(0, vm.steps_left - limits.ENTRY_STEPS)
        vm.steps_left -= reserve
        models, instances = len(self.models.open), len(vm.instances)
        settings = vm.builder.policy, vm.builder.data_format
        vm.node = None
        with vm.heap.trial():
            self._attempt(lambda: vm.escape(entry()))
            self._finish(models, instances)
        vm.builder.policy, vm.builder.data_format = settings
        vm.steps_left += reserve


def _is_outermost(model: ModelValue) -> int:
    return sum(1 for _ in model.layer.family()) if model.wired is None else 0
