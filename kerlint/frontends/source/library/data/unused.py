"""Sources of batches that a program makes, and then leaves out of `fit`."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Literal

from kerlint.frontends.source.library.data.datasets import Dataset
from kerlint.frontends.source.library.data.sequences import Batches, SequenceCore, is_sequence
from kerlint.frontends.source.syntax import parse
from kerlint.frontends.source.values.functions import Generator
from kerlint.frontends.source.values.lost import Text
from kerlint.model.events.pipelines import UnusedSource
from kerlint.model.span import Span

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_VALIDATION = frozenset({"val", "valid", "validation", "validate", "dev", "valset", "valdata"})


def watch_for_unused(vm: Interpreter, fitted: object) -> None:
    """At a `fit` without validation data, remember the sources that variables hold."""
    frame = vm.frame
    parameters = frame.function.parameters if frame.function else []
    variables = {**frame.namespace.module.variables, **frame.namespace.variables}
    vm.spend(len(variables) // 20)
    for name, value in variables.items():
        if name not in parameters and _kind(value):
            held_out = _is_for_validation(value, fitted)
            report = partial(_report, vm, name, value, held_out, frame.unit.cell.code, vm.span)
            vm.at_end.append(report)


def _is_for_validation(source: object, fitted: object) -> bool:
    """Its subset or folder says so, or the code that makes the training data has made it too."""
    given: Iterable[object] = [getattr(source, "label", "")]
    twin = False
    if isinstance(source, Generator):
        given = source.frame.namespace.variables.values()
        twin = isinstance(fitted, Generator) and fitted.function is source.function
    elif is_sequence(source):
        given, twin = source.attributes.values(), is_sequence(fitted) and fitted.of is source.of
    words = {word.lower() for word in _WORD.findall(label_of(*given))}
    if words & _VALIDATION:
        return "test" not in words
    return twin and not words & {"test", "testing", "train", "training"}


def label_of(*values: object) -> str:
    """What is known of the strings among the values."""
    texts = (each.suffix if isinstance(each, Text) else each for each in values)
    return " ".join(text for text in texts if isinstance(text, str))


def _kind(value: object) -> Literal["dataset", "generator", "sequence"] | None:
    if isinstance(value, Batches) or is_sequence(value):
        return "sequence"
    return (
        "dataset"
        if isinstance(value, Dataset)
        else "generator"
        if isinstance(value, Generator)
        else None
    )


def _report(
    vm: Interpreter, name: str, value: object, held_out: bool, code: str, fit: Span
) -> None:
    source = value.core if is_sequence(value) else value
    if isinstance(source, Generator):
        used = source.escaped or source.frame.yields is not None
    else:
        used = not isinstance(source, (Dataset, Batches, SequenceCore)) or source.used
    kind, span = _kind(value), getattr(value, "span", None)
    if used or kind is None or span is None:
        return
    # Not every function is followed, and a callback's methods may read the variable.
    units = (each.unit for each in vm.defined if hasattr(each, "unit"))
    cells = {code, *(unit.cell.code for unit in units if unit.path == fit.path)}
    if not any(_reads(cell, name) for cell in cells if name in cell):
        vm.emit(UnusedSource(name, kind, held_out, span, fit))


def _reads(code: str, name: str) -> bool:
    """Whether the code uses the variable, other than to look at its size or to assign it anew."""

    def is_it(node: ast.AST) -> bool:
        return isinstance(node, ast.Name) and node.id == name

    pending: list[ast.AST] = [parse(code)]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name) and is_it(node) and isinstance(node.ctx, ast.Load):
            return True
        if (
            isinstance(node, ast.Call)
            and isinstance(node.func, ast.Attribute)
            and is_it(node.func.value)
        ):
            return True
        measures = isinstance(node, ast.Call) and getattr(node.func, "id", None) == "len"
        looks = isinstance(node, ast.Attribute) and is_it(node.value)
        renews = isinstance(node, ast.Assign) and all(map(is_it, node.targets))
        if not (measures or looks or renews):
            pending.extend(ast.iter_child_nodes(node))
    return False
