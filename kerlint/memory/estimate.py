"""The memory of one step at one batch size."""

from __future__ import annotations

from collections.abc import Mapping

from kerlint.model.nodes import Call, Tensor
from kerlint.model.records import dataclass


@dataclass(frozen=True)
class Largest:
    """The largest tensor that a call makes: its output, or one inside it such as attention's."""

    call: Call
    shape: tuple[int, ...]
    bytes: int


@dataclass(frozen=True)
class Estimate:
    """Sizes are in bytes. What is unknown counts as nothing, and sets `at_least`."""

    batch_size: int
    peak: int
    lower_bound: int  # what has to exist at one time, however the step is compiled
    weights: int
    optimizer: int
    activations: int  # the batch, and what is held when the forward pass ends
    largest: Largest | None
    inputs: Mapping[Tensor, int]  # the size of each input of the model, where it is known
    outputs: Mapping[Call, int]  # the size of each call's outputs, where it is known
    held: Mapping[Call, int]  # each call's part of `activations`
    omissions: tuple[str, ...]  # why the true figures may be higher

    @property
    def transient(self) -> int:
        """What gradients and scratch space add to the rest, at the peak."""
        return self.peak - self.weights - self.optimizer - self.activations

    @property
    def at_least(self) -> bool:
        return bool(self.omissions)
