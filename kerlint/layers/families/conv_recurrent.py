"""LSTMs whose gates are convolutions."""

from dataclasses import replace
from typing import ClassVar

from kerlint.layers import cost_kernels as kernels
from kerlint.layers.cost import Block, Sizes, Stage
from kerlint.layers.cost_recurrent import LSTM_CELL, recurrent_costs
from kerlint.layers.families.arguments import size, times
from kerlint.layers.families.base import bias, weight
from kerlint.layers.families.convolution import Convolution
from kerlint.layers.families.recurrent import (
    LSTM_OPTIONS,
    SEQUENCE_CALL,
    Recurrent,
    recurrent_outputs,
    sequence_and_states,
)
from kerlint.layers.registry import variant
from kerlint.model.nodes import Call, Weight
from kerlint.model.shape import Shape
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown


class ConvLSTM(Convolution):
    signature = (
        'filters, kernel_size, strides=1, padding="valid", data_format=None, dilation_rate=1, '
        + LSTM_OPTIONS
    )
    call_signature = SEQUENCE_CALL
    renamed: ClassVar = {**Recurrent.renamed, **Convolution.renamed}
    role = "recurrent"
    leading_axes = 2

    def output_shapes(self, call: Call) -> list[Maybe[Shape]]:
        sequence = self.shape_after(call, sequence_and_states(call)[0].shape)
        last = UNKNOWN if isinstance(sequence, Unknown) else (sequence[0], *sequence[2:])
        return recurrent_outputs(call, sequence, last, [last, last])

    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        kernel, filters = self.kernel(call.config), size(call.config, "filters")
        width = times(filters, 4)
        return [
            weight(call, "kernel", *kernel, self.channels_in(call, shape), width),
            weight(call, "recurrent_kernel", *kernel, filters, width),
            *bias(call, width),
        ]

    def costs(self, call: Call, sizes: Sizes) -> list[Stage]:
        *before, loop = recurrent_costs(call, sizes, LSTM_CELL)
        state = Block(
            (sizes.output.shape[0], *sizes.output.shape[-self.rank - 1 :]), sizes.output.item
        )
        step = kernels.convolution(sizes.between(state, state), *self.patch(call))
        return [*before, replace(loop, backward=loop.backward + step.weight_scratch)]


variant(ConvLSTM, "ConvLSTM1D")
variant(ConvLSTM, "ConvLSTM2D")
variant(ConvLSTM, "ConvLSTM3D")
