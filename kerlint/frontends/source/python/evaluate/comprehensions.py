"""Comprehensions and generator expressions, as loops that append."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

from astroid import nodes

from kerlint.model.unknown import Unknown

from ..frames import Namespace
from ..values.dicts import DictValue
from ..values.lists import ListValue
from . import loops, variables

if TYPE_CHECKING:
    from ..interpreter import Interpreter

Comprehension: TypeAlias = nodes.ListComp | nodes.GeneratorExp | nodes.SetComp | nodes.DictComp


def listed(vm: Interpreter, node: nodes.ListComp | nodes.GeneratorExp | nodes.SetComp) -> ListValue:
    return _collect(vm, node, lambda: vm.evaluate(node.elt))


def distinct(vm: Interpreter, node: nodes.SetComp) -> object:
    return vm.unknown("a set", listed(vm, node))


def mapped(vm: Interpreter, node: nodes.DictComp) -> DictValue:
    result = DictValue(vm)
    result.absorb(vm, _collect(vm, node, lambda: (vm.evaluate(node.key), vm.evaluate(node.value))))
    return result


def _collect(vm: Interpreter, node: Comprehension, make_item: Callable[[], object]) -> ListValue:
    result = ListValue(vm)

    def run_clause(index: int) -> None:
        if index == len(node.generators):
            result.do_append(vm, make_item())
            return
        clause = node.generators[index]

        def run_round(element: object) -> None:
            variables.assign(vm, clause.target, element)
            verdicts = [vm.truth(vm.evaluate(test)) for test in clause.ifs]
            if any(verdict is False for verdict in verdicts):
                return
            if any(isinstance(verdict, Unknown) for verdict in verdicts):
                vm.either(lambda: run_clause(index + 1), lambda: None)
            else:
                run_clause(index + 1)

        loops.for_each(vm, node, vm.elements(vm.evaluate(clause.iter)), run_round, result)

    frame = vm.frame
    outer, frame.namespace = frame.namespace, Namespace(vm.heap.store(), frame.namespace)
    try:
        run_clause(0)
    finally:
        frame.namespace = outer
    return result
