"""Conditions that are not known: each arm runs once, from the same state, and the states merge."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal, TypeVar

from kerlint.model.origin import Branch
from kerlint.model.records import dataclass

from .. import limits
from ..heap import MISSING, Change, Trial
from ..values.base import Raised

if TYPE_CHECKING:
    from ..interpreter import Interpreter

T = TypeVar("T")


@dataclass(slots=True)
class Jump:
    """How a block was left, if not by its end."""

    kind: Literal["return", "break", "continue", "maybe break"]
    value: object = None


def explore(vm: Interpreter, arms: Sequence[Callable[[], T]]) -> list[T]:
    """The results of the arms that do not raise."""
    branch = vm.facts.branch
    if branch.depth >= limits.OPEN_CONDITIONS:
        raise limits.Exhausted
    trials, staying, results = [], [], []
    for arm in arms:
        vm.facts.branch = Branch(branch)
        try:
            with vm.heap.trial() as trial:
                result = arm()
            results.append(result)
            trials.append(trial)
            if not _returns(result):
                staying.append(trial)
        except Raised:
            pass
        finally:
            vm.facts.branch = branch
    if not trials:
        raise Raised
    _merge_states(vm, trials, staying)
    return results


def _returns(result: object) -> bool:
    return type(result) is Jump and result.kind == "return"


def _merge_states(vm: Interpreter, trials: list[Trial], staying: list[Trial]) -> None:
    variables = vm.frame.namespace.variables
    changes: dict[tuple[int, object], Change] = {}
    for trial in trials:
        changes |= trial.changes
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
    if not any(jumps):
        return None
    returned = MISSING
    for jump in jumps:
        if jump and jump.kind == "return":
            returned = vm.merge(returned, jump.value)
    others = [jump for jump in jumps if not _returns(jump)]
    if not others:
        return Jump("return", returned)
    if returned is not MISSING:
        if not vm.frame.early_returns:
            vm.facts.branch = Branch(vm.facts.branch)  # the rest of the function may not run
        vm.frame.early_returns.append(returned)
    if all(jump == others[0] for jump in others):
        return others[0]
    return Jump("maybe break") if any(jump and "break" in jump.kind for jump in others) else None
