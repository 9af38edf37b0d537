"""Arithmetic on numbers and strings, done by Python itself within limits."""

import operator
import re
from collections.abc import Callable
from typing import Any

from .. import limits
from .unknowns import UnknownString, UnknownValue

SCALAR_TYPES = frozenset({int, float, bool, str, bytes, type(None), type(...), range})
_OPERATORS: dict[str, Callable[[Any, Any], object]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "//": operator.floordiv, "%": operator.mod, "**": operator.pow, "@": operator.matmul,
    "<<": operator.lshift, ">>": operator.rshift,
    "&": operator.and_, "|": operator.or_, "^": operator.xor,
    "==": operator.eq, "!=": operator.ne,
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
_WIDE_FIELD = re.compile(r"[%:][^%{}a-z]{0,8}(\d{4}|\*|\{)")
_LAST_FIELD = re.compile(r"%[-+ #\d.]*[a-z]|\}")


def is_scalar(value: object) -> bool:
    return type(value) in SCALAR_TYPES


def is_constant(value: object) -> bool:
    """A scalar, or a modest tuple of constants."""
    if type(value) is not tuple:
        return type(value) in SCALAR_TYPES
    pending = list(value)
    for _ in range(2_000):
        if not pending:
            return True
        item = pending.pop()
        if type(item) is tuple:
            pending.extend(item[:2_000])
        elif type(item) not in SCALAR_TYPES:
            break
    return False


def attempt(function: Callable[..., object], *arguments: object, **keywords: object) -> object:
    """The result of one of Python's own pure functions; unknown if it raises or is too large."""
    try:
        result = function(*arguments, **keywords)
    except (ArithmeticError, LookupError, TypeError, ValueError, AttributeError):
        return UnknownValue(harmless=True)
    too_large = (
        (isinstance(result, int) and result.bit_length() > limits.INT_BITS)
        or (isinstance(result, (str, bytes)) and len(result) > limits.STRING_LENGTH)
        or isinstance(result, complex)
    )
    return UnknownValue(harmless=True) if too_large else result


def calculate(symbol: str, left: object, right: object) -> object:
    if symbol in ("**", "<<") and isinstance(left, int) and isinstance(right, int):
        if right > limits.INT_BITS:
            return UnknownValue(harmless=True)
    elif symbol == "*":
        text, times = (left, right) if isinstance(left, (str, bytes)) else (right, left)
        if (
            isinstance(text, (str, bytes))
            and isinstance(times, int)
            and times * len(text) > limits.STRING_LENGTH
        ):
            return UnknownValue(harmless=True)
    elif symbol == "%" and isinstance(left, (str, bytes)) and not safe_template(left):
        return UnknownValue(harmless=True)
    return attempt(_OPERATORS[symbol], left, right)


def safe_template(template: str | bytes) -> bool:
    """Formatting with it cannot pad to millions of characters."""
    return isinstance(template, str) and len(template) < 1000 and not _WIDE_FIELD.search(template)


def template_end(template: str) -> UnknownString:
    """What is known of a template that was filled with unknown values."""
    return UnknownString(_LAST_FIELD.split(template[-200:])[-1])


def concatenated(pieces: list[object]) -> object:
    """Strings and unknown values, joined."""
    suffix = ""
    for position, piece in reversed(list(enumerate(pieces))):
        if isinstance(piece, UnknownString):
            return UnknownString(piece.suffix + suffix, None if position else piece.start)
        if not isinstance(piece, str):
            start = piece if type(piece) is UnknownValue and not position else None
            return UnknownString(suffix, start)
        suffix = piece + suffix
        if len(suffix) > limits.STRING_LENGTH:
            return UnknownString(suffix[-100:])
    return suffix
