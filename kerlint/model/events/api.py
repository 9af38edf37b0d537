"""Uses of the Keras API, by name."""

from collections.abc import Mapping
from dataclasses import field
from typing import Literal, TypeAlias

from kerlint.model.facts import Event
from kerlint.model.records import dataclass
from kerlint.model.span import Span

# How Keras was reached. "bare" is a name with no import, as in a pasted snippet.
Package: TypeAlias = Literal["keras", "tf.keras", "tf_keras", "private", "bare"]


@dataclass(eq=False)
class ApiName(Event):
    """A Keras module, class or function is imported or read."""

    path: str  # under `keras`, otherwise as written: "keras.layers.core.Dense"
    package: Package
    span: Span
    imported: bool = False  # in an import statement
    module: str | None = None  # the part of `path` that must be a module for that import to work


@dataclass(eq=False)
class ApiCall(Event):
    """A call of a Keras class or function, or of a method of a model ("keras.Model.fit")."""

    name: str  # its current public name: "keras.layers.Dense", "keras.optimizers.Adam"
    path: str  # as in `ApiName`
    package: Package
    span: Span
    positional: tuple[object, ...] = ()  # values as in `Layer.config`; tensors as `Tensor`
    keywords: Mapping[str, object] = field(default_factory=dict)
    spans: Mapping[str | int, Span] = field(default_factory=dict)  # by keyword or position
    complete: bool = True  # False after `*args` or `**options` that could not be read
    symbolic: bool = False  # of the old backend: it is given a symbolic tensor, outside any layer


@dataclass(eq=False)
class RawOp(Event):
    """A TensorFlow function is given a symbolic tensor, outside any layer."""

    name: str  # "tf.reduce_mean"
    package: Package  # of the Keras that made the tensor
    span: Span
    call: ApiCall  # with a path such as "tensorflow.reduce_mean"


@dataclass(eq=False)
class Registration(Event):
    """The program gives Keras a name of its own; `None` if the name is not known."""

    name: str | None
    lasting: bool = True  # False for one that holds only while a model is loaded


@dataclass(frozen=True)
class PartialText:
    """A string of which only the end is known, such as `f"{folder}/best.h5"`."""

    suffix: str


@dataclass(frozen=True)
class Quotient:
    """A count of steps that is not known, but is made with `/` and so is a float."""
