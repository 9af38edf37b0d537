"""What each activation function costs."""

from dataclasses import replace

from kerlint.layers.cost import IN_PLACE, MASK, Block, Stage, in_place
from kerlint.model.unknown import Maybe

_FROM_OUTPUT = replace(IN_PLACE, keeps_output=True)  # the derivative follows from the result

# In multiples of the output. The longer a function's formula, the more of its terms are kept.
_ROWS = {
    "relu relu6 sigmoid tanh exponential": _FROM_OUTPUT,
    "softmax log_softmax": replace(_FROM_OUTPUT, backward=1),
    "leaky_relu elu softplus softsign log_sigmoid hard_sigmoid sparse_sigmoid": in_place(True),
    "selu": in_place(True, backward=1 + MASK),
    "tanh_shrink glu": in_place(True, backward=1),
    "silu swish": in_place(True, forward=1, backward=2),
    "celu hard_tanh capped_relu squareplus": in_place(True, kept=1),
    "mish prelu": in_place(True, kept=1, backward=1),
    "gelu hard_silu hard_swish": in_place(True, kept=2),
    "hard_shrink threshold thresholded_relu": in_place(kept=MASK, forward=1),
    "soft_shrink": in_place(kept=2 * MASK, forward=2, backward=1),
    "sparse_plus": in_place(True, kept=2 * MASK, forward=1, backward=1),
    "sparsemax": in_place(True, kept=1 + MASK, forward=1, backward=1),
}
_STAGES = {name: stage for names, stage in _ROWS.items() for name in names.split()}
_UNPRICED = replace(IN_PLACE, guessed=True)


def activation_costs(name: Maybe[str], output: Block) -> list[Stage]:
    if name == "linear":
        return []
    return [(_STAGES.get(name, _UNPRICED) if isinstance(name, str) else _UNPRICED).times(output)]
