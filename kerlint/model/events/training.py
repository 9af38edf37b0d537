"""Things that happen in training steps, and to what they give."""

from kerlint.model.component import Component
from kerlint.model.facts import Event
from kerlint.model.nodes import Call, Layer
from kerlint.model.origin import Branch
from kerlint.model.records import dataclass
from kerlint.model.shape import Shape
from kerlint.model.span import Span
from kerlint.model.training import Compile, Run


@dataclass(eq=False)
class TrainedInInferenceMode(Event):
    """A model's weights are updated from a call that was not told whether it is in training."""

    model: Layer
    idle: tuple[Layer, ...]  # its trainable layers that act only in training
    span: Span  # of the call


@dataclass(eq=False)
class OptimizerReused(Event):
    """An optimizer is given weights other than those that it was built for."""

    optimizer: Component
    layers: tuple[Layer, ...]  # whose weights are new to it
    span: Span
    first: Span  # where it was built: `span` itself, if a loop makes new layers each round


@dataclass(eq=False)
class UntrackedVariable(Event):
    """A layer computes with a trainable `tf.Variable` that it holds."""

    owner: Layer
    span: Span


@dataclass(eq=False)
class DtypeClash(Event):
    """TensorFlow itself, which casts nothing, is to combine a tensor of 16 bits with one of 32."""

    operation: str  # "-", "tf.concat"
    half: str  # "float16" or "bfloat16"
    span: Span
    half_span: Span  # where each tensor comes from
    full_span: Span


@dataclass(eq=False)
class LossTraced(Event):
    """The calls that a loss of the user's own makes in a step."""

    compile: Compile
    calls: tuple[Call, ...]


@dataclass(eq=False)
class ArgmaxOfOne(Event):
    """`argmax` picks among predictions along an axis of size 1."""

    shape: Shape
    span: Span
    predicted: Span
    branches: tuple[Branch, ...]


@dataclass(eq=False)
class HistoryRead(Event):
    """A key is looked up in the `history` of a fit, or in the `logs` that a callback is given."""

    run: Run
    key: str
    span: Span  # of the key's expression
    branches: tuple[Branch, ...] = ()  # of the fit and the read, if a test of the keys may guard it
    in_callback: bool = False
    error: str = "KeyError"  # a comparison with the `None` that `get` gives raises TypeError


@dataclass(eq=False)
class LogsLeftAlone(Event):
    """A callback of the user's own was followed, and adds nothing to the logs."""

    callback: Component
