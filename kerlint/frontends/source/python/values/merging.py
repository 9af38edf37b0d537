"""What is known of a value that is one of several."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from kerlint.model.nodes import Gap

from .. import limits
from ..heap import MISSING
from .base import Value, resolved
from .constants import SCALAR_TYPES
from .unknowns import Either, UnknownInteger, UnknownValue, VersionTest, is_integer

if TYPE_CHECKING:
    from ..runtime import Runtime

_REASON = "a value that depends on a condition that is not known"


def merge(vm: Runtime, first: object, second: object) -> object:
    if first is second or second is MISSING:
        return first
    if first is MISSING:
        return second
    vm.spend(1)
    first, second = resolved(first), resolved(second)
    scalars = type(first) in SCALAR_TYPES and type(second) in SCALAR_TYPES
    if scalars and type(first) is type(second) and first == second:
        return first
    if scalars and vm.origin.version_test:  # a flag that says which release it is
        return VersionTest()
    if is_integer(first) and is_integer(second) and bool not in (type(first), type(second)):
        return UnknownInteger()
    if scalars:
        return UnknownValue(harmless=True)
    if isinstance(first, tuple) and isinstance(second, tuple) and len(first) == len(second):
        return tuple(merge(vm, a, b) for a, b in zip(first, second, strict=True))
    for one, other in ((first, second), (second, first)):
        if isinstance(one, Value) and (merged := one.merge(vm, other)) is not NotImplemented:
            return merged
    unknown = vm.unknown(_REASON, first, second)
    if type(first) is UnknownValue and type(second) is UnknownValue:
        return unknown
    options = {id(option): option for option in (*_options(first), *_options(second))}
    objects = sum(isinstance(option, Value) for option in options.values())
    if objects and len(options) <= limits.ALTERNATIVES:
        either = Either(tuple(options.values()), Gap(vm.span, _REASON), unknown.tensors)
        either.by_version = vm.origin.version_test
        return either
    vm.escape((first, second))
    return unknown


def typical(vm: Runtime, values: Sequence[object]) -> object:
    """What holds for each of the values. `MISSING` stands for no value."""
    by_identity = dict(zip(map(id, values), values, strict=True))
    by_identity.pop(id(MISSING), None)
    distinct = list(by_identity.values())
    if len(distinct) > 64 and set(map(type, distinct)) == {int}:
        return UnknownInteger()
    if len(distinct) > 1 and (len(distinct) > 64 or vm.tensors_under(tuple(distinct))):
        vm.escape(tuple(distinct))
        return vm.unknown("an item of a list whose contents are not all known", *distinct)
    result = MISSING
    for value in distinct:
        result = merge(vm, result, value)
    return result


def reachable(vm: Runtime, value: object) -> list[Value | UnknownValue]:
    """The objects and unknown values in a value, itself included, each once."""
    found: list[Value | UnknownValue] = []
    seen: set[int] = set()
    pending: list[Any] = list(value) if type(value) is tuple else [value]
    for each in pending:
        kind = type(each)
        if kind in SCALAR_TYPES or id(each) in seen:
            continue
        seen.add(id(each))
        if kind is UnknownValue:
            found.append(each)
        elif kind is tuple:
            pending += each
        elif isinstance(each, Value):
            found.append(each)
            pending += each.parts()
        elif isinstance(each, UnknownValue):
            found.append(each)
            if type(each) is Either:
                pending += each.options
    if len(pending) > 20:
        vm.spend(len(pending) // 10)
    return found


def _options(value: object) -> tuple[object, ...]:
    return value.options if isinstance(value, Either) else (value,)
