"""What is known of a value that is one of several."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from kerlint.frontends.source import limits
from kerlint.frontends.source.heap import MISSING
from kerlint.frontends.source.values.base import Value, resolved
from kerlint.frontends.source.values.constants import SCALAR_TYPES, is_scalar
from kerlint.frontends.source.values.lost import Either, Lost, Whole, is_whole
from kerlint.model.nodes import Gap

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter

_REASON = "a value that depends on a condition that is not known"


def merge(vm: Interpreter, first: object, second: object) -> object:
    if first is second or second is MISSING:
        return first
    if first is MISSING:
        return second
    vm.spend(1)
    first, second = resolved(first), resolved(second)
    if is_scalar(first) and type(first) is type(second) and first == second:
        return first
    if all(is_whole(each) and not isinstance(each, bool) for each in (first, second)):
        return Whole()
    if is_scalar(first) and is_scalar(second):
        return Lost(harmless=True)
    if isinstance(first, tuple) and isinstance(second, tuple) and len(first) == len(second):
        return tuple(merge(vm, a, b) for a, b in zip(first, second, strict=True))
    for one, other in ((first, second), (second, first)):
        if isinstance(one, Value) and (merged := one.merge(vm, other)) is not NotImplemented:
            return merged
    options = {id(option): option for each in (first, second) for option in _options(each)}
    lost = vm.lost(_REASON, first, second)
    objects = sum(isinstance(option, Value) for option in options.values())
    if objects and len(options) <= limits.ALTERNATIVES:
        return Either(tuple(options.values()), Gap(vm.span, _REASON), lost.tensors)
    vm.escape((first, second))
    return lost


def typical(vm: Interpreter, values: Sequence[object]) -> object:
    """What holds for each of the values. `MISSING` stands for no value."""
    distinct = list({id(value): value for value in values if value is not MISSING}.values())
    if len(distinct) > 64 and all(type(value) is int for value in distinct):
        return Whole()
    if len(distinct) > 1 and (len(distinct) > 64 or vm.tensors_under(tuple(distinct))):
        vm.escape(tuple(distinct))
        return vm.lost("an item of a list whose contents are not all known", *distinct)
    result = MISSING
    for value in distinct:
        result = merge(vm, result, value)
    return result


def reachable(vm: Interpreter, value: object) -> list[Value | Lost]:
    """The objects and unknown values in a value, itself included, each once."""
    found: list[Value | Lost] = []
    seen: set[int] = set()
    pending = [value]
    for each in pending:
        if type(each) in SCALAR_TYPES or id(each) in seen:
            continue
        seen.add(id(each))
        if type(each) is tuple:
            pending += each
        elif isinstance(each, Value):
            found.append(each)
            pending += each.parts()
        elif isinstance(each, Lost):
            found.append(each)
            if type(each) is Either:
                pending += each.options
    if len(pending) > 20:
        vm.spend(len(pending) // 10)
    return found


def _options(value: object) -> tuple[object, ...]:
    return value.options if isinstance(value, Either) else (value,)
