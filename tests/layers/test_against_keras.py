"""Specs give the signatures, shapes, dtypes, weights and refusals of real Keras."""

import inspect
import json

import keras
import pytest
import tf_keras

from kerlint.layers.builder import GraphBuilder
from kerlint.layers.registry import layer_specs
from kerlint.layers.signature import parameters
from kerlint.model.unknown import UNKNOWN
from tests.layers import calls
from tests.layers.oracle import REFUSED, Specs, arguments, real, result_of, traced, zeros

BASE_CLASSES = {"Layer", "Wrapper", "InputSpec", "AbstractRNNCell"}


def public_layers(package):
    found = inspect.getmembers(package.layers, inspect.isclass)
    return {name: layer for name, layer in found if name not in BASE_CLASSES}


def label(value):
    return value if isinstance(value, str) else ""


def test_every_public_layer_has_a_spec_under_its_own_name():
    for package in (keras, tf_keras):
        for name, layer in public_layers(package).items():
            assert layer_specs()[name].type == layer.__name__


def test_signatures_are_those_of_keras():
    for name, layer in (public_layers(tf_keras) | public_layers(keras)).items():
        theirs = {
            each.name: UNKNOWN if each.default is each.empty else each.default
            for each in list(inspect.signature(layer.__init__).parameters.values())[1:]
            if each.kind is not each.VAR_KEYWORD
        }
        if layer.__name__.startswith("AveragePooling"):
            older = inspect.signature(getattr(tf_keras.layers, name).__init__)
            theirs["pool_size"] = older.parameters["pool_size"].default
        assert list(parameters(layer_specs()[name].signature).items()) == list(theirs.items()), name


ACCEPTED = [
    *((keras, *case) for case in calls.COMMON + calls.ONLY_KERAS3),
    *((tf_keras, *case) for case in calls.ONLY_KERAS2),
]


@pytest.mark.parametrize(("package", "layer", "shapes", "how"), ACCEPTED, ids=label)
def test_shapes_dtypes_and_weights(package, layer, shapes, how):
    expected, made = real(package, layer, *shapes, **how)
    assert expected != REFUSED
    assert result_of(traced(layer, *shapes, **how)) == expected
    assert from_saved_config(package, made, shapes, **how) == expected


def from_saved_config(package, made, shapes, call, dtype):
    saved = json.loads(json.dumps(package.saving.serialize_keras_object(made)))
    builder = GraphBuilder()
    layer = Specs(builder)[saved["class_name"]](**saved["config"])
    inputs = [builder.input(shape, dtype) for shape in shapes]
    return result_of(builder.apply(layer, *arguments(call, inputs)))


@pytest.mark.parametrize(("layer", "shapes", "how"), calls.COMMON[::3], ids=label)
def test_keras2_saves_configs_that_give_the_same(layer, shapes, how):
    expected, made = real(tf_keras, layer, *shapes, **how)
    found = from_saved_config(tf_keras, made, shapes, **how)
    assert (found.shapes, found.weights) == (expected.shapes, expected.weights)


@pytest.mark.parametrize(("kind", "layer", "shapes", "how"), calls.REFUSALS, ids=label)
def test_refusals(kind, layer, shapes, how):
    for package in (keras, tf_keras):
        assert real(package, layer, *shapes, **how, run=True)[0] == REFUSED
    builder = GraphBuilder()
    inputs = [builder.input(shape) for shape in shapes]
    builder.apply(eval(layer, {}, Specs(builder)), *arguments(how["call"], inputs))
    assert [fault.kind for fault in builder.facts.faults] == [kind]


@pytest.mark.parametrize(
    ("layer", "first", "second", "fits"),
    [
        ("Dense(3)", (None, 6), (None, 5), False),
        ("Dense(3)", (None, 6), (None, 2, 6), True),
        ("Conv2D(2, 3)", (None, 8, 8, 3), (None, 8, 8, 1), False),
        ("Conv2D(2, 3)", (None, 8, 8, 3), (None, 5, 6, 3), True),
        ("BatchNormalization()", (None, 6), (None, 5), False),
        ("BatchNormalization()", (None, 6), (None, 2, 6), False),
        ("LayerNormalization()", (None, 6), (None, 5), False),
        ("PReLU()", (None, 4, 6), (None, 3, 6), False),
        ("PReLU(shared_axes=[1])", (None, 4, 6), (None, 3, 6), True),
        ("GRU(3)", (None, 2, 6), (None, 2, 5), False),
        ("GRU(3)", (None, 2, 6), (None, 3, 6), True),
        ("Bidirectional(GRU(3))", (None, 2, 6), (None, 2, 5), False),
        ("TimeDistributed(Dense(3))", (None, 2, 6), (None, 2, 5), False),
        ("Embedding(5, 3)", (None, 6), (None, 5), True),
    ],
)
def test_a_built_layer_given_another_size(layer, first, second, fits):
    made = eval(layer, {}, vars(keras.layers))
    made(zeros(first))
    if fits:
        made(zeros(second))
    else:
        with pytest.raises(Exception, match=r"(?i)incompatible|must be equal|shape"):
            made(zeros(second))
    builder = GraphBuilder()
    ours = eval(layer, {}, Specs(builder))
    builder.apply(ours, [builder.input(first)])
    assert builder.apply(ours, [builder.input(second)]).failed != fits
    assert ours.params == made.count_params()


@pytest.mark.parametrize("name", ["CuDNNLSTM", "CuDNNGRU"])
def test_cudnn_layers_have_the_weights_of_tensorflow1(name):
    from tf_keras.src.layers import rnn

    made = getattr(rnn, name)(3)
    made.build((None, 7, 4))
    found = result_of(traced(f"{name}(3)", (None, 7, 4)))
    assert found.weights == sorted((tuple(w.shape), True) for w in made.weights)
