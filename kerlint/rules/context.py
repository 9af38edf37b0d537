"""What a rule is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import field
from typing import Any, TypeVar

from kerlint.model.changes import Remedy
from kerlint.model.facts import Facts
from kerlint.model.finding import Severity
from kerlint.model.origin import Branch
from kerlint.model.records import dataclass
from kerlint.model.span import Span
from kerlint.model.target import Target

T = TypeVar("T")


@dataclass(frozen=True)
class Machine:
    """The memory that training has to fit in, in bytes."""

    device_memory: int = 16 * 2**30
    host_memory: int = 32 * 2**30


@dataclass(frozen=True)
class Hit:
    """A finding without the rule's own code, name and level."""

    span: Span  # the place to edit
    message: str  # one line: the fact in the user's numbers, the effect, the edit
    related: Sequence[tuple[Span, str]] = ()
    memory_bytes: int | None = None
    level: Severity | None = None  # where this case is milder than the rule's level
    spelling: Hashable = None  # those of one spelling in a file are reported together
    remedy: Remedy | None = None  # the edit, where there is one right way to make it
    # What it rests on; see `kerlint.rules.gate`.
    assumes: str | None = None  # about data that is unknown; completes "this assumes that"
    branches: Sequence[Branch] = ()  # of facts that show a fault only if they hold together
    fails_at: Sequence[Span] = ()  # where the program would raise, if that is not the place to edit


@dataclass
class Context:
    facts: Facts
    target: Target
    machine: Machine
    thresholds: Mapping[str, float] = field(default_factory=dict)  # of the rule that is running
    admits: Callable[[Hit], bool] = lambda hit: True  # the gate, for a rule that picks among hits
    _answers: dict[object, Any] = field(default_factory=dict)

    def first(self, hits: Iterable[Hit | None]) -> Hit | None:
        """Of several ways in which one fault shows, the first that can be reported."""
        return next((hit for hit in hits if hit and self.admits(hit)), None)

    def ask(self, query: Callable[[Context], T]) -> T:
        """The answer to a question that several rules have, worked out once a program."""
        if query not in self._answers:
            self._answers[query] = query(self)
        answer: T = self._answers[query]
        return answer
