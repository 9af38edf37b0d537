"""Specs never crash on what is unknown or odd, and what they still claim is true."""

import random

import pytest

from kerlint.layers.builder import GraphBuilder
from kerlint.layers.registry import layer_specs
from kerlint.layers.signature import parameters
from kerlint.model.unknown import UNKNOWN, Unknown
from tests.layers import calls
from tests.layers.oracle import Specs, arguments, traced

ODD_VALUES = [
    *[UNKNOWN] * 6, None, True, False, 0, 1, 2, 3, -1, -5, 0.5, "same", "channels_first", "",
    (), (2, 2), (1, UNKNOWN), [3, None, -1], ((1, 1), UNKNOWN), {}, {"class_name": "LSTM"},
    {"class_name": "Dense", "config": {"units": 2}}, [{"class_name": "GRUCell"}], object(),
]  # fmt: skip


def odd_shape(rng):
    sizes = rng.choices([None, UNKNOWN, 0, 1, 3, 8], k=rng.randrange(7))
    return UNKNOWN if rng.random() < 0.2 else tuple(sizes)


def exercise(spec, rng):
    builder = GraphBuilder()
    names = [*parameters(spec.signature), "input_shape", "input_dim", "input_length", "batch_size"]
    keywords = {name: rng.choice(ODD_VALUES) for name in rng.sample(names, rng.randrange(4))}
    positional = rng.choices(ODD_VALUES, k=rng.randrange(4))
    keras1 = rng.choice([True, False, UNKNOWN])
    config = spec.configure(positional, keywords, rng.random() < 0.8, keras1)
    spec.declared_input(config)
    layer = builder.layer(spec.type, config)
    for _ in range(2):
        x, y = (builder.input(odd_shape(rng), rng.choice(["int32", UNKNOWN])) for _ in range(2))
        given = rng.choice([[x], [x], [x], [x, y], [[x, y]], [[UNKNOWN, x]], [UNKNOWN, y], [[], x]])
        call = builder.apply(layer, given)
        for tensor in call.outputs:
            dims = () if isinstance(tensor.shape, Unknown) else tensor.shape
            assert isinstance(dims, tuple)
            assert all(isinstance(dim, int | Unknown | None) for dim in dims)
        assert isinstance(layer.params, int | Unknown)


def test_no_spec_crashes():
    rng = random.Random(0)
    for spec in layer_specs().values():
        for _ in range(40):
            exercise(spec, rng)


def blur(value, rng):
    if rng.random() < 0.15:
        return UNKNOWN
    return tuple(blur(item, rng) for item in value) if isinstance(value, tuple) else value


def consistent(claimed, true):
    if isinstance(claimed, tuple) and isinstance(true, tuple) and len(claimed) == len(true):
        return all(map(consistent, claimed, true))
    return isinstance(claimed, Unknown) or claimed == true


@pytest.mark.parametrize("seed", range(20))
def test_what_is_claimed_with_less_knowledge_is_still_true(seed):
    rng = random.Random(seed)
    for layer, shapes, how in calls.COMMON + calls.ONLY_KERAS3:
        if any(None in shape[1:] for shape in shapes):
            continue  # an unknown axis stands for a size
        true = traced(layer, *shapes, **how)
        builder = GraphBuilder()
        made = eval(layer, {}, Specs(builder))
        for each in made.family():
            each.config = {key: blur(value, rng) for key, value in each.config.items()}
        inputs = [builder.input(blur(shape, rng), how["dtype"]) for shape in shapes]
        call = builder.apply(made, *arguments(how["call"], inputs))
        context = (layer, [tensor.shape for tensor in inputs], made.config)
        assert not call.failed, context
        assert consistent(made.params, true.layer.params), context
        assert consistent(call.activation, true.activation), context
        if call.gap is None:
            claimed, real = (tuple(t.shape for t in each.outputs) for each in (call, true))
            assert consistent(claimed, real), context


def test_an_unknown_rank_still_gives_what_the_layer_fixes():
    assert traced("Conv2DTranspose(8, 3)", UNKNOWN).output.shape == (UNKNOWN, UNKNOWN, UNKNOWN, 8)
    assert traced("LSTM(8)", UNKNOWN).output.shape == (UNKNOWN, 8)
    assert isinstance(traced("Dense(8)", UNKNOWN).output.shape, Unknown)
    assert isinstance(traced("Conv2D(8, 3)", UNKNOWN).output.shape, Unknown)  # Keras 2 takes more
