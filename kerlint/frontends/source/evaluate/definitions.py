"""`def`, `lambda` and `class`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from astroid import nodes

from kerlint.frontends.source.frames import Frame, Namespace
from kerlint.frontends.source.library.external import External
from kerlint.frontends.source.values.base import Value
from kerlint.frontends.source.values.classes import Class
from kerlint.frontends.source.values.functions import Function
from kerlint.frontends.source.values.lost import Either
from kerlint.frontends.source.values.merging import reachable

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter


def function(vm: Interpreter, node: nodes.FunctionDef | nodes.Lambda) -> Function:
    declared, namespace = node.args, vm.frame.namespace
    closure = namespace.parent if namespace.of_class and namespace.parent else namespace
    result = Function(node, vm.frame.unit, closure, {})
    if declared.defaults:
        names = result.parameters[-len(declared.defaults) :]
        result.defaults.update(zip(names, map(vm.evaluate, declared.defaults), strict=False))
    for parameter, default in zip(declared.kwonlyargs, declared.kw_defaults or (), strict=False):
        if default is not None:
            result.defaults[parameter.name] = vm.evaluate(default)
    return result


def class_(vm: Interpreter, node: nodes.ClassDef) -> Class:
    outer = vm.frame
    bases = tuple(_base(vm, base) for base in node.bases if isinstance(base, nodes.NodeNG))
    result = Class(node.name, bases, vm.heap.store(), vm.span_of(node))
    namespace = Namespace(result.members, outer.namespace, of_class=True)
    vm.frame = Frame(outer.unit, namespace, outer.caller, outer.depth)
    try:
        vm.run_body(node.body)
    finally:
        vm.frame = outer
    for member in result.members.values():
        for each in [member] if isinstance(member, Function) else reachable(vm, member):
            if isinstance(each, Function) and each.node.parent is node:
                each.owner = result
    result.annotated = [
        each.target.name
        for each in node.body
        if isinstance(each, nodes.AnnAssign) and isinstance(each.target, nodes.AssignName)
    ]
    if any(isinstance(base, External) and base.name in _RECORD_BASES for base in result.order):
        result.become_record()
    return result


def _base(vm: Interpreter, node: nodes.NodeNG) -> object:
    """Bases that a condition chooses between are shims for one class: any of them will do."""
    base = vm.evaluate(node)
    return base.options[-1] if isinstance(base, Either) else base


def decorated(vm: Interpreter, node: nodes.FunctionDef | nodes.ClassDef, value: Value) -> object:
    """A decorator that is not followed, such as `tf.function`, is taken to change nothing."""
    result: object = value
    for expression in reversed(node.decorators.nodes if node.decorators else []):
        decorator = vm.evaluate(expression)
        if isinstance(decorator, Value) and not (
            isinstance(decorator, External) and not decorator.modelled
        ):
            vm.node = expression
            wrapped = vm.invoke(decorator, result)
            result = wrapped if isinstance(wrapped, Value) else result
    return result


_RECORD_BASES = ("typing.NamedTuple", "pydantic.BaseModel")
