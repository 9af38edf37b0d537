"""KL204, KL205, KL207 and KL208: layers that undo the work of their neighbours."""

import pytest

from tests.rules.programs import codes, only, stack, trained
from tests.support import check

IMAGE = (16, 16, 3)


@pytest.mark.parametrize(
    ("layers", "sample"),
    [
        ("Dense(16), Dense(1)", (8,)),
        ("Dense(16), Dropout(0.2), Dense(4), Dense(2), Dense(1, 'sigmoid')", (8,)),
        ("Dense(16, 'linear'), Activation('linear'), Dense(1)", (8,)),
        ("Dense(16), Dense(count())", (8,)),
        ("LSTM(50), Dense(25), Dense(1)", (9, 1)),
        ("TimeDistributed(Dense(8)), TimeDistributed(Dense(1))", (9, 1)),
        ("Conv2D(8, 3), Conv2D(8, 3, activation='relu')", IMAGE),
    ],
)
def test_a_linear_run_is_one_finding(layers, sample):
    assert "one linear map" in only(trained(layers, "'mse'", sample=sample), "KL204").message


@pytest.mark.parametrize(
    ("layers", "sample"),
    [
        ("Dense(16), LeakyReLU(), Dense(1)", (8,)),
        ("Dense(16, pick()), Dense(1)", (8,)),
        ("Dense(2), Dense(8)", (8,)),
        ("Dense(4), Dense(count())", (8,)),
        ("Dense(16), LayerNormalization(), Dense(1)", (8,)),
        ("Sequential([Dense(16)]), Dense(1)", (8,)),
        ("Dense(48), Reshape((4, 4, 3)), Conv2D(3, 3)", (8,)),
        ("Conv2D(8, (1, 7)), Conv2D(8, (7, 1))", IMAGE),
        ("Conv2D(8, 1), Conv2D(8, 3)", IMAGE),
        ("DepthwiseConv2D(3), Conv2D(8, 1)", IMAGE),
    ],
)
def test_linear_layers_with_a_purpose(layers, sample):
    assert codes(trained(layers, "'mse'", sample=sample)) == []


def test_a_linear_model_that_is_never_trained_is_a_stand_in():
    assert codes(stack("Dense(16), Dense(4)")) == []
    assert codes(stack("Dense(16), Dense(4, 'softmax')")) == ["KL204"]


def test_a_projection_with_several_uses():
    check(
        """
        x = Input((8,))
        code = Dense(16)(x)
        Model(x, Add()([code, Dense(16, activation='relu')(code)]))

        embedding = Dense(16)(x)
        Model(x, embedding)
        Model(x, Dense(3, activation="softmax")(embedding))
        """,
        "KL2",
    )


@pytest.mark.parametrize(
    ("layers", "sample", "words"),
    [
        ("Dense(16, 'softmax'), Dropout(0.1), Dense(1)", (8,), '"relu"'),
        ("Dense(16), Activation('softmax'), Dense(1)", (8,), '"relu"'),
        ("Conv2D(4, 3, activation='softmax'), MaxPool2D(), Flatten(), Dense(1)", IMAGE, '"relu"'),
        ("Dense(4, 'softmax'), Softmax()", (8,), "remove one"),
        ("Sequential([Dense(4, 'softmax')]), Softmax()", (8,), "remove one"),
        ("keras.applications.VGG16(), Dense(2)", (224, 224, 3), "include_top=False"),
    ],
)
def test_hidden_softmax(layers, sample, words):
    assert words in only(stack(layers, sample), "KL205").message


def test_softmax_as_weights_or_as_a_prediction():
    check(
        """
        x = Input((8,))
        gate = Dense(8, activation="softmax")(x)
        Model(x, Dense(1)(Multiply()([gate, x])))

        Sequential([Input((8,)), Dense(32, activation="softmax"), Dense(8, use_bias=False)])

        classifier = Sequential([Input((8,)), Dense(4, activation="softmax")])
        Sequential([classifier, Dense(1)])
        """,
        "KL2",
    )


@pytest.mark.parametrize(
    "layers", ["Dense(1), Dropout(0.25)", "Dense(3), Dropout(0.25), Activation('tanh')"]
)
def test_dropout_on_the_output(layers):
    assert "25%" in only(trained(layers, "'mse'"), "KL207").message


def test_dropout_at_the_end_of_a_branch_that_was_compiled_out_of_habit():
    check(
        """
        branch = Sequential([Input((8,)), Dense(4, activation="relu"), Dropout(0.5)])
        branch.compile("adam", "mse")
        Sequential([branch, Dense(1)]).compile("adam", "mse")
        """,
        "KL2",
    )


def test_dropout_at_the_end_of_a_part():
    assert codes(stack("Dense(4, 'relu'), Dropout(0.5)")) == []
    assert codes(trained("Dense(1), Dropout(0.0)", "'mse'")) == []
    assert codes(trained("Sequential([Dense(4, 'relu'), Dropout(0.5)]), Dense(1)", "'mse'")) == []


@pytest.mark.parametrize(
    "initializer",
    ["'zeros'", "'ones'", "keras.initializers.Zeros()", "keras.initializers.Constant(0.1)"],
)
def test_constant_hidden_kernel(initializer):
    only(stack(f"Dense(4, 'relu', kernel_initializer={initializer}), Dense(1)"), "KL208")


@pytest.mark.parametrize(
    "layers",
    [
        "Dense(4, 'relu'), Dense(2, kernel_initializer='zeros')",
        "Dense(4, 'relu', bias_initializer='ones'), Dense(1)",
        "Dense(4, 'relu', kernel_initializer='ones', trainable=False), Dense(1)",
        "Dense(4, 'relu', kernel_initializer=keras.initializers.Constant(load())), Dense(1)",
    ],
)
def test_constants_that_do_no_harm(layers):
    assert codes(stack(layers)) == []


def test_zero_at_the_end_of_a_residual_branch():
    check(
        """
        x = Input((8,))
        branch = Dense(8, kernel_initializer="zeros")(Dense(8, activation="relu")(x))
        Model(x, Dense(1)(Add()([x, branch])))
        """,
        "KL2",
    )
