"""Every op, under its `keras.ops` name and with that signature where Keras has it.

A signature may end in parameters that only TensorFlow's spelling of the op has.
"""

from kerlint.layers.ops import arranging, combining, creating, dtypes, indexing, spatial
from kerlint.layers.ops.arguments import OpArguments, Unsure
from kerlint.layers.ops.combining import broadcasting
from kerlint.layers.ops.spec import Op
from kerlint.model.shape import Shape
from kerlint.model.unknown import UNKNOWN


def _unknown(given: OpArguments) -> Shape:
    raise Unsure


_BOOL, _INDEX, _FLOAT = map(dtypes.fixed, ("bool", "int32", "float32"))
_ANY = dtypes.fixed(UNKNOWN)
_PAIR = broadcasting("x1", "x2")
_REDUCE = "x, axis=None, keepdims=False"
_WINDOW = "strides=1, padding='valid', data_format=None, dilation_rate=1"
_POOL = "x, pool_size, strides=None, padding='valid', data_format=None"

# fmt: off
_ROWS: dict[str, Op] = {
    # Activations
    "linear exponential sigmoid tanh softplus softsign silu selu relu6 mish log_sigmoid "
    "hard_sigmoid hard_silu hard_tanh tanh_shrink sparse_plus sparse_sigmoid elu celu gelu "
    "leaky_relu hard_shrink soft_shrink squareplus threshold":
        Op("x", dtype=dtypes.floating, role="activation"),
    "relu": Op("x, negative_slope=0, max_value=None, threshold=0", role="activation"),
    "softmax log_softmax sparsemax": Op("x, axis=-1", dtype=dtypes.floating, role="activation"),
    "glu": Op("x, axis=-1", arranging.halve, role="activation"),

    # One operand, whose shape is kept
    "absolute negative sign square round clip conjugate bitwise_invert sort flip "
    "fliplr flipud roll tril triu band_part inv cholesky shuffle slice_update scatter_update "
    "adjust_image":
        Op("x"),
    "sqrt rsqrt cbrt exp exp2 expm1 log log2 log10 log1p reciprocal floor ceil trunc erf erfc "
    "erfinv lgamma sin cos tan sinh cosh sinc arcsin arccos arctan arcsinh arccosh arctanh "
    "deg2rad rad2deg real imag angle nan_to_num fabs":
        Op("x", dtype=dtypes.floating),
    "isnan isinf isfinite isneginf isposinf signbit logical_not isin": Op("x", dtype=_BOOL),
    "argsort": Op("x", dtype=_INDEX),
    "normalize batch_normalization layer_normalization rms_normalization "
    "local_response_normalization":
        Op("x", dtype=dtypes.floating, role="normalization"),
    "dropout": Op("x, rate, noise_shape=None", role="dropout"),
    "copy stop_gradient": Op("x", role="reshape"),
    "cast saturate_cast": Op("x, dtype", role="reshape"),
    "convert_to_tensor": Op("x, dtype=None", role="reshape"),
    "convert_image_dtype": Op("x, dtype"),

    # Several operands
    "add subtract multiply floor_divide mod power maximum minimum squared_difference "
    "bitwise_and bitwise_or bitwise_xor left_shift right_shift":
        Op("x1, x2", _PAIR, dtypes.promoted, "merge"),
    "divide divide_no_nan arctan2 hypot logaddexp xlogy heaviside copysign float_power":
        Op("x1, x2", _PAIR, dtypes.floating, "merge"),
    "equal not_equal less less_equal greater greater_equal logical_and logical_or logical_xor "
    "isclose":
        Op("x1, x2", _PAIR, _BOOL),
    "bias_add": Op("x, bias"),
    "add_n": Op("xs", combining.add_n, dtypes.promoted, "merge"),
    "where": Op("condition, x1=None, x2=None", combining.where, dtypes.promoted),
    "concatenate": Op("xs, axis=0", combining.concatenate, dtypes.promoted, "merge"),
    "stack": Op("xs, axis=0", combining.stack, dtypes.promoted, "merge"),
    "vstack": Op("xs", combining.joining(0), dtypes.promoted, "merge"),
    "hstack": Op("xs", combining.joining(1), dtypes.promoted, "merge"),
    "dstack": Op("xs", combining.joining(2), dtypes.promoted, "merge"),
    "append": Op("x1, x2, axis=None", combining.append, dtypes.promoted, "merge"),
    "matmul": Op(
        "x1, x2, transpose_a=False, transpose_b=False, adjoint_a=False, adjoint_b=False",
        combining.matmul, dtypes.promoted,
    ),
    "dot": Op("x1, x2", combining.dot, dtypes.promoted),
    "inner": Op("x1, x2", combining.inner, dtypes.promoted),
    "outer": Op("x1, x2", combining.outer, dtypes.promoted),
    "tensordot": Op("x1, x2, axes=2", combining.tensordot, dtypes.promoted),
    "batch_dot": Op("x1, x2, axes=None", combining.batch_dot, dtypes.promoted),
    "einsum": Op("subscripts, operands", combining.einsum, dtypes.promoted, variadic="operands"),
    "dot_product_attention": Op("query, key, value", combining.attention, role="attention"),

    # Reductions
    "max min": Op(_REDUCE, arranging.reduce),
    "sum prod": Op(_REDUCE, arranging.reduce, dtypes.summed),
    "mean std var median logsumexp": Op(_REDUCE, arranging.reduce, dtypes.floating),
    "average": Op("x, axis=None, weights=None", arranging.reduce, dtypes.floating),
    "norm": Op("x, ord=None, axis=None, keepdims=False", arranging.reduce, dtypes.floating),
    "all any": Op(_REDUCE, arranging.reduce, _BOOL),
    "argmax argmin count_nonzero": Op(_REDUCE, arranging.reduce, _INDEX),
    "complex_parts": Op("x", arranging.fourier, several=True),
    "moments": Op("x, axis, keepdims=False", arranging.moments, several=True),
    "cumsum cumprod": Op("x, axis=None, dtype=None", arranging.accumulate, dtypes.summed),
    "diff": Op("x, n=1, axis=-1", arranging.diff),

    # Rearranging
    "reshape": Op("x, newshape", arranging.reshape, role="reshape"),
    "ravel": Op("x", arranging.ravel, role="reshape"),
    "batch_flatten": Op("x", arranging.batch_flatten, role="reshape"),
    "expand_dims": Op("x, axis", arranging.expand_dims, role="reshape"),
    "squeeze": Op("x, axis=None", arranging.squeeze, role="reshape"),
    "transpose": Op("x, axes=None", arranging.transpose, role="reshape"),
    "swapaxes": Op("x, axis1, axis2", arranging.swapaxes, role="reshape"),
    "moveaxis": Op("x, source, destination", arranging.moveaxis, role="reshape"),
    "broadcast_to random_crop": Op("x, shape", creating.sized),
    "tile": Op("x, repeats", arranging.tile),
    "repeat": Op("x, repeats, axis=None", arranging.repeat),
    "repeat_vector": Op("x, n", arranging.repeat_vector),
    "pad": Op("x, pad_width", arranging.pad),
    "split": Op("x, indices_or_sections, axis=0, by_size=False", arranging.split, several=True),
    "unstack": Op("x, num=None, axis=0", arranging.unstack, several=True),

    # Picking
    "get_item": Op("x, key", indexing.get_item),
    "take": Op("x, indices, axis=None, batch_dims=0", indexing.take),
    "take_along_axis": Op("x, indices, axis=None", indexing.take_along_axis),
    "gather_nd": Op("x, indices, batch_dims=0", indexing.gather_nd),
    "boolean_mask": Op("x, mask, axis=None", indexing.boolean_mask),
    "slice": Op("x, start_indices, shape", indexing.slice_of),
    "top_k": Op("x, k", indexing.top_k, _ANY, several=True),
    "one_hot": Op("x, num_classes, axis=-1, dtype=None", indexing.one_hot, _FLOAT),
    "scatter": Op("indices, values, shape", creating.sized, _ANY),
    "segment_sum segment_max": Op("x, segment_ids, num_segments=None", indexing.segments),

    # Making
    "zeros ones empty": Op("shape, dtype=None", creating.sized, _FLOAT),
    "full": Op("shape, fill_value, dtype=None", creating.sized, _ANY),
    "zeros_like ones_like empty_like": Op("x, dtype=None"),
    "full_like": Op("x, fill_value, dtype=None"),
    "constant": Op("x, dtype=None, shape=None", creating.constant),
    "eye tri": Op("N, M=None, k=0, dtype=None", creating.eye, _FLOAT),
    "arange": Op("start, stop=..., step=None, dtype=None", creating.arange, dtypes.counted),
    "linspace": Op(
        "start, stop, num=50, endpoint=True, retstep=False, dtype=None", creating.linspace, _FLOAT
    ),
    "meshgrid": Op(
        "xs, indexing='xy'", creating.meshgrid, dtypes.promoted, several=True, variadic="xs"
    ),
    "normal truncated_normal": Op("shape, mean=0, stddev=1, dtype=None", creating.sized, _FLOAT),
    "uniform": Op("shape, minval=0, maxval=1, dtype=None", creating.sized, _FLOAT),
    "randint": Op("shape, minval, maxval, dtype=None", creating.sized, _INDEX),
    "beta binomial gamma": Op("shape", creating.sized, _ANY),
    "categorical": Op("x, num_samples, dtype=None", creating.categorical, _INDEX),

    # Grids
    "conv": Op(f"x, kernel, {_WINDOW}", spatial.conv),
    "depthwise_conv": Op(f"x, kernel, {_WINDOW}", spatial.depthwise_conv),
    "separable_conv": Op(f"x, kernel, pointwise_kernel, {_WINDOW}", spatial.separable_conv),
    "conv_transpose": Op(
        "x, kernel, strides=1, padding='valid', output_padding=None, data_format=None, "
        "dilation_rate=1",
        spatial.conv_transpose,
    ),
    "conv_transpose_to": Op("x, kernel, shape", creating.sized),
    "max_pool average_pool": Op(_POOL, spatial.pool, role="pooling"),
    "adaptive_max_pool adaptive_average_pool":
        Op("x, output_size, data_format=None", spatial.adaptive_pool, role="pooling"),
    "extract_patches": Op(
        "x, size, strides=None, dilation_rate=1, padding='valid', data_format=None",
        spatial.extract_patches,
    ),
    "resize": Op(
        "x, size, interpolation=None, antialias=False, crop_to_aspect_ratio=False, "
        "pad_to_aspect_ratio=False, fill_mode=None, fill_value=0, data_format=None",
        spatial.resize, dtypes.floating,
    ),
    "resize_with_pad": Op("x, target_height, target_width", spatial.to_target, dtypes.floating),
    "crop_to_bounding_box pad_to_bounding_box":
        Op("x, offset_height, offset_width, target_height, target_width", spatial.to_target),
    "resize_images": Op("x, height_factor, width_factor, data_format", spatial.enlarge),
    "rgb_to_grayscale": Op("x, data_format=None", spatial.with_channels(1)),
    "grayscale_to_rgb": Op("x", spatial.with_channels(3)),
    "depth_to_space": Op("x, block_size, data_format=None", spatial.depth_to_space, role="reshape"),
    "space_to_depth": Op("x, block_size, data_format=None", spatial.space_to_depth, role="reshape"),
    "temporal_padding": Op("x, padding=(1, 1)", spatial.temporal_padding),

    # Losses
    "binary_crossentropy": Op("target, output", lambda given: given.shape("output"), _ANY),
    "categorical_crossentropy sparse_categorical_crossentropy":
        Op("target, output, from_logits=False, axis=-1", combining.crossentropy, _ANY),
    "ctc_batch_cost": Op("y_true, y_pred", combining.ctc_batch_cost, _ANY),
    "loss_per_sample": Op("y_true, y_pred", combining.loss_per_sample, _ANY),

    # One tensor comes out, of a shape that is not worked out.
    "diag diagonal trace det solve kron cross vdot quantile rot90 rearrange multi_hot bincount "
    "searchsorted digitize select extract_sequences fold unfold ctc_loss in_top_k psnr ssim "
    "crop_images pad_images map_coordinates sequence_mask strided_slice crop_and_resize "
    "central_crop sobel_edges matvec diag_part spatial_2d_padding spatial_3d_padding":
        Op("x", _unknown, _ANY),
}
# fmt: on

OPS = {name: op for names, op in _ROWS.items() for name in names.split()}
