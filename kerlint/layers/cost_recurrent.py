"""What recurrent layers cost: every step's gates wait for the backward pass."""

from collections.abc import Mapping
from dataclasses import replace

from kerlint.layers.cost import Block, Sizes, Stage, is_on
from kerlint.model.nodes import Call, Layer
from kerlint.model.records import dataclass


@dataclass(frozen=True)
class CellCost:
    """How many tensors of the size of its state a cell keeps at each step, its gates included."""

    gates: int
    kept: float
    compiled: float  # in a loop that XLA has compiled


SIMPLE_CELL, GRU_CELL, LSTM_CELL = CellCost(1, 1, 4), CellCost(3, 6, 10), CellCost(4, 7, 12)

_CUDNN_DEFAULTS: Mapping[str, object] = {
    "activation": "tanh",
    "recurrent_activation": "sigmoid",
    "unroll": False,
    "use_bias": True,
    "reset_after": True,
}
_CUDNN_RESERVE = 5  # states for each step, in an LSTM and in a GRU
_CUDNN_WORKSPACE = 3  # times the states and the inputs
_JAX_CUDNN_FACTOR = 4  # cuDNN states its needs in bytes, and JAX allocates that many floats


def suits_cudnn(layer: Layer) -> bool:
    """Whether Keras offers it to cuDNN. If so, on TensorFlow it turns XLA off for the model."""
    config = layer.config
    return (
        layer.type in ("LSTM", "GRU", "CuDNNLSTM", "CuDNNGRU")
        and config.get("use_cudnn") is not False
        and all(config.get(key, usual) == usual for key, usual in _CUDNN_DEFAULTS.items())
    )


def recurrent_costs(call: Call, sizes: Sizes, cell: CellCost) -> list[Stage]:
    """A copy with the steps first, and the loop. It costs as much without `return_sequences`."""
    sequence, output = sizes.input, sizes.output
    state = output.shape[2 - len(sequence.shape) :]
    states = Block((*sequence.shape[:2], *state), output.item)
    gates = states.resized(-1, states.shape[-1] * cell.gates)
    masked_inputs = int(sizes.training and is_on(call.config.get("dropout")))
    drops_state = sizes.training and is_on(call.config.get("recurrent_dropout"))
    kept, backward = cell.kept, float(output.bytes)
    if _runs_on_cudnn(call, sizes) and not drops_state:
        factor = _JAX_CUDNN_FACTOR if sizes.backend == "jax" else 1
        kept = factor * _CUDNN_RESERVE + 1
        backward = factor * _CUDNN_WORKSPACE * (states.bytes + sequence.bytes)
    elif sizes.compiled:
        kept = cell.compiled + (cell.gates + 1) * drops_state - (output == states)
        backward = 2 * gates.bytes if call.layer.type == "GRU" else 0
    elif drops_state:  # Keras then works the gates out one by one
        kept, masked_inputs = max(2 * kept - 1, 2), cell.gates * masked_inputs + 1
    loop = Stage(
        keeps_input=sizes.learns,
        inner=gates if sizes.taped else None,
        kept=max(kept - cell.gates, 0) * states.bytes + masked_inputs * sequence.bytes,
        forward=output.bytes,
        backward=backward,
        weights="together",
        certain=True,
    )
    time_major = Stage(size=sequence.bytes, backward=sequence.bytes)
    if sizes.compiled:
        return [replace(loop, forward=0)]
    return [time_major, loop]


def _runs_on_cudnn(call: Call, sizes: Sizes) -> bool:
    if sizes.cpu or not suits_cudnn(call.layer):
        return False
    return sizes.backend != "jax" or (call.layer.type == "LSTM" and not _is_masked(call))


def _is_masked(call: Call) -> bool:
    source = call.inputs[0].producer
    while source and source.inputs:
        if source.layer.type == "Masking" or source.config.get("mask_zero") is True:
            return True
        source = source.inputs[0].producer
    return False
