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

# After the name of the successor comes what has to change in the call.
SUCCESSORS = {
    "keras.backend": _COMMON
    | {name: name for name in ("reshape", "transpose", "tile", "one_hot", "dot")}
    | {
        name: f"{name}, passing axis=-1 if there is none"
        for name in ("concatenate", "expand_dims", "argmax", "argmin")
    }
    | {"gather": "take, passing axis=0"},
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


def successor_of(path: str, keras: Target, calls: Sequence[ApiCall] = ()) -> str | None:
    """Its full name, and any change to the call; `None` if none takes the arguments of `calls`."""
    module, _, old = path.rpartition(".")
    successor = SUCCESSORS.get(_MODULES.get(module, module), {}).get(old, "")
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
