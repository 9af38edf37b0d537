"""The costs that layers and ops share, because the same kernels do their work."""

from dataclasses import replace
from math import ceil, prod

from kerlint.layers.cost import MASK, Block, Sizes, Stage, in_place, linear
from kerlint.model.nodes import Call

# In multiples of the input.
STANDARDIZE = in_place(True, kept=1, forward=1, backward=2)  # it keeps the centred input too
PRODUCT = replace(in_place(True), bilinear=True)
CHOICE = in_place(True, backward=MASK)  # the larger or smaller of two

# TensorFlow's CPU kernels unroll the patches of as many samples as fill these. The second depends
# on the processor's cache; this is what traces show on the machine of the benchmark.
_WORKING_SET_2D = 30 * 2**20
_WORKING_SET_3D = 384 * 2**20
_MOST_OVERHEAD_3D = 25  # times the operands; past it, the 3D kernels do not unroll
_ALONE_2D = 2**19  # bytes of work from which the input's gradient takes samples one by one
_INDEX_BYTES = 8

_COMPARE_WITH_ZERO = ("relu", "relu6", "leaky_relu")
_FLASH_HEAD_STEP, _WIDEST_FLASH_HEAD = 8, 128  # the sizes of head that cuDNN takes on any Ampere


def dropout(block: Block) -> Stage:
    """The mask takes one byte an element, whatever the precision."""
    return in_place(kept=block.count, forward=block.bytes, residual=block.count)


def dense(sizes: Sizes) -> Stage:
    stage = linear(sizes)
    if sizes.output.shape[-1:] == (1,):  # to XLA this is a sum, which needs no input in memory
        stage = replace(stage, certain=False, fusible=True)
    if sizes.cpu and sizes.output.item < 4:  # the CPU multiplies in float32, and then rounds
        return replace(stage, forward=4 * sizes.output.count, backward=4 * sizes.input.count)
    return stage


def convolution(sizes: Sizes, window: int, channel_axis: int, transposed: bool = False) -> Stage:
    """`window` is the number of places in the kernel."""
    stage = linear(sizes)
    if sizes.compiled_for_jax and transposed:
        return replace(stage, weight_scratch=_transposed_operands(sizes, window, channel_axis))
    if not sizes.cpu:
        return stage
    wide, narrow = (sizes.output, sizes.input) if transposed else (sizes.input, sizes.output)
    for_input, for_kernel = _unrolled_patches(wide, narrow, window, channel_axis)
    if transposed:
        return replace(stage, forward=for_input, weight_scratch=for_kernel)
    return replace(stage, backward=for_input, weight_scratch=for_kernel)


def _transposed_operands(sizes: Sizes, window: int, axis: int) -> int:
    """For the kernel's gradient XLA transposes both operands, and cuDNN transposes them back."""
    source, result = sizes.input, sizes.output
    if window % 2 or len(source.shape) > 4:  # it first fills the input with zeros between strides
        source = result.resized(axis, source.shape[axis])
    return 2 * (source.bytes + result.bytes)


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


def max_pooling(call: Call, sizes: Sizes) -> Stage:
    if sizes.compiled:
        return _compiled_max_pooling(call, sizes)
    stage = Stage(keeps_input=True, keeps_output=True, certain=True)
    if len(sizes.input.shape) > 4:
        return stage
    positions = _INDEX_BYTES * sizes.output.count if sizes.cpu else 0
    return replace(stage, gradient="over", backward=positions)


def _compiled_max_pooling(call: Call, sizes: Sizes) -> Stage:
    """XLA finds each maximum again, with an int32 for each axis, and scatters into zeros."""
    source, result = sizes.input, sizes.output
    search = (1 + len(result.shape)) * 4 * result.count
    stage = Stage(keeps_input=True, keeps_output=True, fusible=True, fused_backward=search)
    given = call.inputs[0]
    rectified = given.producer is not None and given.producer.activation in _COMPARE_WITH_ZERO
    if rectified and sizes.taped and sizes.compiled_for_jax:
        # It writes out the zeros for the activation too, and makes both in the forward pass.
        alone = len(set(given.consumers)) == 1
        return replace(stage, residual=2 * source.bytes * alone)
    return stage


def extreme(sizes: Sizes) -> Stage:
    """The largest or smallest along an axis. A mask of where it was is kept, as numbers."""
    return in_place(kept=1, forward=MASK).times(sizes.input)


def attention(sizes: Sizes, scores: Block, dropout: bool = False) -> Stage:
    """Attention that writes out its scores."""
    summed = scores.shape[-2:-1] == (1,)  # with one query, XLA's products are sums
    stage = Stage(keeps_input=True, inner=scores, certain=not summed, fusible=summed)
    mask = scores.count * dropout
    if sizes.compiled:  # it keeps them from before and from after the softmax
        return replace(stage, kept=scores.bytes + mask, backward=scores.bytes)
    # The softmax is kept, and its gradient takes two more of that size.
    stage = replace(stage, backward=2)
    if dropout:  # what is kept for it is released before those two are made
        stage = replace(stage, kept=1 + MASK, backward=1 - MASK)
    if scores.item < 4:  # the softmax is taken in float32, which is twice the size
        stage = replace(stage, kept=stage.kept + 2, backward=2 * stage.backward)
    return stage.times(scores)


def dot_product_attention(sizes: Sizes, scores: Block, head_size: int, flash: object) -> Stage:
    """Keras's op, for which a backend may pick flash attention. `flash` is its argument."""
    fits_cudnn = head_size % _FLASH_HEAD_STEP == 0 and head_size <= _WIDEST_FLASH_HEAD
    picked = sizes.backend == "torch" or (sizes.backend == "jax" and scores.item < 4 and fits_cudnn)
    if not sizes.cpu and (picked or flash not in (None, False)):
        queries = prod(scores.shape[:-1]) * head_size
        return Stage(keeps_input=True, keeps_output=True, backward=4 * queries)
    stage = attention(sizes, scores)
    if sizes.compiled and scores.item < 4:  # the op takes the scores in float32
        stage = replace(stage, kept=2 * stage.kept, backward=2 * stage.backward)
    return replace(stage, certain=False)
