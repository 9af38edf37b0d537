"""What the libraries call each op and its parameters.

A function that is named like an op is that op, unless a table here says otherwise. An entry is
the op's name, then the function's own signature in the op's terms if that differs.
"""

_ANYWHERE = {
    "abs": "absolute",
    "amax reduce_max": "max",
    "amin reduce_min": "min",
    "reduce_sum": "sum",
    "reduce_prod": "prod",
    "reduce_mean": "mean",
    "reduce_std": "std",
    "reduce_variance": "var",
    "reduce_logsumexp": "logsumexp",
    "reduce_all": "all",
    "reduce_any": "any",
    "true_divide truediv realdiv div": "divide",
    "floordiv": "floor_divide",
    "floormod fmod": "mod",
    "pow": "power",
    "mul scalar_mul multiply_no_nan": "multiply",
    "sub": "subtract",
    "fmax": "maximum",
    "fmin": "minimum",
    "swish": "silu",
    "hard_swish": "hard_silu",
    "asin": "arcsin",
    "acos": "arccos",
    "atan": "arctan",
    "atan2": "arctan2",
    "asinh": "arcsinh",
    "acosh": "arccosh",
    "atanh": "arctanh",
    "conj": "conjugate",
    "rint": "round",
    "is_nan": "isnan",
    "is_inf": "isinf",
    "is_finite": "isfinite",
    "bitwise_not invert": "bitwise_invert",
    "bitwise_left_shift": "left_shift",
    "bitwise_right_shift": "right_shift",
    "clip_by_value clip_by_norm": "clip",
    "reverse": "flip",
    "l2_normalize per_image_standardization": "normalize",
    "lrn": "local_response_normalization",
    "array": "convert_to_tensor",
    "random_normal": "normal",
    "random_uniform": "uniform",
    "random_binomial random_bernoulli": "binomial",
    "random_shuffle": "shuffle",
    "to_float cast_to_floatx": "cast: x, dtype='float32'",
    "to_int32": "cast: x, dtype='int32'",
    "affine_transform perspective_transform elastic_transform gaussian_blur rgb_to_hsv hsv_to_rgb "
    "rgb_to_yuv yuv_to_rgb flip_left_right flip_up_down random_flip_left_right random_flip_up_down "
    "random_brightness random_contrast random_hue random_saturation adjust_brightness "
    "adjust_contrast adjust_hue adjust_saturation adjust_gamma": "adjust_image",
}

_KERAS = {"identity": "eye: N, dtype=None", "fft fft2 ifft2": "complex_parts"}

_BACKEND = {
    "identity": "copy",
    "flatten": "ravel",
    "permute_dimensions": "transpose",
    "concatenate": "concatenate: xs, axis=-1",
    "expand_dims": "expand_dims: x, axis=-1",
    "argmax": "argmax: x, axis=-1, dtype='int64'",
    "argmin": "argmin: x, axis=-1, dtype='int64'",
    "cumsum": "cumsum: x, axis=0",
    "cumprod": "cumprod: x, axis=0",
    "gather": "take: x, indices, axis=0",
    "repeat": "repeat_vector",
    "repeat_elements": "repeat",
    "eye": "eye: N, dtype=None",
    "variable": "convert_to_tensor",
    "switch": "where",
    "conv1d conv2d conv3d": "conv",
    "depthwise_conv2d": "depthwise_conv",
    "separable_conv2d": "separable_conv",
    "pool2d pool3d": "max_pool: x, pool_size, strides=1, padding='valid', data_format=None",
}

_TENSORFLOW = {
    "identity ensure_shape check_numerics": "copy",
    "concat": "concatenate: xs, axis",
    "accumulate_n": "add_n",
    "split": "split: x, indices_or_sections, axis=0, num=None, name=None, by_size=True",
    "argmax arg_max": "argmax: x, axis=0, dtype='int64'",
    "argmin arg_min": "argmin: x, axis=0, dtype='int64'",
    "count_nonzero": "count_nonzero: x, axis=None, keepdims=False, dtype='int64'",
    "cumsum": "cumsum: x, axis=0",
    "cumprod": "cumprod: x, axis=0",
    "moments": "moments: x, axis, shift=None, keepdims=False",
    "gather": "take: x, indices, validate_indices=None, axis=..., batch_dims=0",
    "embedding_lookup": "take: x, indices, max_norm=None, name=None, axis=0",
    "one_hot": "one_hot: x, num_classes, on_value=None, off_value=None, axis=None, dtype=None",
    "matrix_transpose": "swapaxes: x, name=None, conjugate=False, axis1=-2, axis2=-1",
    "top_k": "top_k: x, k=1",
    "range": "arange",
    "fill": "full: shape, fill_value",
    "eye": "eye: N, M=None, batch_shape=None, dtype=None",
    "linspace": "linspace: start, stop, num",
    "categorical": "categorical: x, num_samples, dtype='int64'",
    "scatter_nd": "scatter",
    "tensor_scatter_nd_update tensor_scatter_nd_add tensor_scatter_nd_sub": "scatter_update",
    "unsorted_segment_sum unsorted_segment_mean": "segment_sum",
    "matrix_band_part": "band_part",
    "conv1d conv2d conv3d convolution": "conv",
    "depthwise_conv2d": "depthwise_conv",
    "separable_conv2d": "separable_conv",
    "conv1d_transpose conv2d_transpose conv3d_transpose": "conv_transpose_to",
    "max_pool max_pool1d max_pool2d max_pool3d": "max_pool",
    "avg_pool avg_pool1d avg_pool2d avg_pool3d": "average_pool",
    "resize resize_images": "resize: x, size, interpolation=None, preserve_aspect_ratio=False",
    "resize_bilinear resize_nearest_neighbor resize_bicubic": "resize: x, size",
    "resize_with_crop_or_pad": "resize_with_pad",
    "sigmoid_cross_entropy_with_logits": "binary_crossentropy",
    "softmax_cross_entropy_with_logits softmax_cross_entropy_with_logits_v2": (
        "categorical_crossentropy: target, output, axis=-1"
    ),
    "sparse_softmax_cross_entropy_with_logits": "sparse_categorical_crossentropy: target, output",
    "l2_loss": "sum: x",
    "total_variation": "sum: x, name=None, axis=(-3, -2, -1)",
    "stateless_normal": "normal: shape, seed, mean=0, stddev=1, dtype=None",
    "stateless_uniform": "uniform: shape, seed, minval=0, maxval=1, dtype=None",
    "reverse_sequence": "flip",
    "gamma": "",  # has an op's name and another meaning
}

_TENSORFLOW_IMAGE = {"transpose": "swapaxes: x, name=None, axis1=-3, axis2=-2"}
_TENSORFLOW_LINALG = {"transpose": _TENSORFLOW["matrix_transpose"], "normalize": ""}

_LOSSES = {
    "mse MSE mae MAE mape MAPE msle MSLE kld KLD mean_squared_error mean_absolute_error "
    "mean_absolute_percentage_error mean_squared_logarithmic_error kl_divergence "
    "kullback_leibler_divergence hinge squared_hinge categorical_hinge huber log_cosh logcosh "
    "poisson": "loss_per_sample",
    "cosine_similarity": "loss_per_sample: y_true, y_pred, axis=-1",
    "binary_crossentropy": (
        "loss_per_sample: y_true, y_pred, from_logits=False, label_smoothing=0, axis=-1"
    ),
    "categorical_crossentropy": (
        "categorical_crossentropy: target, output, from_logits=False, label_smoothing=0, axis=-1"
    ),
    "sparse_categorical_crossentropy": (
        "sparse_categorical_crossentropy: "
        "target, output, from_logits=False, ignore_class=None, axis=-1"
    ),
}


def _spread(*tables: dict[str, str]) -> dict[str, str]:
    return {name: to for table in tables for names, to in table.items() for name in names.split()}


def _under(root: str, submodules: str, table: dict[str, str]) -> dict[str, dict[str, str]]:
    return dict.fromkeys([root, *(f"{root}.{name}" for name in submodules.split())], table)


LOSS_FUNCTIONS = _spread(_LOSSES)
LOSS_MODULES = ("keras.losses", "keras.metrics")

MODULES = {
    **_under("keras.ops", "nn numpy image linalg", _spread(_ANYWHERE, _KERAS)),
    **dict.fromkeys(("keras.activations", "keras.random"), _spread(_ANYWHERE)),
    "einops": dict.fromkeys(("rearrange", "reduce", "repeat"), "rearrange"),
    "keras.backend": _spread(_ANYWHERE, _BACKEND),
    **_under("tensorflow", "math nn random dtypes bitwise", _spread(_ANYWHERE, _TENSORFLOW)),
    "tensorflow.image": _spread(_ANYWHERE, _TENSORFLOW, _TENSORFLOW_IMAGE),
    "tensorflow.linalg": _spread(_ANYWHERE, _TENSORFLOW, _TENSORFLOW_LINALG),
}

# A keyword that the op does not have stands for the first of these that it has and lacks.
KEYWORDS = {
    name: tuple(ours.split())
    for name, ours in _spread(
        {
            "x a input inputs input_tensor tensor tensors t value values features params reference "
            "image images array data variable logits indices y_pred": "x xs x1 output",
            "y b": "x2",
            "labels y_true": "target",
            "dim dimension axes reduction_indices squeeze_dims": "axis",
            "keep_dims": "keepdims",
            "shape": "newshape",
            "dims": "shape",
            "perm pattern": "axes",
            "multiples n rep": "repeats",
            "paddings": "pad_width",
            "num_or_size_splits": "indices_or_sections",
            "begin start": "start_indices",
            "size": "shape N",
            "output_shape": "shape",
            "ids": "indices",
            "depth": "num_classes",
            "limit": "stop",
            "delta": "step",
            "num_rows": "N",
            "num_columns": "M",
            "output_type": "dtype",
            "alpha": "negative_slope",
            "equation": "subscripts",
            "filter filters depthwise_kernel depthwise_filter": "kernel",
            "pointwise_filter": "pointwise_kernel",
            "stride": "strides",
            "dilations rates rate": "dilation_rate",
            "ksize": "pool_size",
            "sizes": "size",
        }
    ).items()
}
