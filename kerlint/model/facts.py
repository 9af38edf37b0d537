"""Everything learnt about one program. Rules and the memory model are pure functions of it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import field
from typing import Any, Literal, TypeAlias, TypeVar

from kerlint.model.graph import Graph
from kerlint.model.lazy import lazy
from kerlint.model.nodes import Call, Gap
from kerlint.model.origin import ALWAYS, Branch, Source
from kerlint.model.records import dataclass
from kerlint.model.span import Span
from kerlint.model.training import Compile, Run
from kerlint.model.unknown import Maybe

E = TypeVar("E", bound="Event")
FrontEnd: TypeAlias = Literal["source", "built", "saved"]

# "weights" is a built layer, or a functional model, given another size than it was made for.
FaultKind: TypeAlias = Literal["collapse", "merge", "rank", "reshape", "weights", "argument"]


class Event:
    """Something a program does that only a few rules care about; see `kerlint.model.events`."""


@dataclass(eq=False)
class ShapeFault:
    """A call that Keras refuses."""

    kind: FaultKind
    call: Call
    detail: str  # a clause about the call, with its numbers: "needs 3 axes, and gets (None, 24)"
    numbers: Mapping[str, object]  # the same for programs; see `kerlint.layers.spec.Refused`


@dataclass(frozen=True, eq=False)
class Facts:
    origin: FrontEnd = "source"
    graphs: tuple[Graph, ...] = ()  # one a model, in the order they were made
    calls: tuple[Call, ...] = ()  # all, whether in a model or not
    faults: tuple[ShapeFault, ...] = ()
    compiles: tuple[Compile, ...] = ()
    runs: tuple[Run, ...] = ()
    events: tuple[Event, ...] = ()  # in the order they happen
    abandoned: tuple[Gap, ...] = ()  # where a limit left a model with no graph
    cuts: tuple[Gap, ...] = ()  # where a limit stopped code that was building none
    backend: Maybe[str] = "tensorflow"  # of Keras 3, as the program picks it
    distributed: bool = False  # batches may be split over several devices
    rematerializes: bool = False  # activations may be worked out again instead of being kept
    complete: bool = True  # False if part of the program was skipped: absence proves nothing
    # Reads the program again and assumes nothing. `None` if this reading assumed nothing either.
    without_assumptions: Callable[[], Facts] | None = None
    sources: tuple[Source, ...] = ()  # in the order they were used
    # Reads the program again with only these sources, and with or without its other assumptions.
    with_only: Callable[[frozenset[Source], bool], Facts] | None = None

    @lazy
    def _events_by_kind(self) -> Mapping[type, list[Any]]:
        by_kind: defaultdict[type, list[Any]] = defaultdict(list)
        for event in self.events:
            by_kind[type(event)].append(event)
        return by_kind

    def events_of(self, kind: type[E]) -> list[E]:
        return self._events_by_kind.get(kind, [])[:]

    def has(self, name: str) -> bool:
        """Any of a part, such as "runs", or any event of the class with this name."""
        return bool(getattr(self, name)) if name.islower() else name in self._event_names

    @lazy
    def _event_names(self) -> set[str]:
        return {kind.__name__ for kind in self._events_by_kind}

    def followed_places(self) -> dict[Span, bool]:
        """For each place that makes a model: some call of it was followed, and no limit cut one."""
        trails = self.gaps_by_model()
        followed = {model: False for model, _ in trails}
        followed |= {graph.span: True for graph in self.graphs if graph.followed}
        return followed | {model: False for model, gap in trails if gap.by_limit}

    def gaps_by_model(self) -> list[tuple[Span, Gap]]:
        """Where each model that was followed in part is made, with each of its gaps."""
        partial = [(graph.span, gap) for graph in self.graphs for gap in graph.gaps]
        return [*partial, *((gap.span, gap) for gap in self.abandoned)]


@dataclass(eq=False)
class Draft:
    """The facts while a front end gathers them."""

    origin: FrontEnd = "source"
    graphs: list[Graph] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    faults: list[ShapeFault] = field(default_factory=list)
    compiles: list[Compile] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    abandoned: list[Gap] = field(default_factory=list)
    cuts: list[Gap] = field(default_factory=list)
    backend: Maybe[str] = "tensorflow"
    distributed: bool = False
    rematerializes: bool = False
    complete: bool = True
    branch: Branch = ALWAYS  # the arm of an unknown condition that is being followed
    layers_made: int = 0

    def frozen(self) -> Facts:
        parts: dict[str, Any] = {
            name: tuple(part) if isinstance(part, list) else part
            for name, part in vars(self).items()
            if name in Facts.__annotations__
        }
        return Facts(**parts)
