"""Attention layers."""

from dataclasses import replace
from math import prod

from kerlint.layers import cost_kernels as kernels
from kerlint.layers.cost import GUESS, Block, Sizes, Stage, is_on, linear
from kerlint.layers.families.arguments import (
    Config,
    axis_size,
    decided,
    input_list,
    listed,
    size,
    whole,
)
from kerlint.layers.families.base import INITIALIZERS, PENALTIES, KerasLayer, bias, weight
from kerlint.layers.families.checks import check_fits_weights
from kerlint.layers.registry import register
from kerlint.layers.spec import Refused, Untraceable
from kerlint.model.nodes import Call, Tensor, Weight
from kerlint.model.shape import Dim, Shape, differ, element_count
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown
from kerlint.model.wording import format_shape

_OPTIONS = (
    f"sliding_window=None, flash_attention=None, {INITIALIZERS}, {PENALTIES}, "
    "use_gate=False, seed=None"
)


def _check_agree(names: str, first: Maybe[Shape], second: Maybe[Shape], axis: int) -> None:
    if differ(axis_size(first, axis), axis_size(second, axis)) and not isinstance(first, Unknown):
        axis %= len(first)
        detail = (
            f"gets {format_shape(first)} and {format_shape(second)} for {names}, "
            f"which differ on axis {axis}"
        )
        raise Refused("merge", detail, shapes=(first, second), axis=axis)


def _with_scores(call: Call, output: Maybe[Shape], scores: Maybe[Shape]) -> list[Maybe[Shape]]:
    return [output, scores] if decided(call.arguments, "return_attention_scores") else [output]


@register
class Attention(KerasLayer):
    signature = 'use_scale=False, score_mode="dot", dropout=0.0, seed=None'
    call_signature = (
        "inputs, mask=None, training=None, return_attention_scores=False, use_causal_mask=False"
    )
    role = "attention"

    def output_shapes(self, call: Call) -> list[Maybe[Shape]]:
        shapes = input_list(call)
        if len(shapes) not in (2, 3):
            raise Refused("argument", f"needs 2 or 3 inputs, and gets {len(shapes)}")
        query, value, key = shapes[0], shapes[1], shapes[-1]
        if 1 not in (axis_size(query, -1), axis_size(key, -1)):
            _check_agree("query and key", query, key, -1)
        if isinstance(query, Unknown):
            return _with_scores(call, UNKNOWN, UNKNOWN)
        places = query[:-1]
        return _with_scores(call, (*places, axis_size(value, -1)), (*places, axis_size(key, -2)))

    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        mode = call.config.get("score_mode")
        if not isinstance(mode, str):
            raise Untraceable("the value of score_mode is not known")
        scale = [weight(call, "scale")] if decided(call.config, "use_scale") else []
        return [*scale, weight(call, "concat_score_weight")] if mode == "concat" else scale

    def costs(self, call: Call, sizes: Sizes) -> list[Stage]:
        query, value = sizes.inputs[:2]
        scores = Block((*query.shape[:-1], *value.shape[-2:-1]), sizes.output.item)
        drops = sizes.training and is_on(call.config.get("dropout"))
        stage = kernels.attention(sizes, scores, drops)
        if call.config.get("score_mode") != "dot":  # each query is added to each key
            sums = Block((*scores.shape, query.shape[-1]), scores.item)
            if sizes.compiled:  # all but their tanh is fused
                return [Stage(keeps_input=True, inner=sums)]
            return [replace(kernels.attention(sizes, sums), certain=False)]
        scaled = scores.bytes if call.config.get("use_scale") is True else 0
        return [replace(stage, kept=stage.kept + scaled)]


@register
class AdditiveAttention(Attention):
    signature = "use_scale=True, dropout=0.0"

    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        width = axis_size(input_list(call)[0], -1)
        return [weight(call, "scale", width)] if decided(call.config, "use_scale") else []


@register
class MultiHeadAttention(KerasLayer):
    signature = (
        "num_heads, key_dim, value_dim=None, dropout=0.0, use_bias=True, output_shape=None, "
        f"attention_axes=None, {_OPTIONS}"
    )
    call_signature = (
        "query, value, key=None, query_mask=None, value_mask=None, key_mask=None, "
        "attention_mask=None, return_attention_scores=False, training=None, use_causal_mask=False"
    )
    role = "attention"

    def operands(self, call: Call) -> tuple[Maybe[Shape], Maybe[Shape], Maybe[Shape]]:
        """The shapes of the query, the value and the key."""
        query, value, key = (call.arguments.get(name) for name in ("query", "value", "key"))
        key = value if key is None else key
        if isinstance(query, Tensor) and isinstance(value, Tensor) and isinstance(key, Tensor):
            return query.shape, value.shape, key.shape
        raise Untraceable(f"the query, value or key of {self.type} is not known")

    def heads(self, config: Config) -> tuple[Dim, Dim]:
        """How many heads there are for queries, and how many for keys and values."""
        return size(config, "num_heads"), size(config, "num_heads")

    def head_sizes(self, config: Config) -> tuple[Dim, Dim]:
        """The width of one head for keys, and for values."""
        value_key = "key_dim" if config.get("value_dim") in (None, 0) else "value_dim"
        return size(config, "key_dim"), size(config, value_key)

    def features_out(self, call: Call, query: Maybe[Shape]) -> Maybe[Shape]:
        given = call.config.get("output_shape")
        if given is None:
            return (axis_size(query, -1),)
        return UNKNOWN if isinstance(given, Unknown) else tuple(map(whole, listed(given)))

    def output_shapes(self, call: Call) -> list[Maybe[Shape]]:
        query, value, key = self.operands(call)
        check_fits_weights(call, -1, "features in the query")
        check_fits_weights(call, -1, "features in the value", position=1)
        features = self.features_out(call, query)
        if isinstance(query, Unknown) or isinstance(features, Unknown):
            return _with_scores(call, UNKNOWN, UNKNOWN)
        scores: Maybe[Shape] = UNKNOWN
        if len(query) == 3:
            _check_agree("value and key", value, key, 1)
            scores = (query[0], self.heads(call.config)[0], query[1], axis_size(key, 1))
        return _with_scores(call, (*query[:-1], *features), scores)

    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        query, value, key = self.operands(call)
        heads, shared = self.heads(call.config)
        key_size, value_size = self.head_sizes(call.config)
        features = self.features_out(call, query)
        if isinstance(features, Unknown):
            raise Untraceable("the value of output_shape is not known")
        projections: dict[str, tuple[Shape, Shape]] = {
            "query": ((axis_size(query, -1),), (heads, key_size)),
            "key": ((axis_size(key, -1),), (shared, key_size)),
            "gate": ((axis_size(query, -1),), (heads, value_size)),
            "value": ((axis_size(value, -1),), (shared, value_size)),
            "attention_output": ((heads, value_size), features),
        }
        if not decided(call.config, "use_gate"):
            del projections["gate"]
        weights = []
        for name, (taken, given) in projections.items():
            weights.append(weight(call, f"{name}/kernel", *taken, *given))
            weights += bias(call, *given, name=f"{name}/bias")
        return weights

    def costs(self, call: Call, sizes: Sizes) -> list[Stage]:
        query, value = sizes.inputs[:2]
        counts = (*self.heads(call.config), *self.head_sizes(call.config))
        known = [count for count in counts if isinstance(count, int)]
        axes = call.config.get("attention_axes")
        axes = list(range(1, len(value.shape) - 1)) if axes is None else listed(axes)
        keys = element_count(
            axis_size(value.shape, a) if isinstance(a, int) else None for a in axes
        )
        if len(known) < len(counts) or isinstance(keys, Unknown) or len(query.shape) < 2:
            return [GUESS]
        heads, _, key_size, value_size = known
        item = sizes.output.item
        queries, values = (prod(block.shape[:-1]) * heads * item for block in (query, value))
        scores = Block((query.shape[0], heads, prod(query.shape[1:-1]), keys), item)
        projected = queries * key_size + values * (key_size + value_size)
        rate, returned = call.config.get("dropout"), len(sizes.outputs) > 1
        if is_on(rate) or returned or len(query.shape) != 3:
            attend = kernels.attention(sizes, scores, sizes.training and is_on(rate))
        else:
            flash = call.config.get("flash_attention")
            attend = kernels.dot_product_attention(sizes, scores, key_size, flash)
        return [
            replace(linear(sizes), size=projected, weights="together"),
            replace(attend, size=queries * value_size),
            replace(linear(sizes), weights=None),
        ]


@register
class GroupedQueryAttention(MultiHeadAttention):
    aliases = ("GroupQueryAttention",)
    signature = (
        f"head_dim, num_query_heads, num_key_value_heads, dropout=0.0, use_bias=True, {_OPTIONS}"
    )

    def heads(self, config: Config) -> tuple[Dim, Dim]:
        return size(config, "num_query_heads"), size(config, "num_key_value_heads")

    def head_sizes(self, config: Config) -> tuple[Dim, Dim]:
        return size(config, "head_dim"), size(config, "head_dim")

    def output_shapes(self, call: Call) -> list[Maybe[Shape]]:
        query, value, _ = self.operands(call)
        _check_agree("query and value", query, value, -1)
        return super().output_shapes(call)
