"""What a model's methods give, where that is easily taken for something else."""

from __future__ import annotations

from typing import Literal

from kerlint.model.events.results import ResultMistaken, ScoresTaken
from kerlint.model.training import Run
from kerlint.model.unknown import UNKNOWN, Maybe

from ..python.runtime import Runtime
from ..python.values.base import AbstractSequence, Elements, Value
from ..python.values.unknowns import NoValue, UnknownValue

OF_A_MODEL = frozenset({
    "compile", "fit", "evaluate", "predict", "predict_classes", "predict_proba", "summary", "save",
    "save_weights", "load_weights", "get_weights", "get_layer", "layers", "add", "to_json",
})  # fmt: skip


class Result:
    """Where a method gave it."""

    def __init__(self, vm: Runtime, method: str) -> None:
        self._method, self._span, self._branch = method, vm.span, vm.facts.branch

    def note_mistaken(
        self, vm: Runtime, result: Literal["None", "a History", "a dict"], member: str | None
    ) -> None:
        if member is None or vm.site.is_member:
            branches = self._branch, vm.facts.branch  # a test of its type may stand between
            vm.emit(ResultMistaken(self._method, result, member, vm.span, self._span, branches))


class NoResult(NoValue):
    """Of a method that changes the model in place, as in `model = model.compile()`."""

    __slots__ = ("made",)

    def __init__(self, vm: Runtime, method: str) -> None:
        super().__init__(harmless=True)
        self.made = Result(vm, method)


class Scores(Value):
    """Of `evaluate` and its kin: the loss alone, or a list of the loss and the metrics."""

    def __init__(self, vm: Runtime, run: Run) -> None:
        self._run, self._changed = run, False
        if count := vm.site.unpacked_into:
            vm.emit(ScoresTaken(run, count, True, vm.span, vm.facts.branch))

    def item(self, vm: Runtime, key: object) -> object:
        if type(key) is int and vm.site.key and not self._changed:
            count = key + 1 if key >= 0 else -key
            vm.emit(ScoresTaken(self._run, count, False, vm.span, vm.facts.branch))
        return UnknownValue(harmless=True)

    def attribute(self, vm: Runtime, name: str) -> object:
        self.taint(vm)  # `append` and its kin
        return UnknownValue(harmless=True)

    def augment(self, vm: Runtime, operator: str, other: object) -> object:
        return UnknownValue(harmless=True)

    def elements(self, vm: Runtime) -> Elements:
        return AbstractSequence(UnknownValue(harmless=True))

    def merge(self, vm: Runtime, other: object) -> object:
        return self if other is self else UnknownValue(harmless=True)

    def truth(self, vm: Runtime) -> Maybe[bool]:
        return UNKNOWN

    def is_a(self, name: str) -> Maybe[bool]:
        return UNKNOWN

    def taint(self, vm: Runtime) -> None:
        self._changed = True
