"""Reading and assigning names, attributes, items and patterns of them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from astroid import nodes

from ...syntax.mentions import mentions
from .. import reflection
from ..values.base import AbstractSequence, Handler, Lazy, Value
from ..values.classes import Instance
from ..values.lists import ListValue, StandIns
from ..values.unknowns import Either
from .imports import unbound

if TYPE_CHECKING:
    from ..interpreter import Interpreter


def read(vm: Interpreter, node: nodes.Name | nodes.AssignName) -> object:
    holder = vm.frame.namespace.holder(node.name)
    if holder is None:
        if reflective := reflection.FUNCTIONS.get(node.name):
            return Handler(lambda _, arguments: reflective(vm, arguments))
        vm.node = node
        return unbound(vm, node.name)
    value = holder.variables[node.name]
    return value.resolve() if isinstance(value, Lazy) else value


def escape_named(vm: Interpreter, node: nodes.NodeNG) -> None:
    """The values that a piece of code names may be used, though that code is not followed."""
    frame, named = vm.frame, []
    for name in frame.unit.ask(mentions, node).read:
        if holder := frame.namespace.holder(name):
            value = holder.variables[name]
            if isinstance(value, (Value, Either, tuple)) and not (
                value is frame.receiver and type(value) is Instance
            ):
                named.append(value)
    if named:
        vm.escape(tuple(named))


def bind(vm: Interpreter, name: str, value: object) -> None:
    namespace = vm.frame.namespace
    if name in namespace.declared:
        namespace = namespace.declared[name]
    vm.heap.write(namespace.variables, name, value)


def assign(vm: Interpreter, target: nodes.NodeNG, value: object) -> None:
    if type(target) is nodes.AssignName:
        if target.name == "_":  # dropped on purpose
            vm.escape(value)
        bind(vm, target.name, value)
    elif type(target) is nodes.AssignAttr:
        owner = vm.evaluate(target.expr)
        vm.node = target
        vm.assign_attribute(owner, target.attrname, value)
    elif isinstance(target, nodes.Subscript):
        container, key = vm.evaluate(target.value), vm.evaluate(target.slice)
        vm.node = target
        vm.assign_item(container, key, value)
    elif isinstance(target, (nodes.Tuple, nodes.List)):
        _unpack(vm, _members(target), value)


def _members(target: nodes.Tuple | nodes.List) -> list[nodes.NodeNG]:
    return [each for each in target.elts if isinstance(each, nodes.NodeNG)]


def _unpack(vm: Interpreter, targets: list[nodes.NodeNG], value: object) -> None:
    elements = vm.elements(value)
    star = next((i for i, each in enumerate(targets) if isinstance(each, nodes.Starred)), None)
    if isinstance(elements, tuple) and star is not None and len(elements) >= len(targets) - 1:
        end = len(elements) - (len(targets) - star - 1)
        elements = (*elements[:star], ListValue(vm, elements[star:end]), *elements[end:])
    elif isinstance(elements, tuple) and len(elements) != len(targets):
        elements = AbstractSequence(
            vm.unknown("an unpacking of the wrong number of values", elements)
        )
    item_of = vm.service(StandIns).item_of
    for index, target in enumerate(targets):
        part = elements[index] if isinstance(elements, tuple) else item_of(elements, index)
        if isinstance(target, nodes.Starred):
            rest = part if isinstance(elements, tuple) else ListValue(vm, AbstractSequence(part))
            assign(vm, target.value, rest)
        else:
            assign(vm, target, part)


def delete(vm: Interpreter, target: nodes.NodeNG) -> None:
    if isinstance(target, nodes.DelName):
        bind(vm, target.name, vm.unknown("a deleted variable"))
    elif isinstance(target, nodes.Subscript):
        container, key = vm.evaluate(target.value), vm.evaluate(target.slice)
        vm.invoke(vm.attribute(container, "pop"), key)
    elif isinstance(target, (nodes.Tuple, nodes.List)):
        for each in _members(target):
            delete(vm, each)
