"""What specs say of a layer besides its shapes: old spellings, inputs, roles and messages."""

import pytest

from kerlint.layers.builder import GraphBuilder
from kerlint.layers.registry import spec_of
from kerlint.model.unknown import UNKNOWN
from tests.layers.oracle import Specs, result_of, traced

IMAGE, STEPS = (None, 12, 12, 3), (None, 12, 4)


@pytest.mark.parametrize(
    ("old", "today", "shape"),
    [
        ("Dense(output_dim=3, init='uniform', bias=False)", "Dense(3, use_bias=False)", STEPS),
        ("Convolution2D(4, 3, 2, border_mode='valid')", "Conv2D(4, (3, 2))", IMAGE),
        ("Convolution2D(4, 3, 3, subsample=(2, 2))", "Conv2D(4, 3, 2)", IMAGE),
        ("Convolution2D(nb_filter=4, nb_row=3, nb_col=2)", "Conv2D(4, (3, 2))", IMAGE),
        ("Conv2D(4, 2, 2, dim_ordering='th')", "Conv2D(4, 2, data_format='channels_first')", IMAGE),
        ("Convolution3D(4, 1, 2, 3, init='he_normal')", "Conv3D(4, (1, 2, 3))", (None, 5, 5, 5, 1)),
        (
            "Convolution1D(nb_filter=4, filter_length=3, subsample_length=2)",
            "Conv1D(4, 3, 2)",
            STEPS,
        ),
        ("MaxPooling1D(pool_length=3, stride=2)", "MaxPooling1D(3, 2)", STEPS),
        ("MaxPooling2D(5, border_mode='same')", "MaxPooling2D(5, padding='same')", IMAGE),
        ("UpSampling1D(length=3)", "UpSampling1D(3)", STEPS),
        ("LSTM(output_dim=3, dropout_W=0.1)", "LSTM(3)", STEPS),
    ],
)
def test_keras1_keywords(old, today, shape):
    assert result_of(traced(old, shape)) == result_of(traced(today, shape))


@pytest.mark.parametrize(
    ("layer", "keras1", "extent", "params"),
    [
        ("Convolution2D(4, 3, 3)", True, (10, 10), 112),
        ("Convolution2D(4, 3, 3)", False, (4, 4), 112),
        ("Convolution2D(4, 3, 3)", UNKNOWN, (UNKNOWN, UNKNOWN), 112),
        ("Convolution2D(4, 3, 1)", UNKNOWN, (10, UNKNOWN), UNKNOWN),
        ("Convolution2D(4, 1, 1)", UNKNOWN, (12, 12), 16),
        ("Convolution2D(4, 3, 3, padding='same')", True, (4, 4), 112),
        ("Convolution2D(4, (3, 3), 3)", True, (4, 4), 112),
    ],
)
def test_a_third_positional_argument(layer, keras1, extent, params):
    call = traced(layer, IMAGE, keras1=keras1)
    assert (call.output.shape, call.layer.params) == ((None, *extent, 4), params)


@pytest.mark.parametrize(
    ("layer", "declared"),
    [
        ("Dense(3)", None),
        ("Dense(3, input_dim=5)", (None, 5)),
        ("Dense(3, input_shape=[5, None], batch_size=2)", (2, 5, None)),
        ("Dense(3, input_shape=5)", UNKNOWN),
        ("LSTM(3, batch_input_shape=(1, 2, 3))", (1, 2, 3)),
        ("LSTM(3, input_dim=5)", (None, None, 5)),
        ("Convolution1D(3, 2, input_dim=5, input_length=9)", (None, 9, 5)),
        ("Embedding(100, 8)", None),
        ("Embedding(input_dim=100, output_dim=8, input_length=9)", (None, 9)),
        ("InputLayer((4,), 2)", (2, 4)),
        ("InputLayer(input_shape=(4,))", (None, 4)),
        ("InputLayer(batch_input_shape=[None, 4])", (None, 4)),
    ],
)
def test_declared_input(layer, declared):
    made = eval(layer, {}, Specs(GraphBuilder()))
    assert spec_of(made).declared_input(made.config) == declared


@pytest.mark.parametrize(
    ("layer", "role", "activation", "axis"),
    [
        ("Dense(3)", "affine", "linear", -1),
        ("Dense(3, Softmax(1))", "affine", "softmax", 1),
        ("Dense(3, 'LeakyReLU')", "affine", "leaky_relu", -1),
        ("Dense(3, Dense(3))", "affine", UNKNOWN, -1),
        ("Activation(ReLU())", "activation", "relu", -1),
        ("ReLU(6.0)", "activation", "relu6", -1),
        ("ReLU(1.0)", "activation", "capped_relu", -1),
        ("ReLU(negative_slope=0.1)", "activation", "leaky_relu", -1),
        ("PReLU()", "activation", "prelu", -1),
        ("Softmax([1, 2])", "activation", "softmax", (1, 2)),
        ("TimeDistributed(Dense(3, 'softmax'))", "affine", "softmax", -1),
        ("TimeDistributed(Softmax(1))", "activation", "softmax", 2),
        ("TimeDistributed(Dropout(0.5))", "dropout", "linear", -1),
        ("Bidirectional(LSTM(3))", "recurrent", "tanh", -1),
        ("Bidirectional(LSTM(3), 'sum')", "recurrent", UNKNOWN, -1),
        ("RNN(GRUCell(3, 'relu'))", "recurrent", "relu", -1),
        ("Pipeline([Rescaling(2), Normalization()])", "preprocessing", "linear", -1),
    ],
)
def test_role_and_activation(layer, role, activation, axis):
    call = traced(layer, STEPS)
    assert (call.role, call.activation, call.activation_axis) == (role, activation, axis)


@pytest.mark.parametrize(
    ("layer", "detail", "numbers"),
    [
        ("LSTM(3)", "needs 3 axes, and gets (None, 12, 12, 3)", {"expected": 3, "found": 4}),
        (
            "MaxPooling2D((2, 16))",
            "needs at least 16 on axis 2 for its window, and gets 12 in (None, 12, 12, 3)",
            {"axis": 2, "size": 12, "needed": 16},
        ),
        (
            "Reshape((12, 12))",
            "needs 144 values a sample for (12, 12), and gets 432 in (None, 12, 12, 3)",
            {"found": 432, "wanted": 144},
        ),
    ],
)
def test_a_refusal_gives_the_users_numbers(layer, detail, numbers):
    builder = GraphBuilder()
    builder.apply(eval(layer, {}, Specs(builder)), [builder.input(IMAGE)])
    assert [(fault.detail, fault.numbers) for fault in builder.facts.faults] == [(detail, numbers)]


def test_a_wrapper_loses_the_trail_at_a_layer_without_a_spec():
    builder = GraphBuilder()
    wrapper = Specs(builder)["Bidirectional"](builder.composite("Mine", {}))
    assert builder.apply(wrapper, [builder.input(STEPS)]).gap is not None
