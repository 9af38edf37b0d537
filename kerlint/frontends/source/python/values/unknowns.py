"""Unknown values, and the little that is still known about them."""

from __future__ import annotations

from collections.abc import Callable

from kerlint.model.nodes import Gap, Tensor
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown


class UnknownValue(Unknown):
    """Remembers why it is unknown, and which tensors went into it."""

    __slots__ = ("gap", "harmless", "length", "member", "module", "stand_in", "tensors")

    def __init__(
        self, gap: Gap | None = None, tensors: tuple[Tensor, ...] = (), harmless: bool = False
    ) -> None:
        self.gap = gap
        self.tensors = tensors
        self.harmless = harmless  # calling it changes none of its arguments
        self.length: Maybe[int] = UNKNOWN
        self.member: tuple[object, str] | None = None  # it is this attribute of that value
        self.module: object = None  # the module that it is taken for, to judge by its members
        self.stand_in: Tensor | None = None  # the tensor that it is taken for, once a layer got it

    def derived(self) -> UnknownValue:
        """A part of it, or something computed from it."""
        return UnknownValue(self.gap, self.tensors, self.harmless)


class Undefined(UnknownValue):
    """A name that the program reads and never defines, as pasted snippets do."""

    __slots__ = ("name",)

    def __init__(self, name: str, span: Span) -> None:
        super().__init__(Gap(span, f"the name '{name}', which is not defined here"))
        self.name = name


class VersionTest(UnknownValue):
    """It depends on which release of a library is installed; see `evaluate.versions`."""

    __slots__ = ()

    def __init__(self) -> None:
        super().__init__(harmless=True)

    def derived(self) -> UnknownValue:
        return VersionTest()


class NoValue(UnknownValue):
    """`None`, from a call whose place is remembered."""

    __slots__ = ()


class UnknownInteger(UnknownValue):
    """A whole number: an index or a length."""

    __slots__ = ()

    def __init__(self) -> None:
        super().__init__(harmless=True)


class LinearInteger(UnknownValue):
    """`scale * base + offset`, so that `data[i * 8 : (i + 1) * 8]` is known to have 8 rows."""

    __slots__ = ("base", "offset", "scale")

    def __init__(self, base: UnknownValue, scale: int, offset: int) -> None:
        super().__init__(base.gap, harmless=base.harmless)
        self.base, self.scale, self.offset = base, scale, offset


class UnknownString(UnknownValue):
    """A string of which only the end is known."""

    __slots__ = ("start", "suffix")

    def __init__(self, suffix: str, start: UnknownValue | None = None) -> None:
        super().__init__(harmless=True)
        self.start = start  # the one value that comes before the end, to know the string again
        self.suffix = suffix


class RunTimeSize(UnknownInteger):
    """An axis of `tf.shape(x)` that is `None` in `x.shape`."""

    __slots__ = ()


class EachInTurn(UnknownValue):
    """Each of many known constants, in the one round that stands for a loop over them."""

    __slots__ = ()

    def mapped(self, change: Callable[[object], object]) -> object:
        """What a function without effects gives for each."""
        raise NotImplementedError


class Either(UnknownValue):
    """One of a few objects, by a condition that is unknown."""

    __slots__ = ("by_version", "options")

    def __init__(self, options: tuple[object, ...], gap: Gap, tensors: tuple[Tensor, ...]) -> None:
        super().__init__(gap, tensors)
        self.options = options
        self.by_version = False  # the condition is a version test

    @property
    def present(self) -> list[object]:
        """The options that can be used: a program that uses the value has ruled `None` out."""
        return [option for option in self.options if not isinstance(option, NoValue | None)]


def narrowed(value: object) -> object:
    """A value that is used: one that is something or `None` is that something."""
    return value.present[0] if isinstance(value, Either) and len(value.present) == 1 else value


def is_integer(value: object) -> bool:
    return isinstance(
        value.base if isinstance(value, LinearInteger) else value, (int, UnknownInteger)
    )


def linear(operator: str, left: object, right: object) -> object | None:
    """Arithmetic that keeps an unknown whole number linear; `None` for any other."""
    if operator == "-" and isinstance(left, UnknownValue) and isinstance(right, UnknownValue):
        gap = difference(left, right)
        return None if isinstance(gap, Unknown) else gap
    if operator in ("+", "*") and type(left) is int:
        left, right = right, left
    if not isinstance(left, UnknownValue) or left.tensors or type(right) is not int:
        return None
    base, scale, offset = _terms(left)
    if max(abs(scale), abs(offset), abs(right)) > 2**63:
        return None
    if operator == "*":
        return LinearInteger(base, scale * right, offset * right)
    if operator in ("+", "-"):
        return LinearInteger(base, scale, offset + (right if operator == "+" else -right))
    return None


def difference(high: object, low: object) -> Maybe[int]:
    if isinstance(high, int) and isinstance(low, int):
        return high - low
    if isinstance(high, UnknownValue) and isinstance(low, UnknownValue):
        (base, scale, offset), (other, other_scale, other_offset) = _terms(high), _terms(low)
        if base is other and scale == other_scale and not base.tensors:
            return offset - other_offset
    return UNKNOWN


def window(key: object) -> Maybe[int]:
    """The length of `[i : i + n]` for an unknown `i`, taking the window to be a full one."""
    if isinstance(key, slice) and key.step is None and isinstance(key.start, UnknownValue):
        length = difference(key.stop, key.start)
        if isinstance(length, int) and length > 0:
            return length
    return UNKNOWN


def _terms(value: UnknownValue) -> tuple[UnknownValue, int, int]:
    return (
        (value.base, value.scale, value.offset)
        if isinstance(value, LinearInteger)
        else (value, 1, 0)
    )
