"""Layers that apply other layers, and leave the details to their specs."""

from dataclasses import replace
from math import prod

from kerlint.layers.cost import COPY, Block, Sizes, Stage
from kerlint.layers.cost_slices import slicing, waiting_terms
from kerlint.layers.families.arguments import axis_size, listed, plus, sole_input
from kerlint.layers.families.base import KerasLayer, weight
from kerlint.layers.families.checks import of_rank
from kerlint.layers.families.nested import build_inner, inner_call, stand_in, unbuilt_copy
from kerlint.layers.families.recurrent import SEQUENCE_CALL, sequence_and_states
from kerlint.layers.registry import register
from kerlint.layers.spec import ConstructorCall, Refused, Spec, Untraceable
from kerlint.model.nodes import Call, Role, Tensor, Weight
from kerlint.model.shape import Shape, either
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown, agreed
from kerlint.model.wording import format_shape


class Delegate(KerasLayer):
    """Has the output, the role and the costs of the last inner layer that it calls."""

    def inner_calls(self, call: Call) -> list[tuple[Spec, Call]]:
        return [inner_call(call, call.config.get("layer"), sole_input(call))]

    def output_shapes(self, call: Call) -> list[Maybe[Shape]]:
        spec, inner = self.inner_calls(call)[-1]
        return spec.output_shapes(inner)

    def output_dtype(self, call: Call) -> Maybe[str]:
        spec, inner = self.inner_calls(call)[-1]
        return agreed(spec.output_dtype(inner), super().output_dtype(call))

    def weights(self, call: Call) -> list[Weight]:
        for spec, inner in self.inner_calls(call):
            build_inner(call, spec, inner)
        return []

    def role_of(self, call: Call) -> Role:
        spec, inner = self.inner_calls(call)[-1]
        return spec.role_of(inner)

    def activation(self, call: Call) -> Maybe[str]:
        spec, inner = self.inner_calls(call)[-1]
        return spec.activation(inner)

    def activation_axis(self, call: Call) -> Maybe[int | tuple[int, ...]]:
        spec, inner = self.inner_calls(call)[-1]
        return spec.activation_axis(inner)

    def costs(self, call: Call, sizes: Sizes) -> list[Stage]:
        spec, inner = self.inner_calls(call)[-1]
        return spec.costs(inner, sizes)


@register
class TimeDistributed(Delegate):
    signature = "layer"
    call_signature = "inputs, training=None, mask=None"

    def inner_calls(self, call: Call) -> list[tuple[Spec, Call]]:
        shape = sole_input(call).shape
        step = UNKNOWN if isinstance(shape, Unknown) else (*shape[:1], *shape[2:])
        return [inner_call(call, call.config.get("layer"), stand_in(call, step))]

    def output_shapes(self, call: Call) -> list[Maybe[Shape]]:
        shape = sole_input(call).shape
        batch, steps, *_ = of_rank(shape, 3, or_more=True)
        try:
            results = super().output_shapes(call)
        except Refused as refusal:
            raise _with_time_axis(refusal, shape) from None
        return [UNKNOWN if isinstance(r, Unknown) else (batch, steps, *r[1:]) for r in results]

    def activation_axis(self, call: Call) -> Maybe[int | tuple[int, ...]]:
        axis = super().activation_axis(call)
        return axis + (axis > 0) if isinstance(axis, int) else UNKNOWN

    def costs(self, call: Call, sizes: Sizes) -> list[Stage]:
        source, result = sizes.input, sizes.output
        first, *rest = super().costs(call, sizes.between(_folded(source), _folded(result)))
        if sizes.cpu and isinstance(params := call.layer.params, int):
            # Each slice has its own gradient for the weights, too.
            gradients = (waiting_terms(source.shape[1], 4 * params) - 1) * 4 * params
            first = replace(first, weight_scratch=first.weight_scratch + gradients)
        stages = [slicing(call.inputs[0], source, sizes.cpu), first, *rest]
        consumers = [each for output in call.outputs for each in output.consumers]
        if consumers and all(each.layer.type == self.type for each in consumers):
            return stages
        return [*stages, replace(COPY, forward=result.bytes)]


def _folded(block: Block) -> Block:
    return Block((prod(block.shape[:2]), *block.shape[2:]), block.item)


def _with_time_axis(refusal: Refused, shape: Maybe[Shape]) -> Refused:
    """The wrapped layer's complaint, in terms of the wrapper's input."""
    shifted = {"rank": ("expected", "found"), "collapse": ("axis",)}.get(refusal.kind, ())
    numbers = {
        key: value + 1 if key in shifted and isinstance(value, int) else value
        for key, value in refusal.numbers.items()
    }
    detail = f"{refusal.detail} at each step of {format_shape(shape)}"
    return Refused(refusal.kind, detail, **numbers)


@register
class Bidirectional(Delegate):
    signature = 'layer, merge_mode="concat", weights=None, backward_layer=None'
    call_signature = SEQUENCE_CALL

    def config_from(self, given: ConstructorCall) -> dict[str, object]:
        """Keras copies the layer that it is given, once for each direction."""
        config = super().config_from(given)
        config["layer"] = unbuilt_copy(config["layer"])
        if config["backward_layer"] is None:
            config["backward_layer"] = unbuilt_copy(config["layer"])
        return config

    def inner_calls(self, call: Call) -> list[tuple[Spec, Call]]:
        sequence, states = sequence_and_states(call)
        half = len(states) // 2 if all(isinstance(state, Tensor) for state in states) else 0
        directions = {"layer": states[:half], "backward_layer": states[len(states) - half :]}
        return [
            inner_call(call, call.config.get(key), sequence, initial or None)
            for key, initial in directions.items()
        ]

    def output_shapes(self, call: Call) -> list[Maybe[Shape]]:
        (forward, *forward_states), (backward, *backward_states) = (
            spec.output_shapes(inner) for spec, inner in self.inner_calls(call)
        )
        mode = call.config.get("merge_mode")
        outputs = [forward, backward]
        if mode == "concat":
            width = plus(axis_size(forward, -1), axis_size(backward, -1))
            outputs = [UNKNOWN if isinstance(forward, Unknown) else (*forward[:-1], width)]
        elif isinstance(mode, str):
            outputs = [either(forward, backward)]
        elif mode is not None:
            raise Untraceable("the value of merge_mode is not known")
        return [*outputs, *forward_states, *backward_states]

    def activation(self, call: Call) -> Maybe[str]:
        forward, backward = (spec.activation(inner) for spec, inner in self.inner_calls(call))
        keeps_range = call.config.get("merge_mode") in ("concat", "ave", None)
        return agreed(forward, backward) if keeps_range and forward != "softmax" else UNKNOWN

    def costs(self, call: Call, sizes: Sizes) -> list[Stage]:
        spec, inner = self.inner_calls(call)[0]
        output = sizes.output
        if call.config.get("merge_mode") == "concat":
            output = output.resized(-1, output.shape[-1] // 2)
        *before, loop = spec.costs(inner, sizes.between(sizes.input, output))
        other = loop.kept + (loop.inner.bytes if loop.inner else 0) + sizes.input.bytes
        backward = loop.backward * (2 if sizes.compiled else 1)  # XLA starts both at once
        both = replace(
            loop,
            kept=loop.kept + other,
            forward=sizes.output.bytes,
            backward=backward + output.bytes + sizes.input.bytes,
        )
        return [*before, both]


@register
class SpectralNormalization(Delegate):
    signature = "layer, power_iterations=1"
    call_signature = "inputs, training=None"

    def weights(self, call: Call) -> list[Weight]:
        super().weights(call)
        wrapped = self.inner_calls(call)[0][1].layer.weights
        if not wrapped:
            raise Untraceable("the kernel to normalize is not known")
        return [weight(call, "vector_u", 1, axis_size(wrapped[0].shape, -1), trainable=False)]


@register
class Pipeline(Delegate):
    signature = "layers, name=None"
    call_signature = "inputs, training=True, mask=None"

    def inner_calls(self, call: Call) -> list[tuple[Spec, Call]]:
        tensor, calls = sole_input(call), []
        for layer in listed(call.config.get("layers")) or [UNKNOWN]:
            spec, inner = inner_call(call, layer, tensor)
            calls.append((spec, inner))
            tensor = Tensor(spec.output_shapes(inner)[0], spec.output_dtype(inner))
        return calls

    def role_of(self, call: Call) -> Role:
        roles = {spec.role_of(inner) for spec, inner in self.inner_calls(call)}
        return roles.pop() if len(roles) == 1 else "other"

    def costs(self, call: Call, sizes: Sizes) -> list[Stage]:
        """The layers of a pipeline prepare data, which they copy and do not keep."""
        return [Stage(forward=sizes.input.bytes, guessed=sizes.taped)]
