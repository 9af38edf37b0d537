"""The cells of a column as a loop meets them, so that a list made of them is a column again."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from kerlint.model.columns import Column
from kerlint.model.copying import replace
from kerlint.model.data import Array
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN, Maybe

from ...python.values.base import AbstractSequence
from ...python.values.constants import attempt
from ...python.values.unknowns import EachInTurn
from . import algebra, columns


class Cell(EachInTurn):
    __slots__ = ("column", "count")

    def __init__(self, column: Column, count: int) -> None:
        super().__init__(harmless=True)
        self.column, self.count = column, count

    def mapped(self, change: Callable[[object], object]) -> object:
        column = columns.recoded(self.column, change)
        return Cell(column, self.count) if column.cells else self.derived()

    def cast(self, dtype: str) -> Cell:
        """Whatever it held, it is a number now. Python refuses a text that spells none."""
        cells = self.column.cells
        return Cell(columns.with_cells(self.column, cells and cells.cast(dtype), dtype), self.count)

    def edited(self, method: str, *given: object) -> object:
        return self.mapped(lambda text: attempt(getattr(str, method), text, *given))


def in_turn(column: Column) -> AbstractSequence | None:
    """`None` unless all its cells are known, and are plain numbers or texts."""
    cells = column.cells
    if not cells or not cells.complete or column.dtype not in ("string", "int64", "float64"):
        return None
    if column.dtype == "string" and column.non_finite:
        return None
    # The program may shuffle or sort the list.
    return AbstractSequence(Cell(columns.drawn(column, 1.0, True), len(cells)), len(cells))


def gathered(row: Sequence[Cell], count: Maybe[int], flat: bool, span: Span) -> Array:
    """Of a list of so many rows. Only one with a row for each cell surely holds them all."""
    dtypes = {each.column.dtype for each in row}
    numbers = "float64" if dtypes <= {"int64", "float64"} else UNKNOWN
    dtype = dtypes.pop() if len(dtypes) == 1 else numbers
    array = Array((count,) if flat else (count, len(row)), dtype, span=span)
    if dtype is UNKNOWN:
        return array
    kept = (each.column if each.count == count else columns.thinned(each.column) for each in row)
    return algebra.restated(array, [replace(each, dtype=dtype) for each in kept])
