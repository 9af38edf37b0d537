"""Layers that only apply an activation."""

from typing import ClassVar

from kerlint.layers.cost import Sizes, Stage
from kerlint.layers.families.arguments import listed, whole
from kerlint.layers.families.base import KerasLayer, weight_of_shape
from kerlint.layers.families.checks import axes_in, check_fits_weights
from kerlint.layers.registry import register
from kerlint.model.nodes import Call, Weight
from kerlint.model.shape import Shape
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown


@register
class Activation(KerasLayer):
    signature = "activation"
    role = "activation"

    def costs(self, call: Call, sizes: Sizes) -> list[Stage]:
        return self.activated(call, sizes)


class FixedActivation(Activation):
    function: ClassVar[str]

    def activation(self, call: Call) -> Maybe[str]:
        return self.function


@register
class ReLU(Activation):
    signature = "max_value=None, negative_slope=0.0, threshold=0.0"

    def activation(self, call: Call) -> Maybe[str]:
        cap, slope, threshold = (
            call.config.get(key) for key in ("max_value", "negative_slope", "threshold")
        )
        if not all(isinstance(value, int | float | None) for value in (cap, slope, threshold)):
            return UNKNOWN
        if slope:
            return "leaky_relu" if cap is None and not threshold else UNKNOWN
        if threshold:
            return "thresholded_relu" if cap is None else UNKNOWN
        return "relu" if cap is None else "relu6" if cap == 6 else "capped_relu"


@register
class LeakyReLU(FixedActivation):
    signature = "negative_slope=0.3"
    renamed: ClassVar = {"alpha": "negative_slope"}
    function = "leaky_relu"


@register
class ELU(FixedActivation):
    signature = "alpha=1.0"
    function = "elu"


@register
class ThresholdedReLU(FixedActivation):
    signature = "theta=1.0"
    function = "thresholded_relu"


@register
class PReLU(FixedActivation):
    signature = (
        'alpha_initializer="Zeros", alpha_regularizer=None, alpha_constraint=None, shared_axes=None'
    )
    renamed: ClassVar = {"init": "alpha_initializer"}
    function = "prelu"

    def shape_after(self, call: Call, shape: Maybe[Shape]) -> Maybe[Shape]:
        slopes = self._slopes(call, shape)
        built_for = call.layer.built_for
        built = self._slopes(call, built_for[0]) if built_for else slopes
        if isinstance(slopes, Unknown) or isinstance(built, Unknown) or len(slopes) != len(built):
            return shape
        for axis, (now, then) in enumerate(zip(slopes, built, strict=True), 1):
            if 1 not in (now, then):  # an axis of one broadcasts
                check_fits_weights(call, axis, f"values on axis {axis}")
        return shape

    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        return [weight_of_shape(call, "alpha", self._slopes(call, shape))]

    def _slopes(self, call: Call, shape: Maybe[Shape]) -> Maybe[Shape]:
        given = call.config.get("shared_axes")
        shared = [] if given is None else [whole(axis, least=1) for axis in listed(given)]
        if isinstance(shape, Unknown) or any(isinstance(axis, Unknown) for axis in shared):
            return UNKNOWN
        axes_in(shape, shared)
        return tuple(1 if axis in shared else dim for axis, dim in enumerate(shape))[1:]


@register
class Softmax(FixedActivation):
    signature = "axis=-1"
    call_signature = "inputs, mask=None"
    function = "softmax"

    def activation_axis(self, call: Call) -> Maybe[int | tuple[int, ...]]:
        given = listed(call.config.get("axis"))
        axes = tuple(axis for axis in given if isinstance(axis, int))
        if len(axes) != len(given):
            return UNKNOWN
        return axes[0] if len(axes) == 1 else axes
