"""EinsumDense: a dense layer whose axes are given by an equation."""

import re

from kerlint.layers import cost_kernels as kernels
from kerlint.layers.cost import Sizes, Stage
from kerlint.layers.families.arguments import listed
from kerlint.layers.families.base import INITIALIZERS, LORA, KerasLayer, check_plain_kernel, weight
from kerlint.layers.families.checks import of_rank
from kerlint.layers.registry import register
from kerlint.layers.spec import Untraceable
from kerlint.model.nodes import Call, Weight
from kerlint.model.records import dataclass
from kerlint.model.shape import Dim, Shape, as_dim
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

_EQUATION = re.compile(r"(\.\.\.)?([a-zA-Z]+)(\.\.\.)?,([a-zA-Z]+)->(?:\.\.\.)?([a-zA-Z]+)\.*")


@dataclass(frozen=True)
class _Solution:
    sizes: dict[str, Dim]  # by letter
    kernel: str
    output: str
    before: Shape  # the axes that an ellipsis stands for
    after: Shape


def _solve(call: Call, shape: Shape) -> _Solution:
    equation = call.config.get("equation")
    match = _EQUATION.fullmatch(equation) if isinstance(equation, str) else None
    if match is None or isinstance(call.config.get("output_shape"), Unknown):
        raise Untraceable("the equation or the output shape of EinsumDense is not known")
    left, given, right, kernel, output = match.groups()
    of_rank(shape, len(given), or_more=bool(left or right))
    start = len(shape) - len(given) if left else 0
    declared = [as_dim(dim) for dim in listed(call.config.get("output_shape"))]
    sizes = dict(zip(given, shape[start:], strict=False))
    sizes.update(zip(output if left else output[1:], declared, strict=False))
    return _Solution(sizes, kernel, output, shape[:start], shape[start + len(given) :])


@register
class EinsumDense(KerasLayer):
    signature = (
        f"equation, output_shape, activation=None, bias_axes=None, {INITIALIZERS}, "
        "kernel_regularizer=None, bias_regularizer=None, kernel_constraint=None, "
        f"bias_constraint=None, {LORA}"
    )
    role = "affine"

    def shape_after(self, call: Call, shape: Maybe[Shape]) -> Maybe[Shape]:
        if isinstance(shape, Unknown):
            return UNKNOWN
        try:
            found = _solve(call, shape)
        except Untraceable:
            return UNKNOWN
        named = (found.sizes.get(letter, UNKNOWN) for letter in found.output)
        return (*found.before, *named, *found.after)

    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        check_plain_kernel(call.config)
        biased = "" if call.config.get("bias_axes") is None else call.config["bias_axes"]
        if isinstance(shape, Unknown) or not isinstance(biased, str):
            raise Untraceable("the axes of the weights are not known")
        found = _solve(call, shape)
        kernel = weight(call, "kernel", *(found.sizes.get(letter) for letter in found.kernel))
        first = next((i for i, letter in enumerate(found.output) if letter in biased), None)
        if first is None:
            return [kernel]
        dims = [found.sizes.get(each) if each in biased else 1 for each in found.output[first:]]
        return [kernel, weight(call, "bias", *dims, *[1] * len(found.after))]

    def costs(self, call: Call, sizes: Sizes) -> list[Stage]:
        return self.activated(call, sizes, kernels.dense(sizes))
