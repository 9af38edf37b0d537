"""Convolutions: plain, transposed, depthwise, separable and locally connected."""

from dataclasses import replace
from math import prod
from typing import ClassVar

from kerlint.layers import cost_kernels as kernels
from kerlint.layers.cost import COPY, Sizes, Stage, linear
from kerlint.layers.families.arguments import Config, per_axis, plus, size, sizes, times, whole
from kerlint.layers.families.base import (
    KERAS1_KERNEL,
    KERNEL_AND_BIAS,
    bias,
    check_plain_kernel,
    declared_steps,
    weight,
)
from kerlint.layers.families.checks import check_fits_weights
from kerlint.layers.families.spatial import Grid, Spatial, dilated, padding_of, possible_orders
from kerlint.layers.registry import variant
from kerlint.layers.spec import ConstructorCall, Refused, Untraceable
from kerlint.model.nodes import Call, Role, Weight
from kerlint.model.shape import Dim, Shape
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown, agreed, or_none

_KERAS1 = {
    **KERAS1_KERNEL,
    "nb_filter": "filters",
    "filter_length": "kernel_size",
    "border_mode": "padding",
    "subsample": "strides",
    "subsample_length": "strides",
    "atrous_rate": "dilation_rate",
}
_KERAS1_KERNEL_AXES = {2: ("nb_row", "nb_col"), 3: ("kernel_dim1", "kernel_dim2", "kernel_dim3")}
_SINCE_KERAS2 = ("kernel_size", "padding", "strides", "data_format")


class Convolution(Spatial):
    renamed: ClassVar = _KERAS1
    role: ClassVar[Role] = "affine"

    def config_from(self, given: ConstructorCall) -> dict[str, object]:
        """Keras 1 took the kernel's size axis by axis, where the strides now come."""
        positional, keywords, complete, keras1 = given
        axes = _KERAS1_KERNEL_AXES.get(self.rank, ())
        if not keywords.keys().isdisjoint((*_KERAS1, *axes, "dim_ordering")):
            keras1 = True
        today = super().config_from(given)
        if keras1 is False or not axes:
            return today
        kernel = [*positional[1:], *(keywords[key] for key in axes if key in keywords)]
        kernel = kernel[: self.rank]
        if (
            len(kernel) != len(axes)
            or not all(isinstance(each, (int, Unknown)) for each in kernel)
            or any(key in keywords for key in _SINCE_KERAS2)
            or "filters" not in today
        ):
            return today
        rest = {key: value for key, value in keywords.items() if key not in axes}
        rest["kernel_size"] = tuple(kernel)
        then = super().config_from(ConstructorCall(positional[:1], rest, complete, keras1=False))
        if keras1 is True:
            return then
        shared = {key: agreed(value, today[key]) for key, value in then.items()}
        for key in ("kernel_size", "strides"):
            readings = zip(*(sizes(each, key, self.rank) for each in (then, today)), strict=True)
            shared[key] = tuple(agreed(first, second) for first, second in readings)
        return shared

    def declared_sample(self, config: Config) -> Maybe[Shape] | None:
        steps = declared_steps(config) if self.rank == 1 and "input_length" in config else None
        return steps or super().declared_sample(config)

    def transform(self, call: Call, grid: Grid) -> Shape:
        moved = self.move(call.config, grid)
        if len(possible_orders(call.config)) == 1:
            check_fits_weights(call, grid.channel_axis, "channels")
        moved.channels = self.channels_out(call.config, grid.channels)
        return moved.shape

    def move(self, config: Config, grid: Grid) -> Grid:
        strides = sizes(config, "strides", self.rank)
        return grid.slide(self.windows(config), strides, padding_of(config), "its kernel")

    def windows(self, config: Config) -> list[Maybe[int]]:
        if "dilation_rate" not in config:
            return self.kernel(config)
        return list(map(dilated, self.kernel(config), sizes(config, "dilation_rate", self.rank)))

    def kernel(self, config: Config) -> list[Maybe[int]]:
        return sizes(config, "kernel_size", self.rank)

    def channels_out(self, config: Config, channels: Dim) -> Dim:
        return size(config, "filters")

    def costs(self, call: Call, sizes: Sizes) -> list[Stage]:
        stages = self.products(call, sizes)
        copied = self.windows(call.config) != self.kernel(call.config)
        if sizes.cpu and (copied or padding_of(call.config) == "causal"):
            # On a CPU, dilation and causal padding are done on a copy of the input.
            stages = [Stage(size=sizes.input.bytes), *stages]
        elif sizes.compiled and self.pads_unevenly(call, sizes):  # which cuDNN cannot do
            stages = [replace(COPY, size=sizes.input.bytes), *stages]
        return self.activated(call, sizes, *stages)

    def pads_unevenly(self, call: Call, sizes: Sizes) -> bool:
        if padding_of(call.config) != "same":
            return padding_of(call.config) == "causal"
        axis = -1 if possible_orders(call.config)[0] else -2  # the last spatial axis
        window = self.windows(call.config)[-1]
        given, made = sizes.input.shape[axis], sizes.output.shape[axis]
        if not isinstance(window, int) or not 0 < made <= given:
            return False
        return max((made - 1) * -(-given // made) + window - given, 0) % 2 == 1

    def products(self, call: Call, sizes: Sizes) -> list[Stage]:
        return [linear(sizes)]

    def patch(self, call: Call) -> tuple[int, int]:
        """How many places the kernel covers, and the axis of the channels."""
        places = prod(side for side in self.kernel(call.config) if isinstance(side, int))
        return places, -self.rank - 1 if possible_orders(call.config)[0] else -1


class Conv(Convolution):
    takes_more_axes = True  # Keras 2 treats them as more batch axes

    def shape_after(self, call: Call, shape: Maybe[Shape]) -> Maybe[Shape]:
        result = super().shape_after(call, shape)
        return UNKNOWN if isinstance(shape, Unknown) else result

    def channels_out(self, config: Config, channels: Dim) -> Dim:
        groups, filters = size(config, "groups"), size(config, "filters")
        for count, noun in ((channels, "input channels"), (filters, "filters")):
            if isinstance(count, int) and isinstance(groups, int) and count % groups:
                raise Refused("argument", f"cannot split {count:,} {noun} into {groups} groups")
        return filters

    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        check_plain_kernel(call.config)
        channels, groups = self.channels_in(call, shape), size(call.config, "groups")
        each = channels // groups if isinstance(channels, int) and isinstance(groups, int) else None
        filters = size(call.config, "filters")
        kernel = weight(call, "kernel", *self.kernel(call.config), each, filters)
        return [kernel, *bias(call, filters)]

    def products(self, call: Call, sizes: Sizes) -> list[Stage]:
        if sizes.cpu and call.config.get("groups") != 1:  # XLA compiles it, even on the CPU
            return [replace(linear(sizes), forward=sizes.output.bytes, backward=sizes.input.bytes)]
        return [kernels.convolution(sizes, *self.patch(call))]


class ConvTranspose(Convolution):
    def move(self, config: Config, grid: Grid) -> Grid:
        strides = sizes(config, "strides", self.rank)
        extras = per_axis(config, "output_padding", self.rank)
        axes = zip(grid.extent, self.windows(config), strides, extras, strict=True)
        return replace(grid, extent=tuple(_spread(*axis, padding_of(config)) for axis in axes))

    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        filters, channels = size(call.config, "filters"), self.channels_in(call, shape)
        kernel = weight(call, "kernel", *self.kernel(call.config), filters, channels)
        return [kernel, *bias(call, filters)]

    def products(self, call: Call, sizes: Sizes) -> list[Stage]:
        return [kernels.convolution(sizes, *self.patch(call), transposed=True)]


def _spread(
    dim: Dim, window: Maybe[int], stride: Maybe[int], extra: object, padding: Maybe[str]
) -> Dim:
    if padding == "same" and extra is None:
        return times(dim, stride)
    last: Dim = UNKNOWN
    if isinstance(window, int) and isinstance(stride, int):
        if padding == "valid":
            last = max(window, stride) if extra is None else plus(window, whole(extra))
        elif padding == "same":
            last = plus(window % 2, whole(extra))
    return plus(times(plus(dim, -1), stride), last)


class DepthwiseConv(Convolution):
    def channels_out(self, config: Config, channels: Dim) -> Dim:
        return times(channels, size(config, "depth_multiplier"))

    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        channels, depth = self.channels_in(call, shape), size(call.config, "depth_multiplier")
        kernel = weight(call, "kernel", *self.kernel(call.config), channels, depth)
        return [kernel, *bias(call, times(channels, depth))]


class SeparableConv(Convolution):
    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        channels, depth = self.channels_in(call, shape), size(call.config, "depth_multiplier")
        filters = size(call.config, "filters")
        return [
            weight(call, "depthwise_kernel", *self.kernel(call.config), channels, depth),
            weight(call, "pointwise_kernel", *[1] * self.rank, times(channels, depth), filters),
            *bias(call, filters),
        ]

    def products(self, call: Call, sizes: Sizes) -> list[Stage]:
        _, axis = self.patch(call)
        depth = or_none(size(call.config, "depth_multiplier")) or 1
        between = sizes.output.resized(axis, sizes.input.shape[axis] * depth)
        depthwise = linear(sizes.between(sizes.input, between))
        pointwise = kernels.convolution(sizes.between(between, sizes.output), 1, axis)
        return [depthwise, replace(pointwise, certain=False)]


class LocallyConnected(Convolution):
    """Keras 2's convolution with a kernel of its own for each place."""

    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        config, result = call.config, self.shape_after(call, shape)
        if config.get("implementation") not in (1, 3) or isinstance(result, Unknown):
            raise Untraceable("the kernel's layout is not known")
        places = Grid.of(result, self.rank, possible_orders(config)[0]).extent
        patch = times(*self.kernel(config), self.channels_in(call, shape))
        filters = size(config, "filters")
        return [
            weight(call, "kernel", times(*places), patch, filters),
            *bias(call, *places, filters),
        ]


def _start(rank: int) -> str:
    return f'kernel_size, strides={_ones(rank)}, padding="valid"'


def _ones(rank: int) -> str:
    return "1" if rank == 1 else str((1,) * rank)


def _plain(rank: int) -> str:
    middle = f"data_format=None, dilation_rate={_ones(rank)}, groups=1"
    return f"filters, {_start(rank)}, {middle}, {KERNEL_AND_BIAS}"


def _transposed(rank: int, middle: str = "output_padding=None, data_format=None") -> str:
    return f"filters, {_start(rank)}, {middle}, dilation_rate={_ones(rank)}, {KERNEL_AND_BIAS}"


def _depthwise(rank: int) -> str:
    tail = KERNEL_AND_BIAS.replace("kernel_", "depthwise_")
    middle = f"depth_multiplier=1, data_format=None, dilation_rate={_ones(rank)}"
    return f"{_start(rank)}, {middle}, {tail}"


def _separable(rank: int) -> str:
    return (
        f"filters, {_start(rank)}, data_format=None, dilation_rate={_ones(rank)}, "
        "depth_multiplier=1, activation=None, use_bias=True, "
        'depthwise_initializer="glorot_uniform", '
        'pointwise_initializer="glorot_uniform", bias_initializer="zeros", '
        "depthwise_regularizer=None, pointwise_regularizer=None, bias_regularizer=None, "
        "activity_regularizer=None, depthwise_constraint=None, pointwise_constraint=None, "
        "bias_constraint=None"
    )


def _local(rank: int) -> str:
    return f"filters, {_start(rank)}, data_format=None, {KERNEL_AND_BIAS}, implementation=1"


variant(Conv, "Conv1D Convolution1D AtrousConvolution1D", _plain(1))
variant(Conv, "Conv2D Convolution2D AtrousConvolution2D", _plain(2))
variant(Conv, "Conv3D Convolution3D", _plain(3))
variant(ConvTranspose, "Conv1DTranspose Convolution1DTranspose", _transposed(1))
variant(
    ConvTranspose, "Conv2DTranspose Convolution2DTranspose Deconvolution2D Deconv2D", _transposed(2)
)
variant(
    ConvTranspose,
    "Conv3DTranspose Convolution3DTranspose Deconvolution3D Deconv3D",
    _transposed(3, "data_format=None, output_padding=None"),
)
variant(DepthwiseConv, "DepthwiseConv1D", _depthwise(1))
variant(DepthwiseConv, "DepthwiseConv2D", _depthwise(2))
variant(SeparableConv, "SeparableConv1D SeparableConvolution1D", _separable(1))
variant(SeparableConv, "SeparableConv2D SeparableConvolution2D", _separable(2))
variant(LocallyConnected, "LocallyConnected1D", _local(1))
variant(LocallyConnected, "LocallyConnected2D", _local(2))
