"""Layers that normalize activations as the model trains."""

from dataclasses import replace
from typing import ClassVar

from kerlint.layers import cost_kernels as kernels
from kerlint.layers.cost import COPY, Block, Sizes, Stage, in_place
from kerlint.layers.families.arguments import axis_size, decided, whole
from kerlint.layers.families.base import KerasLayer, weight_of_shape
from kerlint.layers.families.checks import axes_in, check_fits_weights, of_rank
from kerlint.layers.registry import register, variant
from kerlint.layers.spec import Refused
from kerlint.model.nodes import Call, Role, Weight
from kerlint.model.shape import Shape
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

_AFFINE = 'center=True, scale=True, beta_initializer="zeros", gamma_initializer="ones"'
_PENALTIES = (
    "beta_regularizer=None, gamma_regularizer=None, beta_constraint=None, gamma_constraint=None"
)


class AlongAxes(KerasLayer):
    """Its weights have the sizes of the axes that its `axis` names."""

    role: ClassVar[Role] = "normalization"
    cost = kernels.STANDARDIZE

    def shape_after(self, call: Call, shape: Maybe[Shape]) -> Maybe[Shape]:
        if isinstance(shape, Unknown):
            return shape
        axes = self.axes(call, shape)
        built = (call.layer.built_for or [shape])[0]
        if isinstance(axes, Unknown) or isinstance(built, Unknown) or len(built) != len(shape):
            return shape
        for axis in axes:
            if built[axis] != 1 and self.fixes_axes(call):
                check_fits_weights(call, axis, f"values on axis {axis}")
        return shape

    def axes(self, call: Call, shape: Shape) -> Maybe[list[int]]:
        return axes_in(shape, call.config.get("axis"))

    def fixes_axes(self, call: Call) -> bool:
        return call.config.get("scale") is True or call.config.get("center") is True

    def extent(self, call: Call, shape: Maybe[Shape]) -> Maybe[Shape]:
        axes = UNKNOWN if isinstance(shape, Unknown) else self.axes(call, shape)
        if isinstance(shape, Unknown) or isinstance(axes, Unknown):
            return UNKNOWN
        return tuple(shape[axis] for axis in sorted(axes))

    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        wanted = (("gamma", "scale"), ("beta", "center"))
        names = [name for name, key in wanted if decided(call.config, key)]
        return [weight_of_shape(call, name, self.extent(call, shape)) for name in names]

    def costs(self, call: Call, sizes: Sizes) -> list[Stage]:
        if sizes.output.item >= 4 or sizes.compiled:
            return [self.cost.times(sizes.output)]
        wide = Block(sizes.output.shape, 4)  # statistics are never taken in half precision
        return [Stage(size=wide.bytes), replace(self.cost.times(wide), size=wide.bytes), COPY]


@register
class BatchNormalization(AlongAxes):
    aliases = ("SyncBatchNormalization",)
    signature = (
        f"axis=-1, momentum=0.99, epsilon=0.001, {_AFFINE}, "
        f'moving_mean_initializer="zeros", moving_variance_initializer="ones", {_PENALTIES}, '
        "renorm=False, renorm_clipping=None, renorm_momentum=0.99, synchronized=False"
    )
    call_signature = "inputs, training=None, mask=None"
    renamed: ClassVar = {"beta_init": "beta_initializer", "gamma_init": "gamma_initializer"}

    def shape_after(self, call: Call, shape: Maybe[Shape]) -> Maybe[Shape]:
        built = (call.layer.built_for or [shape])[0]
        if not isinstance(built, Unknown):
            of_rank(shape, len(built))
        return super().shape_after(call, shape)

    def fixes_axes(self, call: Call) -> bool:
        return True

    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        statistics = ["moving_mean", "moving_variance"]
        if decided(call.config, "renorm"):
            statistics += ["moving_stddev", "renorm_mean", "renorm_stddev"]
        extent = self.extent(call, shape)
        moving = [weight_of_shape(call, name, extent, trainable=False) for name in statistics]
        return super().own_weights(call, shape) + moving

    def costs(self, call: Call, sizes: Sizes) -> list[Stage]:
        if sizes.training and sizes.learns:
            return super().costs(call, sizes)
        return [in_place(keeps_input=sizes.learns)]  # the moving averages are constants


@register
class LayerNormalization(AlongAxes):
    signature = f"axis=-1, epsilon=0.001, {_AFFINE}, {_PENALTIES}"
    unlisted = ("dtype", "rms_scaling")

    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        if decided(call.config, "rms_scaling"):
            return [weight_of_shape(call, "gamma", self.extent(call, shape))]
        return super().own_weights(call, shape)


@register
class GroupNormalization(AlongAxes):
    signature = f"groups=32, axis=-1, epsilon=0.001, {_AFFINE}, {_PENALTIES}"
    cost = in_place(True, forward=1, backward=3)

    def shape_after(self, call: Call, shape: Maybe[Shape]) -> Maybe[Shape]:
        groups = whole(call.config.get("groups"), least=1)
        channels = axis_size(self.extent(call, shape), 0)
        if isinstance(channels, int) and isinstance(groups, int) and channels % groups:
            raise Refused("argument", f"cannot split {channels:,} channels into {groups} groups")
        return super().shape_after(call, shape)


@register
class RMSNormalization(AlongAxes):
    signature = "axis=-1, epsilon=1e-06"

    def fixes_axes(self, call: Call) -> bool:
        return True

    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        return [weight_of_shape(call, "scale", self.extent(call, shape))]


variant(AlongAxes, "UnitNormalization", "axis=-1", cost=in_place(True, forward=1, backward=2))
