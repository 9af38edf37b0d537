"""Sources of batches that a program makes, and then leaves out of `fit`."""

import re
from collections.abc import Iterable
from functools import partial
from typing import Literal

from kerlint.model.events.pipelines import UnusedSource

from ...libraries.arrays.elements import BatchSource
from ...python.runtime import Runtime
from ...python.values.functions import Generator
from ...python.values.unknowns import UnknownString
from ...syntax.idioms import reads_variable
from ...syntax.site import Site
from .sequences import SequenceCore, is_sequence

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_VALIDATION = frozenset({"val", "valid", "validation", "validate", "dev", "valset", "valdata"})


def watch_for_unused(vm: Runtime, fitted: object) -> None:
    """At a `fit` without validation data, remember the sources that variables hold."""
    frame = vm.frame
    parameters = frame.function.parameters if frame.function else []
    variables = dict(frame.variables())
    vm.spend(len(variables) // 20)
    for name, value in variables.items():
        if name not in parameters and _kind(value):
            held_out = _is_for_validation(value, fitted)
            vm.at_end.append(partial(_report, vm, name, value, held_out, vm.site))


def _is_for_validation(source: object, fitted: object) -> bool:
    """Its subset or folder says so, or the code that makes the training data has made it too."""
    given: Iterable[object] = [getattr(source, "label", "")]
    twin = False
    if isinstance(source, Generator):
        given = source.arguments.values + tuple(source.function.defaults.values())
        twin = isinstance(fitted, Generator) and fitted.function is source.function
    elif is_sequence(source):
        given, twin = source.attributes.values(), is_sequence(fitted) and fitted.of is source.of
    words = {word.lower() for word in _WORD.findall(label_of(*given))}
    if words & _VALIDATION:
        return "test" not in words
    return twin and not words & {"test", "testing", "train", "training"}


def label_of(*values: object) -> str:
    """What is known of the strings among the values."""
    texts = (each.suffix if isinstance(each, UnknownString) else each for each in values)
    return " ".join(text for text in texts if isinstance(text, str))


def _kind(value: object) -> Literal["dataset", "generator", "sequence"] | None:
    if isinstance(value, BatchSource):
        return value.kind
    return (
        "sequence" if is_sequence(value) else "generator" if isinstance(value, Generator) else None
    )


def _report(vm: Runtime, name: str, value: object, held_out: bool, fit: Site) -> None:
    source = value.core if is_sequence(value) else value
    if isinstance(source, Generator):
        used = source.escaped or source.started
    else:
        used = not isinstance(source, (BatchSource, SequenceCore)) or source.used
    kind, span = _kind(value), getattr(value, "span", None)
    if used or kind is None or span is None:
        return
    # Not every function is followed, and a callback's methods may read the variable.
    if not reads_variable(fit, name):
        vm.emit(UnusedSource(name, kind, held_out, span, fit.span))
