"""Python's built-in functions on objects and classes."""

from kerlint.model.unknown import UNKNOWN, Maybe, Unknown, any_true

from ...python.heap import MISSING
from ...python.runtime import Runtime
from ...python.values.base import Handler, Value
from ...python.values.classes import Attributes, Class, Descriptor, Instance
from ...python.values.dicts import DictValue
from ...python.values.functions import Bound, Function
from ...python.values.lists import ListValue
from ...python.values.unknowns import Either, UnknownString, UnknownValue, VersionTest
from ..external import External
from ..registry import function

_ABSTRACT = {
    "Number": (int, float),
    "Real": (int, float),
    "Integral": (int,),
    "Sequence": (tuple, str, range),
    "Iterable": (tuple, str, range),
}


@function("builtins.isinstance")
def is_instance(vm: Runtime, value: object, kinds: object) -> Maybe[bool]:
    if isinstance(value, Either):
        first, *others = (is_instance(vm, option, kinds) for option in value.options)
        return first if all(other is first for other in others) else UNKNOWN
    if isinstance(kinds, tuple):
        verdicts = [is_instance(vm, value, kind) for kind in kinds]
        return any_true(verdicts)
    value = "" if isinstance(value, UnknownString) else value
    if isinstance(value, Unknown):
        return UNKNOWN
    if isinstance(kinds, Class):
        return isinstance(value, Instance) and kinds in value.of.order
    if not isinstance(kinds, External):
        return UNKNOWN
    if isinstance(value, Value):
        verdict = value.is_a(kinds.name)
        # Which class a symbolic tensor has differs between the releases.
        return VersionTest() if verdict is UNKNOWN and kinds.name.endswith("Tensor") else verdict
    last = kinds.name.rpartition(".")[2]
    if kinds.name.startswith(("numbers.", "typing.", "collections.")) and last in _ABSTRACT:
        return isinstance(value, _ABSTRACT[last])
    if kinds.name.startswith(("builtins.", "keras.", "numpy.")):
        return any(kind.__name__ == last for kind in type(value).__mro__)
    return UNKNOWN if isinstance(value, tuple) or last[:1].islower() else False


@function("builtins.type")
def _type(vm: Runtime, value: object) -> object:
    if isinstance(value, Instance):
        return value.of
    if isinstance(value, (ListValue, DictValue)):
        return External("builtins.list" if isinstance(value, ListValue) else "builtins.dict")
    if isinstance(value, (Value, Unknown)):
        return UnknownValue(harmless=True)
    return External(f"builtins.{type(value).__name__}")


@function("builtins.callable")
def _callable(vm: Runtime, value: object) -> Maybe[bool]:
    if isinstance(value, (Function, Bound, Class)):
        return True
    if isinstance(value, External):
        return value.truth(vm)
    if isinstance(value, Value):
        return True if value.is_a("keras.layers.Layer") is True else UNKNOWN
    return UNKNOWN if isinstance(value, Unknown) else False


@function("builtins.hasattr")
def _has_attribute(vm: Runtime, value: object, name: object) -> Maybe[bool]:
    """Where the answer is not known, it may well depend on the release of a library."""
    if not isinstance(name, str) or isinstance(value, (Unknown, External)):
        return VersionTest()
    if isinstance(value, Instance):
        return has if isinstance(has := value.has(vm, name), bool) else VersionTest()
    if isinstance(value, Value):
        found = value.attribute(vm, name)  # a method of Keras may be one that this Keras lacks
        return VersionTest() if found is MISSING or isinstance(found, (Handler, Unknown)) else True
    return hasattr(value, name)


@function("builtins.getattr")
def _get_attribute(vm: Runtime, value: object, name: object, *default: object) -> object:
    if not isinstance(name, str):
        vm.escape(value)
        return vm.unknown("getattr() with a name that is not known")
    present = _has_attribute(vm, value, name) if default else True
    if present is False:
        return default[0]
    found = vm.attribute(value, name)
    if present is True:
        return found
    return VersionTest() if isinstance(found, (Handler, External)) else vm.merge(found, default[0])


@function("builtins.setattr")
def _set_attribute(vm: Runtime, target: object, name: object, value: object) -> None:
    if isinstance(name, str):
        vm.assign_attribute(target, name, value)
    else:
        vm.escape(value)
        vm.taint(target)


@function("builtins.vars")
def _vars(vm: Runtime, value: object) -> object:
    return Attributes(vm, value) if isinstance(value, Instance) else UnknownValue()


@function("builtins.property", "functools.cached_property")
def _property(vm: Runtime, fget: object, fset: object = None) -> Descriptor:
    return Descriptor("property", fget, fset)


@function("builtins.staticmethod")
def _static_method(vm: Runtime, method: object) -> Descriptor:
    return Descriptor("staticmethod", method)


@function("builtins.classmethod")
def _class_method(vm: Runtime, method: object) -> Descriptor:
    return Descriptor("classmethod", method)
