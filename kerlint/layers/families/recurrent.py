"""Recurrent layers and their cells."""

from typing import ClassVar

from kerlint.layers.cost import Sizes, Stage
from kerlint.layers.cost_recurrent import (
    GRU_CELL,
    LSTM_CELL,
    SIMPLE_CELL,
    CellCost,
    recurrent_costs,
)
from kerlint.layers.families.arguments import (
    Config,
    axis_size,
    decided,
    flag,
    listed,
    shape_of,
    size,
    times,
)
from kerlint.layers.families.base import KERAS1_KERNEL, KerasLayer, bias, declared_steps, weight
from kerlint.layers.families.checks import check_fits_weights, of_rank
from kerlint.layers.families.nested import build_inner, inner_call, stand_in
from kerlint.layers.registry import register, variant
from kerlint.layers.spec import Refused, Untraceable
from kerlint.model.nodes import Call, Tensor, Weight
from kerlint.model.shape import Dim, Shape, differ
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown, or_none
from kerlint.model.wording import format_shape

_INITIALIZERS = (
    'use_bias=True, kernel_initializer="glorot_uniform", recurrent_initializer="orthogonal", '
    'bias_initializer="zeros"'
)
_REGULARIZERS = "kernel_regularizer=None, recurrent_regularizer=None, bias_regularizer=None"
_CONSTRAINTS = "kernel_constraint=None, recurrent_constraint=None, bias_constraint=None"
_DROPOUT = "dropout=0.0, recurrent_dropout=0.0"
_SIMPLE = f'activation="tanh", {_INITIALIZERS}'
_GATED = f'activation="tanh", recurrent_activation="sigmoid", {_INITIALIZERS}'
_CELL_PENALTIES = f"{_REGULARIZERS}, {_CONSTRAINTS}, {_DROPOUT}"
_PENALTIES = f"{_REGULARIZERS}, activity_regularizer=None, {_CONSTRAINTS}"
_CUDNN_START = f"units, {_INITIALIZERS.removeprefix('use_bias=True, ')}"
_MODES = "return_sequences=False, return_state=False, go_backwards=False, stateful=False"
LSTM_OPTIONS = f"{_GATED}, unit_forget_bias=True, {_PENALTIES}, {_DROPOUT}, seed=None, {_MODES}"
SEQUENCE_CALL = "inputs, initial_state=None, mask=None, training=None"


class Gates(KerasLayer):
    """The weights that a recurrent layer and its cell have in common."""

    role = "recurrent"
    states: ClassVar[int] = 1
    cell_cost: ClassVar[CellCost] = SIMPLE_CELL

    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        units = size(call.config, "units")
        width = times(units, self.cell_cost.gates)
        return [
            weight(call, "kernel", axis_size(shape, -1), width),
            weight(call, "recurrent_kernel", units, width),
            *self.biases(call, width),
        ]

    def biases(self, call: Call, width: Dim) -> list[Weight]:
        return bias(call, 2, width) if decided(call.config, "reset_after") else bias(call, width)

    def state_sizes(self, call: Call) -> list[Dim]:
        return [size(call.config, "units")] * self.states


class RecurrentCell(Gates):
    call_signature = "inputs, states, training=None"

    def output_shapes(self, call: Call) -> list[Maybe[Shape]]:
        """Its output, then its states."""
        batch = axis_size(call.inputs[0].shape, 0)
        return [(batch, width) for width in (size(call.config, "units"), *self.state_sizes(call))]


variant(RecurrentCell, "SimpleRNNCell", f"units, {_SIMPLE}, {_CELL_PENALTIES}, seed=None")


@register
class GRUCell(RecurrentCell):
    signature = f"units, {_GATED}, {_CELL_PENALTIES}, reset_after=True, seed=None"
    cell_cost = GRU_CELL


@register
class LSTMCell(RecurrentCell):
    signature = f"units, {_GATED}, unit_forget_bias=True, {_CELL_PENALTIES}, seed=None"
    states = 2
    cell_cost = LSTM_CELL


@register
class StackedRNNCells(RecurrentCell):
    signature = "cells"

    def output_shapes(self, call: Call) -> list[Maybe[Shape]]:
        raise Untraceable(f"{self.type} is stepped by hand")


def sequence_and_states(call: Call) -> tuple[Tensor, list[object]]:
    """Keras 2 also takes the initial states in one list with the sequence."""
    sequence, *states = listed(call.arguments.get("sequences", call.arguments.get("inputs"))) or [0]
    if not isinstance(sequence, Tensor) or sequence is not call.inputs[0]:
        raise Untraceable(f"{call.layer.type} is not called on a sequence that is known")
    initial = call.arguments.get("initial_state")
    return sequence, states if initial is None else listed(initial)


class Recurrent(Gates):
    call_signature = SEQUENCE_CALL
    unlisted = ("dtype", "time_major")
    renamed: ClassVar = {
        **KERAS1_KERNEL,
        "output_dim": "units",
        "inner_init": "recurrent_initializer",
        "inner_activation": "recurrent_activation",
        "U_regularizer": "recurrent_regularizer",
        "dropout_W": "dropout",
        "dropout_U": "recurrent_dropout",
    }

    def declared_sample(self, config: Config) -> Maybe[Shape] | None:
        return declared_steps(config) or super().declared_sample(config)

    def output_shapes(self, call: Call) -> list[Maybe[Shape]]:
        sequence, initial = sequence_and_states(call)
        widths = self.state_sizes(call)
        first, second, _ = of_rank(sequence.shape, 3)
        check_fits_weights(call, -1)
        self._check_states(initial, widths)
        time_major = flag(call.config, "time_major")
        batch = UNKNOWN if isinstance(time_major, Unknown) else second if time_major else first
        states: list[Maybe[Shape]] = [(batch, width) for width in widths]
        return recurrent_outputs(call, (first, second, widths[-1]), states[-1], states)

    def _check_states(self, given: list[object], widths: list[Dim]) -> None:
        if len(given) != len(widths):
            return
        for state, units in zip(map(shape_of, given), widths, strict=True):
            found = axis_size(state, -1)
            if differ(found, units) and found != 1:
                detail = f"has {units:,} units, and gets an initial state of {format_shape(state)}"
                raise Refused("weights", detail, expected=units, found=found)

    def costs(self, call: Call, sizes: Sizes) -> list[Stage]:
        return recurrent_costs(call, sizes, self.cell_cost)


def recurrent_outputs(
    call: Call, sequence: Maybe[Shape], last: Maybe[Shape], states: list[Maybe[Shape]]
) -> list[Maybe[Shape]]:
    every_step = flag(call.config, "return_sequences")
    output = UNKNOWN if isinstance(every_step, Unknown) else sequence if every_step else last
    return [output, *states] if decided(call.config, "return_state") else [output]


@register
class SimpleRNN(Recurrent):
    signature = f"units, {_SIMPLE}, {_PENALTIES}, {_DROPOUT}, {_MODES}, unroll=False, seed=None"


@register
class GRU(Recurrent):
    signature = (
        f"units, {_GATED}, {_PENALTIES}, {_DROPOUT}, seed=None, {_MODES}, unroll=False, "
        'reset_after=True, use_cudnn="auto"'
    )
    cell_cost = GRU_CELL


@register
class LSTM(Recurrent):
    signature = f'units, {LSTM_OPTIONS}, unroll=False, use_cudnn="auto"'
    states = 2
    cell_cost = LSTM_CELL


class CuDNN(Recurrent):
    """TensorFlow 1's layers for the GPU: always tanh, and with two sets of biases."""

    def activation(self, call: Call) -> Maybe[str]:
        return "tanh"

    def biases(self, call: Call, width: Dim) -> list[Weight]:
        return [weight(call, "bias", times(width, 2))]


@register
class CuDNNGRU(CuDNN):
    signature = f"{_CUDNN_START}, {_PENALTIES}, {_MODES}"
    cell_cost = GRU_CELL


@register
class CuDNNLSTM(CuDNN):
    signature = f"{_CUDNN_START}, unit_forget_bias=True, {_PENALTIES}, {_MODES}"
    states = 2
    cell_cost = LSTM_CELL


@register
class RNN(Recurrent):
    signature = f"cell, {_MODES}, unroll=False, zero_output_for_mask=False"

    def cells(self, call: Call) -> list[tuple[RecurrentCell, Call]]:
        """Each cell from the bottom up, with its call on one step."""
        steps: list[tuple[RecurrentCell, Call]] = []
        shape = call.inputs[0].shape
        width = axis_size(shape, -1)
        pending = listed(call.config.get("cell"))
        while pending:
            spec, step = inner_call(call, pending.pop(0), stand_in(call, (None, width)))
            if isinstance(spec, StackedRNNCells):
                pending[:0] = listed(step.config.get("cells"))
            elif isinstance(spec, RecurrentCell):
                steps.append((spec, step))
                width = size(step.config, "units")
            else:
                raise Untraceable(f"{step.layer.type} is not a cell")
        if not steps:
            raise Untraceable("RNN has no cell")
        return steps

    def state_sizes(self, call: Call) -> list[Dim]:
        cells = self.cells(call)
        if len(cells) > 1 and decided(call.config, "return_state"):
            raise Untraceable("stacked cells return their states in nested lists")
        return [width for spec, step in cells for width in spec.state_sizes(step)]

    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        for spec, step in self.cells(call):
            build_inner(call, spec, step)
        return []

    def activation(self, call: Call) -> Maybe[str]:
        spec, step = self.cells(call)[-1]
        return spec.activation(step)

    def costs(self, call: Call, sizes: Sizes) -> list[Stage]:
        cells = self.cells(call)
        width = max(sizes.output.shape[-1], 1)
        shares = [(s.cell_cost, (or_none(size(c.config, "units")) or 0) / width) for s, c in cells]
        spec, step = cells[0]
        stacked = CellCost(
            spec.cell_cost.gates,
            kept=sum(cost.kept * share for cost, share in shares),
            compiled=sum(cost.compiled * share for cost, share in shares),
        )
        return recurrent_costs(step, sizes, stacked)
