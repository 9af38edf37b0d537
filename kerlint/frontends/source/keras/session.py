"""Keras's own state while one program is followed."""

from kerlint.layers.builder import GraphBuilder
from kerlint.model.data import Array
from kerlint.model.events.api import Package
from kerlint.model.nodes import Layer, Tensor, Weight
from kerlint.model.target import Target
from kerlint.model.training import Compile, Loop
from kerlint.model.unknown import UNKNOWN

from ..libraries.external import Process
from ..python.runtime import Runtime


class Session:
    def __init__(self, vm: Runtime) -> None:
        self.target = Target()
        self.builder = builder = GraphBuilder(vm.facts)
        # In the heap, so that a change in one arm of a condition is undone with it.
        self.settings = builder.settings = vm.heap.lasting_store(**builder.settings, replicas=1)
        self.arrays: dict[Tensor, Array] = {}  # the data in each eager tensor; see `eager`
        self.loops_around: dict[Layer, tuple[Loop, ...]] = {}  # of those that each round makes
        self.loose_weights = False  # the program holds single weights, and may compute with them
        self.assigned: set[Weight] = set()  # those that the program updates itself
        self.compiled: set[Layer | None] = set()  # anywhere; `None` for a model that is not known
        self.names_known = True  # those that layers are given, and those that Keras makes up
        self.from_the_top = True  # until the functions that nobody calls are run
        self.has_graphs = False  # some code runs under AutoGraph, which rewrites `float`
        self.is_eager = False  # some code is told to run eagerly, even in a traced step
        self.promotes = False  # TensorFlow was told to cast operands as NumPy does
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


def is_keras3(vm: Runtime, package: Package) -> bool:
    return package != "private" and target_of(vm).behind(package).major > 2


def on_tensorflow(vm: Runtime) -> bool:
    return vm.service(Process).environment.get("KERAS_BACKEND") in (None, "tensorflow")


def note_runtime(vm: Runtime, compile: Compile, package: Package) -> None:
    """Which Keras, on which backend, will run the model's steps."""
    compile.keras_major = 2 if package == "tf_keras" else target_of(vm).major
    backend = vm.service(Process).environment.get("KERAS_BACKEND")
    compile.backend = backend if backend is None or isinstance(backend, str) else UNKNOWN
