"""What the wording of a `fit` shows, even where its data is unknown."""

from kerlint.model.facts import Event
from kerlint.model.records import dataclass
from kerlint.model.span import Span


@dataclass(eq=False)
class StepsCountSamples(Event):
    """An argument that counts batches is given the number of samples, whatever that is."""

    option: str  # "steps_per_epoch" or "validation_steps"
    fit: Span  # equal to the `span` of that `Run`


@dataclass(eq=False)
class InputsAsTargets(Event):
    """`fit(x, x)`, as for an autoencoder."""

    fit: Span


@dataclass(eq=False)
class WholeShapeDeclared(Event):
    """`input_shape=x.shape` comes before `fit(x)`, so the shape counts the samples too."""

    span: Span  # of the argument
    fit: Span
