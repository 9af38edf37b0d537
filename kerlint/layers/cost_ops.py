"""What ops cost, by their name and role."""

from collections.abc import Callable
from dataclasses import replace
from math import prod

from kerlint.layers import cost_kernels as kernels
from kerlint.layers.cost import (
    COPY,
    GUESS,
    IN_PLACE,
    JOIN,
    SUM,
    VIEW,
    Block,
    Sizes,
    Stage,
    in_place,
    linear,
)
from kerlint.layers.cost_activations import activation_costs
from kerlint.model.nodes import Call

# In multiples of the larger of the first input and the output.
# fmt: off
_FIXED = {
    "reshape ravel batch_flatten expand_dims squeeze copy stop_gradient cast saturate_cast "
    "convert_to_tensor convert_image_dtype pass_on choice":
        VIEW,
    "concatenate": JOIN,
    "add subtract add_n bias_add": SUM,
    "negative sign round floor ceil trunc nan_to_num floor_divide mod adjust_image": IN_PLACE,
    "exp exp2 expm1 sqrt rsqrt cbrt reciprocal": replace(IN_PLACE, keeps_output=True),
    "absolute square power log log2 log10 log1p erf erfc erfinv lgamma sin cos tan sinh cosh "
    "arcsin arccos arctan arcsinh arccosh arctanh squared_difference logaddexp xlogy hypot arctan2":
        in_place(True, backward=1),
    "maximum minimum": kernels.CHOICE,
    "clip": in_place(True, kept=1),
    "where": IN_PLACE,
    "normalize local_response_normalization": in_place(True, backward=2),
    "batch_normalization layer_normalization rms_normalization": kernels.STANDARDIZE,
    "norm prod logsumexp": replace(COPY, keeps_input=True, forward=1, backward=1),
    "moments std var": replace(COPY, kept=1, forward=1, backward=1),
    "resize resize_with_pad": Stage(keeps_input=True),
    "transpose swapaxes moveaxis depth_to_space space_to_depth flip fliplr flipud roll tril triu "
    "band_part stack vstack hstack dstack append split unstack pad temporal_padding "
    "tile repeat repeat_vector broadcast_to resize_images extract_patches get_item slice take "
    "take_along_axis gather_nd random_crop crop_to_bounding_box pad_to_bounding_box "
    "rgb_to_grayscale grayscale_to_rgb sum mean average cumsum diff segment_sum average_pool "
    "adaptive_average_pool one_hot top_k":
        COPY,
}
# fmt: on


def _product(call: Call, sizes: Sizes) -> Stage:
    """A factor that is not learnt needs no gradient, so the other need not be kept."""
    varying = sum(tensor.source in ("result", "weight") for tensor in call.inputs)
    return kernels.PRODUCT if varying > 1 else IN_PLACE


def _contraction(call: Call, sizes: Sizes) -> Stage:
    has_kernel = any(tensor.source == "weight" for tensor in call.inputs)
    return linear(sizes) if has_kernel else Stage(keeps_input=True, bilinear=True)


def _convolution(call: Call, sizes: Sizes) -> Stage:
    if len(sizes.inputs) < 2 or len(sizes.input.shape) < 3:
        return GUESS
    axis = 1 if call.arguments.get("data_format") == "channels_first" else -1
    window = prod(sizes.inputs[1].shape[:-2])
    return kernels.convolution(sizes, window, axis, "transpose" in call.layer.type)


def _attention(call: Call, sizes: Sizes) -> Stage:
    if len(sizes.inputs) < 2 or any(len(block.shape) != 4 for block in sizes.inputs[:2]):
        return GUESS
    batch, queries, heads, head_size = sizes.input.shape
    keys = sizes.inputs[1].shape[1]
    scores = Block((batch, heads, queries, keys), sizes.output.item)
    flash = call.arguments.get("flash_attention")
    return kernels.dot_product_attention(sizes, scores, head_size, flash)


_WORKED_OUT: dict[str, Callable[[Call, Sizes], Stage]] = {
    "multiply divide divide_no_nan": _product,
    "matmul dot inner outer tensordot batch_dot einsum": _contraction,
    "conv conv_transpose conv_transpose_to": _convolution,
    "depthwise_conv separable_conv": lambda call, sizes: linear(sizes),
    "dot_product_attention": _attention,
    "max_pool adaptive_max_pool": kernels.max_pooling,
    "max min": lambda call, sizes: kernels.extreme(sizes),
    "dropout": lambda call, sizes: kernels.dropout(sizes.input) if sizes.training else VIEW,
}

_STAGES = {name: stage for names, stage in _FIXED.items() for name in names.split()}
_RULES = {name: rule for names, rule in _WORKED_OUT.items() for name in names.split()}


def op_costs(call: Call, sizes: Sizes) -> list[Stage]:
    name = call.layer.type
    if not sizes.inputs:
        return [COPY]
    if call.role == "activation":
        return activation_costs(call, call.activation, sizes) or [VIEW]
    if name in _RULES:
        return [_RULES[name](call, sizes)]
    if name in _STAGES:
        return [_STAGES[name].times(max(sizes.input, sizes.output, key=lambda block: block.bytes))]
    return [GUESS if sizes.taped else COPY]
