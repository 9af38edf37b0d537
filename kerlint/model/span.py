"""Places in the user's files."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

# "try": a handler would catch a failure here. "test": a failure here is what a test expects.
# "sample": it is elsewhere in a test, whose models need not make sense.
Guard: TypeAlias = Literal["try", "test", "sample"] | None


@dataclass(unsafe_hash=True, slots=True)  # never changed, but frozen ones are slow to make
class Span:
    """Lines, columns (in characters) and cells count from 1; `end_column` is one past the end.

    A saved model has only a path, and a built one may have nothing.
    """

    path: str | None = None
    line: int | None = None
    column: int | None = None
    end_line: int | None = None
    end_column: int | None = None
    cell: int | None = None
    caller: Span | None = field(default=None, compare=False, repr=False)
    guard: Guard = field(default=None, compare=False, repr=False)

    @property
    def callers(self) -> list[Span]:
        """The calls that led here, innermost first."""
        chain = []
        span = self.caller
        while span is not None:
            chain.append(span)
            span = span.caller
        return chain


NOWHERE = Span()
