"""Names from outside the program."""

from __future__ import annotations

from functools import lru_cache

from kerlint.model.unknown import UNKNOWN, Maybe, Unknown
from kerlint.workspace.imports import is_library

from ..python.heap import MISSING
from ..python.runtime import Runtime
from ..python.values.base import Arguments, Value
from ..python.values.classes import Core, Foreign, Instance
from ..python.values.unknowns import UnknownValue, VersionTest
from . import registry
from .files.access import note_handed_over, note_written

_INERT_BASES = ("builtins.object", "abc.ABC", "typing.Generic", "typing.Protocol")
_RECORD_BASES = ("typing.NamedTuple", "pydantic.BaseModel")
# They have a Sequential, a Dropout or an Adam of their own.
_OTHER_FRAMEWORKS = ("torch", "fastai", "flax", "mxnet", "paddle", "lasagne", "chainer", "tflearn")
_LONGEST_NAME = 300
_UNPATCHED = "<as the library has it>"


class Process:
    """What the program has changed outside itself."""

    def __init__(self, vm: Runtime) -> None:
        self.environment = vm.heap.lasting_store()  # `None` for a variable that is not set
        self.arguments: tuple[str, ...] | None = None  # of the command line, if they were given
        self.patches = vm.heap.lasting_store()  # names that it assigns in libraries


class External(Foreign):
    """A module, class, function or constant of a library. It never changes, so runs share it."""

    def __init__(self, dotted: str, name: str | None = None) -> None:
        self.dotted = dotted  # as the program has it
        self.name = name or dotted
        self.inert, self.makes_records = self.name in _INERT_BASES, self.name in _RECORD_BASES

    @property
    def modelled(self) -> bool:
        return registry.model_of(self.name) is not None

    @property
    def is_code(self) -> bool:
        """If not, it may be a setting, such as `FLAGS.size`, and so be equal to anything."""
        return self.name.startswith("builtins.")

    def member(self, name: str) -> External:
        return external(f"{self.dotted}.{name}")

    def attribute(self, vm: Runtime, name: str) -> object:
        if name in ("__version__", "VERSION"):
            return VersionTest()
        if len(self.dotted) > _LONGEST_NAME or name.startswith("__"):
            return self.name.rpartition(".")[2] if name == "__name__" else MISSING
        member = self.member(name)
        if (constant := registry.constant_of(member.name)) is not MISSING:
            return constant
        patch = vm.service(Process).patches.get(member.name, _UNPATCHED)
        return (
            member
            if patch is _UNPATCHED
            else UnknownValue()
            if isinstance(patch, Unknown)
            else patch
        )

    def exported(self, name: str) -> object:
        if self.name.startswith(_OTHER_FRAMEWORKS):
            return UnknownValue(harmless=True)
        return member if (member := self.member(name)).modelled else MISSING

    def assign_attribute(self, vm: Runtime, name: str, value: object) -> None:
        patches, patched = vm.service(Process).patches, self.member(name).name
        patches.setdefault(patched, _UNPATCHED)  # as it stays in the other arm of a condition
        vm.heap.write(patches, patched, value if isinstance(value, Value) else UnknownValue())
        vm.escape(value)

    def assign_item(self, vm: Runtime, key: object, value: object) -> None:
        if self.name == "os.environ" and isinstance(key, str):
            environment = vm.service(Process).environment
            environment.setdefault(key, None)
            vm.heap.write(environment, key, value)
        vm.escape(value)

    def call(self, vm: Runtime, arguments: Arguments) -> object:
        if model := registry.model_of(self.name):
            return model.call(vm, arguments)
        note_written(vm, self.name, arguments)
        if "out" in arguments.keywords:  # NumPy writes its result there
            vm.taint(arguments.keywords["out"])
        if not is_library(self.name):
            note_handed_over(vm, arguments)
        reason = f"{self.name}(), which kerlint does not know"
        return vm.unknown_call(reason, arguments, harmless=is_library(self.name))

    def item(self, vm: Runtime, key: object) -> object:
        return self if self.inert else super().item(vm, key)

    def core_for(self, vm: Runtime, instance: Instance) -> Core | None:
        make = registry.core_of(self.name)
        return make(vm, instance) if make else None

    def same_as(self, other: object) -> Maybe[bool]:
        if isinstance(other, External):
            differs = self.is_code and other.name.startswith("builtins.")
            return other.name == self.name or (False if differs else UNKNOWN)
        return False if self.is_code and not isinstance(other, Unknown) else UNKNOWN

    def binary(self, vm: Runtime, operator: str, other: object, reflected: bool) -> object:
        same = self.same_as(other)
        if operator in ("==", "!=") and not isinstance(same, Unknown):
            return same == (operator == "==")
        return NotImplemented

    def truth(self, vm: Runtime) -> Maybe[bool]:
        return self.is_code or UNKNOWN

    def is_a(self, name: str) -> Maybe[bool]:
        return False if self.is_code else UNKNOWN

    def merge(self, vm: Runtime, other: object) -> object:
        return self if self.same_as(other) is True else NotImplemented


external = lru_cache(maxsize=4096)(External)
