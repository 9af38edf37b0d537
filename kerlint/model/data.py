"""What is known of the data that a model is given."""

from __future__ import annotations

import math
from dataclasses import field
from typing import Literal, TypeAlias

from kerlint.model.columns import Column, Highest, Lineage, Order, OtherColumns, Subset
from kerlint.model.records import dataclass
from kerlint.model.shape import Dim, Shape, element_count
from kerlint.model.span import NOWHERE, Span
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

# "ids" are whole numbers that stand for classes or tokens; "continuous" values are measurements.
Encoding: TypeAlias = Literal["ids", "one-hot", "multi-label", "continuous", "pixels"]


@dataclass(frozen=True)
class Range:
    """No value lies outside it. If `reached`, values at or near both ends do occur."""

    low: float
    high: float
    reached: bool = True
    seen: tuple[float, float] | None = None  # see `attained`; for a range that is not reached
    mean: float | None = field(default=None, compare=False)  # where all values are drawn alike

    @property
    def attained(self) -> tuple[float, float]:
        """Some value is at or below the first number, and some value at or above the second."""
        if self.reached:
            return self.low, self.high
        least, most = self.seen or (self.high, self.low)
        return (least, most) if self.mean is None else (min(least, self.mean), max(most, self.mean))


@dataclass(frozen=True)
class Scaling:
    """A step that changed the scale of pixels or labels."""

    how: str  # for a message: "/ 255", "rescale=1/255", "preprocess_input"
    span: Span
    factor: Maybe[float] = UNKNOWN  # what the values were multiplied by


@dataclass(frozen=True)
class Join:
    """The first axis is the sum of the first axes of several arrays."""

    parts: Maybe[int]
    rows_each: Maybe[int]
    span: Span
    of_vectors: bool = False  # as in `vstack`, items of one axis would give one row each


@dataclass(frozen=True)
class Trail:
    """Places that an array has passed; what is computed from it has passed them too."""

    predicted: Span | None = None  # a model gave it
    shuffled: Span | None = None  # for a source that this shuffles, so the rows match no others
    grown: Span | None = None  # it was joined onto itself in a loop
    widened: bool = False  # meant to broadcast: it was given an axis of 1, or has a value a column


@dataclass(unsafe_hash=True, slots=True)  # never changed, but frozen ones are slow to make
class Array:
    """An array, a concrete tensor, or one part of each element of a data set."""

    shape: Maybe[Shape] = UNKNOWN
    dtype: Maybe[str] = UNKNOWN
    values: Maybe[Range] = UNKNOWN
    encoding: Maybe[Encoding] = UNKNOWN
    classes: Maybe[int] = UNKNOWN  # how many there are in the whole data set, for labels
    span: Span = NOWHERE  # where it was made, loaded or last encoded
    scalings: tuple[Scaling, ...] = ()
    join: Join | None = None
    first_axis: Maybe[int] = UNKNOWN  # where that is all that is known of the shape
    mixed: bool = False  # the rows are in no order, so a run of them is a fair sample
    trail: Trail = Trail()
    top: Unknown | None = None  # the highest id, as the very object that the program holds
    filler: tuple[float, Span] | None = None  # what short sequences were padded with, and where
    columns: tuple[Column, ...] = ()  # what it is made of; see `aligned`
    highest: Highest | None = None
    order: Order | None = None  # of labels; it counts for nothing once they are `mixed`
    lineage: Lineage | None = None

    @property
    def aligned(self) -> bool:
        """Each row holds one value of each of `columns`, in their order."""
        if not self.columns or not isinstance(self.shape, tuple) or not self.shape:
            return False
        named = not isinstance(self.columns[-1].origin, OtherColumns)
        return named and element_count(self.shape[1:]) == len(self.columns)

    @property
    def column(self) -> Column | None:
        """The one that all its values come from."""
        columns = self.columns
        same = columns and all(each.origin == columns[0].origin for each in columns[1:])
        return columns[0] if same and not isinstance(columns[0].origin, OtherColumns) else None

    @property
    def raw_pixels(self) -> bool:
        """From 0 to 255, as image files have them."""
        if self.encoding != "pixels" or self.scalings or isinstance(self.values, Unknown):
            return False
        return self.values.low == 0 and 254 <= self.values.high <= 255

    @property
    def number(self) -> float | None:
        """Its value, if it has no axes and that is known."""
        values = self.values
        if self.shape != () or isinstance(values, Unknown) or values.low != values.high:
            return None
        return values.low

    @property
    def rows(self) -> Dim:
        if isinstance(self.shape, Unknown):
            return self.first_axis
        return self.shape[0] if self.shape else UNKNOWN


@dataclass(unsafe_hash=True, slots=True)
class Feed:
    """The data of one `fit`, `evaluate` or `predict`, or the validation data.

    For "arrays", `x` and `y` are the whole arrays. For the other kinds they are one element, as
    the model gets it: with a batch axis only if the source adds one.
    """

    kind: Maybe[Literal["arrays", "dataset", "generator", "sequence"]] = UNKNOWN
    x: Maybe[tuple[Array, ...]] = UNKNOWN  # one for each input
    y: Maybe[tuple[Array, ...]] = UNKNOWN  # one for each output; empty if there are no targets
    x_keys: tuple[str, ...] | None = None  # when given as a dict
    y_keys: tuple[str, ...] | None = None
    batch_size: Maybe[int] = UNKNOWN  # the rows that the model really gets in one step
    batches: Maybe[float] = UNKNOWN  # in one pass; `math.inf` if it never ends
    shuffled: Maybe[bool] = UNKNOWN
    span: Span = NOWHERE  # where the source was made
    batch_span: Span = NOWHERE  # where the batch size is set
    steps_divided: bool = False  # the program works out `steps_per_epoch` by a division
    one_pass: bool = False  # a generator that surely goes through its data just once
    shuffle_span: Span | None = None  # of a source that draws a new order for each pass
    subset: Subset | None = None

    @property
    def unseen(self) -> list[str]:
        """What is not known of it, and leaves rules unable to judge it."""
        shaped = isinstance(self.x, tuple) and all(map(_has_sample_shape, self.x))
        ranged = isinstance(self.y, tuple) and all(map(_has_values, self.y))
        lacks = {"the shape of the inputs": not shaped, "the values of the targets": not ranged}
        return [what for what, lacking in lacks.items() if lacking]

    @property
    def rows(self) -> Maybe[int]:
        """The first axis, which the inputs and the targets share."""
        arrays = [array for part in (self.x, self.y) if isinstance(part, tuple) for array in part]
        return next((array.rows for array in arrays if isinstance(array.rows, int)), UNKNOWN)


def _has_sample_shape(array: Array) -> bool:
    return isinstance(array.shape, tuple) and all(isinstance(n, int) for n in array.shape[1:])


def _has_values(array: Array) -> bool:
    if array.encoding == "one-hot" or array.dtype == "string":
        return isinstance(array.classes, int)
    values = array.values
    bounded = isinstance(values, Range) and math.isfinite(values.high - values.low)
    return bounded or array.encoding == "continuous"
