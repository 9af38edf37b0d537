"""The specs of functions on tensors: `keras.ops`, TensorFlow's, and the old backend's."""

from collections.abc import Mapping, Sequence
from functools import cache

from kerlint.layers.ops.spec import OpSpec
from kerlint.layers.ops.spellings import KEYWORDS, LOSS_FUNCTIONS, LOSS_MODULES, MODULES
from kerlint.layers.ops.table import OPS
from kerlint.layers.signature import bind, parameters
from kerlint.layers.spec import Spec


@cache
def op_spec(name: str) -> Spec | None:
    """The spec of an op, by the name in `Layer.type`."""
    return OpSpec(name, OPS[name]) if name in OPS else None


def resolve_op(
    path: str, positional: Sequence[object], keywords: Mapping[str, object], complete: bool = True
) -> tuple[str, dict[str, object]] | None:
    """The op behind a call of `path`, and its arguments under the op's own names.

    `path` is "keras.ops.sum", "keras.backend.sum", "keras.activations.relu", "keras.random.normal"
    or "tensorflow.reduce_sum". Python's operators come as "keras.ops.add" and so on, and indexing
    as "keras.ops.get_item". In a shape argument, `None` is an axis whose size is set at run time.
    """
    name, _, signature = _spelling(path).partition(": ")
    if name not in OPS:
        return None
    op = OPS[name]
    signature = signature or op.signature
    names = list(parameters(signature))
    if op.variadic:
        start = names.index(op.variadic)
        positional = [*positional[:start], list(positional[start:])]
    named = _renamed(keywords, names[len(positional) :])
    arguments = bind(signature, positional, named, complete)
    if len(positional) > len(names):  # they do not change the shape, but may hold tensors
        arguments["rest"] = list(positional[len(names) :])
    if path.startswith("tensorflow.") and arguments.get("axis", 0) is None:
        arguments["axis"] = parameters(signature).get("axis")  # there, None means the default
    return name, arguments


def _spelling(path: str) -> str:
    module, _, function = path.replace(".compat.v1", "").replace(".compat.v2", "").rpartition(".")
    if module in LOSS_MODULES:
        return LOSS_FUNCTIONS.get(function, "")
    return MODULES[module].get(function, function) if module in MODULES else ""


def _renamed(keywords: Mapping[str, object], unfilled: list[str]) -> dict[str, object]:
    free = [name for name in unfilled if name not in keywords]
    renamed = {}
    for keyword, value in keywords.items():
        ours = () if keyword in unfilled else KEYWORDS.get(keyword, ())
        name = next((name for name in ours if name in free), keyword)
        if name in free:
            free.remove(name)
        renamed[name] = value
    return renamed
