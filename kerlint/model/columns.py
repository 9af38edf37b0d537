"""What is known of an array beyond its shape and range: its columns, and how it was prepared."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import field
from itertools import groupby
from typing import TYPE_CHECKING, Literal

from kerlint.model.records import dataclass
from kerlint.model.span import NOWHERE, Span
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

if TYPE_CHECKING:
    from kerlint.model.cells import Cells
    from kerlint.model.data import Encoding, Range


@dataclass(frozen=True)
class NonFinite:
    """Cells that hold NaN or infinity."""

    count: int  # in all the rows that were seen, before any split
    kind: Literal["NaN", "infinite"] = "NaN"
    sure: bool = True  # False if a random split may have left all of them out
    at_least: bool = False  # there are rows that were not seen
    cause: str | None = None  # what made them, unless the data came so: "map has no key 'Yes'"
    span: Span = NOWHERE  # of that cause


@dataclass(frozen=True)
class Highest:
    """A value that occurs. An unknown one is the very object that `max` gives the program."""

    value: Maybe[float]
    sure: bool = True  # False if a random split may have left it out


@dataclass(frozen=True)
class Order:
    """Rows that are sorted by class, of which an array holds those from `start` to `stop`."""

    runs: tuple[tuple[object, int], ...]  # each class, with its rows
    start: int
    stop: int

    @classmethod
    def of(cls, labels: Iterable[object]) -> Order | None:
        """`None` unless each of several classes comes in one run."""
        runs: dict[object, int] = {}
        for label, run in groupby(labels):
            if label in runs:
                return None
            runs[label] = sum(1 for _ in run)
        rows = sum(runs.values())
        return cls(tuple(runs.items()), 0, rows) if 2 <= len(runs) <= rows // 2 else None

    def part(self, rows: slice) -> Order | None:
        held = range(self.start, self.stop)[rows]
        return Order(self.runs, held.start, held.stop) if held and held.step == 1 else None

    @property
    def classes(self) -> list[object]:
        """Those of the rows that are held."""
        found, first = [], 0
        for label, count in self.runs:
            if first < self.stop and self.start < first + count:
                found.append(label)
            first += count
        return found


@dataclass(frozen=True)
class ClassFolders:
    """The folder that a loader takes its labels from."""

    path: str
    classes: tuple[str, ...]
    nested: tuple[str, ...]  # the classes that hold folders, and no sample of their own
    span: Span


@dataclass(frozen=True)
class OtherColumns:
    """Those of a table that are not known by name. The origin of each is `(table, name)`."""

    table: object
    but: frozenset[object] = frozenset()  # the names that are not among them


@dataclass(unsafe_hash=True, slots=True)  # never changed, but frozen ones are slow to make
class Column:
    """One quantity of each sample. `values`, `encoding` and `classes` are as in `Array`."""

    name: object = None  # a table's own label for it
    file: str | None = None  # or folder, as a message shows it
    dtype: Maybe[str] = UNKNOWN  # also "string", "object" and "category"
    values: Maybe[Range] = UNKNOWN
    encoding: Maybe[Encoding] = UNKNOWN
    classes: Maybe[int] = UNKNOWN
    levels: tuple[object, ...] | None = None  # the distinct values but NaN, sorted; each occurs
    categories: tuple[object, ...] | None = None  # of the dtype "category", though rows are cut
    text: str | None = None  # one of its values, where none of them spells a number
    non_finite: NonFinite | None = None
    highest: Highest | None = None
    order: Order | None = None
    origin: Hashable = field(default_factory=object)  # a copy or an encoding has the same one
    cells: Cells | None = None

    @property
    def label(self) -> str | None:
        """For a message: "'age'", "column 3"."""
        if isinstance(self.name, str):
            return shown(self.name)
        return f"column {self.name}" if isinstance(self.name, int) else None

    def holds(self, other: Column) -> bool:
        """Whether, row by row, it gives the other away."""
        mine, theirs = self.origin, other.origin
        if isinstance(mine, OtherColumns) and isinstance(theirs, tuple):
            return theirs[0] is mine.table and theirs[1] not in mine.but
        return mine == theirs or bool(self.cells and other.cells and self.cells.copy(other.cells))


@dataclass(frozen=True)
class Preparation:
    """A step that changed the scale or the coding of features or labels."""

    how: str  # for a message: "StandardScaler", "'/'"
    kind: Literal["scaler", "encoder", "shift", "factor"]
    span: Span
    fitting: object = None  # one object for each time that a scaler or an encoder is fitted
    own: bool = False  # it was fitted on these very rows
    names: frozenset[object] | None = None  # of the columns, if it was not applied to all
    classes: Hashable = None  # those that an encoder has found in each column, if they are known
    fitted_rows: Hashable = None  # as `Lineage.rows`


@dataclass(frozen=True, eq=False)
class Reading:
    """The rows that one call has read from a file."""

    path: str | None


@dataclass(frozen=True)
class Lineage:
    """All that was done to some data: no step is left out."""

    root: Hashable  # the same for all parts of one table or array
    rows: Hashable  # equal only for the same rows in the same order
    steps: tuple[Preparation, ...] = ()
    loaded: bool = False  # the root is a file

    @staticmethod
    def of_file(path: object) -> Lineage:
        return Lineage(object(), Reading(path if isinstance(path, str) else None), loaded=True)


@dataclass(frozen=True)
class Subset:
    """The part of a folder that a loader takes with `validation_split` and `subset`."""

    folder: object
    name: str  # "training" or "validation"
    shuffled: Maybe[bool]
    seed: Maybe[int] | None
    span: Span


def shown(value: object) -> str:
    """A name or a value from the user's data: short, on one line, and without control codes."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return repr(f"{value[:37]}..." if isinstance(value, str) and len(value) > 40 else value)


def listed(values: Iterable[object], most: int = 4) -> str:
    """As "'a', 'b' and 3 more"."""
    words = list(map(shown, values))
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def is_missing(value: object) -> bool:
    return value is None or (not isinstance(value, Unknown) and value != value)


def spells_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
