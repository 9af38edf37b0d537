"""What it costs that `TimeDistributed` runs its layer on one slice after another.

In TensorFlow each slice's gradient is as large as the whole input, and they wait to be added up.
"""

from collections.abc import Iterator
from math import prod

from kerlint.layers.cost import Block, Stage
from kerlint.model.nodes import Tensor
from kerlint.model.shape import element_count
from kerlint.model.unknown import UNKNOWN, Unknown

# From this size of graph, TensorFlow on a CPU adds up its largest sum term by term.
_CROWDED = 0.8 * 256 * 2**20
_RUNNING_SUM = 2  # the sum so far, and the zeros that it starts from
_LEAD = 1 / 5  # the share of the terms that get ahead of such a sum


def slicing(source: Tensor, block: Block, cpu: bool) -> Stage:
    """The copy with the steps first. A run of wrappers shares one."""
    steps = block.shape[1] if len(block.shape) > 1 else 1
    # Only the largest sum is rewritten, and of equal ones the first.
    largest = all(count < prod(block.shape[1:]) for count in _sliced_earlier(source))
    waiting = waiting_terms(steps, block.bytes) if largest else steps
    return Stage(
        result="same" if _is_wrapped(source) else "new",
        size=block.bytes,
        backward=(waiting - 1) * block.bytes * cpu,
        fusible=True,
    )


def waiting_terms(steps: int, size: int) -> float:
    """How many gradients of this size exist at one time, when each step makes one."""
    return steps if (steps + 3) * size < _CROWDED else min(_RUNNING_SUM + steps * _LEAD, steps)


def _is_wrapped(tensor: Tensor) -> bool:
    return tensor.producer is not None and tensor.producer.layer.type == "TimeDistributed"


def _sliced_earlier(tensor: Tensor) -> Iterator[int]:
    """The elements a sample in the inputs of earlier wrappers, but for the model's own input."""
    while tensor.producer and tensor.producer.inputs:
        wrapped, tensor = _is_wrapped(tensor), tensor.producer.inputs[0]
        count = element_count(UNKNOWN if isinstance(tensor.shape, Unknown) else tensor.shape[1:])
        if wrapped and tensor.producer and isinstance(count, int):
            yield count
