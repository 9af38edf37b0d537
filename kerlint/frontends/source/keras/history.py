"""What `fit` returns."""

from __future__ import annotations

from kerlint.model.events.training import HistoryRead
from kerlint.model.training import Run
from kerlint.model.unknown import UNKNOWN, Maybe

from ..python import limits
from ..python.heap import MISSING
from ..python.runtime import Runtime
from ..python.values.base import AbstractSequence, Elements, Native, Value
from ..python.values.lists import ListValue
from ..python.values.unknowns import UnknownValue
from ..syntax.site import Site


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
        self._read(vm, key, vm.site.key)
        return UnknownValue(harmless=True)

    def _read(self, vm: Runtime, key: object, place: Site | None) -> None:
        if isinstance(key, str) and not self.changed and key not in self._tested:
            span = place.span if place else vm.span
            literal = span if place and place.is_literal else None
            branches = (self._run.branch, vm.facts.branch) if self._inspected else ()
            vm.emit(HistoryRead(self._run, key, span, literal, branches))

    def as_table(self) -> Logs:
        table = _LogTable(self._run)
        table.changed, table._inspected = self.changed, self._inspected
        return table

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


class _LogTable(Logs):
    """`pandas.DataFrame(history.history)`, which has a column for each key."""

    def item(self, vm: Runtime, key: object) -> object:
        place = vm.site.key
        if isinstance(key, tuple) and len(key) == 2:  # after `loc`
            key, place = key[1], place.items[-1] if place and place.items else None
        keys = vm.elements(key) if isinstance(key, ListValue) else (key,)
        places = (place.items or [place]) if place else []
        for position, each in enumerate(keys if isinstance(keys, tuple) else ()):
            self._read(vm, each, next(iter(places[position:]), place))
        return UnknownValue(harmless=True)

    def attribute(self, vm: Runtime, name: str) -> object:
        if name == "loc":
            return self
        looks = name in ("plot", "head", "tail", "describe")
        return UnknownValue(harmless=True) if looks else super().attribute(vm, name)

    def assign_attribute(self, vm: Runtime, name: str, value: object) -> None:
        self.taint(vm)

    def is_a(self, name: str) -> Maybe[bool]:
        return UNKNOWN
