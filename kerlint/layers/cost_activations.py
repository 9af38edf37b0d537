"""What each activation function costs."""

from dataclasses import replace

from kerlint.layers.cost import IN_PLACE, MASK, Sizes, Stage, in_place
from kerlint.model.nodes import Call
from kerlint.model.unknown import Maybe

_FROM_OUTPUT = replace(IN_PLACE, keeps_output=True)  # the derivative follows from the result

# In multiples of the output. The longer a function's formula, the more of its terms are kept.
_ROWS = {
    "relu relu6 sigmoid tanh exponential": _FROM_OUTPUT,
    "softmax log_softmax": replace(_FROM_OUTPUT, backward=1),
    "leaky_relu elu softplus softsign log_sigmoid hard_sigmoid sparse_sigmoid": in_place(True),
    "selu": in_place(True, backward=1 + MASK, residual=1),
    "tanh_shrink glu": in_place(True, backward=1),
    "silu swish": in_place(True, forward=1, backward=2),
    "celu hard_tanh capped_relu squareplus": in_place(True, kept=1),
    "prelu": in_place(True, kept=1, backward=1),
    "mish": in_place(True, kept=1, backward=1, residual=1),
    "hard_silu hard_swish": in_place(True, kept=2),
    "gelu": in_place(True, kept=2, residual=1),
    "hard_shrink threshold thresholded_relu": in_place(kept=MASK, forward=1),
    "soft_shrink": in_place(kept=2 * MASK, forward=2, backward=1),
    "sparse_plus": in_place(True, kept=2 * MASK, forward=1, backward=1),
    "sparsemax": in_place(True, kept=1 + MASK, forward=1, backward=1),
}
_STAGES = {name: stage for names, stage in _ROWS.items() for name in names.split()}
_UNPRICED = replace(IN_PLACE, guessed=True)
_CHEAP = ("relu", "relu6", "leaky_relu", "prelu", "hard_sigmoid", "hard_silu", "hard_swish")
_MATRIX_PRODUCTS = ("Dense", "EinsumDense", "matmul", "einsum")


def activation_costs(call: Call, name: Maybe[str], sizes: Sizes) -> list[Stage]:
    if name == "linear":
        return []
    stage = _STAGES.get(name, _UNPRICED) if isinstance(name, str) else _UNPRICED
    if sizes.compiled_for_jax and name in ("relu", "relu6") and not _follows_matrix_product(call):
        stage = in_place(True)  # JAX takes its derivative from the input
    elif sizes.compiled and name == "gelu" and sizes.output.item < 4:
        stage = replace(stage, residual=2)
    readers = {reader for output in call.outputs for reader in output.consumers}
    if sizes.compiled and name not in _CHEAP and len(readers) > 1:
        stage = replace(stage, keeps_output=True)  # XLA does not repeat an exp for each reader
    return [stage.times(sizes.output)]


def _follows_matrix_product(call: Call) -> bool:
    """XLA fuses a relu into such a product, so that only one tensor is kept for the two."""
    source = call.inputs[0].producer if call.role == "activation" else call
    return source is not None and source.layer.type in _MATRIX_PRODUCTS
