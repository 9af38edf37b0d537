"""`try` and `with`, and the failures that a program expects in them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from astroid import nodes

from kerlint.model.origin import ANY_EXCEPTION

from ...syntax.mentions import last_name, mentions
from ..values.base import Raised, Value
from ..values.classes import Class, Foreign
from ..values.constants import is_scalar
from ..values.unknowns import UnknownValue, VersionTest
from . import variables
from .branches import Jump, either_block

if TYPE_CHECKING:
    from ..interpreter import Interpreter

_IMPORTS = (nodes.Import, nodes.ImportFrom)
_ABOUT_INPUT = frozenset({  # no release of Keras is told from another by these
    "OSError", "IOError", "FileNotFoundError", "EOFError", "KeyboardInterrupt", "StopIteration",
})  # fmt: skip
_CATCH_ALL = frozenset({"Exception", "BaseException"})
_EXITS = ("builtins.exit", "builtins.quit", "sys.exit", "os._exit")
# The context managers of unittest, pytest and NumPy under which a test expects a complaint.
_EXPECTING = ("assertRaises", "assertWarns", "assertLogs", "assert_raises", "raises", "warns")


def run_with(vm: Interpreter, node: nodes.With) -> Jump | None:
    managers: list[Value] = []
    swallows = False
    try:
        with vm.circumstances():
            for expression, target in node.items:
                if isinstance(value := vm.evaluate(expression), Value):
                    managers.append(value)
                    value = value.enter(vm)
                swallows |= _expect_failure(vm, expression)
                if target is not None:
                    variables.assign(vm, target, value)
            return vm.run_block(node.body)
    except Raised:
        if not swallows:
            raise
        return None
    finally:
        for manager in managers:
            manager.exit(vm)


def _expect_failure(vm: Interpreter, manager: nodes.NodeNG) -> bool:
    """Whether the context manager takes exceptions; if so, they are expected from here on."""
    if not isinstance(manager, nodes.Call):
        return False
    if last_name(manager.func).startswith(_EXPECTING):
        vm.origin = vm.origin_with(caught={ANY_EXCEPTION}, in_test=True)
    elif _library_name(vm, manager.func) == "contextlib.suppress":
        vm.origin = vm.origin_with(caught=_names(vm, manager.args), version_test=True)
    else:
        return False
    return True


def run_try(vm: Interpreter, node: nodes.Try) -> Jump | None:
    try:
        jump = _try_and_handle(vm, node)
    except Raised:
        vm.run_block(node.finalbody)
        raise
    return vm.run_block(node.finalbody) or jump


def _try_and_handle(vm: Interpreter, node: nodes.Try) -> Jump | None:
    caught, probes = _expected(vm, node)
    try:
        with vm.circumstances(caught=caught, version_test=probes):
            jump = vm.run_block(node.body)
    except Raised:
        if not node.handlers:
            raise
        return either_block(vm, [partial(_handle, vm, node, each) for each in node.handlers])
    if not node.handlers:
        return jump
    # What follows a failed import is for another set of libraries than the one checked against.
    if any(isinstance(each, _IMPORTS) for each in node.body):
        _mark_flags(vm, node)
        return jump or vm.run_block(node.orelse)
    arms = [partial(_handle, vm, node, handler) for handler in node.handlers]
    return either_block(vm, [lambda: jump or vm.run_block(node.orelse), *arms])


def _handle(vm: Interpreter, node: nodes.Try, handler: nodes.ExceptHandler) -> Jump | None:
    """A handler may be for a release of Keras in which the body fails."""
    if handler.name:
        variables.assign(vm, handler.name, UnknownValue(harmless=True))
    for_input = handler.type is not None and _names(vm, [handler.type]) <= _ABOUT_INPUT
    with vm.circumstances(version_test=not for_input):
        jump = vm.run_block(handler.body)
    vm.node = node  # where the merged values are said to come from
    return jump


def _expected(vm: Interpreter, node: nodes.Try) -> tuple[set[str], bool]:
    """The exceptions that the handlers cope with, and whether the body only tries a name out.

    A handler for everything says nothing of what may fail, unless it has another way to the result.
    """
    caught, probes = set[str](), False
    for handler in node.handlers:
        if _gives_up(vm, handler.body[-1]):
            continue
        names = _names(vm, [handler.type]) if handler.type else set(_CATCH_ALL)
        caught |= names - _CATCH_ALL
        if names & _CATCH_ALL:
            caught |= {ANY_EXCEPTION} if _has_fallback(node.body, handler.body) else set()
            probes |= _is_probe(node.body)
    return caught, probes


def _gives_up(vm: Interpreter, last: nodes.NodeNG) -> bool:
    if isinstance(last, nodes.Expr) and isinstance(last.value, nodes.Call):
        return _library_name(vm, last.value.func) in _EXITS
    return isinstance(last, nodes.Raise)


def _has_fallback(body: Sequence[nodes.NodeNG], handler: Sequence[nodes.NodeNG]) -> bool:
    """The handler works out, or imports, what the body was to give."""
    working = [each for each in handler if not _only_gives_constant(each)]
    if isinstance(body[-1], nodes.Return) and working and isinstance(working[-1], nodes.Return):
        return True
    mine, theirs = mentions(*working), mentions(*body)
    return bool(mine.bound & theirs.bound or mine.assigned_attributes & theirs.assigned_attributes)


def _only_gives_constant(statement: nodes.NodeNG) -> bool:
    gives = isinstance(statement, (nodes.Assign, nodes.Return))
    return gives and isinstance(getattr(statement, "value", None), nodes.Const | None)


def _is_probe(body: Sequence[nodes.NodeNG]) -> bool:
    """Imports and flags, and at most one simple statement, which names a member of something."""
    others = [s for s in body if not (isinstance(s, _IMPORTS) or _only_gives_constant(s))]
    if len(others) != 1:
        return not others
    simple = isinstance(others[0], (nodes.Expr, nodes.Assign, nodes.Return))
    found = mentions(*others)
    members = found.attributes.keys() | found.assigned_attributes
    return simple and bool(members - {"exit"})


def _mark_flags(vm: Interpreter, node: nodes.Try) -> None:
    """`FOUND = True` after an import, with another value in a handler, tells what is installed."""
    namespace = vm.frame.namespace
    for name in mentions(*node.handlers).bound & mentions(*node.body, *node.orelse).bound:
        if is_scalar(namespace.variables.get(name, ())):
            variables.bind(vm, name, VersionTest())


def _names(vm: Interpreter, classes: Sequence[nodes.NodeNG]) -> set[str]:
    """Keras raises none of the program's own exceptions; an unknown class may be any."""
    with vm.circumstances(version_test=True):
        values = [vm.evaluate(each) for each in classes]
    names = set()
    for value in values:
        if isinstance(value, tuple):
            values += value
        elif isinstance(value, Foreign):
            names.add(value.name.rpartition(".")[2])
        elif not isinstance(value, Class):
            names.add(ANY_EXCEPTION)
    return names


def _library_name(vm: Interpreter, callee: nodes.NodeNG) -> str | None:
    """Of a plain or dotted name, whose evaluation does nothing."""
    root = callee.expr if isinstance(callee, nodes.Attribute) else callee
    value = vm.evaluate(callee) if isinstance(root, nodes.Name) else None
    return value.name if isinstance(value, Foreign) else None
