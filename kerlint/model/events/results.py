"""What a program does with the results of a model's methods, and of a layer's call."""

from typing import Literal

from kerlint.model.facts import Event
from kerlint.model.nodes import Call
from kerlint.model.origin import Branch
from kerlint.model.records import dataclass
from kerlint.model.span import Span
from kerlint.model.training import Run


@dataclass(eq=False)
class ResultMistaken(Event):
    """A result is used as if it were the model, the dict of logs, or the `History`."""

    method: str  # that gave it
    result: Literal["None", "a History", "a dict"]
    member: str | None  # that it is asked for; None for an item
    span: Span
    made_at: Span
    branches: tuple[Branch, ...]


@dataclass(eq=False)
class ScoresTaken(Event):
    """What `evaluate` or its kin gives is taken for a list."""

    run: Run
    count: int  # that the list needs
    exactly: bool  # it is unpacked, not indexed
    span: Span
    branch: Branch


@dataclass(eq=False)
class StatesUnpacked(Event):
    """The result of a recurrent layer is unpacked into another number of variables."""

    call: Call
    count: int
