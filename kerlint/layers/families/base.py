"""What all of Keras's own layers have in common."""

import re
from contextlib import suppress
from typing import ClassVar

from kerlint.layers.cost import VIEW, Sizes, Stage
from kerlint.layers.cost_activations import activation_costs
from kerlint.layers.families.arguments import Config, decided, sole_input
from kerlint.layers.families.nested import build_inner, from_json, inner_call, stand_in
from kerlint.layers.spec import ConstructorCall, Spec, Untraceable, activation_name, compute_dtype
from kerlint.model.nodes import Call, Layer, Weight
from kerlint.model.shape import Dim, Shape, as_dim
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

# Runs of parameters that many constructors share.
INITIALIZERS = 'kernel_initializer="glorot_uniform", bias_initializer="zeros"'
PENALTIES = (
    "kernel_regularizer=None, bias_regularizer=None, activity_regularizer=None, "
    "kernel_constraint=None, bias_constraint=None"
)
KERNEL_AND_BIAS = f"activation=None, use_bias=True, {INITIALIZERS}, {PENALTIES}"
LORA = "lora_rank=None, lora_alpha=None, quantization_config=None"

KERAS1_KERNEL = {
    "init": "kernel_initializer",
    "bias": "use_bias",
    "W_regularizer": "kernel_regularizer",
    "b_regularizer": "bias_regularizer",
    "W_constraint": "kernel_constraint",
    "b_constraint": "bias_constraint",
}
_ORDERINGS = {"th": "channels_first", "tf": "channels_last", "default": None}
# Keras 2 takes the name of an activation layer for an activation.
_ACTIVATION_NAMES = {
    "ReLU": "relu",
    "LeakyReLU": "leaky_relu",
    "PReLU": "prelu",
    "ELU": "elu",
    "Softmax": "softmax",
    "softmax_v2": "softmax",
}


class KerasLayer(Spec):
    """Named after its class. Unless it says otherwise, one tensor goes in and one comes out."""

    keeps_integers: ClassVar[bool] = False  # most layers declare a float output for any input
    rank: ClassVar[int]  # how many spatial axes, as the name says: 2 for Conv2DTranspose

    def __init_subclass__(cls) -> None:
        cls.type = cls.__name__
        if axes := re.search(r"([123])D", cls.type):
            cls.rank = int(axes[1])

    def config_from(self, given: ConstructorCall) -> dict[str, object]:
        plain = {key: from_json(value) for key, value in given.keywords.items()}
        if "dim_ordering" in plain:
            plain["data_format"] = _ORDERINGS.get(str(plain.pop("dim_ordering")), UNKNOWN)
        return super().config_from(given._replace(keywords=plain))

    def output_shapes(self, call: Call) -> list[Maybe[Shape]]:
        return [self.shape_after(call, sole_input(call).shape)]

    def shape_after(self, call: Call, shape: Maybe[Shape]) -> Maybe[Shape]:
        return shape

    def output_dtype(self, call: Call) -> Maybe[str]:
        given = call.inputs[0].dtype
        if self.keeps_integers and (isinstance(given, Unknown) or "float" not in given):
            return given
        return compute_dtype(call.layer)

    def build(self, call: Call) -> None:
        super().build(call)
        activation = call.config.get("activation")
        if isinstance(activation, Unknown) or activation == "PReLU":
            call.layer.weights_known = False  # it may have weights beside the layer's own

    def weights(self, call: Call) -> list[Weight]:
        activation = call.config.get("activation")
        if isinstance(activation, Layer):
            result = stand_in(call, self.output_shapes(call)[0])
            build_inner(call, *inner_call(call, activation, result))
        return self.own_weights(call, call.inputs[0].shape)

    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        return []

    def activation(self, call: Call) -> Maybe[str]:
        given = call.config.get("activation")
        if not isinstance(given, Layer):
            name = activation_name(given)
            return name if isinstance(name, Unknown) else _ACTIVATION_NAMES.get(name, name)
        with suppress(Untraceable):
            spec, inner = inner_call(call, given, stand_in(call, UNKNOWN))
            if spec.role == "activation":
                return spec.activation(inner)
        return UNKNOWN

    def activation_axis(self, call: Call) -> Maybe[int | tuple[int, ...]]:
        given = call.config.get("activation")
        if isinstance(given, Layer) and given.kind == "layer":
            spec, inner = inner_call(call, given, stand_in(call, UNKNOWN))
            return spec.activation_axis(inner)
        return -1

    def activated(self, call: Call, sizes: Sizes, *stages: Stage) -> list[Stage]:
        """These stages, and then those of the layer's activation."""
        return [*stages, *activation_costs(call, self.activation(call), sizes)] or [VIEW]


class View(KerasLayer):
    """Gives the values of its input, in the same buffer."""

    role = "reshape"
    keeps_integers = True
    cost = VIEW


def weight(call: Call, name: str, *dims: Dim, trainable: bool = True) -> Weight:
    return weight_of_shape(call, name, dims, trainable)


def weight_of_shape(call: Call, name: str, shape: Maybe[Shape], trainable: bool = True) -> Weight:
    policy = call.layer.policy
    dtype = "float32" if isinstance(policy, str) and policy.startswith("mixed_") else policy
    if not isinstance(shape, Unknown):
        shape = tuple([UNKNOWN if dim is None else dim for dim in shape])
    return Weight(name, shape, trainable, dtype)


def bias(call: Call, *dims: Dim, name: str = "bias") -> list[Weight]:
    return [weight(call, name, *dims)] if decided(call.config, "use_bias") else []


def check_plain_kernel(config: Config) -> None:
    if config.get("lora_rank") is not None or config.get("quantization_config") is not None:
        raise Untraceable("the kernel may be adapted or quantized")


def declared_steps(config: Config) -> Shape | None:
    """The older way to declare a sequence: `input_dim` features at `input_length` steps."""
    if config.get("input_shape") is not None or config.get("input_dim") is None:
        return None
    return (as_dim(config.get("input_length")), as_dim(config["input_dim"]))
