"""What the names in a message give away: the tensor's role, its layer and its batch."""

import re
from functools import cache

from kerlint.layers.builder import GraphBuilder
from kerlint.layers.registry import layer_specs
from kerlint.model.records import dataclass
from kerlint.oom.failure import Failure, TensorRole

_GRADIENT = re.compile(r"gradient_tape|\bgradients(?:_\d+)?/|_grad/|Backprop|Grad(?:V\d)?\b")
_OPTIMIZER = re.compile(
    r"(?i:(?:^|/)(?:n?adam(?:w|ax)?|rmsprop|sgd|ada(?:grad|delta|factor)|ftrl|lion|lamb)(?:_\d+)?/)"
    r"|\bResource(?:Sparse)?Apply"
)
_WEIGHT = re.compile(r"/Initializer/|/(?:\w*kernel|embeddings)(?:_\d+)?/|\bAssignVariableOp")
_RANDOM = re.compile(r"Random(?:Uniform|Normal|Standard)|TruncatedNormal|/random_uniform")
_DATA = re.compile(r"IteratorGetNext|_EagerConst|TensorSliceDataset")
_OF_A_WEIGHT = re.compile(r"BackpropFilter|UnsortedSegmentSum")
_FOLDING = re.compile(r"Tensordot|time_distributed|[Ee]ntropy|[Ll]oss|Reshape|while|TensorArray")
_LAYER_OP = re.compile(r"Conv\dD|convolution|depthwise|Relu|BiasAdd|MatMul|(?:Max|Avg)Pool|Fused")

# The layers that an op run eagerly may belong to, by the start of their class names.
_LAYERS_OF_OP = {
    "Conv": ("Conv", "SeparableConv"),
    "DepthwiseConv": ("DepthwiseConv", "SeparableConv"),
    "MatMul": ("Dense",),
    "MaxPool": ("MaxPool",),
    "AvgPool": ("AveragePool",),
    "FusedBatchNorm": ("BatchNorm",),
    "Concat": ("Concatenate",),
    "Resize": ("UpSampling", "Resizing"),
    "Cudnn": ("LSTM", "GRU", "Bidirectional"),
}


@dataclass(frozen=True)
class Clues:
    role: TensorRole | None
    names: tuple[str, ...]  # possible names of the layer and of those around it
    layer_name: str | None
    layer_type: str | None
    op_layers: tuple[str, ...]
    of_a_weight: bool  # the tensor has a weight's shape
    batch_size: int | None
    counts_from_one: bool  # as standalone Keras numbered its layers


def clues_in(failure: Failure) -> Clues:
    where = " ".join(filter(None, (failure.node, failure.op)))
    parts = (failure.node or "").split("/")
    role = _role(failure, where)
    name, layer_type = _layer(failure, parts)
    of_a_weight = role in ("weight", "optimizer") or bool(_OF_A_WEIGHT.search(where))
    # A matrix's gradient has the shape of either its input or its kernel.
    per_batch = role == "activation" or (role == "gradient" and len(failure.shape or ()) > 2)
    op = failure.op or parts[-1]
    return Clues(
        role,
        tuple(filter(None, (*parts[:-1], failure.layer_name))),
        name,
        layer_type,
        next((layers for start, layers in _LAYERS_OF_OP.items() if op.startswith(start)), ()),
        of_a_weight,
        _batch_size(failure, where) if per_batch and not of_a_weight else None,
        counts_from_one=len(parts) == 2 and parts[-1] == "convolution",
    )


def stem(name: str) -> str:
    """A default name without its number, or the two numbers that it gets in a traced graph."""
    return re.sub(r"(?:_\d+){1,2}$", "", name)


@cache
def _types_by_stem() -> dict[str, str]:
    types = {spec.type for spec in layer_specs().values()}
    return {GraphBuilder().fresh_name(each): each for each in types}


def _role(failure: Failure, where: str) -> TensorRole | None:
    if failure.kind in ("copy", "array", "graph"):
        return None if failure.passes_through("add_weight") else "data"
    if _GRADIENT.search(where) or failure.passes_through("gradient"):
        return "gradient"
    if _OPTIMIZER.search(where) or failure.passes_through(
        "add_slot", "add_variable_from_reference", "apply_gradients"
    ):
        return "optimizer"
    drops = "dropout" in f"{where} {failure.layer_type}".lower()
    if _WEIGHT.search(where) or failure.passes_through("add_weight"):
        return "weight"
    if _RANDOM.search(where) and not drops and len(failure.shape or ()) in (0, 2, 4, 5):
        return None if failure.layer_type or failure.passes_through("call") else "weight"
    if _DATA.search(where):
        return "data"
    ran_a_layer = failure.layer_type or _LAYER_OP.search(where)
    in_a_layer = any(stem(part) in _types_by_stem() for part in where.split("/")[:-1])
    return "activation" if (ran_a_layer or in_a_layer) and not _is_kernel(failure) else None


def _is_kernel(failure: Failure) -> bool:
    """A convolution on a GPU makes a copy of its kernel, as (out, in, height, width)."""
    shape = failure.shape or ()
    return len(shape) == 4 and shape[2] == shape[3] and shape[3] in (1, 3, 5)


def _layer(failure: Failure, parts: list[str]) -> tuple[str | None, str | None]:
    if failure.layer_type:
        return failure.layer_name, failure.layer_type
    for part in parts[:-1]:
        if stem(part) in _types_by_stem():
            return part, _types_by_stem()[stem(part)]
    if len(parts) > 1 and _LAYER_OP.match(parts[-1]) and parts[-2] != "Tensordot":
        return parts[-2], None
    return None, None


def _batch_size(failure: Failure, where: str) -> int | None:
    """The first axis, unless time may have been folded into it or put before it."""
    shape = failure.layer_input or failure.shape
    recurrent = re.search(r"(?i)lstm|gru|rnn|bidirectional", where) and len(shape or ()) > 2
    if not failure.layer_input and (recurrent or _FOLDING.search(where)):
        return None
    return shape[0] if shape and len(shape) > 1 else None
