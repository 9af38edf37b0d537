"""Layers that join a list of tensors into one."""

from collections.abc import Sequence

from kerlint.layers import cost_kernels as kernels
from kerlint.layers.cost import JOIN, SUM, Sizes, Stage
from kerlint.layers.families.arguments import axis_size, input_list, per_axis, plus
from kerlint.layers.families.base import KerasLayer
from kerlint.layers.families.checks import axes_in
from kerlint.layers.registry import register, variant
from kerlint.layers.spec import Refused
from kerlint.model.nodes import Call
from kerlint.model.shape import Dim, Shape, differ
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown
from kerlint.model.wording import format_shape


def mismatch(first: Shape, second: Shape, axis: int | None) -> Refused:
    """`axis` counts from the front of the longer shape; `None` when it is the ranks that differ."""
    how = "in their number of axes" if axis is None else f"on axis {axis}"
    detail = f"gets {format_shape(first)} and {format_shape(second)}, which differ {how}"
    return Refused("merge", detail, shapes=(first, second), axis=axis)


def _known(shapes: Sequence[Maybe[Shape]]) -> list[Shape]:
    return [shape for shape in shapes if not isinstance(shape, Unknown)]


def _common_size(shapes: Sequence[Shape], axis: int, broadcasts: bool = False) -> int | None:
    """The size that the shapes which fix one must all have on an axis."""
    sized = [shape for shape in shapes if isinstance(shape[axis], int)]
    if broadcasts:
        sized = [shape for shape in sized if shape[axis] != 1]
    for other in sized[1:]:
        if other[axis] != sized[0][axis]:
            raise mismatch(sized[0], other, axis % max(len(sized[0]), len(other)))
    size = sized[0][axis] if sized else None
    return size if isinstance(size, int) else None


def _exactly_two(shapes: Sequence[Maybe[Shape]]) -> None:
    if len(shapes) != 2:
        raise Refused("argument", f"needs exactly 2 inputs, and gets {len(shapes)}")


class Merge(KerasLayer):
    role = "merge"


class Elementwise(Merge):
    """Broadcasts as NumPy does, except that the batch axes stay in line."""

    cost = SUM

    def output_shapes(self, call: Call) -> list[Maybe[Shape]]:
        given = input_list(call)
        shapes = [shape for shape in _known(given) if shape]
        rank = max(map(len, shapes), default=0)
        sample = [self._axis([s for s in shapes if len(s) > -a], a) for a in range(1 - rank, 0)]
        batch: Dim = _common_size(shapes, 0)
        if len(shapes) < len(given):
            return [UNKNOWN]
        if batch in (None, 1) and any(shape[0] != batch for shape in shapes):
            batch = None if any(shape[0] is None for shape in shapes) else UNKNOWN
        return [(batch, *sample)]

    def _axis(self, shapes: list[Shape], axis: int) -> Dim:
        size = _common_size(shapes, axis, broadcasts=True)
        dims = [shape[axis] for shape in shapes]
        if None in dims:
            return None
        if size is None:
            return 1 if all(dim == 1 for dim in dims) else UNKNOWN
        return size


@register
class Subtract(Elementwise):
    def output_shapes(self, call: Call) -> list[Maybe[Shape]]:
        _exactly_two(input_list(call))
        return super().output_shapes(call)


variant(Elementwise, "Add")
variant(Elementwise, "Average")
variant(Elementwise, "Multiply", cost=kernels.PRODUCT)
variant(Elementwise, "Maximum", cost=kernels.CHOICE)
variant(Elementwise, "Minimum", cost=kernels.CHOICE)


@register
class Concatenate(Merge):
    signature = "axis=-1"
    cost = JOIN

    def output_shapes(self, call: Call) -> list[Maybe[Shape]]:
        given = input_list(call)
        shapes = _known(given)
        if not shapes:
            return [UNKNOWN]
        first = shapes[0]
        for other in shapes:
            if len(other) != len(first):
                raise mismatch(first, other, None)
        joined = axes_in(first, [call.config.get("axis")])
        if isinstance(joined, Unknown):
            return [(UNKNOWN,) * len(first)]
        result: list[Dim] = []
        for axis, dim in enumerate(first):
            if axis in joined:
                result.append(plus(*(axis_size(shape, axis) for shape in given)))
            else:
                size = _common_size(shapes, axis)
                told = size is not None or any(shape[axis] is None for shape in shapes)
                result.append(size if isinstance(dim, Unknown) and told else dim)
        return [tuple(result)]


@register
class Dot(Merge):
    signature = "axes, normalize=False"

    def output_shapes(self, call: Call) -> list[Maybe[Shape]]:
        given = input_list(call)
        _exactly_two(given)
        first, second = given
        if isinstance(first, Unknown) or isinstance(second, Unknown):
            return [UNKNOWN]
        left, right = (
            axes_in(shape, [axis])
            for shape, axis in zip((first, second), per_axis(call.config, "axes", 2), strict=True)
        )
        if isinstance(left, Unknown) or isinstance(right, Unknown) or 0 in (*left, *right):
            return [UNKNOWN]
        (i,), (j,) = left, right
        if differ(first[i], second[j]):
            detail = (
                f"multiplies {first[i]:,} values on axis {i} of {format_shape(first)} "
                f"with {second[j]:,} on axis {j} of {format_shape(second)}"
            )
            raise Refused("merge", detail, shapes=(first, second), axis=i)
        result = (*first[:i], *first[i + 1 :], *second[1:j], *second[j + 1 :])
        return [result if len(result) > 1 else (*result, 1)]

    def costs(self, call: Call, sizes: Sizes) -> list[Stage]:
        unit_vectors = sum(block.bytes for block in sizes.inputs)
        kept = unit_vectors if call.config.get("normalize") is True else 0
        return [Stage(keeps_input=True, bilinear=True, kept=kept, backward=sizes.input.bytes)]
