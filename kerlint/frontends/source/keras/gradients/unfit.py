"""Losses and metrics of the user's own that Keras cannot call, or cannot trace."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from kerlint.model.events.members import UnfitFunction
from kerlint.model.nodes import Call
from kerlint.model.training import Compile

from ...python.runtime import Runtime
from ...python.values.functions import Function
from ..session import Session

Role: TypeAlias = Literal["loss", "metric"]


def note_unfit(
    vm: Runtime,
    function: object,
    role: Role,
    compile: Compile,
    result: object,
    calls: Sequence[Call],
) -> bool:
    """Whether the step raises in it. It has made the `calls`, and given the `result`."""
    name = str(getattr(function, "name", f"the {role}")).rpartition(".")[2]
    span = function.span if isinstance(function, Function) else compile.span
    if isinstance(function, Function) and not _takes_two(function):
        vm.emit(UnfitFunction(name, role, "parameters", span, vm.span))
    elif result is None:
        vm.emit(UnfitFunction(name, role, "no result", span, vm.span))
    elif _is_traced(vm, compile) and (call := _first_in_numpy(vm, calls)):
        span = span if call.span == vm.span else call.span
        vm.emit(UnfitFunction(name, role, "numpy", span, vm.span))
    else:
        return False
    return True


def _takes_two(function: Function) -> bool:
    if function.is_decorated:  # the decorator may supply or drop some
        return True
    enough = len(function.parameters) >= 2 or function.takes_any_positional
    return enough and function.defaults.keys() >= set(function.parameters[2:])


def _is_traced(vm: Runtime, compile: Compile) -> bool:
    if compile.options.get("run_eagerly", False) is not False or vm.service(Session).is_eager:
        return False
    return compile.options_known and compile.backend in (None, "tensorflow")


def _first_in_numpy(vm: Runtime, calls: Sequence[Call]) -> Call | None:
    sure = (
        call for call in calls if call.branch is vm.facts.branch and not call.span.origin.caught
    )
    return next((call for call in sure if call.layer.type == "numpy"), None)
