"""`def`, `lambda` and `class`."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from astroid import nodes

from kerlint.workspace.imports import is_library

from ...syntax.rebuilding import FunctionDef
from ..frames import Frame, Namespace
from ..heap import MISSING
from ..values.base import Lazy, Raised, Value
from ..values.classes import Class, Foreign, Objects
from ..values.functions import Function
from ..values.unknowns import Either, UnknownValue

if TYPE_CHECKING:
    from ..interpreter import Interpreter


class Postponed(Lazy):
    """A definition in an imported module, most of which are never used."""

    __slots__ = ("frame", "node", "value", "vm")

    def __init__(self, vm: Interpreter, node: nodes.FunctionDef | nodes.ClassDef) -> None:
        self.vm, self.node, self.frame = vm, node, vm.frame
        self.value: object = MISSING

    def resolve(self) -> object:
        if self.value is MISSING:
            self.value = UnknownValue()  # for a definition that needs itself
            vm, frame = self.vm, self.frame
            with suppress(Raised):
                self.value = vm.at_import(
                    frame.unit, frame.namespace, partial(_defined, vm, self.node)
                )
        return self.value


def binding(vm: Interpreter, node: nodes.FunctionDef | nodes.ClassDef) -> object:
    """What a `def` or `class` statement binds its name to."""
    frame = vm.frame
    if frame.function or frame.unit.path == vm.path or node.name in frame.namespace.variables:
        return _defined(vm, node)
    if node.decorators and not frame.namespace.owner:  # one may put it in a table
        return _defined(vm, node)
    return Postponed(vm, node)


def anonymous(vm: Interpreter, node: nodes.Lambda) -> Function:
    value = function(vm, node)
    if vm.frame.unit.path == vm.path:
        vm.unreached.define(vm, value)
    return value


def _defined(vm: Interpreter, node: nodes.FunctionDef | nodes.ClassDef) -> object:
    value = _class(vm, node) if isinstance(node, nodes.ClassDef) else function(vm, node)
    namespace = vm.frame.namespace
    stands_alone = namespace.owner is None and (isinstance(value, Function) or not namespace.parent)
    if stands_alone and vm.frame.unit.path == vm.path and not vm.origin.in_test:
        vm.uncalled_definitions.append(value)
    if isinstance(value, Function) and vm.frame.unit.path == vm.path:
        vm.unreached.define(vm, value)
    return _decorated(vm, node, value)


def function(vm: Interpreter, node: nodes.FunctionDef | nodes.Lambda) -> Function:
    declared, namespace = node.args, vm.frame.namespace
    closure = namespace.parent if namespace.owner and namespace.parent else namespace
    result = Function(vm, node, closure, namespace.owner)
    if declared.defaults:
        names = result.parameters[-len(declared.defaults) :]
        result.defaults.update(zip(names, map(vm.evaluate, declared.defaults), strict=False))
    for parameter, default in zip(declared.kwonlyargs, declared.kw_defaults or (), strict=False):
        if default is not None:
            result.defaults[parameter.name] = vm.evaluate(default)
    return result


def _class(vm: Interpreter, node: nodes.ClassDef) -> Class:
    outer = vm.frame
    bases = tuple(_base(vm, base) for base in node.bases if isinstance(base, nodes.NodeNG))
    result = Class(node.name, bases, vm.heap.store(), vm.span_of(node))
    namespace = Namespace(result.members, outer.namespace, owner=result)
    vm.frame = Frame(outer.unit, namespace, outer.caller, outer.depth)
    try:
        methods, others = outer.unit.ask(_methods_and_others, node)
        if outer.function is None and outer.unit.path != vm.path:
            result.members.update({each.name: Postponed(vm, each) for each in methods})
            vm.run_body(others)
        else:
            vm.run_body(node.body)
    finally:
        vm.frame = outer
    result.annotated = [
        each.target.name
        for each in others
        if isinstance(each, nodes.AnnAssign) and isinstance(each.target, nodes.AssignName)
    ]
    if any(isinstance(base, Foreign) and base.makes_records for base in result.order):
        result.become_record()
    return result


def _methods_and_others(node: nodes.ClassDef) -> tuple[list[FunctionDef], list[nodes.NodeNG]]:
    """The `def`s whose place in the body does not matter, and the other statements."""
    methods: dict[str, FunctionDef] = {}
    others, bound = [], set[str]()
    for each in node.body:
        if type(each) is not FunctionDef:
            names = each.nodes_of_class((nodes.AssignName, nodes.FunctionDef))
            bound.update(name.name for name in names)
        elif each.name not in bound and methods.setdefault(each.name, each) is each:
            continue
        others.append(each)
    return list(methods.values()), others


def _is_from_library(decorator: object) -> bool:
    if isinstance(decorator, Foreign):
        return is_library(decorator.name)
    return isinstance(decorator, UnknownValue) and decorator.harmless


def _base(vm: Interpreter, node: nodes.NodeNG) -> object:
    """Bases that a condition chooses between are shims for one class: any of them will do."""
    base = vm.evaluate(node)
    return base.options[-1] if isinstance(base, Either) else base


def _decorated(vm: Interpreter, node: nodes.FunctionDef | nodes.ClassDef, value: Value) -> object:
    """A decorator that is not followed, such as `tf.function`, is taken to change nothing."""
    result: object = value
    for expression in reversed(node.decorators.nodes if node.decorators else []):
        decorator = vm.evaluate(expression)
        if isinstance(decorator, Value) and not (
            isinstance(decorator, Foreign) and not decorator.modelled
        ):
            vm.node = expression
            wrapped = vm.invoke(decorator, result)
            result = wrapped if isinstance(wrapped, Value) else result
        elif not _is_from_library(decorator):
            vm.service(Objects).decorated.add(node.name)
            if isinstance(result, Function):
                result.defaults.clear()  # it may be there to supply them, from options or a file
    return result
