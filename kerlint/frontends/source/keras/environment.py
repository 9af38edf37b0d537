"""`KERAS_BACKEND`, which Keras reads once, when it is first imported."""

from functools import lru_cache

from kerlint.model.events.backends import BackendSetLate
from kerlint.model.origin import Branch
from kerlint.model.records import dataclass
from kerlint.model.span import Span

from ..libraries.external import External, Process
from ..python.runtime import Runtime
from ..python.values.base import Arguments
from ..python.values.dicts import DictValue

_VARIABLE = "KERAS_BACKEND"
_IMPORTERS = ("keras", "tensorflow", "keras_hub", "keras_cv", "keras_nlp", "keras_tuner")


@dataclass(frozen=True)
class _Import:
    name: str
    span: Span
    function: object
    branch: Branch


class Imports:
    def __init__(self, vm: Runtime) -> None:
        self.first: dict[str | None, _Import] = {}  # by file: modules are followed out of order

    def note(self, vm: Runtime, module: str) -> None:
        root, span = module.partition(".")[0], vm.span
        if root in _IMPORTERS and span.path not in self.first:
            self.first[span.path] = _Import(root, span, vm.frame.function, vm.facts.branch)


def _chosen(vm: Runtime) -> object:
    return vm.service(Process).environment.get(_VARIABLE)


def _is_too_late(vm: Runtime, key: object, value: object) -> bool:
    """Set in another function than the import, it may be meant for a child process."""
    first = vm.service(Imports).first.get(vm.span.path) if key == _VARIABLE else None
    if first is None or first.function is not vm.frame.function or not isinstance(value, str):
        return False
    chosen = _chosen(vm)
    if not vm.facts.branch.implies(first.branch) or not isinstance(chosen, str | None):
        return False
    if value != (chosen or "tensorflow"):
        vm.emit(BackendSetLate(value, chosen, vm.span, first.name, first.span))
    return True


class OsName(External):
    def member(self, name: str) -> External:
        return os_name(f"{self.dotted}.{name}")

    def assign_item(self, vm: Runtime, key: object, value: object) -> None:
        if self.name != "os.environ" or not _is_too_late(vm, key, value):
            super().assign_item(vm, key, value)

    def call(self, vm: Runtime, arguments: Arguments) -> object:
        if self.name == "os.environ.update":
            settings = DictValue(vm)
            settings.update(vm, arguments)
            if _VARIABLE in settings.entries.known:
                os_name("os.environ").assign_item(vm, _VARIABLE, settings.item(vm, _VARIABLE))
        elif self.name == "os.environ.setdefault" and _chosen(vm) is None:
            _is_too_late(vm, arguments.get(0, "key"), arguments.get(1, "value"))
        return super().call(vm, arguments)


os_name = lru_cache(maxsize=1024)(OsName)
