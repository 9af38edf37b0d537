"""Models on their way to a file and back."""

from typing import Literal, TypeAlias

from kerlint.model.events.api import Package
from kerlint.model.facts import Event
from kerlint.model.nodes import Layer
from kerlint.model.records import dataclass
from kerlint.model.shape import Shape
from kerlint.model.span import Span
from kerlint.model.unknown import Maybe

Format: TypeAlias = Literal["keras", "h5", "SavedModel"]


@dataclass(frozen=True)
class CustomObject:
    """Code of the user's own that a file holds only by its name."""

    name: str
    role: Literal["layer", "model", "function", "lambda", "setting", "loss", "metric", "schedule"]
    span: Span
    is_function: bool = False


@dataclass(frozen=True)
class RejectedConfig:
    """A class whose `__init__` cannot be called with the config that is saved for it."""

    name: str
    unexpected: tuple[str, ...]
    lacking: tuple[str, ...]
    span: Span  # of `__init__`
    is_loss: bool = False  # it is made again only if the model is compiled


@dataclass(frozen=True)
class ModelFile:
    format: Format
    objects: tuple[CustomObject, ...] = ()
    rejected: tuple[RejectedConfig, ...] = ()
    saved_at: Span | None = None  # None for a file that was there


@dataclass(eq=False)
class ModelLoaded(Event):
    path: str
    package: Package
    given: Maybe[frozenset[str]]  # the keys of `custom_objects`
    compile: Maybe[bool]
    safe_mode: Maybe[bool]
    span: Span
    file: ModelFile | None = None
    assumes: str | None = None  # about the file; completes "this assumes that"
    needs_loss: bool = False  # it is trained or evaluated as it was compiled


@dataclass(eq=False)
class WrongFileLoaded(Event):
    """A load names a file that is not there, or one that holds only weights."""

    function: str  # "load_model" or "load_weights"
    path: str
    saved: str  # what the program has written: `path` itself, if that holds only weights
    span: Span
    saved_at: Span


@dataclass(eq=False)
class WeightsDoNotFit(Event):
    """`load_weights` is to put a model's weights into layers of other sizes."""

    path: str
    layer: Layer  # the first that does not fit
    shape: Shape
    saved_shape: Shape
    span: Span
    saved_at: Span


@dataclass(eq=False)
class NotAModelFile(Event):
    """`load_model` of Keras 3 is given a name that ends in none of its formats."""

    path: str
    span: Span
    is_saved_model: bool  # surely, since the program exports it or the folder shows it
