"""Layers that are lost by a slip, beside odd ones that are meant."""

import pytest

from tests.support import check


def test_a_loop_that_starts_from_the_input_each_round():
    check(
        """
        inputs = Input((4,))
        for _ in range(3):
            x = Dense(8, "relu")(inputs)  # expect: KL201
        Model(inputs, Dense(1)(x))
        heads = [Dense(units)(inputs) for units in (1, 2, 3)]
        Model(inputs, heads[-1])
        """
    )


def test_a_layer_that_is_never_added():
    check(
        """
        Dense(3)
        model = Sequential()
        model.add(Dense(8, "relu", input_dim=4))
        Dropout(0.5)  # expect: KL201
        model.add(Dense(1))
        """
    )


@pytest.mark.parametrize(
    "program",
    [
        """
        for each in ("linear", "softmax", "relu"):
            Sequential([Dense(8, each, input_dim=4), Dense(1)]).compile("adam", "mse")
        """,
        """
        for each in ("zeros", "he_normal"):
            Sequential([Dense(8, "relu", input_dim=4, kernel_initializer=each), Dense(1)])
        """,
        """
        model = Sequential([Dense(8, "relu", input_dim=4, kernel_initializer="zeros"), Dense(1)])
        model.load_weights("a.weights.h5")
        """,
        """
        model = Sequential([Dense(8, input_dim=4), Dense(3, "softmax")])
        embedder = Sequential(model.layers[:-1])
        """,
        "Sequential([Dense(8, 'softmax', input_dim=4), Dense(1, trainable=False)])",
    ],
)
def test_what_is_meant(program):
    check(program, "KL2")
