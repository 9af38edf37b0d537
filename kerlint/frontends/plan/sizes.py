"""Arithmetic on sizes. TensorFlow makes a tensor of `tf.shape(x)[0]`, and specs want a number."""

import operator
from collections.abc import Callable, Sequence

from kerlint.frontends.plan.parts import Port, leaves
from kerlint.model.nodes import Tensor
from kerlint.model.unknown import UNKNOWN, Unknown

_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "floordiv": operator.floordiv,
    "floor_div": operator.floordiv,
    "floor_divide": operator.floordiv,
}


def fold_sizes(path: str, arguments: Sequence[object], result: Port) -> list[object]:
    """The outputs of an op that works on sizes alone. Empty for any other op."""
    name = path.rpartition(".")[2]
    first, second, *_ = *arguments, None, None
    if name == "shape" and isinstance(first, Tensor):
        return [first.shape]
    if any(isinstance(leaf, Tensor) for leaf in leaves(arguments)):
        return []
    if name == "get_item":
        try:
            return [first[second]]  # type: ignore[index]
        except (TypeError, IndexError, KeyError, ValueError):
            return [UNKNOWN]
    if name == "unstack" and isinstance(first, tuple):
        return list(first)
    if name in _ARITHMETIC:
        if isinstance(first, int) and isinstance(second, int) and 0 < first * second < 2**63:
            return [_ARITHMETIC[name](first, second)]
        return [None if None in (first, second) else UNKNOWN]
    if name == "cast" or (not isinstance(result.shape, Unknown) and not result.shape):
        return [UNKNOWN]
    return []
