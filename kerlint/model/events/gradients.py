"""Weights that training does not reach."""

from collections.abc import Mapping

from kerlint.model.facts import Event
from kerlint.model.nodes import Call, Layer
from kerlint.model.records import dataclass
from kerlint.model.span import Span
from kerlint.model.training import Compile


@dataclass(eq=False)
class NoGradient(Event):
    """An optimizer is given weights from which no differentiable path leads to the loss."""

    span: Span  # of the `fit`, or of the update in a loop
    cut: Call | None = None  # a call with no gradient, such as `argmax`, that ends their paths
    compile: Compile | None = None
    # Their names by layer, if other weights do get a gradient. None if no weight gets one.
    weights: Mapping[Layer, tuple[str, ...]] | None = None
    raises: bool = False  # TensorFlow and PyTorch refuse the step, where JAX goes on with zeros
    by_metric: bool = False  # a metric stands for the loss


@dataclass(eq=False)
class TapeSpent(Event):
    """A tape that is not persistent is asked for a second gradient."""

    span: Span
    first: Span
