"""Names from outside the program."""

from __future__ import annotations

import sys
from functools import lru_cache
from typing import TYPE_CHECKING

from kerlint.frontends.source.heap import MISSING
from kerlint.frontends.source.library import registry
from kerlint.frontends.source.library.names import resolve
from kerlint.frontends.source.values.base import Arguments, Value
from kerlint.frontends.source.values.classes import Base, Core, Instance
from kerlint.frontends.source.values.lost import Lost
from kerlint.model.events.api import ApiName, Package, Registration
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter

# Never the program's own, even beside a folder of that name, and not known to change arguments.
_LIBRARIES = frozenset({
    "keras", "tensorflow", "tf_keras", "keras_core", "keras_preprocessing", "tensorflow_core",
    "tensorflow_datasets", "tensorflow_hub", "tensorflow_addons", "numpy", "scipy", "sklearn",
    "pandas", "matplotlib", "pylab", "seaborn", "PIL", "cv2", "skimage", "tqdm", "absl", "einops",
    "pytest",
    "IPython", "torch", "jax", "yaml", "h5py", "joblib", "wandb", "mlflow",
})  # fmt: skip
# Programs often have modules of their own with these names.
_SHADOWED = frozenset(
    {"code", "test", "parser", "token", "trace", "profile", "types", "compression"}
)
_INERT_BASES = ("builtins.object", "abc.ABC", "typing.Generic", "typing.Protocol")
_DISTRIBUTING = (
    "tensorflow.distribute",
    "tensorflow.tpu",
    "keras.distribution",
    "keras.utils.multi_gpu",
)
_LONGEST_NAME = 300


def is_library(module: str) -> bool:
    root = module.partition(".")[0]
    return root in _LIBRARIES or (root in sys.stdlib_module_names and root not in _SHADOWED)


class External(Base):
    """A module, class, function or constant of a library."""

    def __init__(self, dotted: str, package: Package | None = None) -> None:
        resolved = resolve(dotted)
        self.dotted = dotted  # as the program has it
        self.name = resolved.canonical
        self.path = resolved.path
        self.guessed = package
        self.package = (package or resolved.package) if resolved.package else None

    @property
    def modelled(self) -> bool:
        return registry.model_of(self.name) is not None

    @property
    def inert(self) -> bool:
        return self.name in _INERT_BASES

    def note_use(self, vm: Interpreter, module: str | None = None) -> None:
        """`module` is the one that an import statement names."""
        if package := self.package_in(vm):
            needed = resolve(module) if module else None
            path = needed.path if needed and needed.package else None
            vm.emit(ApiName(self.path, package, vm.span, module is not None, path))

    def attribute(self, vm: Interpreter, name: str) -> object:
        if len(self.dotted) > _LONGEST_NAME or name.startswith("__"):
            return self.name.rpartition(".")[2] if name == "__name__" else MISSING
        member, distributes = _member(self.dotted, name, self.guessed)
        vm.facts.distributed |= distributes
        return vm.patches.get(member.name, member) if type(member) is External else member

    def exported(self, name: str) -> object:
        """What `from this import *` binds the name to, as far as is known."""
        from kerlint.frontends.source.library.guesses import home_of

        member = External(f"{self.dotted}.{name}")
        if self.package is None:
            return member if member.modelled else MISSING
        home = home_of(name)
        if home is None:
            return member if member.modelled else MISSING
        if member.name == resolve(home).canonical:
            return External(home, self.package)
        # The modules of Keras 2 also gave away what they had imported.
        return External(home, "bare") if self.path.startswith("keras.layers") else MISSING

    def assign_attribute(self, vm: Interpreter, name: str, value: object) -> None:
        if self.package:
            vm.emit(Registration(f"{self.path}.{name}"))
        sure = isinstance(value, Value) and not vm.builder.doubt
        vm.patches[resolve(f"{self.dotted}.{name}").canonical] = value if sure else Lost()
        vm.escape(value)

    def assign_item(self, vm: Interpreter, key: object, value: object) -> None:
        if self.name == "os.environ" and isinstance(key, str):
            vm.environment[key] = value
        vm.escape(value)

    def package_in(self, vm: Interpreter) -> Package | None:
        legacy = vm.environment.get("TF_USE_LEGACY_KERAS", "0") not in ("0", "False", "false")
        return "tf_keras" if legacy and self.package == "tf.keras" else self.package

    def call(self, vm: Interpreter, arguments: Arguments) -> object:
        from kerlint.frontends.source.modelling.dispatch import call_library

        return call_library(vm, self, arguments)

    def item(self, vm: Interpreter, key: object) -> object:
        return self if self.inert else super().item(vm, key)

    def core_for(self, vm: Interpreter, instance: Instance) -> Core | None:
        from kerlint.frontends.source.modelling.dispatch import core_for

        return core_for(vm, self, instance)

    def same_as(self, other: object) -> Maybe[bool]:
        if isinstance(other, External) and other.name == self.name:
            return True
        # Otherwise it may be a setting, such as `FLAGS.size`, and so be anything.
        is_code = self.package is not None or self.name.startswith(("builtins.", "tensorflow.nn."))
        comparable = not isinstance(other, Unknown | External) or (
            isinstance(other, External) and other.name.startswith("builtins.")
        )
        return False if is_code and comparable else UNKNOWN

    def binary(self, vm: Interpreter, operator: str, other: object, reflected: bool) -> object:
        same = self.same_as(other)
        if operator in ("==", "!=") and not isinstance(same, Unknown):
            return same == (operator == "==")
        return NotImplemented

    def truth(self, vm: Interpreter) -> Maybe[bool]:
        return True if self.same_as(None) is False else UNKNOWN

    def is_a(self, name: str) -> Maybe[bool]:
        return False if self.same_as(None) is False else UNKNOWN

    def merge(self, vm: Interpreter, other: object) -> object:
        same = isinstance(other, Value) and self.same_as(other) is True
        return self if same else NotImplemented


@lru_cache(maxsize=4096)
def _member(owner: str, name: str, package: Package | None) -> tuple[object, bool]:
    member = External(f"{owner}.{name}", package)
    value = registry.constant_of(member.name)
    return member if value is MISSING else value, member.name.startswith(_DISTRIBUTING)
