"""The words in which a layer states what it costs to run and to differentiate."""

from __future__ import annotations

from dataclasses import dataclass
from math import prod
from typing import Literal, TypeAlias

# Where a result goes: a "new" buffer, "over" its source if nothing else needs that, or the "same"
# buffer as its source, seen in another shape.
Placement: TypeAlias = Literal["new", "over", "same"]


@dataclass(frozen=True)
class Block:
    """A tensor at one batch size."""

    shape: tuple[int, ...]
    item: int  # bytes in one element

    @property
    def count(self) -> int:
        return prod(self.shape)

    @property
    def bytes(self) -> int:
        return self.count * self.item


@dataclass(frozen=True)
class Sizes:
    """One call in one step. All sizes are known."""

    inputs: tuple[Block, ...]
    outputs: tuple[Block, ...]
    training: bool  # dropout is on, and batch statistics are taken
    taped: bool  # a gradient will flow back through the call
    cpu: bool  # count the scratch space of the CPU kernels

    @property
    def input(self) -> Block:
        return self.inputs[0]

    @property
    def output(self) -> Block:
        return self.outputs[0]


@dataclass(frozen=True)
class Stage:
    """Kernels that run one after another. A call is a chain of stages; sizes are in bytes."""

    keeps_input: bool = False  # for the backward pass
    keeps_output: bool = False
    result: Placement = "new"
    gradient: Placement = "new"  # of the input, whose source is the gradient of the output
    size: int | None = None  # of the result, where it is not that of the call's output
    kept: float = 0  # other tensors that wait for the backward pass
    forward: float = 0  # temporaries, at their highest
    backward: float = 0
    certain: bool = False  # no compiler fuses it away, so it counts towards the lower bound
    inner: Block | None = None  # its largest inner tensor, which is kept too


VIEW = Stage(result="same", gradient="same")
COPY = Stage()
LINEAR = Stage(keeps_input=True, certain=True)
ELEMENTWISE = Stage(result="over", gradient="over")
