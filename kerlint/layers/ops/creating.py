"""Shapes of ops that make a tensor from sizes."""

import math

from kerlint.layers.ops.arguments import OpArguments, known_shape, product, require, unsized
from kerlint.model.shape import Shape, as_dim
from kerlint.model.unknown import UNKNOWN, Maybe


def sized(given: OpArguments) -> Shape:
    return given.sizes("shape")


def constant(given: OpArguments) -> Shape:
    return given.sizes("shape") if given.is_given("shape") else given.shape()


def eye(given: OpArguments) -> Shape:
    require(given["batch_shape"] is None)
    rows = as_dim(given["N"])
    return (rows, rows if given["M"] is None else as_dim(given["M"]))


def arange(given: OpArguments) -> Shape:
    """`stop` is `...` when it is left out, since `None` is a size that is set at run time."""
    start, stop = (0, given["start"]) if given["stop"] is ... else (given["start"], given["stop"])
    step = 1 if given["step"] is None else given["step"]
    if not (
        isinstance(start, (int, float))
        and isinstance(stop, (int, float))
        and isinstance(step, (int, float))
    ):
        return (unsized(as_dim(start), as_dim(stop), as_dim(step)),)
    try:
        return (max(0, math.ceil((stop - start) / step)),)
    except (ArithmeticError, ValueError):
        return (UNKNOWN,)


def linspace(given: OpArguments) -> Shape:
    require(given.shape("start") == given.shape("stop") == () and not given.flag("retstep"))
    return (as_dim(given["num"]),)


def meshgrid(given: OpArguments) -> list[Maybe[Shape]]:
    vectors = given.operands("xs")

    def grid(given: OpArguments) -> Shape:
        sizes = [product(*known_shape(vector)) for vector in vectors]
        if given.text("indexing") == "xy":
            sizes[:2] = reversed(sizes[:2])
        return tuple(sizes)

    return [given.attempt(grid)] * len(vectors)


def categorical(given: OpArguments) -> Shape:
    return (*given.shape(min_rank=1)[:-1], as_dim(given["num_samples"]))
