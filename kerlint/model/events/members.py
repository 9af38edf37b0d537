"""What a program asks of a layer or a model, beyond the arguments that Keras's signatures show."""

from typing import Literal

from kerlint.model.events.api import Package
from kerlint.model.facts import Event
from kerlint.model.nodes import Layer
from kerlint.model.records import dataclass
from kerlint.model.span import Span
from kerlint.model.training import Run


@dataclass(eq=False)
class SettingByPosition(Event):
    """A layer that takes only tensors by position is given a flag or a number in that way."""

    layer: Layer
    parameter: str | None
    package: Package | None
    span: Span
    later: tuple[tuple[str | None, Span], ...] = ()  # the parameters and arguments that follow it


@dataclass(eq=False)
class MethodCalled(Event):
    """A model is asked for a method that neither the program nor kerlint gives it."""

    name: str
    package: Package
    sequential: bool
    span: Span


@dataclass(eq=False)
class ShapeRead(Event):
    """One of Keras's own layers, or a symbolic tensor, is asked for a shape in the old way."""

    name: str  # "input_shape", "output_shape", "get_shape", "_keras_shape" or "as_list"
    owner: Layer | Package  # for a tensor, the Keras that made it
    span: Span  # of the attribute, or of the call if it is a method
    listed: bool = False  # the answer may be a list of shapes


@dataclass(eq=False)
class LayerNotFound(Event):
    """`get_layer` is given a name that none of the model's layers has."""

    name: str
    names: tuple[str, ...]
    numbered: bool  # Keras may give it to one of them, if it has made other layers before
    inside: str | None  # the nested model that has it
    span: Span


@dataclass(eq=False)
class NoForwardPass(Event):
    """Keras's own step is to call a subclassed model that has no `call`."""

    run: Run
    model: Layer
    step: str  # "train_step", "test_step" or "predict_step"


@dataclass(eq=False)
class ListGiven(Event):
    """`fit` is given a Python list of numbers or strings."""

    run: Run
    argument: str  # "x" or "y"
    beside_array: bool  # the other is an array


@dataclass(eq=False)
class NotReady(Event):
    """A model is asked for what it has only once it is compiled, built or called."""

    model: Layer
    lacks: Literal["compile", "build", "call"]
    member: str
    span: Span


@dataclass(eq=False)
class UnfitFunction(Event):
    """A loss, a metric or a `train_step` of the user's own that Keras cannot use."""

    name: str
    role: Literal["loss", "metric", "step"]
    fault: Literal["parameters", "no result", "numpy"]
    span: Span
    step: Span  # of the `fit` that calls it
