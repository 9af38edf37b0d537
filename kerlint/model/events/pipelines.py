"""Things that happen to datasets, generators and other sources of batches."""

from typing import Literal, TypeAlias

from kerlint.model.facts import Event
from kerlint.model.records import dataclass
from kerlint.model.span import Span
from kerlint.model.unknown import Maybe

# What became of a dataset, or of one made from it. "training" and "validation" are the two
# places in `fit`; "escape" is code that was not followed. An event comes once for each way
# through the program's conditions that gives it other uses.
Use: TypeAlias = Literal[
    "training", "validation", "evaluate", "predict", "loop", "escape", "shuffle", "split"
]


@dataclass(eq=False)
class Discarded(Event):
    """A dataset's method is called as a statement, so the dataset that it returns is lost."""

    method: str
    name: str | None  # of the variable that it was called on
    span: Span


@dataclass(eq=False)
class RandomnessCached(Event):
    """`cache` comes after a step that is meant to differ from epoch to epoch."""

    step: Literal["shuffle", "map"]
    how: str  # "shuffle", or what is random in the map: "RandomFlip"
    step_span: Span
    span: Span
    uses: frozenset[Use]


@dataclass(eq=False)
class ReshuffledSplit(Event):
    """`take` and `skip` cut one dataset, whose order is drawn anew for each pass."""

    shuffle: Span
    by_loader: bool  # a loader's own `shuffle=True`, not a call of `Dataset.shuffle`
    take: Span
    skip: Span
    count: Maybe[int]  # the elements that `take` takes
    total: Maybe[float]  # the elements that there are
    take_uses: frozenset[Use]
    skip_uses: frozenset[Use]


@dataclass(eq=False)
class UnusedSource(Event):
    """A variable holds a source of batches when `fit` is called, and nothing ever reads it."""

    name: str
    kind: Literal["dataset", "generator", "sequence"]
    for_validation: bool  # by its `subset` or folder, or as a twin of the training data
    span: Span  # where it was made
    fit: Span  # equal to the `span` of that `Run`
