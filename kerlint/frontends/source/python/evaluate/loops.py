"""Loops are unrolled while that is worth its cost; one more round then stands for all the rest."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import repeat
from typing import TYPE_CHECKING, Any, TypeAlias

from astroid import nodes

from kerlint.model.records import dataclass
from kerlint.model.training import Loop, skipped_rounds
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from .. import limits
from ..heap import MISSING, Change
from ..values.base import AbstractSequence, Elements, Raised, Value
from ..values.constants import is_scalar
from ..values.lists import ListValue
from ..values.unknowns import UnknownInteger, UnknownValue
from .branches import Jump

if TYPE_CHECKING:
    from ..interpreter import Interpreter

Round: TypeAlias = Callable[[], Jump | None]

_LOOPS = (nodes.For, nodes.While)
_OWN_SCOPES = (nodes.FunctionDef, nodes.ClassDef, nodes.Lambda, nodes.Comprehension)
_SHORT_ROUND = 60  # steps
_TELLING_ROUNDS = 12
_LONG = 256  # rounds; a longer loop that builds nothing is not even begun on


class _Budget:
    """Decides whether to unroll one more round."""

    def __init__(self, vm: Interpreter, over_objects: bool, rounds: int) -> None:
        self.vm, self.over_objects, self.rounds = vm, over_objects, rounds
        self.start = vm.steps_left
        self.calls, self.runs = len(vm.facts.calls), len(vm.facts.runs)
        self.layers = vm.facts.layers_made

    def allows(self, done: int) -> bool:
        vm = self.vm
        spent = self.start - vm.steps_left
        if done == 0:
            return True
        if spent > vm.steps_left:
            return False
        if len(vm.facts.runs) > self.runs:  # training repeats itself, a search less so
            searches = vm.facts.layers_made > self.layers
            return spent < limits.PLAIN_LOOP_STEPS * 5 if searches else done < 2
        if vm.facts.layers_made > self.layers or len(vm.facts.calls) > self.calls:
            return spent < limits.BUILDING_LOOP_STEPS
        if self.over_objects:  # such as one that freezes layers: worth it while rounds are short
            return spent < limits.PLAIN_LOOP_STEPS + done * _SHORT_ROUND
        # A few rounds show what all of them would cost.
        expected = max(spent, spent * self.rounds // done if done >= _TELLING_ROUNDS else 0)
        return self.rounds <= _LONG and expected < limits.PLAIN_LOOP_STEPS


def for_each(
    vm: Interpreter,
    node: nodes.NodeNG,
    elements: Elements,
    run_round: Callable[[object], Jump | None],
    collected: ListValue | None = None,
) -> Jump | None:
    """Gives the `break` or `return` that ended the loop, if one did."""
    rest = elements
    known = isinstance(elements, tuple)
    bag = AbstractSequence(count=len(elements)) if isinstance(elements, tuple) else elements
    over = None if bag.over and vm.frame.unit.ask(_body_of, node).skips else bag.over
    with _in_loop(vm, Loop(vm.span_of(node), bag.count, over, vm.facts.branch)):
        if isinstance(elements, tuple):
            budget = _Budget(vm, bool(elements) and isinstance(elements[0], Value), len(elements))
            for done, element in enumerate(elements):
                if not known or not budget.allows(done):
                    rest = vm.summarize(elements[done:])
                    break
                jump = run_round(element)
                if jump and jump.kind in ("break", "return"):
                    return jump
                known = not (jump and jump.kind == "maybe break")
        if not isinstance(rest, AbstractSequence) or rest.count == 0:
            return None
        element, rounds = rest.one(), rest.count if known or rest is elements else UNKNOWN
        return _summarise(vm, node, rounds, lambda: run_round(element), collected)


def while_true(vm: Interpreter, node: nodes.While, run_round: Round) -> Jump | None:
    body = vm.frame.unit.ask(_body_of, node)
    endless = isinstance(node.test, nodes.Const) and not body.leaves
    rounds = math.inf if endless and not body.may_fail else UNKNOWN
    with _in_loop(vm, Loop(vm.span_of(node), rounds)):
        budget, done = _Budget(vm, False, 0), 0
        while True:
            going = vm.truth(vm.evaluate(node.test))
            if going is False:
                return None
            if endless or going is not True or not budget.allows(done):
                break
            returns = len(vm.frame.early_returns)
            jump = run_round()
            if jump and jump.kind in ("break", "return"):
                return jump
            undecided = isinstance(node.test, nodes.Const) and len(vm.frame.early_returns) > returns
            if undecided or (jump and jump.kind == "maybe break"):
                break
            done += 1
        return _summarise(vm, node, rounds, run_round, None)


@contextmanager
def _in_loop(vm: Interpreter, loop: Loop) -> Iterator[None]:
    outer, vm.loops = vm.loops, (*vm.loops, loop)
    try:
        yield
    finally:
        vm.loops = outer


def _summarise(
    vm: Interpreter,
    node: nodes.NodeNG,
    rounds: Maybe[float],
    run_round: Round,
    collected: ListValue | None,
) -> Jump | None:
    """Forget what the loop assigns, run one round, and widen what that round changed."""
    frame, body = vm.frame, vm.frame.unit.ask(_body_of, node)
    rounds = UNKNOWN if body.leaves else rounds
    outer_repeats, jump = frame.repeats, None
    vm.loops[-1].surely_repeats = isinstance(rounds, int) and rounds > 1 and not body.skips
    with vm.heap.trial() as trial:
        vm.node = node
        _forget(vm, body, collected)
        forgotten = set(trial.changes)
        frame.repeats = times(outer_repeats, rounds)
        try:
            jump = run_round()
        except Raised:
            pass
        finally:
            frame.repeats = outer_repeats
    vm.node = node
    for slot, change in trial.changes.items():
        vm.heap.write(change.store, change.key, _widen(vm, change, rounds, slot in forgotten))
    if jump and jump.kind == "return":
        frame.early_returns.append(jump.value)
    return None


def times(first: Maybe[float], second: Maybe[float]) -> Maybe[float]:
    if math.inf in (first, second):
        return math.inf
    if isinstance(first, Unknown) or isinstance(second, Unknown) or first * second > 2**63:
        return UNKNOWN
    return first * second


def _forget(vm: Interpreter, body: _Body, collected: ListValue | None) -> None:
    namespace = vm.frame.namespace
    growing = [collected, *(vm.evaluate(receiver) for receiver in body.grown)]
    for name in body.assigned:
        store = namespace.declared.get(name, namespace).variables
        value = store.get(name, MISSING)
        if isinstance(value, ListValue) and name in body.augmented:
            growing.append(value)
        elif value is not MISSING:
            vague = (
                value.forget(vm, name in body.augmented)
                if isinstance(value, Value)
                else NotImplemented
            )
            vm.heap.write(store, name, _unknown(vm, value) if vague is NotImplemented else vague)
    for each in growing:
        if isinstance(each, ListValue):
            each.loosen(vm)


def _widen(vm: Interpreter, change: Change, rounds: Maybe[float], forgotten: bool) -> object:
    before, after = change.before, change.after
    if before is MISSING or after is before:
        return after
    if isinstance(after, Value) and not after.tensors:
        widened = after.repeated(vm, before, rounds)
        return after if widened is NotImplemented else widened
    if forgotten:  # the round has not relied on `before`, so `after` holds after any round
        return vm.merge(before, after) if isinstance(rounds, Unknown) else after
    if is_scalar(after) and after == before:
        return after
    return _unknown(vm, before, after)


def _unknown(vm: Interpreter, *values: object) -> UnknownValue:
    if all(type(value) is int for value in values):
        return UnknownInteger()
    vm.escape(values)
    return UnknownValue(skipped_rounds(vm.loops, vm.span), vm.tensors_under(values))


@dataclass
class _Body:
    assigned: dict[str, None]
    augmented: set[str]
    grown: list[nodes.NodeNG]  # the lists that it appends to
    leaves: bool = False  # by `break` or `return`
    may_fail: bool = False  # by `raise`, or by `next` on an iterator that ends
    continues: bool = False

    @property
    def skips(self) -> bool:
        return self.leaves or self.continues


def _body_of(loop: nodes.NodeNG) -> _Body:
    body = _Body({}, set(), [])
    statements = loop.body if isinstance(loop, _LOOPS) else []
    pending: list[tuple[Any, bool]] = [(statement, True) for statement in statements]
    while pending:
        node, own = pending.pop()
        kind = type(node)
        if kind is nodes.Const or isinstance(node, _OWN_SCOPES):
            continue
        if kind is nodes.Name:
            body.may_fail |= node.name == "next"
            continue
        if kind is nodes.AssignName:
            body.assigned[node.name] = None
            if isinstance(node.parent, nodes.AugAssign):
                body.augmented.add(node.name)
        elif kind is nodes.Return or (own and kind is nodes.Break):
            body.leaves = True
        elif kind is nodes.Continue:
            body.continues |= own
        elif kind is nodes.Raise:
            body.may_fail = True
        elif kind is nodes.Attribute and node.attrname in ("append", "extend", "insert"):
            owner = node.expr.expr if isinstance(node.expr, nodes.Attribute) else node.expr
            if isinstance(owner, nodes.Name):
                body.grown.append(node.expr)
        inner = own and not isinstance(node, _LOOPS)
        pending += zip(node.get_children(), repeat(inner))
    return body
