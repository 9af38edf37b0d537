"""The program's own classes and their objects."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import field
from typing import TYPE_CHECKING, Literal

from kerlint.model.records import dataclass
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ..heap import MISSING, Store
from .base import AbstractSequence, Arguments, Elements, Handler, Value, resolved
from .constants import is_constant
from .dicts import DictValue
from .functions import Bound, Function
from .unknowns import UnknownValue

if TYPE_CHECKING:
    from ..runtime import Runtime


@dataclass(eq=False)
class Descriptor(Value):
    kind: Literal["property", "staticmethod", "classmethod"]
    function: object
    setter: object = None

    def do_setter(self, vm: Runtime, function: object) -> Descriptor:
        return Descriptor("property", self.function, function)

    def parts(self) -> Iterable[object]:
        return (self.function, self.setter)


class Core(Value):
    """The part of an object that a library's base class provides."""

    def initialize(self, vm: Runtime, arguments: Arguments) -> None:
        """`super().__init__(...)`."""
        vm.escape(arguments.values)

    def constructed(self, vm: Runtime) -> None:
        """The object's own `__init__` has returned."""

    def assign_attribute(self, vm: Runtime, name: str, value: object) -> None:
        """Told of every assignment; the object keeps the value unless `owns(name)`."""

    def asked_for(self, vm: Runtime, name: str) -> None:
        """Told when the program reads a method of the object."""

    def owns(self, name: str) -> bool:
        return False

    def may_have(self, name: str) -> bool:
        """The base class may have this attribute, though it is not modelled."""
        return False


class Foreign(Value):
    """A name from outside the program. If it is a class, the program's classes may extend it."""

    name: str  # dotted
    inert = False  # it adds nothing to a subclass: `object`, `ABC`
    makes_records = False  # a subclass gets the constructor of a dataclass

    @property
    def modelled(self) -> bool:
        return False

    def core_for(self, vm: Runtime, instance: Instance) -> Core | None:
        return None

    def note_use(self, vm: Runtime, module: str | None = None) -> None:
        """The program names it. `module` is the one that an import statement names."""

    def exported(self, name: str) -> object:
        """What `from this import *` binds the name to, or `MISSING`."""
        return MISSING

    def same_as(self, other: object) -> Maybe[bool]:
        return UNKNOWN


class Objects:
    """Those of the program's own classes."""

    def __init__(self, vm: Runtime) -> None:
        self.made: list[Instance] = []
        self.decorated: set[str] = set()  # definitions under a decorator that is not followed
        self.on_made: Callable[[Class], None] | None = None  # told once `__init__` has returned


@dataclass(eq=False)
class Class(Value):
    name: str
    bases: tuple[object, ...]
    members: Store
    span: Span
    annotated: list[str] = field(default_factory=list)
    fields: list[str] | None = None  # of a dataclass or a named tuple
    latest: Instance | None = None
    order: list[object] = field(init=False)  # in which attributes are looked up

    def __post_init__(self) -> None:
        # Keeping the last of each gives Python's order in all but contrived hierarchies.
        inherited = [
            each
            for base in self.bases
            for each in (base.order if isinstance(base, Class) else [base])
        ]
        last = {id(each): each for each in reversed(inherited)}
        kept = [each for each in last.values() if not (isinstance(each, Foreign) and each.inert)]
        self.order = [self, *reversed(kept)]

    @property
    def foreign_bases(self) -> list[object]:
        return [each for each in self.order if not isinstance(each, Class)]

    def become_record(self) -> None:
        """Give it the constructor of a dataclass."""
        classes = [each for each in reversed(self.order) if isinstance(each, Class)]
        self.fields = list(dict.fromkeys(name for each in classes for name in each.annotated))

    def find(self, name: str, after: Class | None = None) -> object:
        """A member that the program defines, or `MISSING`."""
        order = self.order
        if after is not None and after in order:
            order = order[order.index(after) + 1 :]
        for each in order:
            if type(each) is Class and name in each.members:
                return resolved(each.members[name])
        return MISSING

    def attribute(self, vm: Runtime, name: str) -> object:
        if name == "__name__":
            return self.name
        member = self.find(name)
        if isinstance(member, Descriptor) and member.kind != "property":
            return (
                member.function
                if member.kind == "staticmethod"
                else Bound(member.function, (self,))
            )
        return member

    def assign_attribute(self, vm: Runtime, name: str, value: object) -> None:
        vm.heap.write(self.members, name, value)

    def item(self, vm: Runtime, key: object) -> object:
        """A generic class with its type arguments is still that class; an enumeration differs."""
        is_key = isinstance(key, (str, Unknown)) and bool(self.foreign_bases)
        return super().item(vm, key) if is_key else self

    def taint(self, vm: Runtime) -> None:
        for name, member in list(self.members.items()):
            if is_constant(member):
                vm.heap.write(self.members, name, UnknownValue())

    def binary(self, vm: Runtime, operator: str, other: object, reflected: bool) -> object:
        if operator in ("==", "!=") and not isinstance(other, Unknown):
            return (self is other) == (operator == "==")
        return NotImplemented

    def call(self, vm: Runtime, arguments: Arguments) -> object:
        instance = self.latest = Instance(self, vm.heap.store(), vm.span)
        objects = vm.service(Objects)
        objects.made.append(instance)
        for base in self.foreign_bases:
            if isinstance(base, Foreign) and instance.core is None:
                instance.core = base.core_for(vm, instance)
        vm.call(instance.inherited(vm, "__init__"), arguments)
        if instance.core:
            instance.core.constructed(vm)
        if objects.on_made:
            objects.on_made(self)
        return instance


@dataclass(eq=False)
class Instance(Value):
    has_history = True

    of: Class
    attributes: Store
    span: Span
    core: Core | None = None
    reassigned: set[str] = field(default_factory=set)  # attributes that have had several values

    def attribute(self, vm: Runtime, name: str) -> object:
        if name in self.attributes:
            return self.attributes[name]
        if name == "__class__":
            return self.of
        if name == "__dict__":
            return Attributes(vm, self)
        if self.core:
            self.core.asked_for(vm, name)
        found = self.inherited(vm, name)
        if found is MISSING and (fallback := self.method(vm, "__getattr__")):
            return vm.call(fallback, Arguments((name,)))
        return found

    def inherited(self, vm: Runtime, name: str, after: Class | None = None) -> object:
        member = self.of.find(name, after)
        if member is MISSING:
            if name == "__init__":
                return Handler(self._initialize)
            return self.core.attribute(vm, name) if self.core else MISSING
        if isinstance(member, Function):
            return Bound(member, (self,))
        if not isinstance(member, Descriptor):
            return UnknownValue() if _TAINTED in self.attributes else member
        if member.kind == "property":
            return vm.call(member.function, Arguments((self,)))
        return (
            member.function if member.kind == "staticmethod" else Bound(member.function, (self.of,))
        )

    def method(self, vm: Runtime, name: str) -> Bound | None:
        """A method that the program defines."""
        member = self.of.find(name)
        return Bound(member, (self,)) if isinstance(member, Function) else None

    def has(self, vm: Runtime, name: str) -> Maybe[bool]:
        if self.attribute(vm, name) is not MISSING:
            return True
        fully_known = not self.of.foreign_bases or (self.core and not self.core.may_have(name))
        return False if fully_known and _TAINTED not in self.attributes else UNKNOWN

    def _initialize(self, vm: Runtime, arguments: Arguments) -> None:
        for position, name in enumerate(self.of.fields or ()):
            default = self.of.find(name)
            if isinstance(default, Factory):
                default = vm.call(default.make, Arguments())
            value = arguments.get(position, name, UnknownValue() if default is MISSING else default)
            self.assign_attribute(vm, name, value)
        if self.of.fields is not None:
            if finish := self.method(vm, "__post_init__"):
                vm.call(finish, Arguments())
        elif self.core:
            self.core.initialize(vm, arguments)
        else:
            vm.escape(arguments.values)

    def assign_attribute(self, vm: Runtime, name: str, value: object) -> None:
        member = self.of.find(name)
        if isinstance(member, Descriptor) and member.setter is not None:
            vm.call(member.setter, Arguments((self, value)))
            return
        if self.core:
            self.core.assign_attribute(vm, name, value)
            if self.core.owns(name):
                return
        if member is not MISSING and not isinstance(member, Value):
            # If a condition skips this assignment, the class's value holds.
            self.attributes.setdefault(name, member)
        if name in self.attributes and not self._is_being_made(vm):
            self.reassigned.add(name)
        vm.heap.write(self.attributes, name, value)

    def _is_being_made(self, vm: Runtime) -> bool:
        function = vm.frame.function
        return vm.frame.receiver is self and function is not None and function.name == "__init__"

    def call(self, vm: Runtime, arguments: Arguments) -> object:
        if method := self.method(vm, "__call__"):
            return vm.call(method, arguments)
        if self.core:
            return self.core.call(vm, arguments)
        return vm.unknown_call(f"{self.of.name}, whose base class is not known", arguments)

    def item(self, vm: Runtime, key: object) -> object:
        if method := self.method(vm, "__getitem__"):
            return vm.call(method, Arguments((key,)))
        return vm.item(self._as_tuple(), key) if self.of.fields else super().item(vm, key)

    def elements(self, vm: Runtime) -> Elements:
        if method := self.method(vm, "__iter__"):
            iterator = vm.call(method, Arguments())
            return (
                AbstractSequence(UnknownValue())
                if isinstance(iterator, Instance)
                else vm.elements(iterator)
            )
        if self.method(vm, "__getitem__"):
            return AbstractSequence(self.item(vm, UnknownValue()), self.length(vm))
        return self._as_tuple() if self.of.fields else super().elements(vm)

    def _as_tuple(self) -> tuple[object, ...]:
        return tuple(self.attributes.get(name, UNKNOWN) for name in self.of.fields or ())

    def length(self, vm: Runtime) -> Maybe[int]:
        method = self.method(vm, "__len__")
        length = vm.call(method, Arguments()) if method else UNKNOWN
        return length if isinstance(length, int) else UNKNOWN

    def truth(self, vm: Runtime) -> Maybe[bool]:
        return UNKNOWN if self.method(vm, "__len__") or self.method(vm, "__bool__") else True

    def is_a(self, name: str) -> Maybe[bool]:
        if self.core:
            return self.core.is_a(name)
        return UNKNOWN if self.of.foreign_bases else False

    def parts(self) -> Iterable[object]:
        return (self.core,) if self.core else self.attributes.values()

    def taint(self, vm: Runtime) -> None:
        if self.core is None:
            for name, value in list(self.attributes.items()):
                if not isinstance(value, Value):
                    vm.heap.write(self.attributes, name, UnknownValue())
            vm.heap.write(self.attributes, _TAINTED, True)


class Attributes(DictValue):
    """`vars(instance)`: what is written to it reaches the object."""

    def __init__(self, vm: Runtime, instance: Instance) -> None:
        known = {name: v for name, v in instance.attributes.items() if name != _TAINTED}
        super().__init__(vm, known, closed=_TAINTED not in instance.attributes)
        self._instance = instance

    def assign_item(self, vm: Runtime, key: object, value: object) -> None:
        super().assign_item(vm, key, value)
        if isinstance(key, str):
            self._instance.assign_attribute(vm, key, value)

    def absorb(self, vm: Runtime, other: object) -> None:
        super().absorb(vm, other)
        for name, value in self.entries.known.items():
            vm.heap.write(self._instance.attributes, name, value)

    def taint(self, vm: Runtime) -> None:
        super().taint(vm)
        self._instance.taint(vm)


@dataclass(eq=False)
class Super(Value):
    instance: Instance
    after: Class

    def attribute(self, vm: Runtime, name: str) -> object:
        return self.instance.inherited(vm, name, self.after)


@dataclass(eq=False)
class Factory(Value):
    """`dataclasses.field(default_factory=make)`."""

    make: object


def record(vm: Runtime, name: str, attributes: dict[str, object]) -> Instance:
    """An object that only has attributes, such as the result of `parse_args`."""
    store = vm.heap.store()
    store.update(attributes)
    return Instance(Class(name, (), vm.heap.store(), vm.span), store, vm.span)


_TAINTED = "<tainted>"
