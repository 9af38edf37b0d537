"""The words in which a layer states what it costs to run and to differentiate.

The factors come from single layers: from traces of TensorFlow's allocator for a step that runs
op by op, and from XLA's buffer assignments on a GPU for a compiled one. See docs/memory.md.
"""

from __future__ import annotations

from dataclasses import replace
from math import prod
from typing import Literal, TypeAlias

from kerlint.model.records import dataclass

# Where a result goes: into a "new" buffer, "over" a source that nothing else needs, or into the
# "same" buffer as its source, seen in another shape. A result of another size is always new.
# A gradient may be a "slice" of the one that comes in, which is cut out only when it is needed.
Placement: TypeAlias = Literal["new", "over", "same", "slice"]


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

    def resized(self, axis: int, size: int) -> Block:
        shape = list(self.shape)
        shape[axis] = size
        return Block(tuple(shape), self.item)


@dataclass(frozen=True)
class Sizes:
    """One call in one step. All sizes are known."""

    inputs: tuple[Block, ...]
    outputs: tuple[Block, ...]
    training: bool = True  # dropout is on, and batch statistics are taken
    learns: bool = True  # the call's own weights are trained
    taped: bool = True  # a gradient flows back to its weights or its inputs
    cpu: bool = False  # count what only the CPU's kernels need
    compiled: bool = False  # by XLA
    backend: str = "tensorflow"

    @property
    def compiled_for_jax(self) -> bool:
        return self.compiled and self.backend == "jax"

    @property
    def input(self) -> Block:
        return self.inputs[0]

    @property
    def output(self) -> Block:
        return self.outputs[0]

    def between(self, source: Block, result: Block) -> Sizes:
        """The sizes of one part of the call."""
        return replace(self, inputs=(source,), outputs=(result,))


@dataclass(frozen=True)
class Stage:
    """Kernels that run one after another. A call is a chain of stages; sizes are in bytes."""

    keeps_input: bool = False  # for the backward pass
    keeps_output: bool = False
    bilinear: bool = False  # each input is kept only for the gradient of the other
    result: Placement = "new"
    gradient: Placement = "new"  # of the input
    size: int | None = None  # of the result, where it is not that of the call's output
    inner: Block | None = None  # a large tensor that it makes on the way, and keeps
    kept: float = 0  # other tensors that wait for the backward pass
    forward: float = 0  # temporaries, at their highest
    backward: float = 0
    # Where the layer's weights are used, by default in its first stage. Their gradient comes
    # "together" with that of the input, or from a kernel "apart", which may run much later.
    weights: Literal["together", "apart"] | None = None
    weight_scratch: float = 0  # the temporaries of that kernel
    certain: bool = False  # no compiler fuses it away, so it counts towards the lower bound
    guessed: bool = False  # there is no rule for it
    # XLA can do its work inside the kernels that read its result, and again in the backward pass.
    fusible: bool = False
    residual: float = 0  # then in place of `kept`
    fused_backward: float = 0  # and in place of `backward`; nothing is left of `forward`

    def times(self, block: Block) -> Stage:
        """In bytes, from a stage whose sizes are given as multiples of one tensor."""
        if not (self.kept or self.forward or self.backward or self.residual):
            return self
        unit = block.bytes
        return replace(
            self,
            kept=self.kept * unit,
            forward=self.forward * unit,
            backward=self.backward * unit,
            residual=self.residual * unit,
        )


MASK = 1 / 4  # a tensor of booleans, against one of float32

VIEW = Stage(result="same", gradient="same", fusible=True)
COPY = Stage(fusible=True)
IN_PLACE = Stage(result="over", gradient="over", fusible=True)
JOIN = Stage(gradient="slice", fusible=True)
SUM = Stage(result="over", gradient="same", fusible=True)
GUESS = Stage(guessed=True)


def in_place(
    keeps_input: bool = False,
    kept: float = 0,
    forward: float = 0,
    backward: float = 0,
    residual: float = 0,
) -> Stage:
    """Element by element, so that a buffer is reused unless it is kept."""
    return replace(
        IN_PLACE,
        keeps_input=keeps_input,
        kept=kept,
        forward=forward,
        backward=backward,
        residual=residual,
    )


def linear(sizes: Sizes) -> Stage:
    """A product with a kernel. Only the kernel's gradient needs the input."""
    return Stage(keeps_input=sizes.learns, size=sizes.output.bytes, weights="apart", certain=True)


def is_on(rate: object) -> bool:
    """Whether a dropout rate is known to drop something."""
    return isinstance(rate, (int, float)) and rate > 0
