"""The value that kerlint does not know. It is not Keras's `None`, which is a known fact."""

from collections.abc import Sequence
from typing import TypeAlias, TypeVar

T = TypeVar("T")


class Unknown:
    """Test with `isinstance`: front ends subclass it to remember why a value was lost."""

    __slots__ = ()

    def __bool__(self) -> bool:
        raise TypeError("an unknown value is neither true nor false")

    def __repr__(self) -> str:
        return "?"

    def __reduce__(self) -> str | tuple[object, ...]:
        return "UNKNOWN" if self is UNKNOWN else (_unknown, ())


UNKNOWN = Unknown()

Maybe: TypeAlias = T | Unknown


def _unknown() -> Unknown:
    return UNKNOWN


def or_none(value: Maybe[T]) -> T | None:
    """For reports, where unknown is written as null."""
    return None if isinstance(value, Unknown) else value


def any_true(verdicts: Sequence[Maybe[bool]]) -> Maybe[bool]:
    """As `any`: false only if each of them surely is."""
    if any(verdict is True for verdict in verdicts):
        return True
    return False if all(verdict is False for verdict in verdicts) else UNKNOWN


def agreed(first: Maybe[T], second: Maybe[T]) -> Maybe[T]:
    """What holds whichever of the two is the case."""
    return first if first == second else UNKNOWN
