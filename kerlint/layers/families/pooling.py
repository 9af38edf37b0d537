"""Pooling: over a window, to a given size, or over everything."""

from dataclasses import replace
from typing import ClassVar

from kerlint.layers import cost_kernels as kernels
from kerlint.layers.cost import COPY, Sizes, Stage
from kerlint.layers.families.arguments import flag, sizes
from kerlint.layers.families.spatial import Grid, Spatial, padding_of
from kerlint.layers.registry import register
from kerlint.model.nodes import Call
from kerlint.model.shape import Shape
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

_WINDOW = 'strides=None, padding="valid", data_format=None, name=None'


class WindowPooling(Spatial):
    renamed: ClassVar = {"pool_length": "pool_size", "stride": "strides", "border_mode": "padding"}
    role = "pooling"

    def transform(self, call: Call, grid: Grid) -> Shape:
        config = call.config
        windows = sizes(config, "pool_size", self.rank)
        strides = windows if config.get("strides") is None else sizes(config, "strides", self.rank)
        return grid.slide(windows, strides, padding_of(config), "its window").shape


class MaxPooling(WindowPooling):
    def costs(self, call: Call, sizes: Sizes) -> list[Stage]:
        return [kernels.max_pooling(call, sizes)]


class AveragePooling(WindowPooling):
    """Keras 3 demands a `pool_size`; the default is Keras 2's."""

    cost = COPY


class GlobalPooling(Spatial):
    signature = "data_format=None, keepdims=False"
    role = "pooling"

    def shape_after(self, call: Call, shape: Maybe[Shape]) -> Maybe[Shape]:
        result = super().shape_after(call, shape)
        return UNKNOWN if isinstance(flag(call.config, "keepdims"), Unknown) else result

    def transform(self, call: Call, grid: Grid) -> Shape:
        kept = self.rank if flag(call.config, "keepdims") is True else 0
        return replace(grid, extent=(1,) * kept).shape


class GlobalMaxPooling(GlobalPooling):
    def costs(self, call: Call, sizes: Sizes) -> list[Stage]:
        return [kernels.extreme(sizes)]


class GlobalAveragePooling(GlobalPooling):
    call_signature = "inputs, mask=None"
    cost = COPY


class AdaptivePooling(Spatial):
    signature = "output_size, data_format=None"
    role = "pooling"

    def transform(self, call: Call, grid: Grid) -> Shape:
        return replace(grid, extent=tuple(sizes(call.config, "output_size", self.rank))).shape

    def costs(self, call: Call, sizes: Sizes) -> list[Stage]:
        """Keras pools with two sizes of window, joins the results and picks from them."""
        stage = Stage(keeps_input=True, kept=2.5) if "Max" in self.type else COPY
        return [replace(stage, forward=2.5, backward=3.5).times(sizes.input)]


@register
class MaxPooling1D(MaxPooling):
    aliases = ("MaxPool1D",)
    signature = f"pool_size=2, {_WINDOW}"
    rank = 1


@register
class MaxPooling2D(MaxPooling):
    aliases = ("MaxPool2D",)
    signature = f"pool_size=(2, 2), {_WINDOW}"
    rank = 2


@register
class MaxPooling3D(MaxPooling):
    aliases = ("MaxPool3D",)
    signature = f"pool_size=(2, 2, 2), {_WINDOW}"
    rank = 3


@register
class AveragePooling1D(AveragePooling):
    aliases = ("AvgPool1D",)
    signature = f"pool_size=2, {_WINDOW}"
    rank = 1


@register
class AveragePooling2D(AveragePooling):
    aliases = ("AvgPool2D",)
    signature = f"pool_size=(2, 2), {_WINDOW}"
    rank = 2


@register
class AveragePooling3D(AveragePooling):
    aliases = ("AvgPool3D",)
    signature = f"pool_size=(2, 2, 2), {_WINDOW}"
    rank = 3


@register
class GlobalMaxPooling1D(GlobalMaxPooling):
    aliases = ("GlobalMaxPool1D",)
    rank = 1


@register
class GlobalMaxPooling2D(GlobalMaxPooling):
    aliases = ("GlobalMaxPool2D",)
    rank = 2


@register
class GlobalMaxPooling3D(GlobalMaxPooling):
    aliases = ("GlobalMaxPool3D",)
    rank = 3


@register
class GlobalAveragePooling1D(GlobalAveragePooling):
    aliases = ("GlobalAvgPool1D",)
    rank = 1


@register
class GlobalAveragePooling2D(GlobalAveragePooling):
    aliases = ("GlobalAvgPool2D",)
    rank = 2


@register
class GlobalAveragePooling3D(GlobalAveragePooling):
    aliases = ("GlobalAvgPool3D",)
    rank = 3


@register
class AdaptiveMaxPooling1D(AdaptivePooling):
    rank = 1


@register
class AdaptiveMaxPooling2D(AdaptivePooling):
    rank = 2


@register
class AdaptiveMaxPooling3D(AdaptivePooling):
    rank = 3


@register
class AdaptiveAveragePooling1D(AdaptivePooling):
    rank = 1


@register
class AdaptiveAveragePooling2D(AdaptivePooling):
    rank = 2


@register
class AdaptiveAveragePooling3D(AdaptivePooling):
    rank = 3
