"""The names in Keras and TensorFlow, as values of the program."""

from functools import lru_cache

from kerlint.model.events.api import ApiName, Package, Registration
from kerlint.model.unknown import Unknown

from ..libraries.external import External, Process, external
from ..python.heap import MISSING
from ..python.runtime import Runtime
from ..python.values.base import Arguments
from ..python.values.classes import Core, Instance
from .environment import Imports, os_name
from .hosts import host_name, is_host
from .session import Session
from .spellings import resolve

_DISTRIBUTING = (
    "tensorflow.distribute", "tensorflow.tpu", "keras.distribution", "keras.utils.multi_gpu",
)  # fmt: skip
_REMATERIALIZING = ("keras.RematScope", "keras.remat", "tensorflow.recompute_grad")
_SUBMODULES = frozenset({
    "keras.ops", "keras.ops.nn", "keras.ops.numpy", "keras.ops.image", "keras.ops.linalg",
    "keras.backend", "keras.config", "keras.constraints", "keras.mixed_precision", "keras.random",
    "keras.saving", "keras.tree", "keras.utils",
})  # fmt: skip


@lru_cache(maxsize=4096)
def imported(dotted: str, guessed: Package | None = None) -> External:
    """`guessed` replaces the package of a name that no import of Keras leads to."""
    builds_models = dotted.startswith(("keras", "tf_keras", "tensorflow", "einops"))
    if builds_models:
        return KerasName(dotted, guessed)
    if dotted.partition(".")[0] == "os":
        return os_name(dotted)
    return host_name(dotted) if is_host(dotted) else external(dotted)


class KerasName(External):
    def __init__(self, dotted: str, guessed: Package | None) -> None:
        resolved = resolve(dotted)
        super().__init__(dotted, resolved.canonical)
        self.path, self._guessed = resolved.path, guessed
        self.package = (guessed or resolved.package) if resolved.package else None

    @property
    def is_code(self) -> bool:
        return self.package is not None or self.name.startswith("tensorflow.nn.")

    @property
    def modelled(self) -> bool:
        return self.name.endswith(".custom_gradient") or super().modelled

    def package_in(self, vm: Runtime) -> Package | None:
        if self.package != "tf.keras":
            return self.package
        legacy = vm.service(Process).environment.get("TF_USE_LEGACY_KERAS")
        if isinstance(legacy, Unknown):
            return "private"
        return "tf.keras" if legacy in (None, "0", "False", "false") else "tf_keras"

    def note_use(self, vm: Runtime, module: str | None = None) -> None:
        package = self.package_in(vm)
        if module:
            vm.service(Imports).note(vm, module)
        if package and (module or vm.service(Session).is_first_time(vm, self.dotted)):
            needed = resolve(module) if module else None
            path = needed.path if needed and needed.package else None
            vm.emit(ApiName(self.path, package, vm.span, module is not None, path))

    def member(self, name: str) -> External:
        return imported(f"{self.dotted}.{name}", self._guessed)

    def attribute(self, vm: Runtime, name: str) -> object:
        member = self.member(name).name
        vm.facts.distributed |= member.startswith(_DISTRIBUTING)
        vm.facts.rematerializes |= member in _REMATERIALIZING
        session = vm.service(Session)
        session.promotes |= name == "experimental_enable_numpy_behavior"
        session.has_graphs |= name == "function"
        session.is_eager |= name.endswith(("py_function", "run_functions_eagerly"))
        return super().attribute(vm, name)

    def exported(self, name: str) -> object:
        from . import dispatch, guesses

        if self.package is None:
            return super().exported(name)
        member = imported(f"{self.dotted}.{name}")
        if member.modelled or dispatch.is_function(member.name) or member.name in _SUBMODULES:
            return member
        if (home := guesses.home_of(name)) is None:
            return MISSING
        if member.name == resolve(home).canonical:
            return imported(home, self.package)
        # The modules of Keras 2 also gave away what they had imported.
        return imported(home, "bare") if self.path.startswith("keras.layers") else MISSING

    def assign_attribute(self, vm: Runtime, name: str, value: object) -> None:
        if self.package:
            vm.emit(Registration(f"{self.path}.{name}"))
        super().assign_attribute(vm, name, value)

    def call(self, vm: Runtime, arguments: Arguments) -> object:
        from .dispatch import call_name

        result = call_name(vm, self, arguments)
        return super().call(vm, arguments) if result is NotImplemented else result

    def core_for(self, vm: Runtime, instance: Instance) -> Core | None:
        from .dispatch import core_for

        return super().core_for(vm, instance) or core_for(vm, self, instance)
