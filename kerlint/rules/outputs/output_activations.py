"""What the last steps of a model do to the values that it returns."""

from math import inf

from kerlint.model.graph import Graph
from kerlint.model.nodes import Call, Tensor
from kerlint.model.records import dataclass
from kerlint.model.shape import Dim
from kerlint.model.unknown import UNKNOWN, Unknown
from kerlint.rules.structure.flow import ELEMENTWISE, core, is_fixed, origin, upstream, width

# The values that each activation can give.
RANGES: dict[str, tuple[float, float]] = {
    **dict.fromkeys(("softmax", "sparsemax", "sigmoid", "hard_sigmoid"), (0, 1)),
    **dict.fromkeys(("tanh", "hard_tanh", "softsign"), (-1, 1)),
    **dict.fromkeys(("relu", "thresholded_relu", "softplus", "exponential"), (0, inf)),
    **dict.fromkeys(("linear", "leaky_relu", "prelu", "elu"), (-inf, inf)),
    **dict.fromkeys(("log_softmax", "log_sigmoid"), (-inf, 0)),
    **dict.fromkeys(("silu", "swish", "gelu", "mish"), (-0.31, inf)),
    "selu": (-1.76, inf),
    "relu6": (0, 6),
}
_STANDARDIZERS = ("BatchNormalization", "LayerNormalization", "GroupNormalization")


@dataclass(frozen=True)
class OutputActivation:
    call: Call  # the one that decides the range of the output
    activation: str | None  # None if it is not known

    @property
    def scores(self) -> Call:
        """The layer that sets the number of units, or failing that `call`."""
        maker = origin(self.call.output, ELEMENTWISE)
        return maker if maker and maker.role in ("affine", "recurrent") else self.call

    @property
    def gives_probabilities(self) -> bool:
        return RANGES.get(self.activation or "") == (0, 1)


def output_activation(graph: Graph, output: Tensor) -> OutputActivation | None:
    """Pooling and a linear Activation keep the range that they are given."""
    for call in upstream(output, ("reshape", "dropout", "pooling", "activation")):
        if call not in graph or call.failed:
            return None
        if call.role in ("reshape", "dropout", "pooling"):
            continue
        if (call.role, call.activation) != ("activation", "linear"):
            return OutputActivation(call, _activation(call))
    return None


def _activation(call: Call) -> str | None:
    if call.layer.type in _STANDARDIZERS:
        return "linear"
    if call.role not in ("affine", "activation", "recurrent"):
        return None
    config = core(call.layer).config
    # Constrained or fixed weights can keep a linear layer's output in any range.
    fixed = config.get("kernel_constraint") is not None or is_fixed(call.layer)
    if isinstance(call.activation, Unknown) or (fixed and call.activation == "linear"):
        return None
    return call.activation


def softmax_size(call: Call) -> Dim:
    """How many values a softmax shares its 1 among."""
    axis, shape = call.activation_axis, call.output.shape
    if call.activation not in ("softmax", "log_softmax") or not isinstance(axis, int):
        return UNKNOWN
    if isinstance(shape, Unknown):
        return width(call.output) if axis == -1 else UNKNOWN
    return shape[axis] if -len(shape) <= axis < len(shape) else UNKNOWN
