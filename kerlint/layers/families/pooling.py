"""Pooling: over a window, to a given size, or over everything."""

from dataclasses import replace
from typing import ClassVar

from kerlint.layers import cost_kernels as kernels
from kerlint.layers.cost import COPY, Sizes, Stage
from kerlint.layers.families.arguments import flag, sizes
from kerlint.layers.families.spatial import Grid, Spatial, padding_of
from kerlint.layers.registry import variant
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


variant(MaxPooling, "MaxPooling1D MaxPool1D", f"pool_size=2, {_WINDOW}")
variant(MaxPooling, "MaxPooling2D MaxPool2D", f"pool_size=(2, 2), {_WINDOW}")
variant(MaxPooling, "MaxPooling3D MaxPool3D", f"pool_size=(2, 2, 2), {_WINDOW}")
variant(AveragePooling, "AveragePooling1D AvgPool1D", f"pool_size=2, {_WINDOW}")
variant(AveragePooling, "AveragePooling2D AvgPool2D", f"pool_size=(2, 2), {_WINDOW}")
variant(AveragePooling, "AveragePooling3D AvgPool3D", f"pool_size=(2, 2, 2), {_WINDOW}")
variant(GlobalMaxPooling, "GlobalMaxPooling1D GlobalMaxPool1D")
variant(GlobalMaxPooling, "GlobalMaxPooling2D GlobalMaxPool2D")
variant(GlobalMaxPooling, "GlobalMaxPooling3D GlobalMaxPool3D")
variant(GlobalAveragePooling, "GlobalAveragePooling1D GlobalAvgPool1D")
variant(GlobalAveragePooling, "GlobalAveragePooling2D GlobalAvgPool2D")
variant(GlobalAveragePooling, "GlobalAveragePooling3D GlobalAvgPool3D")
variant(AdaptivePooling, "AdaptiveMaxPooling1D")
variant(AdaptivePooling, "AdaptiveMaxPooling2D")
variant(AdaptivePooling, "AdaptiveMaxPooling3D")
variant(AdaptivePooling, "AdaptiveAveragePooling1D")
variant(AdaptivePooling, "AdaptiveAveragePooling2D")
variant(AdaptivePooling, "AdaptiveAveragePooling3D")
