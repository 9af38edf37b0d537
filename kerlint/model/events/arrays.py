"""Things that happen to arrays."""

from typing import Literal

from kerlint.model.columns import Preparation
from kerlint.model.data import Array
from kerlint.model.facts import Event
from kerlint.model.records import dataclass
from kerlint.model.shape import Shape
from kerlint.model.span import Span
from kerlint.model.unknown import Maybe, Unknown


@dataclass(eq=False)
class Broadcast(Event):
    """A model's output meets an array that differs by a last axis of 1, as (N,) and (N, 1) do.

    Each value of one is then paired with each of the other. Rows may be unknown.
    """

    predicted: Shape
    other: Shape
    result: Shape
    operator: str  # "-", "==", and so on, also where a function stood for it
    span: Span  # of the arithmetic
    predicted_span: Span  # of the model's call, or of `predict`
    other_span: Span  # where the other array was made
    taped: bool  # inside a `GradientTape`


@dataclass(eq=False)
class Allocated(Event):
    """Host memory is filled with an array, or with `copies` elements of a dataset."""

    kind: Literal["array", "shuffle", "cache"]
    bytes: int
    span: Span
    array: Array | None = None
    copies: int = 1
    source_bytes: int = 0  # of the largest array that it is made from


@dataclass(eq=False)
class Embedded(Event):
    """A collection is copied into one tensor."""

    function: str  # "from_generator", "from_tensor_slices", "constant"...
    name: str | None  # of the variable that holds it
    array: Array  # a list counts as an array; the dtype of text is "string"
    longest: Maybe[int]  # in characters, for text
    span: Span
    names_files: bool = False  # it goes to a generator that opens files, so it may hold paths


@dataclass(eq=False)
class Misaligned(Event):
    """Predictions over a source that shuffles are compared, row by row, with something else."""

    comparison: str  # "confusion_matrix", "=="
    span: Span
    predicted: Span
    shuffle: Span


@dataclass(eq=False)
class FittedBeforeSplit(Event):
    """Rows are split after a scaler was fitted on all of them."""

    step: Preparation
    rows: Maybe[int]
    span: Span  # of the split


@dataclass(eq=False)
class OtherWidthUnscaled(Event):
    """A scaler's `inverse_transform` is given another number of columns than it was fitted on."""

    scaler: str
    fitted: int
    given: int
    span: Span
    fit_span: Span


@dataclass(eq=False)
class NotRead(Event):
    """The program reads data that kerlint does not."""

    reason: str  # a clause: "train.csv is not there"
    span: Span


@dataclass(eq=False)
class SizeShown(Event):
    """A saved output tells the value of a size that other facts hold as a symbol."""

    symbol: Unknown
    value: int
