"""What goes wrong when a first training step is really taken."""

from kerlint.model.facts import Event
from kerlint.model.records import dataclass
from kerlint.model.span import Span


@dataclass(eq=False)
class StepRaised(Event):
    span: Span  # the innermost line of the user's code
    step: Span  # of the `fit`, or of the update in a loop
    reason: str  # "ValueError: ..."
    validating: bool = False


@dataclass(eq=False)
class StepNotFinite(Event):
    step: Span
    loss: float | None  # if it is finite or not known, it is the gradients that are not
