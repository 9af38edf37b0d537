"""What an optimizer needs, in multiples of the weights that it trains."""

from __future__ import annotations

from dataclasses import replace

from kerlint.model.component import Component
from kerlint.model.records import dataclass
from kerlint.model.unknown import Maybe, Unknown


@dataclass(frozen=True)
class Optimizer:
    name: str
    slots: int
    # Terms such as `rho * velocity` need no gradient, so without XLA they are worked out as the
    # step starts, and wait for it.
    early: int = 0
    working: int = 2  # while one weight is updated: its gradient, and a temporary
    gathers: bool = False  # it needs all gradients before it changes a weight
    gradient_width: float = 1  # a gathered gradient's bytes, as a multiple of its weight's
    copies: int = 0  # of all the weights, while they are updated
    accumulates: bool = False
    assumed: bool = False

    def accumulating(self) -> Optimizer:
        """With `gradient_accumulation_steps`."""
        return replace(self, slots=self.slots + 1, gathers=True, accumulates=True)

    def compiled(self) -> Optimizer:
        """XLA fuses an update into one kernel, which needs only the gradient.

        Accumulation makes it conditional, and then new weights and slots wait beside the old.
        """
        copies = self.slots - 1 if self.accumulates else 0
        return replace(self, early=0, working=1, copies=copies)


ASSUMED = Optimizer("Adam", 2, assumed=True)

_KNOWN = {
    optimizer.name.lower(): optimizer
    for optimizer in (
        Optimizer("SGD", 0),
        Optimizer("RMSprop", 1, early=1),
        Optimizer("Adagrad", 1),
        Optimizer("Adafactor", 1),
        Optimizer("Lion", 1, early=2),
        Optimizer("Muon", 1, early=2),
        Optimizer("Adam", 2),
        Optimizer("Lamb", 2),
        Optimizer("AdamW", 2, working=3),
        Optimizer("Nadam", 2, working=3),
        Optimizer("Adamax", 2, early=1),
        Optimizer("Ftrl", 2, early=2, working=3),
        Optimizer("Adadelta", 2, early=3),
    )
}


def optimizer_of(component: Maybe[Component]) -> Optimizer:
    """An option whose value is unknown counts as off."""
    if isinstance(component, Unknown):
        return ASSUMED
    if component.kind == "loss_scale_optimizer":
        inner = component.option("inner_optimizer")
        return (
            replace(optimizer_of(inner), gathers=True) if isinstance(inner, Component) else ASSUMED
        )
    base = _KNOWN.get(component.kind.replace("_", ""))
    if base is None:
        return ASSUMED

    def count(*options: str) -> int:
        values = map(component.option, options)
        return sum(isinstance(value, (int, float)) and value > 0 for value in values)

    averages = count("use_ema") + count("momentum", "centered") * (base.name in ("SGD", "RMSprop"))
    optimizer = replace(
        base,
        slots=base.slots + averages + count("amsgrad"),
        early=base.early + averages,
        working=base.working + count("amsgrad", "nesterov"),
        gathers=bool(count("global_clipnorm")),
    )
    return optimizer.accumulating() if count("gradient_accumulation_steps") else optimizer
