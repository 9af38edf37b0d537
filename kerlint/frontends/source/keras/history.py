"""What `fit` returns."""

from kerlint.model.events.training import HistoryRead
from kerlint.model.training import Run
from kerlint.model.unknown import UNKNOWN, Maybe

from ..python import limits
from ..python.heap import MISSING
from ..python.runtime import Runtime
from ..python.values.base import AbstractSequence, Elements, Native, Value
from ..python.values.lists import ListValue
from ..python.values.unknowns import UnknownValue


class History(Value):
    def __init__(self, run: Run) -> None:
        self._run, self._logs = run, Logs(run)

    def attribute(self, vm: Runtime, name: str) -> object:
        found = super().attribute(vm, name)
        return UnknownValue(harmless=True) if found is MISSING else found

    def assign_attribute(self, vm: Runtime, name: str, value: object) -> None:
        self._logs.taint(vm)

    def get_history(self, vm: Runtime) -> object:
        return self._logs

    def get_epoch(self, vm: Runtime) -> object:
        """A callback may stop the training early."""
        run = self._run
        first, end = run.option("initial_epoch", 0), run.option("epochs", 1)
        whole = run.callbacks == () and not self._logs.changed
        if whole and isinstance(first, int) and isinstance(end, int) and end - first < limits.ITEMS:
            return ListValue(vm, tuple(range(first, end)))
        return UnknownValue(harmless=True)

    def parts(self) -> tuple[object, ...]:
        return (self._logs,)

    def is_a(self, name: str) -> Maybe[bool]:
        return False if name.startswith("builtins.") else UNKNOWN


class Logs(Value):
    """`history.history`. What one arm of a condition does to it holds for the other too."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self.changed = False
        self._inspected = False  # the program looks at which keys it has
        self._tested: set[object] = set()

    def item(self, vm: Runtime, key: object) -> object:
        if isinstance(key, str) and not self.changed and key not in self._tested:
            place = vm.site.key
            span = place.span if place else vm.span
            literal = span if place and place.is_literal else None
            branches = (self._run.branch, vm.facts.branch) if self._inspected else ()
            vm.emit(HistoryRead(self._run, key, span, literal, branches))
        return UnknownValue(harmless=True)

    def attribute(self, vm: Runtime, name: str) -> object:
        if name == "keys":
            return Native(lambda vm: self)
        self._inspected = True
        self.changed |= name not in ("get", "items", "values", "copy")
        return UnknownValue(harmless=True)

    def contains(self, vm: Runtime, item: object) -> Maybe[bool]:
        self._inspected = True
        self._tested.add(item if isinstance(item, str) else None)
        return UNKNOWN

    def elements(self, vm: Runtime) -> Elements:
        self._inspected = True
        return AbstractSequence(UnknownValue(harmless=True))

    def length(self, vm: Runtime) -> Maybe[int]:
        self._inspected = True
        return UNKNOWN

    def truth(self, vm: Runtime) -> Maybe[bool]:
        return UNKNOWN

    def is_a(self, name: str) -> Maybe[bool]:
        return name.endswith((".dict", ".Dict", "Mapping", ".Iterable"))

    def taint(self, vm: Runtime) -> None:
        self.changed = True
