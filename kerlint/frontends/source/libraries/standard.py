"""The parts of the standard library that shapes, paths and settings pass through."""

from __future__ import annotations

import math
import os
import string
from functools import partial

from ..python.heap import MISSING
from ..python.runtime import Runtime
from ..python.values.base import AbstractSequence, Arguments, Elements, Native
from ..python.values.classes import Class, Factory, Instance, record
from ..python.values.dicts import DictValue, keywords_dict
from ..python.values.functions import Bound
from ..python.values.lists import ListValue, joined
from ..python.values.unknowns import UnknownString, UnknownValue, VersionTest
from .builtins.values import pure
from .registry import constant, function, handler

for _name in ("ceil", "floor", "sqrt", "log", "log2", "log10", "exp", "pow", "gcd", "sin", "cos"):
    handler(f"math.{_name}")(partial(pure, getattr(math, _name)))
for _name in ("pi", "e", "inf"):
    constant(f"math.{_name}", getattr(math, _name))
constant("typing.TYPE_CHECKING", False)
constant("os.sep", "/")
constant("os.path.sep", "/")
constant("string.ascii_lowercase", string.ascii_lowercase)


@function("operator.add")
def _add(vm: Runtime, a: object, b: object) -> object:
    return vm.binary("+", a, b)


@function("operator.mul")
def _multiply(vm: Runtime, a: object, b: object) -> object:
    return vm.binary("*", a, b)


@function("math.prod")
def _product(vm: Runtime, iterable: object, start: object = 1) -> object:
    return _reduce(vm, Native(_multiply), iterable, start)


@function("functools.reduce")
def _reduce(vm: Runtime, combine: object, iterable: object, *initial: object) -> object:
    elements = vm.elements(iterable)
    if isinstance(elements, AbstractSequence) or not (initial or elements):
        return vm.unknown("reduce() over items that are not known", elements, initial)
    result, *rest = (*initial, *elements)
    for element in rest:
        result = vm.invoke(combine, result, element)
    return result


@function("functools.wraps")
def _wraps(vm: Runtime, wrapped: object) -> object:
    def rename(vm: Runtime, wrapper: object) -> object:
        vm.assign_attribute(wrapper, "__name__", vm.attribute(wrapped, "__name__"))
        return wrapper

    return Native(rename)


@handler("functools.partial")
def _partial(vm: Runtime, arguments: Arguments) -> object:
    if not arguments.positional:
        return UnknownValue()
    callee, *positional = arguments.positional
    return Bound(callee, tuple(positional), dict(arguments.keywords), arguments.complete)


for _name in ("basename", "normpath", "splitext"):
    handler(f"os.path.{_name}")(partial(pure, getattr(os.path, _name)))


@function("os.path.abspath", "os.path.realpath", "os.path.expanduser")
def _same_path(vm: Runtime, path: object) -> object:
    return path if isinstance(path, (str, UnknownString)) else UnknownString("")


@function("sys.path.append", "sys.path.insert")
def _extend_path(vm: Runtime, *arguments: object) -> None:
    folder = arguments[-1] if arguments else None
    if isinstance(folder, str) and "\0" not in folder:
        vm.import_path.extend(folder)


@function("copy.copy", "copy.deepcopy")
def _copy(vm: Runtime, value: object) -> object:
    vm.spend(1)
    if isinstance(value, ListValue):
        contents = value.contents
        if isinstance(contents, tuple):
            contents = tuple(_copy_inner(vm, each) for each in contents)
        return ListValue(vm, contents)
    if isinstance(value, DictValue):
        known = {key: _copy_inner(vm, each) for key, each in value.entries.known.items()}
        return DictValue(vm, known, value.entries.closed)
    if isinstance(value, Instance) and value.core is None:
        return _replace(vm, value)
    return (
        value
        if isinstance(value, int | float | str | tuple | None)
        else vm.unknown("a copy", value)
    )


def _copy_inner(vm: Runtime, value: object) -> object:
    return _copy(vm, value) if isinstance(value, (ListValue, DictValue)) else value


@function("itertools.chain")
def _chain(vm: Runtime, *iterables: object) -> object:
    elements: Elements = ()
    for iterable in iterables:
        elements = joined(vm, elements, vm.elements(iterable))
    return ListValue(vm, elements)


@function("itertools.count")
def _count(vm: Runtime, start: object = 0, step: object = 1) -> object:
    return ListValue(vm, AbstractSequence(UnknownValue(), math.inf))


@function("dataclasses.dataclass")
def _dataclass(vm: Runtime, target: object = None, **options: object) -> object:
    if isinstance(target, Class):
        target.become_record()
    return Native(_dataclass) if target is None else target


@function("dataclasses.field")
def _field(
    vm: Runtime, default: object = MISSING, default_factory: object = None, **options: object
) -> object:
    if default_factory is not None:
        return Factory(default_factory)
    return UnknownValue() if default is MISSING else default


@function("dataclasses.replace")
def _replace(vm: Runtime, original: object, /, **changes: object) -> object:
    if not isinstance(original, Instance):
        return UnknownValue()
    attributes = vm.heap.store()
    attributes.update({**original.attributes, **changes})
    return Instance(original.of, attributes, vm.span)


@function("dataclasses.asdict")
def _as_dict(vm: Runtime, instance: object) -> object:
    if not isinstance(instance, Instance) or instance.of.fields is None:
        return UnknownValue()
    return keywords_dict(
        vm, {name: vm.attribute(instance, name) for name in instance.of.fields}, True
    )


@function("collections.namedtuple")
def _named_tuple(vm: Runtime, typename: object, field_names: object) -> object:
    if isinstance(field_names, str):
        field_names = tuple(field_names.replace(",", " ").split())
    listed = vm.elements(field_names)
    if not isinstance(listed, tuple) or not all(isinstance(name, str) for name in listed):
        return UnknownValue()
    return Class(str(typename), (), vm.heap.store(), vm.span, fields=list(map(str, listed)))


@handler("types.SimpleNamespace", "argparse.Namespace", "easydict.EasyDict")
def _namespace(vm: Runtime, arguments: Arguments) -> object:
    given = DictValue(vm)
    given.update(vm, arguments)
    if not given.entries.closed:
        return UnknownValue()
    return record(vm, "Namespace", {str(key): v for key, v in given.entries.known.items()})


@function("importlib.metadata.version", "importlib.util.find_spec", "keras.version")
@function("pkg_resources.get_distribution", "tensorflow.executing_eagerly")
def _installed(vm: Runtime, *package: object) -> object:
    return VersionTest()


@function("os.getenv", "os.environ.get")
def _environment_variable(vm: Runtime, key: object, default: object = None) -> object:
    """Those that speak of Keras choose its package or its backend."""
    return VersionTest() if isinstance(key, str) and "KERAS" in key else UnknownValue(harmless=True)
