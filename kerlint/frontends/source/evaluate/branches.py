"""Conditions that are not known: each arm runs once, from the same state, and the states merge."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeVar

from kerlint.frontends.source import limits
from kerlint.frontends.source.heap import MISSING, Trial
from kerlint.frontends.source.values.base import Raised
from kerlint.frontends.source.values.lost import Lost

if TYPE_CHECKING:
    from astroid import nodes

    from kerlint.frontends.source.interpreter import Interpreter

T = TypeVar("T")

_VERSION_TEST = re.compile(
    r"(?i)version|hasattr|is_tf|backend\(\)|tf_?[12]|keras_?([23]|tensor)|legacy"
)


@dataclass(frozen=True)
class Jump:
    """How a block was left, if not by its end."""

    kind: Literal["return", "break", "continue", "maybe break"]
    value: object = None


def tests_version(vm: Interpreter, test: nodes.NodeNG, value: object) -> bool:
    """One arm of such a condition may be meant for another Keras than the target."""
    if isinstance(value, Lost) and value.gap and "__version__" in value.gap.reason:
        return True
    return bool(_VERSION_TEST.search(vm.frame.unit.text_of(test)))


@contextmanager
def guarded(vm: Interpreter, applies: bool = True) -> Iterator[None]:
    """What would raise in the block is no fault."""
    outer = vm.guard
    vm.guard = outer or ("try" if applies else None)
    try:
        yield
    finally:
        vm.guard = outer


def explore(vm: Interpreter, arms: Sequence[Callable[[], T]]) -> list[T]:
    """The results of the arms that do not raise."""
    doubt = vm.builder.doubt
    if doubt >= limits.OPEN_CONDITIONS:
        raise limits.Exhausted
    trials, results = [], []
    for arm in arms:
        vm.builder.doubt = doubt + 1
        try:
            with vm.heap.trial() as trial:
                results.append(arm())
            trials.append(trial)
        except Raised:
            pass
        finally:
            vm.builder.doubt = doubt
    if not trials:
        raise Raised
    staying = [t for t, result in zip(trials, results, strict=True) if not _returns(result)]
    _merge_states(vm, trials, staying)
    return results


def _returns(result: object) -> bool:
    return isinstance(result, Jump) and result.kind == "return"


def _merge_states(vm: Interpreter, trials: list[Trial], staying: list[Trial]) -> None:
    variables = vm.frame.namespace.variables
    changes = {slot: change for trial in trials for slot, change in trial.changes.items()}
    vm.spend(len(changes))
    for slot, change in changes.items():
        value = MISSING
        # The variables of an arm that returned no longer matter.
        for trial in staying if staying and change.store is variables else trials:
            value = vm.merge(
                value, trial.changes[slot].after if slot in trial.changes else change.before
            )
        vm.heap.write(change.store, change.key, value)


def either_block(vm: Interpreter, arms: Sequence[Callable[[], Jump | None]]) -> Jump | None:
    """Run alternative blocks, and say how the statement that holds them ends."""
    jumps = explore(vm, arms)
    returned = MISSING
    for jump in jumps:
        if jump and jump.kind == "return":
            returned = vm.merge(returned, jump.value)
    others = [jump for jump in jumps if not _returns(jump)]
    if not others:
        return Jump("return", returned)
    if returned is not MISSING:
        if not vm.frame.early_returns:
            vm.builder.doubt += 1  # the rest of the function may not run
        vm.frame.early_returns.append(returned)
    if all(jump == others[0] for jump in others):
        return others[0]
    return Jump("maybe break") if any(jump and "break" in jump.kind for jump in others) else None
