"""Operations and methods of the values that are themselves: numbers, strings and tuples."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kerlint.model.unknown import UNKNOWN, Maybe, Unknown, any_true

from .. import limits
from ..heap import MISSING
from .base import AbstractSequence, Arguments, Elements, Handler
from .constants import (
    attempt,
    calculate,
    concatenated,
    is_constant,
    is_scalar,
    safe_template,
    template_end,
)
from .lists import ListValue, indexed, joined, multiplied, sliced
from .unknowns import UnknownInteger, UnknownValue, is_integer, linear

if TYPE_CHECKING:
    from ..runtime import Runtime

_PURE_STRING_METHODS = frozenset({
    "lower", "upper", "title", "capitalize", "strip", "lstrip", "rstrip", "split", "rsplit",
    "splitlines", "startswith", "endswith", "replace", "find", "count", "index", "isdigit",
    "removeprefix", "removesuffix", "partition", "rpartition",
})  # fmt: skip


def binary(vm: Runtime, operator: str, left: object, right: object) -> object:
    if isinstance(left, tuple) or isinstance(right, tuple):
        result = _tuple_binary(vm, operator, left, right)
        if result is not NotImplemented:
            return result
    if operator == "/" and isinstance(right, str):  # a pathlib.Path
        return concatenated([left, "/", right])
    if is_constant(left) and is_constant(right):
        return calculate(operator, left, right)
    if operator == "+" and (isinstance(left, str) or isinstance(right, str)):
        return concatenated([left, right])
    if operator == "%" and isinstance(left, str):
        return template_end(left)
    result = linear(operator, left, right)
    if (
        result is None
        and operator in ("+", "-", "*", "//", "%")
        and is_integer(left)
        and is_integer(right)
    ):
        return UnknownInteger()
    return (
        vm.unknown("arithmetic on a value that is not known", left, right)
        if result is None
        else result
    )


def _tuple_binary(vm: Runtime, operator: str, left: object, right: object) -> object:
    if operator == "+" and isinstance(left, tuple) and isinstance(right, tuple):
        return as_tuple(vm, joined(vm, left, right))
    if operator == "*":
        items, times = (left, right) if isinstance(left, tuple) else (right, left)
        return as_tuple(vm, multiplied(vm, vm.elements(items), times))
    if operator not in ("==", "!=") or isinstance(left, Unknown) or isinstance(right, Unknown):
        return NotImplemented
    if not isinstance(left, tuple) or not isinstance(right, tuple) or len(left) != len(right):
        return operator == "!="
    vm.spend(len(left))
    verdicts = [vm.truth(vm.binary("==", a, b)) for a, b in zip(left, right, strict=True)]
    if any(verdict is False for verdict in verdicts):
        return operator == "!="
    return operator == "==" if all(verdict is True for verdict in verdicts) else UnknownValue()


def as_tuple(vm: Runtime, elements: Elements) -> object:
    return elements if isinstance(elements, tuple) else ListValue(vm, elements)


def contains(vm: Runtime, container: object, item: object) -> Maybe[bool]:
    if isinstance(container, tuple):
        vm.spend(len(container) // 4)
        verdicts = [each is item or vm.truth(vm.binary("==", each, item)) for each in container]
        return any_true(verdicts)
    if isinstance(container, str) and isinstance(item, str):
        return item in container
    if isinstance(container, range) and isinstance(item, int):
        return item in container
    return UNKNOWN


def item(vm: Runtime, container: object, key: object) -> object:
    if isinstance(container, tuple):
        if isinstance(key, slice):
            return as_tuple(vm, sliced(vm, container, key))
        return indexed(vm, container, key)
    if isinstance(container, range) and isinstance(key, slice) and isinstance(key.start, Unknown):
        return ListValue(vm, sliced(vm, elements(container), key))
    if isinstance(container, (str, bytes, range)) and isinstance(key, (int, slice)):
        return attempt(container.__getitem__, key)
    return UnknownValue()


def elements(value: object) -> Elements:
    if not isinstance(value, (str, bytes, range)):
        return AbstractSequence(UnknownValue())
    count = attempt(len, value)
    if isinstance(count, int) and count <= limits.ITEMS:
        return tuple(value)
    return AbstractSequence(
        UnknownInteger() if isinstance(value, range) else UnknownValue(),
        count if isinstance(count, int) else UNKNOWN,
    )


def attribute(vm: Runtime, value: object, name: str) -> object:
    if isinstance(value, str):
        return Handler(lambda vm, arguments: _string_method(vm, value, name, arguments))
    is_index = isinstance(value, tuple) and name == "index"
    return ListValue(vm, vm.elements(value)).attribute(vm, name) if is_index else MISSING


def _string_method(vm: Runtime, text: str, name: str, arguments: Arguments) -> object:
    if name == "join" and len(arguments.positional) == 1:
        pieces = vm.elements(arguments.positional[0])
        if isinstance(pieces, tuple):
            return concatenated([each for piece in pieces for each in (text, piece)][1:])
    known = arguments.complete and all(map(is_constant, arguments.values))
    if name == "format":
        # Fields such as {0.real} would reach into kerlint's own objects.
        simple = safe_template(text) and all(map(is_scalar, arguments.values)) and "__" not in text
        if not (known and simple):
            return template_end(text)
    elif not known or name not in _PURE_STRING_METHODS:
        return UnknownValue(harmless=True)
    longest = max((len(each) for each in arguments.values if isinstance(each, str)), default=1)
    if len(text) * longest > limits.STRING_LENGTH * 100:
        return UnknownValue(harmless=True)
    vm.spend(len(text) * longest // 1000)
    result = attempt(getattr(text, name), *arguments.positional, **arguments.keywords)
    return ListValue(vm, tuple(result)) if isinstance(result, list) else result
