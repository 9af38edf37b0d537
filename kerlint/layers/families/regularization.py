"""Dropout, noise, and penalties on activity."""

from dataclasses import replace
from typing import ClassVar

from kerlint.layers import cost_kernels as kernels
from kerlint.layers.cost import GUESS, IN_PLACE, MASK, VIEW, Sizes, Stage, in_place
from kerlint.layers.families.base import KerasLayer
from kerlint.layers.families.checks import of_rank
from kerlint.layers.registry import register, variant
from kerlint.model.nodes import Call
from kerlint.model.shape import Shape
from kerlint.model.unknown import Maybe


@register
class Dropout(KerasLayer):
    signature = "rate, noise_shape=None, seed=None"
    call_signature = "inputs, training=None"
    renamed: ClassVar = {"p": "rate", "sigma": "stddev"}
    role = "dropout"

    def costs(self, call: Call, sizes: Sizes) -> list[Stage]:
        if not sizes.training or call.config.get("rate") == 0:
            return [VIEW]
        return [kernels.dropout(sizes.output)] if self.cost is GUESS else super().costs(call, sizes)


variant(Dropout, "AlphaDropout", cost=in_place(kept=1, forward=2, residual=MASK))
variant(Dropout, "GaussianDropout", "rate, seed=None", cost=in_place(kept=1, residual=1))
variant(Dropout, "GaussianNoise", "stddev, seed=None", cost=in_place(forward=1))


class SpatialDropout(Dropout):
    signature = "rate, data_format=None, seed=None, name=None, dtype=None"
    cost = IN_PLACE  # its mask has one value a channel

    def shape_after(self, call: Call, shape: Maybe[Shape]) -> Maybe[Shape]:
        return of_rank(shape, self.rank + 2)


variant(SpatialDropout, "SpatialDropout1D", "rate, seed=None, name=None, dtype=None")
variant(SpatialDropout, "SpatialDropout2D")
variant(SpatialDropout, "SpatialDropout3D")


@register
class ActivityRegularization(KerasLayer):
    signature = "l1=0.0, l2=0.0"
    role = "reshape"
    cost = replace(VIEW, keeps_input=True, backward=1)
