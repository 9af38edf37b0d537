"""The functions of Keras 3 that compute what one of TensorFlow or of the old backend does."""

from collections.abc import Sequence

from kerlint.model.events.api import ApiCall
from kerlint.model.target import Target
from kerlint.rules.api import tables

# Under one name and with the same leading arguments, wherever they exist.
_ALIKE = """
abs sign square sqrt rsqrt exp expm1 log log1p sin cos tan sinh cosh tanh erf floor ceil round
negative reciprocal sigmoid softplus softsign relu relu6 elu selu silu swish softmax
log_softmax add subtract multiply divide maximum minimum equal not_equal greater greater_equal less
less_equal logical_and logical_or logical_not where cast shape stack unstack squeeze zeros_like
ones_like stop_gradient einsum tensordot slice broadcast_to roll zeros ones clip logsumexp
mean sum prod max min std var any all binary_crossentropy categorical_crossentropy
sparse_categorical_crossentropy
"""
_RENAMED = """
reduce_mean:mean reduce_sum:sum reduce_prod:prod reduce_max:max reduce_min:min reduce_std:std
reduce_variance:var reduce_any:any reduce_all:all reduce_logsumexp:logsumexp pow:power identity:copy
concat:concatenate permute_dimensions:transpose repeat_elements:repeat random_normal:normal
random_uniform:uniform
"""
_COMMON = {name: name for name in _ALIKE.split()} | dict(
    pair.split(":") for pair in _RENAMED.split()
)

_LAST_AXIS = ("concatenate", "expand_dims", "argmax", "argmin")

# After the name of the successor comes what has to change in the call.
SUCCESSORS = {
    "keras.backend": _COMMON
    | {name: name for name in ("reshape", "transpose", "tile", "one_hot", "dot")}
    | {name: f"{name}, passing axis=-1 if there is none" for name in _LAST_AXIS}
    | {"gather": "take, passing axis=0", "flatten": "ravel", "ndim": "ndim"},
    "tensorflow": _COMMON
    | {name: name for name in ("expand_dims", "repeat", "top_k")}
    | {name: f"{name}, passing axis=0 if there is none" for name in ("argmax", "argmin", "cumsum")}
    | {
        "gather": "take, passing axis=0 if there is none",
        "reshape": "reshape, with the shape by position",
        "transpose": "transpose, with perm by position",
        "clip_by_value": "clip, with the limits by position",
        "tile": "tile, with the multiples by position",
        "pad": "pad, with the paddings by position and the mode in lower case",
        "one_hot": "one_hot, with the depth by position",
        "matmul": "matmul, after any transposing",
        "split": "split, which takes a count, or indices in place of sizes",
        "gelu": "gelu, passing approximate=False",
        "leaky_relu": "leaky_relu, with alpha by position",
    },
    "tensorflow.image": {"resize": "resize"},
}
_MODULES = dict.fromkeys(("tensorflow.math", "tensorflow.nn"), "tensorflow")
_HOMES = ("keras.ops", "keras.activations", "keras.ops.image", "keras.random")

# What a call has to be given, or to give up, for the successor to compute the same.
OLD_DEFAULTS: dict[tuple[str, str], dict[str, object]] = {
    **{("keras.backend", name): {"axis": -1} for name in _LAST_AXIS},
    **{("tensorflow", name): {"axis": 0} for name in ("argmax", "argmin", "cumsum", "gather")},
    ("keras.backend", "gather"): {"axis": 0},
    ("tensorflow", "gelu"): {"approximate": False},
}
RENAMED_KEYWORDS = {
    old: tuple(new.split("|"))
    for old, _, new in (
        pair.partition(":")
        for pair in """
        input:x input_tensor:x tensor:x features:x logits:x values:xs|x tensors:xs depth:num_classes
        perm:axes pattern:axes shape:newshape min_value:x_min max_value:x_max clip_value_min:x_min
        clip_value_max:x_max multiples:repeats n:repeats rep:repeats paddings:pad_width
        alpha:negative_slope
        """.split()  # noqa: SIM905
    )
}
# How many leading parameters agree, where later ones do not.
LEADING_ALIKE = {
    **dict.fromkeys(("round", "silu", "swish"), 1),
    **dict.fromkeys(("argmax", "argmin", "cumsum", "gather", "one_hot", "pad", "resize"), 2),
    **dict.fromkeys(("random_normal", "random_uniform"), 4),
}
# Where the old one gave a variable or a tensor, the successor gives a tensor or a tuple.
GIVE_OTHER_TYPES = ("zeros", "ones", "shape", "top_k")
# What `tensorflow.keras.backend` still has, less what fails there on the variables of Keras 3.
KEPT_BY_TENSORFLOW = frozenset(
    """
    abs all any arange argmax argmin batch_dot batch_flatten batch_get_value binary_crossentropy
    cast cast_to_floatx categorical_crossentropy clip concatenate constant cos count_params
    ctc_batch_cost cumprod cumsum elu equal eval exp expand_dims flatten gather get_value
    greater greater_equal hard_sigmoid in_top_k int_shape l2_normalize less less_equal log max
    maximum mean min minimum not_equal one_hot ones_like permute_dimensions pow prod random_normal
    random_uniform relu repeat repeat_elements reshape reverse round shape sigmoid sign sin softmax
    softplus softsign sparse_categorical_crossentropy sqrt square squeeze stack std stop_gradient
    sum switch tanh tile transpose truncated_normal var zeros_like
    """.split()  # noqa: SIM905
)


def split(path: str) -> tuple[str, str]:
    """The key of its module in `SUCCESSORS`, and its name."""
    module, _, name = path.rpartition(".")
    return _MODULES.get(module, module), name


def successor_of(path: str, keras: Target, calls: Sequence[ApiCall] = ()) -> str | None:
    """Its full name, and any change to the call; `None` if none takes the arguments of `calls`."""
    module, old = split(path)
    successor = SUCCESSORS.get(module, {}).get(old, "")
    name = successor.partition(",")[0]
    for home in (each for each in _HOMES if tables.may_have(keras, "keras", each, name)):
        signature = tables.signature3(f"{home}.{name}", keras)  # none if it takes any keyword
        if signature is None or all(_takes(signature, call) for call in calls):
            return f"{home}.{successor}"
    return None


def _takes(signature: tables.Signature, call: ApiCall) -> bool:
    count = len(call.positional)
    free = {*signature.positional[count:], *signature.keywords}
    return (count <= len(signature.positional) or signature.variadic) and free >= set(call.keywords)
