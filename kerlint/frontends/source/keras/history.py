"""What `fit` returns, and the logs that it gives to callbacks."""

from __future__ import annotations

from kerlint.model.component import Component
from kerlint.model.events.training import HistoryRead, LogsLeftAlone
from kerlint.model.training import Run
from kerlint.model.unknown import UNKNOWN, Maybe

from ..python import limits
from ..python.heap import MISSING
from ..python.runtime import Runtime
from ..python.values.base import (
    AbstractSequence,
    Arguments,
    Elements,
    Handler,
    Native,
    Raised,
    Value,
)
from ..python.values.classes import Class, Instance
from ..python.values.functions import Function
from ..python.values.lists import ListValue
from ..python.values.unknowns import UnknownInteger, UnknownValue
from ..syntax.site import Site
from .returns import OF_A_MODEL, Result


class History(Value):
    def __init__(self, vm: Runtime, run: Run, of_keras: bool) -> None:
        """Unless `of_keras`, the `fit` may be a wrapper's, which gives what it likes."""
        self._made = Result(vm, "fit") if of_keras else None
        self._run, self._logs = run, Logs(run, self._made)

    def attribute(self, vm: Runtime, name: str) -> object:
        if self._made and name in (*OF_A_MODEL, "keys", "items") and not self._logs.changed:
            self._made.note_mistaken(vm, "a History", name)
        found = super().attribute(vm, name)
        return UnknownValue(harmless=True) if found is MISSING else found

    def item(self, vm: Runtime, key: object) -> object:
        if self._made and vm.site.key:
            self._made.note_mistaken(vm, "a History", None)
        return UnknownValue(harmless=True)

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

    def __init__(self, run: Run, made: Result | None = None) -> None:
        self._run, self._made = run, made
        self.changed = False
        self.added: set[str] = set()
        self._inspected = False  # the program looks at which keys it has
        self._tested: set[object] = set()

    def item(self, vm: Runtime, key: object) -> object:
        self._read(vm, key, vm.site.key)
        return UnknownValue(harmless=True)

    def assign_item(self, vm: Runtime, key: object, value: object) -> None:
        vm.escape(value)
        if isinstance(key, str):
            self.added.add(key)
        else:
            self.taint(vm)

    def _read(self, vm: Runtime, key: object, place: Site | None, error: str = "KeyError") -> None:
        if isinstance(key, str) and not self.changed and key not in self._tested | self.added:
            span = place.span if place else vm.span
            # What a callback does may hang on what it was told of the fit.
            guarded = self._inspected or type(self) is _EpochLogs
            branches = (self._run.branch, vm.facts.branch) if guarded else ()
            vm.emit(HistoryRead(self._run, key, span, branches, type(self) is _EpochLogs, error))

    def as_table(self) -> Logs:
        table = _LogTable(self._run)
        table.changed, table._inspected = self.changed, self._inspected
        table.added = set(self.added)
        return table

    def attribute(self, vm: Runtime, name: str) -> object:
        if name == "keys":
            return Native(lambda vm: self)
        if name == "history" and self._made:
            self._made.note_mistaken(vm, "a dict", name)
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


class _EpochLogs(Logs):
    """What a callback is given."""

    def attribute(self, vm: Runtime, name: str) -> object:
        return Handler(self._get) if name == "get" else super().attribute(vm, name)

    def _get(self, vm: Runtime, arguments: Arguments) -> object:
        key = arguments.get(0, "key")
        if len(arguments.values) == 1 and vm.site.is_ordered:
            self._read(vm, key, vm.site.argument(0), "TypeError")
        else:
            self.contains(vm, key)
        return UnknownValue(harmless=True)

    def truth(self, vm: Runtime) -> Maybe[bool]:
        return True

    def escape(self, vm: Runtime) -> None:
        self.taint(vm)  # an arm that this epoch skips may add to it in another


def follow_callback(vm: Runtime, callback: Instance, component: Component, run: Run) -> None:
    """To the end of one epoch, for the keys that it reads and adds."""
    of, logs = callback.of, _EpochLogs(run)
    if any(getattr(base, "name", None) != "keras.callbacks.Callback" for base in of.foreign_bases):
        return
    names = {name for each in of.order if isinstance(each, Class) for name in each.members}
    methods = {name: of.find(name) for name in names}
    functions = {name: each for name, each in methods.items() if isinstance(each, Function)}
    # Other hooks get logs that `fit` goes on to use, and the model leads to its history.
    for name, function in functions.items():
        other = name.startswith("on_") and name != "on_epoch_end"
        if other and any(each in function.mentions.read for each in function.parameters[-1:]):
            logs.taint(vm)
        if "history" in function.mentions.attributes:
            logs.taint(vm)
    if any(name.startswith("on_") for name in callback.attributes):
        return
    if "on_epoch_end" in names:
        with vm.heap.trial(), vm.assumptions_end(), vm.at(run.span):
            for name in list(callback.attributes):  # as earlier hooks have left them
                vm.heap.write(callback.attributes, name, UnknownValue())
            try:
                vm.invoke(callback.attribute(vm, "on_epoch_end"), UnknownInteger(), logs)
            except Raised:
                logs.taint(vm)
    if not logs.changed and not logs.added:
        vm.emit(LogsLeftAlone(component))
