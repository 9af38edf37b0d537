"""Names from outside the program."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from kerlint.frontends.source.heap import MISSING
from kerlint.frontends.source.library import registry
from kerlint.frontends.source.library.names import resolve
from kerlint.frontends.source.values.base import Arguments, Value
from kerlint.frontends.source.values.classes import Base, Core, Instance
from kerlint.frontends.source.values.lost import Lost, VersionTest
from kerlint.model.events.api import ApiName, Package, Registration
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter

_INERT_BASES = ("builtins.object", "abc.ABC", "typing.Generic", "typing.Protocol")
_DISTRIBUTING = (
    "tensorflow.distribute",
    "tensorflow.tpu",
    "keras.distribution",
    "keras.utils.multi_gpu",
)
_SUBMODULES = frozenset({
    "keras.ops", "keras.ops.nn", "keras.ops.numpy", "keras.ops.image", "keras.ops.linalg",
    "keras.backend", "keras.config", "keras.constraints", "keras.mixed_precision", "keras.random",
    "keras.saving", "keras.tree", "keras.utils",
})  # fmt: skip
_LONGEST_NAME = 300
_UNPATCHED = "<as the library has it>"
_VERSIONS = ("__version__", "VERSION")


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
        if (package := self.package_in(vm)) and (module or vm.is_first_time(self.dotted)):
            needed = resolve(module) if module else None
            path = needed.path if needed and needed.package else None
            vm.emit(ApiName(self.path, package, vm.span, module is not None, path))

    def attribute(self, vm: Interpreter, name: str) -> object:
        if name in _VERSIONS:
            return VersionTest()
        member, distributes = _member(self, name)
        if distributes:
            vm.facts.distributed = True
        if vm.patches and type(member) is External:
            patch = vm.patches.get(member.name, _UNPATCHED)
            return (
                member if patch is _UNPATCHED else Lost() if isinstance(patch, Unknown) else patch
            )
        return member

    def exported(self, name: str) -> object:
        """What `from this import *` binds the name to, as far as is known."""
        from kerlint.frontends.source.library.guesses import home_of

        member = external(f"{self.dotted}.{name}")
        if self.package is None:
            return member if member.modelled else MISSING
        home = home_of(name)
        if _is_listed(member):
            return member
        if home is None:
            return MISSING
        if member.name == resolve(home).canonical:
            return external(home, self.package)
        # The modules of Keras 2 also gave away what they had imported.
        return external(home, "bare") if self.path.startswith("keras.layers") else MISSING

    def assign_attribute(self, vm: Interpreter, name: str, value: object) -> None:
        if self.package:
            vm.emit(Registration(f"{self.path}.{name}"))
        patched = resolve(f"{self.dotted}.{name}").canonical
        vm.patches.setdefault(patched, _UNPATCHED)
        vm.heap.write(vm.patches, patched, value if isinstance(value, Value) else Lost())
        vm.escape(value)

    def assign_item(self, vm: Interpreter, key: object, value: object) -> None:
        if self.name == "os.environ" and isinstance(key, str):
            vm.environment.setdefault(key, None)  # in the other arm of a condition, it is unset
            vm.heap.write(vm.environment, key, value)
        vm.escape(value)

    def package_in(self, vm: Interpreter) -> Package | None:
        if self.package != "tf.keras":
            return self.package
        legacy = vm.environment.get("TF_USE_LEGACY_KERAS")
        if isinstance(legacy, Unknown):
            return "private"
        return "tf.keras" if legacy in (None, "0", "False", "false") else "tf_keras"

    def call(self, vm: Interpreter, arguments: Arguments) -> object:
        return vm.call_library(self, arguments)

    def item(self, vm: Interpreter, key: object) -> object:
        return self if self.inert else super().item(vm, key)

    def core_for(self, vm: Interpreter, instance: Instance) -> Core | None:
        return vm.core_for(self, instance)

    def same_as(self, other: object) -> Maybe[bool]:
        if isinstance(other, External) and other.name == self.name:
            return True
        # Otherwise it may be a setting, such as `FLAGS.size`, and so be anything.
        is_code = self.package is not None or self.name.startswith(("builtins.", "tensorflow.nn."))
        comparable = not isinstance(other, (Unknown, External)) or (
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


external = lru_cache(maxsize=4096)(External)  # they never change, so runs can share them


def _is_listed(member: External) -> bool:
    """Keras is known to have it. A package's shim passes such names on with `import *`."""
    from kerlint.frontends.source.modelling import backend, ops

    name = member.name
    is_function = member.modelled or backend.models(name) or ops.op_at(name) is not None
    return is_function or name in _SUBMODULES


@lru_cache(maxsize=4096)
def _member(owner: External, name: str) -> tuple[object, bool]:
    """The attribute, and whether it is one that spreads work over devices."""
    if len(owner.dotted) > _LONGEST_NAME or name.startswith("__"):
        return owner.name.rpartition(".")[2] if name == "__name__" else MISSING, False
    member = external(f"{owner.dotted}.{name}", owner.guessed)
    value = registry.constant_of(member.name)
    return member if value is MISSING else value, member.name.startswith(_DISTRIBUTING)
