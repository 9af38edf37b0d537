"""What an optimizer stores for each weight that it trains."""

from kerlint.model.component import Component
from kerlint.model.unknown import Maybe, Unknown

_SLOTS = {"sgd": 0, "rmsprop": 1, "adam": 2}


def slot_count(optimizer: Maybe[Component]) -> int | None:
    """`None` for an optimizer that is not known."""
    return None if isinstance(optimizer, Unknown) else _SLOTS.get(optimizer.kind)
