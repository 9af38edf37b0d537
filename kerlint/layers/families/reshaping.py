"""Layers that rearrange, repeat, pad or cut their input."""

from dataclasses import replace
from typing import ClassVar

from kerlint.layers.cost import COPY, Sizes, Stage
from kerlint.layers.families.arguments import (
    Config,
    axis_size,
    per_axis,
    plus,
    size,
    sizes,
    times,
    whole,
)
from kerlint.layers.families.base import KerasLayer, View
from kerlint.layers.families.checks import of_rank
from kerlint.layers.families.spatial import Grid, Spatial
from kerlint.layers.registry import register, variant
from kerlint.layers.spec import Refused
from kerlint.model.nodes import Call
from kerlint.model.shape import Dim, Shape, as_shape
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown
from kerlint.model.wording import format_shape


def _values_in_sample(shape: Maybe[Shape]) -> Dim:
    return UNKNOWN if isinstance(shape, Unknown) else times(*shape[1:])


@register
class Flatten(View):
    signature = "data_format=None"

    def shape_after(self, call: Call, shape: Maybe[Shape]) -> Maybe[Shape]:
        return (of_rank(shape, 1, or_more=True)[0], _values_in_sample(shape))


@register
class Reshape(View):
    signature = "target_shape"

    def shape_after(self, call: Call, shape: Maybe[Shape]) -> Maybe[Shape]:
        target = as_shape(call.config.get("target_shape"))
        if isinstance(target, Unknown):
            return UNKNOWN
        if target.count(-1) > 1:
            raise Refused("argument", f"can work out only one -1, and gets {format_shape(target)}")
        target = tuple(UNKNOWN if isinstance(d, int) and d < -1 else d for d in target)
        found, wanted = _values_in_sample(shape), times(*(dim for dim in target if dim != -1))
        free: Dim = None if None in (found, wanted) else UNKNOWN
        if isinstance(found, int) and isinstance(wanted, int):
            free = found // wanted if wanted and -1 in target else 1
            if free * wanted != found:
                need = f"a multiple of {wanted:,}" if -1 in target else f"{wanted:,}"
                detail = (
                    f"needs {need} values a sample for {format_shape(target)}, "
                    f"and gets {found:,} in {format_shape(shape)}"
                )
                raise Refused("reshape", detail, found=found, wanted=wanted)
        return (axis_size(shape, 0), *(free if dim == -1 else dim for dim in target))


@register
class Permute(KerasLayer):
    signature = "dims"
    role = "reshape"
    keeps_integers = True
    cost = COPY

    def shape_after(self, call: Call, shape: Maybe[Shape]) -> Maybe[Shape]:
        dims = as_shape(call.config.get("dims"))
        if isinstance(dims, Unknown):
            return UNKNOWN
        order = [dim for dim in dims if isinstance(dim, int)]
        if len(order) < len(dims):
            return (axis_size(shape, 0), *[UNKNOWN] * len(dims))
        if sorted(order) != list(range(1, len(order) + 1)):
            detail = f"needs each axis from 1 to {len(order)} once, and gets {format_shape(dims)}"
            raise Refused("argument", detail)
        known = of_rank(shape, len(order) + 1)
        return tuple(known[axis] for axis in (0, *order))


@register
class RepeatVector(KerasLayer):
    signature = "n"
    role = "reshape"
    cost = COPY

    def shape_after(self, call: Call, shape: Maybe[Shape]) -> Maybe[Shape]:
        batch, features = of_rank(shape, 2)
        return (batch, size(call.config, "n"), features)


class UpSampling(Spatial):
    renamed: ClassVar = {"length": "size"}
    role = "reshape"

    def transform(self, call: Call, grid: Grid) -> Shape:
        factors = sizes(call.config, "size", self.rank)
        return replace(grid, extent=tuple(map(times, grid.extent, factors))).shape

    def costs(self, call: Call, sizes: Sizes) -> list[Stage]:
        if call.config.get("interpolation", "nearest") != "nearest":
            return [Stage(keeps_input=True)]
        halfway = sizes.output.bytes / 2 if self.rank > 1 else 0  # it repeats one axis at a time
        return [replace(COPY, forward=halfway, backward=max(halfway - sizes.input.bytes, 0))]


def _margins(config: Config, key: str, rank: int) -> list[Dim]:
    """For each spatial axis, the sum of what is added or cut at its two ends."""
    given = config.get(key)
    if rank == 2 and isinstance(given, (list, tuple)) and len(given) == 4:
        return [UNKNOWN] * rank  # Keras 1 took all four ends in a row
    ends = [given] if rank == 1 else per_axis(config, key, rank)
    return [plus(*(whole(end, least=0) for end in per_axis({key: e}, key, 2))) for e in ends]


class ZeroPadding(Spatial):
    role = "reshape"
    cost = COPY

    def transform(self, call: Call, grid: Grid) -> Shape:
        margins = _margins(call.config, "padding", self.rank)
        return replace(grid, extent=tuple(map(plus, grid.extent, margins))).shape


class Cropping(Spatial):
    role = "reshape"
    cost = COPY

    def transform(self, call: Call, grid: Grid) -> Shape:
        extent = []
        for index, cut in enumerate(_margins(call.config, "cropping", self.rank)):
            left = plus(grid.extent[index], times(cut, -1))
            if isinstance(left, int) and isinstance(cut, int) and left < 1:
                raise grid.collapse(index, cut + 1, f"a crop of {cut:,}")
            extent.append(left)
        return replace(grid, extent=tuple(extent)).shape


variant(UpSampling, "UpSampling1D", "size=2")
variant(UpSampling, "UpSampling2D", 'size=(2, 2), data_format=None, interpolation="nearest"')
variant(UpSampling, "UpSampling3D", "size=(2, 2, 2), data_format=None")
variant(ZeroPadding, "ZeroPadding1D", "padding=1, data_format=None")
variant(ZeroPadding, "ZeroPadding2D", "padding=(1, 1), data_format=None")
variant(ZeroPadding, "ZeroPadding3D", "padding=((1, 1), (1, 1), (1, 1)), data_format=None")
variant(Cropping, "Cropping1D", "cropping=(1, 1)")
variant(Cropping, "Cropping2D", "cropping=((0, 0), (0, 0)), data_format=None")
variant(Cropping, "Cropping3D", "cropping=((1, 1), (1, 1), (1, 1)), data_format=None")
