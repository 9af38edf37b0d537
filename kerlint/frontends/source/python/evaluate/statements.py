"""One function for each kind of statement."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from astroid import nodes

from kerlint.model.unknown import UNKNOWN, Maybe, any_true

from ...syntax.mentions import mentions
from ...syntax.rebuilding import FunctionDef
from .. import limits
from ..heap import MISSING
from ..values.base import Raised, Value
from ..values.constants import is_scalar
from . import definitions, exceptions, imports, loops, variables
from .branches import Jump, either_block
from .versions import Condition, evaluate_marked

if TYPE_CHECKING:
    from ..interpreter import Interpreter

_JUMPS = (nodes.Return, nodes.Continue, nodes.Break)
_COMPOUND = (nodes.If, nodes.For, nodes.While, nodes.With, nodes.Try, nodes.Match)


def run_body(vm: Interpreter, body: Sequence[nodes.NodeNG]) -> object:
    """The value that a function with this body returns."""
    result = MISSING
    try:
        jump = run_block(vm, body)
        result = jump.value if jump else None
    except Raised:
        if not vm.frame.early_returns:
            raise
    for early in vm.frame.early_returns:
        result = vm.merge(early, result)
    return result


def run_block(vm: Interpreter, body: Sequence[nodes.NodeNG]) -> Jump | None:
    reached = vm.unreached.reached
    for position, node in enumerate(body):
        vm.steps_left -= 1
        if vm.steps_left < 0:
            raise limits.Exhausted
        reached.add(node)
        try:
            if type(node) is nodes.If:
                jump, ran_rest = _if(vm, node, body, position)
                if ran_rest:
                    return jump
            else:
                jump = HANDLERS[type(node)](vm, node)
        except Raised:
            # The program may get further with other input, and then use what these statements name.
            for statement in body[position + isinstance(node, _COMPOUND) :]:
                variables.escape_named(vm, statement)
            raise
        if jump:
            return jump
    return None


def _if(
    vm: Interpreter, node: nodes.If, block: Sequence[nodes.NodeNG], position: int
) -> tuple[Jump | None, bool]:
    """How it ends, and whether the rest of its block was run as a part of it."""
    condition = Condition(vm, node.test)
    truth = vm.truth(condition.value)
    if isinstance(truth, bool):
        taken, skipped = (node.body, node.orelse) if truth else (node.orelse, node.body)
        for statement in skipped:  # what it would use is there for another setting
            variables.escape_named(vm, statement)
        condition.skip(skipped)
        if _jumps(taken):
            condition.skip(block[position + 1 :])
        return run_block(vm, taken), False
    arms: list[Sequence[nodes.NodeNG]] = [node.body, node.orelse]
    forks = _jumps(node.body) != _jumps(node.orelse)
    if forks:  # the rest of the block belongs to the arm that goes on
        arms = [arm if _jumps(arm) else [*arm, *block[position + 1 :]] for arm in arms]
    with condition.undecided():
        return _either(vm, node, arms), forks


def _jumps(block: Sequence[nodes.NodeNG]) -> bool:
    return bool(block) and type(block[-1]) in _JUMPS


def _either(
    vm: Interpreter, node: nodes.NodeNG, blocks: Sequence[Sequence[nodes.NodeNG]]
) -> Jump | None:
    def run_arm(block: Sequence[nodes.NodeNG]) -> Jump | None:
        jump = run_block(vm, block)
        vm.node = getattr(node, "test", node)  # where the merged values are said to come from
        return jump

    return either_block(vm, [partial(run_arm, block) for block in blocks])


def _expression(vm: Interpreter, node: nodes.Expr) -> None:
    vm.evaluate(node.value)


def _assign(vm: Interpreter, node: nodes.Assign) -> None:
    reads = vm.unreached.backend_reads
    value = evaluate_marked(vm, node.value)
    flags = vm.unreached.backend_flags
    if is_scalar(value) and (reads != vm.unreached.backend_reads or _reads_any(vm, node, flags)):
        assigned = vm.frame.unit.ask(mentions, node)
        flags.update(assigned.bound, assigned.assigned_attributes)
    for target in node.targets:
        variables.assign(vm, target, value)


def _reads_any(vm: Interpreter, node: nodes.NodeNG, names: set[str]) -> bool:
    asked = vm.unreached.backend_reads > 0
    return asked and not names.isdisjoint(vm.frame.unit.ask(mentions, node).read)


def _annotated(vm: Interpreter, node: nodes.AnnAssign) -> None:
    if node.value is not None:
        variables.assign(vm, node.target, evaluate_marked(vm, node.value))


def _augmented(vm: Interpreter, node: nodes.AugAssign) -> None:
    target = node.target
    if isinstance(target, nodes.AssignName):
        current = variables.read(vm, target)
    elif isinstance(target, nodes.AssignAttr):
        current = vm.attribute(vm.evaluate(target.expr), target.attrname)
    else:
        current = vm.evaluate(target)
    operand = vm.evaluate(node.value)
    vm.node = node
    if isinstance(current, Value):
        variables.assign(vm, target, current.augment(vm, node.op[:-1], operand))
    else:
        variables.assign(vm, target, vm.binary(node.op[:-1], current, operand))


def _for(vm: Interpreter, node: nodes.For) -> Jump | None:
    def run_round(element: object) -> Jump | None:
        variables.assign(vm, node.target, element)
        return run_block(vm, node.body)

    elements = vm.elements(vm.evaluate(node.iter))
    return _after_loop(vm, node, loops.for_each(vm, node, elements, run_round))


def _while(vm: Interpreter, node: nodes.While) -> Jump | None:
    return _after_loop(vm, node, loops.while_true(vm, node, partial(run_block, vm, node.body)))


def _after_loop(vm: Interpreter, node: nodes.For | nodes.While, jump: Jump | None) -> Jump | None:
    if jump:
        return jump if jump.kind == "return" else None
    return _either(vm, node, [node.orelse, []]) if node.orelse else None


def _match(vm: Interpreter, node: nodes.Match) -> Jump | None:
    subject, candidates = Condition(vm, node.subject), []
    for case in node.cases:
        matches = _matches(vm, case.pattern, subject.value)
        if matches is not False:
            candidates.append(case.body)
        if matches is True and case.guard is None:
            break
    else:
        candidates.append([])
    if len(candidates) == 1:
        for case in node.cases:
            subject.skip(case.body)
        return run_block(vm, candidates[0])
    with subject.undecided():
        return _either(vm, node, candidates)


def _matches(vm: Interpreter, pattern: nodes.NodeNG, subject: object) -> Maybe[bool]:
    for name in pattern.nodes_of_class(nodes.AssignName):
        variables.bind(vm, name.name, vm.unknown("a part of a matched value", subject))
    if isinstance(pattern, nodes.MatchValue):
        return vm.truth(vm.binary("==", subject, vm.evaluate(pattern.value)))
    if isinstance(pattern, nodes.MatchOr):
        verdicts = [_matches(vm, each, subject) for each in pattern.patterns]
        return any_true(verdicts)
    return True if isinstance(pattern, nodes.MatchAs) and pattern.pattern is None else UNKNOWN


def _define(vm: Interpreter, node: nodes.FunctionDef | nodes.ClassDef) -> None:
    variables.bind(vm, node.name, definitions.binding(vm, node))


def _declare(vm: Interpreter, node: nodes.Global | nodes.Nonlocal) -> None:
    namespace = vm.frame.namespace
    if namespace.parent is not None:
        for name in node.names:
            holder = namespace.parent.holder(name) if isinstance(node, nodes.Nonlocal) else None
            namespace.declared[name] = holder or namespace.module


def _delete(vm: Interpreter, node: nodes.Delete) -> None:
    for target in node.targets:
        variables.delete(vm, target)


def _raise(vm: Interpreter, node: nodes.Raise) -> None:
    raise Raised


def _assert(vm: Interpreter, node: nodes.Assert) -> None:
    vm.evaluate(node.test)
    if isinstance(node.test, nodes.Const) and not node.test.value:
        raise Raised


def _return(vm: Interpreter, node: nodes.Return) -> Jump:
    return Jump("return", None if node.value is None else evaluate_marked(vm, node.value))


def _import(vm: Interpreter, node: nodes.Import | nodes.ImportFrom) -> None:
    for name, value in imports.run_import(vm, node).items():
        variables.bind(vm, name, value)


def _nothing(vm: Interpreter, node: nodes.NodeNG) -> None:
    return None


HANDLERS: dict[type, Callable[[Interpreter, Any], Jump | None]] = defaultdict(lambda: _nothing)
HANDLERS.update({
    nodes.Expr: _expression,
    nodes.Assign: _assign,
    nodes.AnnAssign: _annotated,
    nodes.AugAssign: _augmented,
    nodes.For: _for,
    nodes.AsyncFor: _for,
    nodes.While: _while,
    nodes.With: exceptions.run_with,
    nodes.AsyncWith: exceptions.run_with,
    nodes.Try: exceptions.run_try,
    nodes.TryStar: exceptions.run_try,
    nodes.Match: _match,
    FunctionDef: _define,
    nodes.AsyncFunctionDef: _define,
    nodes.ClassDef: _define,
    nodes.Global: _declare,
    nodes.Nonlocal: _declare,
    nodes.Delete: _delete,
    nodes.Raise: _raise,
    nodes.Assert: _assert,
    nodes.Return: _return,
    nodes.Break: lambda vm, node: Jump("break"),
    nodes.Continue: lambda vm, node: Jump("continue"),
    nodes.Import: _import,
    nodes.ImportFrom: _import,
})  # fmt: skip


def run_module(vm: Interpreter, statements: Sequence[nodes.NodeNG]) -> None:
    """A statement that raises loses only itself: it may be one that was misjudged."""
    branch = vm.facts.branch
    for statement in statements:
        with suppress(Raised):
            run_block(vm, (statement,))
        vm.facts.branch = branch
