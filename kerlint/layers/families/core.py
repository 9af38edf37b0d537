"""Dense layers, embeddings, and the layers that stand for an input or for the user's code."""

from dataclasses import replace
from typing import ClassVar

from kerlint.layers import cost_kernels as kernels
from kerlint.layers.cost import MASK, Sizes, Stage, in_place, linear
from kerlint.layers.families.arguments import Config, axis_size, decided, listed, shape_of, size
from kerlint.layers.families.base import (
    KERAS1_KERNEL,
    KERNEL_AND_BIAS,
    LORA,
    KerasLayer,
    View,
    bias,
    check_plain_kernel,
    weight,
)
from kerlint.layers.families.checks import check_fits_weights, of_rank
from kerlint.layers.registry import register, variant
from kerlint.layers.spec import ConstructorCall, Untraceable
from kerlint.model.nodes import Call, Role, Weight
from kerlint.model.shape import Shape, as_dim, as_shape
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown


@register
class Dense(KerasLayer):
    signature = f"units, {KERNEL_AND_BIAS}, {LORA}"
    renamed: ClassVar = {**KERAS1_KERNEL, "output_dim": "units"}
    role = "affine"

    def config_from(self, given: ConstructorCall) -> dict[str, object]:
        if len(given.positional) > 1 and isinstance(given.positional[1], int):
            # Before Keras 1, the input's size came first.
            given = given._replace(positional=[UNKNOWN])
        return super().config_from(given)

    def shape_after(self, call: Call, shape: Maybe[Shape]) -> Maybe[Shape]:
        if isinstance(shape, Unknown):
            return UNKNOWN
        of_rank(shape, 2, or_more=True)
        check_fits_weights(call, -1)
        return (*shape[:-1], size(call.config, "units"))

    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        check_plain_kernel(call.config)
        units = size(call.config, "units")
        return [weight(call, "kernel", axis_size(shape, -1), units), *bias(call, units)]

    def costs(self, call: Call, sizes: Sizes) -> list[Stage]:
        return self.activated(call, sizes, kernels.dense(sizes))


variant(Dense, "TernaryDense", f"units, threshold=None, {KERNEL_AND_BIAS}")


@register
class Embedding(KerasLayer):
    signature = (
        'input_dim, output_dim, embeddings_initializer="uniform", embeddings_regularizer=None, '
        f"embeddings_constraint=None, mask_zero=False, weights=None, {LORA}"
    )
    renamed: ClassVar = {
        "init": "embeddings_initializer",
        "W_regularizer": "embeddings_regularizer",
        "W_constraint": "embeddings_constraint",
    }
    role = "embedding"

    def declared_sample(self, config: Config) -> Maybe[Shape] | None:
        if config.get("input_shape") is not None:
            return as_shape(config["input_shape"])
        length = config.get("input_length")
        return None if length is None else as_shape(listed(length))

    def shape_after(self, call: Call, shape: Maybe[Shape]) -> Maybe[Shape]:
        return UNKNOWN if isinstance(shape, Unknown) else (*shape, size(call.config, "output_dim"))

    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        check_plain_kernel(call.config)
        tokens, width = size(call.config, "input_dim"), size(call.config, "output_dim")
        return [weight(call, "embeddings", tokens, width)]

    def costs(self, call: Call, sizes: Sizes) -> list[Stage]:
        """The gradient comes as one row for each token, and the update copies those."""
        rows = 0 if sizes.compiled else sizes.output.bytes  # XLA adds them straight into a table
        return [replace(linear(sizes), weight_scratch=rows, certain=False, fusible=True)]


@register
class ReversibleEmbedding(Embedding):
    signature = (
        'input_dim, output_dim, tie_weights=True, embeddings_initializer="uniform", '
        "embeddings_regularizer=None, embeddings_constraint=None, mask_zero=False, "
        "reverse_dtype=None, logit_soft_cap=None"
    )
    call_signature = "inputs, reverse=False"

    def shape_after(self, call: Call, shape: Maybe[Shape]) -> Maybe[Shape]:
        if decided(call.arguments, "reverse") and not isinstance(shape, Unknown):
            return (*shape[:-1], size(call.config, "input_dim"))
        return super().shape_after(call, shape)

    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        weights = super().own_weights(call, shape)
        if decided(call.config, "tie_weights"):
            return weights
        tokens, width = size(call.config, "input_dim"), size(call.config, "output_dim")
        return [*weights, weight(call, "reverse_embeddings", width, tokens)]

    def role_of(self, call: Call) -> Role:
        return "other" if decided(call.arguments, "reverse") else self.role


@register
class Identity(View):
    def output_shapes(self, call: Call) -> list[Maybe[Shape]]:
        return [shape_of(item) for item in listed(call.arguments.get("inputs"))]


variant(KerasLayer, "Masking", "mask_value=0.0", cost=in_place(forward=MASK))


@register
class InputLayer(View):
    """Front ends make a model's input from `declared_input`."""

    signature = (
        "shape=None, batch_size=None, dtype=None, sparse=None, ragged=None, batch_shape=None, "
        "input_tensor=None, optional=False, name=None"
    )
    renamed: ClassVar = {"input_shape": "shape", "batch_input_shape": "batch_shape"}

    def declared_input(self, config: Config) -> Maybe[Shape] | None:
        if config.get("shape") is not None:  # it may hide an unknown `batch_shape`
            config = {**config, "batch_shape": None}
        return super().declared_input(config)

    def declared_sample(self, config: Config) -> Maybe[Shape] | None:
        shape = config.get("shape")
        if isinstance(shape, int):
            return (as_dim(shape),)
        return None if shape is None else as_shape(shape)


@register
class Lambda(KerasLayer):
    """For a function that a front end cannot follow."""

    signature = "function, output_shape=None, mask=None, arguments=None"
    call_signature = "inputs, mask=None, training=None"

    def output_shapes(self, call: Call) -> list[Maybe[Shape]]:
        declared = call.config.get("output_shape")
        if not isinstance(declared, (tuple, list)) or any(
            isinstance(dim, (tuple, list)) for dim in declared
        ):
            raise Untraceable("the function of a Lambda could not be followed")
        return [(axis_size(call.inputs[0].shape, 0), *map(as_dim, declared))]

    def activation(self, call: Call) -> Maybe[str]:
        return UNKNOWN
