"""The real values of a column, and the facts that follow from them. Importing it imports NumPy."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy

from kerlint.model.columns import Column, Highest, NonFinite, Order, is_missing, spells_number
from kerlint.model.copying import replace
from kerlint.model.data import Encoding, Range
from kerlint.model.lazy import lazy
from kerlint.model.records import dataclass
from kerlint.model.unknown import UNKNOWN, Maybe

MOST_LEVELS = 1000
_NEGLIGIBLE = 1e-4  # the chance that a random part lacks a value which it is said to hold
_ROWS_OF_A_COPY = 20  # fewer may agree by chance
_OPERATORS = {
    "+": "add", "-": "subtract", "*": "multiply", "/": "true_divide", "**": "power",
    "//": "floor_divide", "%": "remainder", "==": "equal", "!=": "not_equal", "<": "less",
    "<=": "less_equal", ">": "greater", ">=": "greater_equal", "&": "bitwise_and",
    "|": "bitwise_or",
}  # fmt: skip


class _Tally:
    """How often each value occurs. Random parts of a column share it."""

    def __init__(self, data: Any) -> None:
        self.data = data
        self.numeric: bool = data.dtype.kind in "biuf"

    @lazy
    def absent(self) -> Any:
        return self.data != self.data

    @lazy
    def missing(self) -> int:
        return int(self.absent.sum())

    @lazy
    def infinite(self) -> int:
        return int(numpy.isinf(self.data).sum()) if self.numeric else 0

    @lazy
    def counted(self) -> tuple[Any, Any]:
        """The distinct values but NaN, sorted if they can be, and their counts."""
        present = self.data[~self.absent]
        if self.numeric:
            return numpy.unique(present, return_counts=True)
        counts = Counter(present.tolist())
        levels = sorted(counts) if len(set(map(type, counts))) == 1 else list(counts)
        return numpy.array(levels, object), numpy.array([counts[each] for each in levels], int)

    @lazy
    def codes(self) -> Any:
        """The place of each among the distinct values, of which NaN is the last."""
        levels, present = self.counted[0], self.data[~self.absent]
        codes = numpy.full(len(self.data), len(levels))
        if self.numeric:
            codes[~self.absent] = numpy.searchsorted(levels, present)
        else:
            places = {level: place for place, level in enumerate(levels)}
            codes[~self.absent] = [places[each] for each in present.tolist()]
        return codes

    @lazy
    def text(self) -> str | None:
        levels = self.counted[0]
        words = all(isinstance(each, str) and not spells_number(each) for each in levels[:100])
        return levels[0] if len(levels) and words else None

    @lazy
    def filler(self) -> str | None:
        """What stands for a missing number in a column of them, as "?" does."""
        levels = self.counted[0][: MOST_LEVELS * 10]
        words = [each for each in levels if isinstance(each, str) and not spells_number(each)]
        return words[0] if len(words) == 1 and len(levels) > 3 else None

    @lazy
    def order(self) -> Order | None:
        runs = int((self.data[1:] != self.data[:-1]).sum()) + 1
        is_sorted = runs == len(self.counted[0]) <= MOST_LEVELS
        return Order.of(self.data.tolist()) if is_sorted else None


@dataclass(frozen=True, eq=False)
class Cells:
    """Values that a column's rows are, or are drawn from. NaN marks a missing one, also in text."""

    tally: _Tally
    share: float = 1  # the column holds this share of them, drawn at random
    ordered: bool = True  # and holds them in this order
    more: bool = False  # it has other rows too, which were not seen

    @classmethod
    def of(cls, data: Any, more: bool = False) -> Cells:
        return cls(_Tally(data if data.dtype.kind in "biuf" else data.astype(object)), more=more)

    def __len__(self) -> int:
        return len(self.data)

    def __bool__(self) -> bool:
        return True

    @property
    def data(self) -> Any:
        return self.tally.data

    @property
    def complete(self) -> bool:
        """They are all of the column's rows, and no others."""
        return self.share == 1 and not self.more

    @property
    def exact(self) -> bool:
        return self.complete and self.ordered

    @property
    def distinct(self) -> list[Any] | None:
        """With NaN, if it occurs. `None` if there are too many to go through."""
        levels = self.tally.counted[0]
        if len(levels) > MOST_LEVELS:
            return None
        return [*levels.tolist(), *[math.nan] * bool(self.tally.missing)]

    @property
    def least_classes(self) -> int:
        """So many distinct values surely occur."""
        return int((self.tally.counted[1] >= self._enough).sum())

    def drawn(self, share: float) -> Cells:
        return replace(self, share=self.share * share, ordered=False)

    def at(self, rows: Any) -> Cells:
        """`rows` is a slice, or a mask of NumPy's."""
        return self._with(self.data[rows])

    def _with(self, data: Any) -> Cells:
        return replace(self, tally=Cells.of(data).tally)

    def followed_by(self, others: Sequence[Cells]) -> Cells:
        return self._with(numpy.concatenate([each.data for each in (self, *others)]))

    def has(self, value: object) -> bool:
        if is_missing(value):
            return bool(self.tally.missing)
        comparable = not self.tally.numeric or isinstance(value, (int, float))
        return comparable and bool((self.tally.counted[0] == value).any())

    def is_like(self, other: Cells) -> bool:
        mine = len(self), self.share, self.ordered, self.more
        return mine == (len(other), other.share, other.ordered, other.more)

    def copy(self, other: Cells) -> bool:
        """Whether it is a copy of the other."""
        varied = len(self) >= _ROWS_OF_A_COPY and len(self.tally.counted[0]) > 1
        return varied and not self.more and numpy.array_equal(self.data, other.data)

    def recoded(self, table: dict[Any, object]) -> Cells:
        """`table` has a value for each of `distinct`, under the very NaN that is there."""
        results = [math.nan if is_missing(each) else each for each in table.values()]
        kinds = set(map(type, results))
        plain = kinds == {bool} or kinds <= {int, float}
        return self._with(numpy.array(results, None if plain else object)[self.tally.codes])

    def computed(self, function: str, *operands: object) -> Cells | None:
        """By an operator or a function of NumPy's, of cells like these and of constants."""
        given = [each.data if isinstance(each, Cells) else each for each in operands]
        if not (function in _OPERATORS or function.isidentifier()):
            return None
        if function in _OPERATORS and function not in ("==", "!=", "&", "|"):
            kinds = [numpy.asarray(each).dtype.kind for each in given]
            if not set(kinds) <= set("biuf") or set(kinds) == {"b"}:
                return None
        return self._attempt(lambda: getattr(numpy, _OPERATORS.get(function, function))(*given))

    def cast(self, dtype: str) -> Cells | None:
        if "float" not in dtype and (self.tally.missing or self.tally.infinite):
            return None
        return self._attempt(lambda: self.data.astype(dtype))

    def parsed(self) -> Cells:
        """Of text. What spells no number becomes NaN."""
        numbers = [float(each) if spells_number(each) else math.nan for each in self.data.tolist()]
        return self._with(numpy.array(numbers))

    def chosen(self, first: object, second: object) -> Cells | None:
        """As `numpy.where`, with these as the condition."""
        options: list[Any] = [
            each.data if isinstance(each, Cells) else each for each in (first, second)
        ]
        if any(numpy.asarray(each).dtype.kind not in "biuf" for each in options):
            options = [numpy.asarray(each, object) for each in options]
        return self._attempt(lambda: numpy.where(self.data, *options))

    def firsts(self, others: Sequence[Cells]) -> Any:
        """A mask of the rows that repeat no earlier one, in these and the other columns."""
        rows = numpy.stack([each.tally.codes for each in (self, *others)], axis=1)
        return numpy.isin(range(len(self)), numpy.unique(rows, axis=0, return_index=True)[1])

    def absences(self) -> Cells:
        return self._with(self.tally.absent)

    def _attempt(self, work: Callable[[], Any]) -> Cells | None:
        try:
            with numpy.errstate(all="ignore"):
                return self._with(work())
        except (ArithmeticError, TypeError, ValueError):
            return None

    def statistic(self, name: str) -> float | None:
        """As pandas works it out: without the missing values."""
        present = self.data[~self.tally.absent]
        if not self.complete or not self.tally.numeric or self.tally.infinite or len(present) < 2:
            return None
        with numpy.errstate(all="ignore"):
            value = present.std(ddof=1) if name == "std" else getattr(numpy, name)(present)
        return value.item() if numpy.isfinite(value) else None

    @property
    def are_marks(self) -> bool:
        levels = self.tally.counted[0]
        return not self.tally.missing and len(levels) <= 2 and set(levels.tolist()) <= {0, 1}

    def marks_with(self, others: Sequence[Cells]) -> Maybe[Encoding]:
        """How these and other columns of zeros and ones mark classes."""
        if self.more or not all(each.is_like(self) for each in others):
            return UNKNOWN
        marks = sum(each.data.astype(int) for each in (self, *others))
        if numpy.all(marks == 1):
            return "one-hot"
        return "multi-label" if numpy.sum(marks > 1) >= self._enough else UNKNOWN

    def described(self, column: Column) -> Column:
        """The column, with these as its cells. Its name, origin and dtype stay."""
        tally, (levels, counts) = self.tally, self.tally.counted
        whole = not self.more and bool(len(levels)) and counts.min() >= self._enough
        is_number = tally.numeric and len(levels) > 0 and not tally.infinite
        return replace(
            column,
            values=self._range() if is_number else UNKNOWN,
            encoding=self._encoding() if is_number else UNKNOWN,
            classes=len(levels) if whole and not tally.missing else UNKNOWN,
            levels=tuple(levels.tolist()) if whole and len(levels) <= MOST_LEVELS else None,
            text=None if tally.numeric else tally.text,
            non_finite=self._non_finite(column.non_finite),
            highest=Highest(levels[-1].item(), counts[-1] >= self._enough) if is_number else None,
            order=tally.order if self.exact else None,
            cells=self,
        )

    @property
    def _enough(self) -> float:
        """A value that occurs so often is among the rows."""
        return 1 if self.share == 1 else math.log(_NEGLIGIBLE) / math.log1p(-self.share)

    def _range(self) -> Range:
        levels, counts = self.tally.counted
        numbers = levels.astype(int) if levels.dtype == bool else levels
        low, high = (-math.inf, math.inf) if self.more else numbers[[0, -1]].tolist()
        if counts.sum() < self._enough:
            return Range(low, high, reached=False)
        least = numbers[numpy.searchsorted(counts.cumsum(), self._enough)].item()
        most = numbers[-1 - numpy.searchsorted(counts[::-1].cumsum(), self._enough)].item()
        reached = (least, most) == (low, high)
        return Range(low, high, reached, None if reached else (least, most))

    def _encoding(self) -> Maybe[Encoding]:
        levels, _ = self.tally.counted
        if levels.dtype.kind == "f" and (levels % 1).any():
            return "continuous" if len(levels) > 2 else UNKNOWN
        # Whole numbers that are far apart, or hardly repeat, are as likely measurements.
        dense = levels[0] >= 0 and 0 < levels[-1] <= 2 * len(levels) <= len(self)
        return "ids" if dense and not self.tally.missing and not self.more else UNKNOWN

    def _non_finite(self, before: NonFinite | None) -> NonFinite | None:
        count = self.tally.missing or self.tally.infinite
        if not count:
            return None
        return replace(
            before or NonFinite(count),
            count=count,
            kind="NaN" if self.tally.missing else "infinite",
            sure=count >= self._enough,
            at_least=self.more,
        )


def columns_in(data: Any, file: str | None = None, more: bool = False) -> tuple[Column, ...]:
    """Of a pandas table, or of a NumPy array with one axis or two."""
    if hasattr(data, "columns"):
        return tuple(_column(name, each, file, more) for name, each in data.items())
    if data.ndim == 1:
        return (_column(getattr(data, "name", None), data, file, more),)
    return tuple(_column(place, each, file, more) for place, each in enumerate(data.T))


def _column(name: object, data: Any, file: str | None, more: bool) -> Column:
    dtype = str(data.dtype)
    name = name.item() if isinstance(name, numpy.generic) else name
    if isinstance(data.dtype, numpy.dtype) and data.dtype.kind in "biuf":
        # A cell that was not read may make pandas choose another type.
        kind = UNKNOWN if more and hasattr(data, "iloc") else data.dtype.name
        return Cells.of(numpy.asarray(data), more).described(Column(name, file, kind))
    if data.dtype.kind not in "OU":
        return Column(name, file)
    values = data.to_numpy(object, na_value=math.nan) if hasattr(data, "iloc") else data
    kinds = {type(each) for each in values.tolist() if not is_missing(each)}
    if not kinds <= {str, int, float, bool}:  # lists, dates or pandas's own missing value
        return Column(name, file)
    cells = Cells.of(values, more)
    column = cells.described(Column(name, file, "string" if kinds == {str} else "object"))
    return replace(column, dtype=dtype, categories=column.levels) if dtype == "category" else column
