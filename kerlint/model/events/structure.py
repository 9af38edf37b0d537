"""Things that happen while models are put together and trained."""

from typing import Literal

from kerlint.model.component import Component
from kerlint.model.facts import Event
from kerlint.model.nodes import Layer
from kerlint.model.records import dataclass
from kerlint.model.span import Span
from kerlint.model.training import Loop
from kerlint.model.unknown import Maybe


@dataclass(eq=False)
class Unreadable(Event):
    """A file, or a cell, that could not be decoded or parsed, or is past a limit."""

    reason: str
    span: Span


@dataclass(eq=False)
class Misplaced(Event):
    """A layer object where a tensor belongs, or a layer class where an object belongs."""

    found: Literal["layer", "class"]
    type: str  # "Dense"
    made: Span  # where the object was made, or the class named
    given_to: str  # "Model(outputs=)", "Sequential", or the type of the layer that got it
    span: Span


@dataclass(eq=False)
class LayerDropped(Event):
    """A layer is made in a statement of its own, so nothing holds it."""

    layer: Layer


@dataclass(eq=False)
class MadeInCall(Event):
    """A layer or a variable is made anew each time the `call` of `owner` runs."""

    owner: Layer
    layer: Layer | None  # None for a variable
    span: Span


@dataclass(eq=False)
class ModelMade(Event):
    layer: Layer
    loops: tuple[Loop, ...]  # around it, outermost first


@dataclass(eq=False)
class SessionCleared(Event):
    loops: tuple[Loop, ...]


@dataclass(eq=False)
class TrainableSet(Event):
    layer: Layer
    value: Maybe[bool]
    span: Span
    compiles_before: int  # the lengths of `Facts.compiles` and `Facts.runs` at the time
    runs_before: int
    loops: tuple[Loop, ...]


@dataclass(eq=False)
class CallbackMade(Event):
    callback: Component
    escaped: bool = False  # given to code that was not followed, which may use it
