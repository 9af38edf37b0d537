"""Places in the user's files."""

from __future__ import annotations

from dataclasses import field

from kerlint.model.origin import PROGRAM, Origin
from kerlint.model.records import dataclass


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
    origin: Origin = field(default=PROGRAM, compare=False, repr=False)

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
