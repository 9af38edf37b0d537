"""Operators, comparisons and conditional expressions."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from astroid import nodes

from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ..values.base import Value
from ..values.classes import Foreign
from ..values.constants import attempt, is_scalar
from ..values.unknowns import Either, LinearInteger, UnknownString, UnknownValue
from .variables import escape_named
from .versions import Condition

if TYPE_CHECKING:
    from ..interpreter import Interpreter

_UNARY: dict[str, Callable[[Any], object]] = {
    "-": operator.neg,
    "+": operator.pos,
    "~": operator.invert,
}


def binary(vm: Interpreter, node: nodes.BinOp) -> object:
    left, right = vm.evaluate(node.left), vm.evaluate(node.right)
    vm.node = node
    return vm.binary(node.op, left, right)


def unary(vm: Interpreter, node: nodes.UnaryOp) -> object:
    value = vm.evaluate(node.operand)
    vm.node = node
    if node.op == "not":
        return UnknownValue(value.gap) if type(value) is UnknownValue else _negated(vm.truth(value))
    if is_scalar(value):
        return attempt(_UNARY[node.op], value)
    if isinstance(value, Value):
        return value.unary(vm, node.op)
    return vm.unknown("arithmetic on a value that is not known", value)


def boolean(vm: Interpreter, node: nodes.BoolOp, start: int = 0) -> object:
    decisive = node.op == "or"
    for index in range(start, len(node.values) - 1):
        operand = Condition(vm, node.values[index])
        truth = vm.truth(operand.value)
        if truth is decisive:
            return operand.value
        if isinstance(truth, Unknown):
            return _undecided(vm, node, index, operand)
    return vm.evaluate(node.values[-1])


def _undecided(vm: Interpreter, node: nodes.BoolOp, index: int, first: Condition) -> object:
    with first.undecided():
        rest = vm.either(lambda: boolean(vm, node, index + 1))
    decisive = node.op == "or"
    if vm.truth(rest) is decisive and _only_tested(node):  # `unknown and False`
        return decisive
    vm.node = node
    return vm.merge(first.value, rest)


def _only_tested(node: nodes.NodeNG) -> bool:
    parent = node.parent
    if isinstance(parent, nodes.BoolOp):
        return _only_tested(parent)
    return isinstance(parent, (nodes.If, nodes.IfExp, nodes.While)) and parent.test is node


def conditional(vm: Interpreter, node: nodes.IfExp) -> object:
    condition = Condition(vm, node.test)
    truth = vm.truth(condition.value)
    if isinstance(truth, Unknown):
        with condition.undecided():
            return vm.either(lambda: vm.evaluate(node.body), lambda: vm.evaluate(node.orelse))
    taken, skipped = (node.body, node.orelse) if truth else (node.orelse, node.body)
    escape_named(vm, skipped)
    condition.skip([skipped])
    vm.unreached.reached.add(taken)
    return vm.evaluate(taken)


def compare(vm: Interpreter, node: nodes.Compare) -> object:
    left, verdicts = vm.evaluate(node.left), []
    for symbol, operand in node.ops:
        right = vm.evaluate(operand)
        vm.node = node
        verdicts.append(_compare(vm, symbol, left, right))
        left = right
    if len(verdicts) == 1:
        return verdicts[0]
    if any(verdict is False for verdict in verdicts):
        return False
    return True if all(verdict is True for verdict in verdicts) else UnknownValue()


def _compare(vm: Interpreter, symbol: str, left: object, right: object) -> object:
    if symbol in ("is", "is not"):
        verdict = _identical(left, right)
    elif symbol in ("in", "not in"):
        verdict = vm.contains(right, left)
    elif symbol in ("==", "!=") and (left is None or right is None):
        verdict = _identical(left, right)
    else:
        return vm.binary(symbol, left, right)
    return _negated(verdict) if symbol in ("is not", "not in", "!=") else verdict


def _identical(left: object, right: object) -> Maybe[bool]:
    if left is None:
        left, right = right, left
    if isinstance(left, Either):
        first, *others = (_identical(option, right) for option in left.options)
        return first if all(other is first for other in others) else UNKNOWN
    if isinstance(left, (UnknownString, LinearInteger)) and right is None:
        return False
    if isinstance(left, Unknown) or isinstance(right, Unknown):
        return UNKNOWN
    for one, other in ((left, right), (right, left)):
        if isinstance(one, Foreign):
            return one.same_as(other)
    return left == right if is_scalar(left) and type(left) is type(right) else left is right


def _negated(truth: Maybe[bool]) -> object:
    return UnknownValue() if isinstance(truth, Unknown) else not truth
