"""Keras's own state while one program is followed."""

from kerlint.layers.builder import GraphBuilder
from kerlint.model.events.api import Package
from kerlint.model.target import Target
from kerlint.model.training import Compile
from kerlint.model.unknown import UNKNOWN

from ..libraries.external import Process
from ..python.runtime import Runtime


class Session:
    def __init__(self, vm: Runtime) -> None:
        self.target = Target()
        self.builder = builder = GraphBuilder(vm.facts)
        # In the heap, so that a change in one arm of a condition is undone with it.
        self.settings = builder.settings = vm.heap.lasting_store(**builder.settings, replicas=1)
        self._met: set[object] = set()

    def is_first_time(self, vm: Runtime, what: str) -> bool:
        """That the program comes to this at this place, in these circumstances."""
        key = what, vm.span, vm.origin
        first = key not in self._met
        self._met.add(key)
        return first


def builder_of(vm: Runtime) -> GraphBuilder:
    return vm.service(Session).builder


def target_of(vm: Runtime) -> Target:
    return vm.service(Session).target


def note_runtime(vm: Runtime, compile: Compile, package: Package) -> None:
    """Which Keras, on which backend, will run the model's steps."""
    compile.keras_major = 2 if package == "tf_keras" else target_of(vm).major
    backend = vm.service(Process).environment.get("KERAS_BACKEND")
    compile.backend = backend if backend is None or isinstance(backend, str) else UNKNOWN
