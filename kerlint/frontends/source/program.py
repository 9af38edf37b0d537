"""Following one file: its top level first, then the functions and classes that nobody used."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from astroid import nodes

from kerlint.model.errors import KerlintError
from kerlint.model.events.api import Registration
from kerlint.model.events.structure import CallbackMade, Unreadable
from kerlint.model.facts import Facts
from kerlint.model.nodes import Gap
from kerlint.model.origin import ALWAYS, Source
from kerlint.model.span import Span
from kerlint.model.target import Target
from kerlint.model.unknown import UNKNOWN

from .entrypoints.entries import FINAL_STATE, EntryPoints
from .keras.hooks import Hooks
from .keras.layers import layer_value
from .keras.models import Models, ModelValue, too_long
from .keras.session import Session
from .libraries.arrays.views import View
from .libraries.external import External, Process
from .libraries.files.access import DataAccess
from .libraries.outputs.saved import SavedOutputs
from .python import limits
from .python.frames import Frame
from .python.interpreter import Interpreter
from .python.values.base import Lazy, Raised
from .python.values.classes import Class, Objects
from .python.values.constants import is_constant
from .python.values.functions import Function
from .python.values.lists import ListValue
from .python.values.unknowns import UnknownValue
from .syntax.document import Document, document_from_text
from .syntax.tree import Unit, parse
from .syntax.trees import Trees

if TYPE_CHECKING:
    from .syntax.showing import Shown

_GIVEN_UP = (limits.Exhausted, RecursionError)


class _Progress(NamedTuple):
    """How many of each there were when a piece of the program began."""

    models: int
    layers: int
    calls: int
    events: int


class Program:
    def __init__(
        self,
        document: Document,
        target: Target,
        trees: Trees,
        may_assume: bool,
        allowed: frozenset[Source] | None = None,
    ) -> None:
        """With `allowed`, no other file or saved output is used."""
        self.document = document
        self.vm = vm = Interpreter(document.path, trees, Hooks(), may_assume)
        vm.service(Session).target = target
        self.data = vm.service(DataAccess)
        self.data.grant(trees.workspace, document.path, allowed)
        self.objects = vm.service(Objects).made
        self.module = vm.modules.main
        self.units: list[Unit] = []
        self.models = vm.service(Models)

    def give_arguments(self, words: Sequence[str]) -> None:
        process = self.vm.service(Process)
        process.arguments = tuple(words)
        process.patches["sys.argv"] = ListValue(self.vm, (self.document.path, *words))

    def follow(self, expression: str | None = None) -> Facts:
        vm = self.vm
        vm.facts.events += self.document.problems
        if expression is not None:  # only its definitions are wanted
            self.module.namespace.variables["__name__"] = "module"
        self._run_top_level()
        vm.service(SavedOutputs).enter(None)
        self._assume_final_state()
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
        if (backend := vm.service(Process).environment.get("KERAS_BACKEND")) is not None:
            vm.facts.backend = backend if isinstance(backend, str) else UNKNOWN
        vm.facts.graphs.sort(key=lambda graph: self.models.order[graph.layer])
        return replace(vm.facts.frozen(), sources=tuple(self.data.sources))

    def _run_top_level(self) -> None:
        vm = self.vm
        for unit in vm.trees.of_linted(self.document):
            if isinstance(unit, Unreadable):
                vm.emit(unit)
                vm.facts.complete = False
                self._forget_data()
                continue
            self.units.append(unit)
            vm.frame = Frame(unit, self.module.namespace)
            shown = self._enter(unit)
            for statement in unit.statements:
                if vm.steps_left < limits.PLAIN_LOOP_STEPS:
                    vm.facts.complete = False
                    self._give_up(_Progress(0, 0, 0, 0), unit.span(statement))
                    return
                run = partial(self._run_statement, statement, shown.get(statement, []))
                self._attempt(run, unit.span(statement), vm.steps_left // 2)

    def _forget_data(self) -> None:
        """A cell that cannot be read may change any table, and write any file."""
        self.data.note_write(None)
        for value in list(self.module.namespace.variables.values()):
            if isinstance(value, View) and value.array.columns:
                value.taint(self.vm)

    def _enter(self, unit: Unit) -> Mapping[nodes.NodeNG, list[Shown]]:
        """Takes note of a cell's shell lines, and gives what its statements have shown."""
        cell, output = unit.cell, unit.cell.output
        for command in cell.commands:
            self.data.note_command(command)
        outputs = self.vm.service(SavedOutputs)
        if (
            not outputs.enter(output and cell.number, output.printed if output else "")
            or not output
        ):
            return {}
        from .syntax.showing import shown_in

        return shown_in(unit, output)

    def _run_statement(self, statement: nodes.NodeNG, shown: list[Shown]) -> None:
        if shown:
            self.vm.node = statement
            self.vm.service(SavedOutputs).learn(self.module.namespace.variables, shown)
        self.vm.run_module([statement])

    def _assume_final_state(self) -> None:
        """What is followed from here on may really run earlier, when objects had other settings."""
        vm = self.vm
        changed = [(each.attributes, name) for each in self.objects for name in each.reassigned]
        changed = [(store, name) for store, name in changed if is_constant(store.get(name))]
        if changed and not vm.assume(FINAL_STATE):
            for store, name in changed:
                vm.heap.write(store, name, UnknownValue())

    def _attempt(
        self, action: Callable[[], object], span: Span, steps: int = limits.ENTRY_STEPS
    ) -> object:
        """What runs out of its steps is given up, and the rest of the file goes on without it."""
        vm, start = self.vm, self._progress()
        reserve = max(0, vm.steps_left - steps)
        vm.steps_left -= reserve
        try:
            return action()
        except Raised:
            pass
        except _GIVEN_UP:
            self._give_up(start, span)
        finally:
            vm.steps_left = max(vm.steps_left, 0) + reserve
        return None

    def _progress(self) -> _Progress:
        facts, layers = self.vm.facts, self.vm.facts.layers_made
        return _Progress(len(self.models.open), layers, len(facts.calls), len(facts.events))

    def _give_up(self, start: _Progress, span: Span) -> None:
        """The code that is left out may finish any model, use any value and change any variable."""
        vm, facts = self.vm, self.vm.facts
        vm.facts.branch, vm.node = ALWAYS, None
        made = self.models.open[start.models :]
        unfinished = [m for m in made if m.style != "functional" and m.state["compiled"] is None]
        self._abandon(unfinished)
        if not unfinished:
            was_building = vm.facts.layers_made > start.layers
            (facts.abandoned if was_building else facts.cuts).append(too_long(span))
        for call in facts.calls[start.calls :]:
            for tensor in (*call.inputs, *call.outputs):
                tensor.escaped = True
        for event in facts.events[start.events :]:
            if isinstance(event, CallbackMade):
                event.escaped = True
        vm.emit(Registration(None))
        variables = self.module.namespace.variables
        left, vm.steps_left = vm.steps_left, limits.ENTRY_STEPS
        try:
            vm.escape(tuple(variables.values()))
        except _GIVEN_UP:
            facts.complete = False
        vm.steps_left = left
        for name, value in list(variables.items()):
            if not isinstance(value, (Function, Class, External, Lazy)) and name[:2] != "__":
                gap = Gap(span, "code that takes too many steps", by_limit=True)
                vm.heap.write(variables, name, UnknownValue(gap))

    def _abandon(self, models: list[ModelValue]) -> None:
        for model in models:
            self.vm.facts.abandoned.append(too_long(model.layer.span))
        if given_up := set(models):
            self.models.open[:] = [model for model in self.models.open if model not in given_up]

    def _finish(self, first_model: int, first_instance: int) -> None:
        vm, models = self.vm, self.models.open
        for _ in range(limits.RECURSION_DEPTH):  # building one may make others
            if len(models) == first_model:
                break
            waiting, models[first_model:] = models[first_model:], []
            # An outer model gives their shapes to those inside it, so it goes first.
            for model in sorted(waiting, key=_size_if_unbuilt, reverse=True):
                with vm.at(model.layer.span):
                    model.finish(vm)
        self._abandon(models[first_model:])
        with suppress(*_GIVEN_UP):  # methods that were not followed may use what objects hold
            vm.escape(
                tuple(tuple(each.attributes.values()) for each in self.objects[first_instance:])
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
        result = self._attempt(lambda: vm.evaluate(node), unit.span(node))
        if isinstance(result, (Function, Class)):
            result = self._attempt(partial(vm.invoke, result), unit.span(node))
        model = layer_value(result)
        if isinstance(model, ModelValue) and model not in self.models.open:
            self.models.open.append(model)

    def _run_unused(self) -> None:
        vm, span = self.vm, Span(self.document.path, 1, 1)
        try:
            for entry, span in EntryPoints(vm, self.units):
                vm.spend(1)
                self._run_entry(entry, span)
        except _GIVEN_UP:
            vm.facts.complete = False
            self._give_up(self._progress(), span)

    def _run_entry(self, entry: Callable[[], object], span: Span) -> None:
        """Each starts from the state that the top level left, and has a budget of its own."""
        vm = self.vm
        models, instances = len(self.models.open), len(self.objects)
        vm.node = None
        with vm.heap.trial(), vm.assumptions_end():
            self._attempt(lambda: vm.escape(entry()), span)
            self._finish(models, instances)


def _size_if_unbuilt(model: ModelValue) -> int:
    return sum(1 for _ in model.layer.family()) if model.wired is None else 0
