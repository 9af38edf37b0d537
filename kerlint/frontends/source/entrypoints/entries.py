"""The functions, classes and methods of a file that its top level does not use."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from kerlint.model.lazy import lazy
from kerlint.model.origin import Assumption
from kerlint.model.span import Span

from ..keras.layers import layer_value
from ..keras.models import unknown_input
from ..keras.session import Session
from ..python.evaluate.imports import forget_settings
from ..python.values.base import Arguments
from ..python.values.classes import Class, Descriptor, Instance, Objects
from ..python.values.constants import is_constant
from ..python.values.functions import Function, Generator
from ..python.values.unknowns import UnknownValue
from ..syntax.mentions import Mentions, mentions
from ..syntax.tree import Unit
from .sweep import sweep
from .testing import (
    ModelsMade,
    classes_tested,
    is_model_class,
    is_test,
    keras_bases,
    stop_once_made,
)

if TYPE_CHECKING:
    from ..python.interpreter import Interpreter

Entry: TypeAlias = tuple[Callable[[], object], Span]  # and where it is defined

FINAL_STATE = Assumption("state", "the object is as the script leaves it")

# Python or a test runner, and Keras, call these with values that matter.
_HOOKS = re.compile(r"__\w+__|setUp|setup_method")
_KERAS_HOOKS = re.compile(r"call|build|compute_\w+|(get|from)_\w*config")


class EntryPoints:
    """Parameters take their defaults, and are unknown where they have none."""

    def __init__(self, vm: Interpreter, units: Sequence[Unit]) -> None:
        self._vm, self._units = vm, units

    def __iter__(self) -> Iterator[Entry]:
        """Each is chosen only once those before it have run, and have perhaps called it."""
        vm = self._vm
        vm.service(Session).from_the_top = False
        # Any of the functions may be called first, and set a global for the others.
        if vm.uncalled_definitions:
            forget_settings(vm, vm.modules.main.namespace, self._mentions.declared)
        tried = set()
        while vm.uncalled_definitions:  # running one may define more
            defined = [
                d
                for d in vm.uncalled_definitions
                if isinstance(d, Class) or d.node not in vm.called
            ]
            vm.uncalled_definitions = []
            if len(defined) > 1:
                defined.sort(key=lambda each: (self._is_mentioned(each), isinstance(each, Class)))
            for value in defined:
                if isinstance(value, Class):
                    yield from self._of_class(value)
                elif value.node not in tried and self._is_wanted(value):
                    tried.add(value.node)
                    yield partial(self._run, value, None), value.span
        # Last of all, since finishing a model calls its methods.
        vm.at_end.append(partial(sweep, vm, self._units))

    @lazy
    def _mentions(self) -> Mentions:
        return mentions(*(statement for unit in self._units for statement in unit.statements))

    def _is_mentioned(self, value: Function | Class) -> bool:
        """One that the file never mentions again is run first: it may call the others."""
        return value.name in self._mentions.read or value.name in self._mentions.attributes

    def _of_class(self, of: Class) -> Iterator[Entry]:
        members = [m.function if isinstance(m, Descriptor) else m for m in of.members.values()]
        methods = [m for m in members if isinstance(m, Function) and not _HOOKS.fullmatch(m.name)]
        if keras_bases(of):
            methods = [each for each in methods if not _KERAS_HOOKS.fullmatch(each.name)]
        has_code = any(isinstance(member, Function) for member in members)
        if has_code and of.latest is None and not any(map(is_test, methods)):
            yield partial(self._try_out, of), of.span
        if len(methods) > 1 and not any(map(is_test, methods)):
            methods.sort(key=self._is_mentioned)
        for method in methods:
            if self._is_wanted(method):
                yield partial(self._run, method, of), method.span

    def _is_wanted(self, function: Function) -> bool:
        if function.node in self._vm.called:
            return False
        if function.closure.parent is not None:  # inside another, and so mostly a callback
            return _makes_model(function)
        if not is_test(function) or _makes_model(function):
            return True
        return bool(classes_tested(function))

    def _try_out(self, of: Class) -> object:
        """Make an object of a class, and call it if it is a layer."""
        vm = self._vm
        is_layer = bool(keras_bases(of)) and not is_model_class(of)
        with vm.at(of.span):
            instance = vm.call(of, Arguments(made_up=True))
            if is_layer and layer_value(instance) and "call" in of.members:
                return vm.invoke(instance, unknown_input(vm))
        return instance

    def _run(self, function: Function, of: Class | None) -> object:
        vm = self._vm
        if is_test(function):
            vm.origin = vm.origin_with(in_test=True)
            if not _makes_model(function):
                vm.service(Objects).on_made = partial(stop_once_made, set(classes_tested(function)))
        try:
            given = () if of is None else self._receiver(function, of)
            result = vm.call(function, Arguments(given, made_up=True))
            if isinstance(result, Generator):
                result.yields(vm)
            return result
        except ModelsMade:
            return None
        finally:
            vm.service(Objects).on_made = None

    def _receiver(self, method: Function, of: Class) -> tuple[object, ...]:
        vm, declared = self._vm, of.members.get(method.name)
        if isinstance(declared, Descriptor) and declared.kind != "property":
            return (of,) if declared.kind == "classmethod" else ()
        if of.latest is not None and not is_test(method) and vm.assume(FINAL_STATE):
            instance: object = of.latest
        else:
            with vm.at(of.span):
                instance = vm.call(of, Arguments(made_up=True))
        if isinstance(instance, Instance) and not is_test(method):
            _forget_later_settings(vm, instance, method)
            return (instance,)
        for name in ("setUp", "setup_method"):
            if isinstance(instance, Instance) and (prepare := instance.method(vm, name)):
                vm.invoke(prepare)
        return (instance,)


def _makes_model(function: Function) -> bool:
    return not function.mentions.called.isdisjoint(("Model", "Sequential"))


def _forget_later_settings(vm: Interpreter, instance: Instance, method: Function) -> None:
    """Another method may be called first, and change what `__init__` has set."""
    others = [
        each.mentions
        for each in instance.of.members.values()
        if isinstance(each, Function) and each is not method and each.name != "__init__"
    ]
    for name in (name for other in others for name in other.assigned_attributes):
        if name in instance.attributes and is_constant(instance.attributes[name]):
            vm.heap.write(instance.attributes, name, UnknownValue())
