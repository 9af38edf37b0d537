"""Layers of the first Keras releases, the last of which went with Keras 2.2."""

from kerlint.layers.families.arguments import axis_size, size
from kerlint.layers.families.base import KerasLayer, weight
from kerlint.layers.families.core import Dense
from kerlint.layers.registry import register, variant
from kerlint.layers.spec import ConstructorCall, Untraceable
from kerlint.model.nodes import Call, Weight
from kerlint.model.shape import Shape
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

variant(Dense, "TimeDistributedDense")


@register
class MaxoutDense(KerasLayer):
    signature = "output_dim, nb_feature=4, bias=True"

    def config_from(self, given: ConstructorCall) -> dict[str, object]:
        if len(given.positional) > 1:  # before Keras 1, the input's size came first
            given = given._replace(positional=[UNKNOWN, UNKNOWN])
        return super().config_from(given)

    def shape_after(self, call: Call, shape: Maybe[Shape]) -> Maybe[Shape]:
        units = size(call.config, "output_dim")
        return UNKNOWN if isinstance(units, Unknown) else (axis_size(shape, 0), units)

    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        pieces, units = size(call.config, "nb_feature"), size(call.config, "output_dim")
        kernel = weight(call, "W", pieces, axis_size(shape, -1), units)
        return [kernel, weight(call, "b", pieces, units)] if _has_bias(call) else [kernel]


@register
class Highway(KerasLayer):
    signature = 'init="glorot_uniform", activation=None, bias=True'

    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        width = axis_size(shape, -1)
        kernels = [weight(call, name, width, width) for name in ("W", "W_carry")]
        biases = [weight(call, name, width) for name in ("b", "b_carry")]
        return kernels + biases if _has_bias(call) else kernels


@register
class JZS1(KerasLayer):
    """Recurrent layers whose arguments changed from release to release, so sizes are unknown."""

    aliases = ("JZS2", "JZS3")

    def shape_after(self, call: Call, shape: Maybe[Shape]) -> Maybe[Shape]:
        return UNKNOWN

    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        raise Untraceable("the sizes of the weights are not known")


def _has_bias(call: Call) -> bool:
    if isinstance(given := call.config["bias"], Unknown):
        raise Untraceable("it is not known whether there is a bias")
    return bool(given)
