"""The costs that layers and ops share, because the same kernels do their work."""

from dataclasses import replace
from math import ceil, prod

from kerlint.layers.cost import MASK, Block, Sizes, Stage, in_place, linear

# In multiples of the input.
DROPOUT = in_place(kept=MASK, forward=1)
STANDARDIZE = in_place(True, kept=1, forward=1, backward=2)  # it keeps the centred input too
PRODUCT = in_place(True)  # the gradient of each factor needs the other
CHOICE = in_place(True, backward=MASK)  # the larger or smaller of two

# TensorFlow's CPU kernels unroll the patches of as many samples as fill these. The second depends
# on the processor's cache; this is what traces show on the machine of the benchmark.
_WORKING_SET_2D = 30 * 2**20
_WORKING_SET_3D = 384 * 2**20
_MOST_OVERHEAD_3D = 25  # times the operands; past it, the 3D kernels do not unroll
_ALONE_2D = 2**19  # bytes of work from which the input's gradient takes samples one by one
_INDEX_BYTES = 8


def dense(sizes: Sizes) -> Stage:
    stage = linear(sizes)
    if sizes.cpu and sizes.output.item < 4:  # the CPU multiplies in float32, and then rounds
        return replace(stage, forward=4 * sizes.output.count, backward=4 * sizes.input.count)
    return stage


def convolution(sizes: Sizes, window: int, channel_axis: int, transposed: bool = False) -> Stage:
    """`window` is the number of places in the kernel."""
    stage = linear(sizes)
    if not sizes.cpu:
        return stage
    wide, narrow = (sizes.output, sizes.input) if transposed else (sizes.input, sizes.output)
    for_input, for_kernel = _unrolled_patches(wide, narrow, window, channel_axis)
    if transposed:
        return replace(stage, forward=for_input, weight_scratch=for_kernel)
    return replace(stage, backward=for_input, weight_scratch=for_kernel)


def _unrolled_patches(source: Block, result: Block, window: int, axis: int) -> tuple[int, int]:
    """The scratch space for the gradient of the input, and for that of the kernel."""
    samples, filters, item = result.shape[0], result.shape[axis], result.item
    if not result.count:
        return 0, 0
    places = prod(result.shape[1:]) // filters
    patches = places * window * source.shape[axis] * item
    kernel = window * source.shape[axis] * filters * item
    work = patches + places * filters * item + kernel
    if len(source.shape) < 5:
        several = ceil(_WORKING_SET_2D / work) * patches
        return patches if work >= _ALONE_2D or samples == 1 else several, several
    several = ceil(_WORKING_SET_3D / work) * patches
    if several > _MOST_OVERHEAD_3D * (source.bytes + result.bytes + kernel):
        return 0, 0
    return several, several


def max_pooling(sizes: Sizes) -> Stage:
    stage = Stage(keeps_input=True, keeps_output=True, certain=True)
    if len(sizes.input.shape) > 4:
        return stage
    positions = _INDEX_BYTES * sizes.output.count if sizes.cpu else 0
    return replace(stage, gradient="over", backward=positions)


def extreme(sizes: Sizes) -> Stage:
    """The largest or smallest along an axis. A mask of where it was is kept, as numbers."""
    return in_place(kept=1, forward=MASK).times(sizes.input)


def attention(scores: Block, dropout: bool = False) -> Stage:
    """The softmax of the scores is kept, and its gradient takes two more of their size."""
    stage = Stage(keeps_input=True, inner=scores, certain=True, backward=2)
    if dropout:  # what is kept for it is released before those two are made
        stage = replace(stage, kept=1 + MASK, backward=1 - MASK)
    if scores.item < 4:  # the softmax is taken in float32, which is twice the size
        stage = replace(stage, kept=stage.kept + 2, backward=2 * stage.backward)
    return stage.times(scores)
