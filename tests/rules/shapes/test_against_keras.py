"""Data is reported exactly where real Keras refuses it, in both versions."""

import keras
import numpy as np
import pytest
import tensorflow as tf
import tf_keras

from kerlint.rules.outputs.comparison import compare
from tests.support import lint

VERSIONS = pytest.mark.parametrize(("major", "package"), [(3, keras), (2, tf_keras)], ids="32")
pytestmark = pytest.mark.filterwarnings("ignore")

# The layers, the declared shape of a sample, and shapes of data.
INPUTS = [
    ("Dense(2)", (3,), [(4, 3), (4, 5), (3,), (4, 3, 1), (4, 1, 3), (4, 3, 3), (4, 3, 5)]),
    ("Dense(2)", (None, 3), [(4, 3), (4, 5, 6, 3), (4, 5), (4, 3, 3)]),
    ("Dense(2)", (1,), [(4,), (4, 1), (4, 2)]),
    ("Dense(2)", (6, 3), [(4, 3), (4, 5, 3), (4, 6, 2)]),
    ("Flatten(), Dense(2)", (6, 3), [(4, 18), (4, 3, 6), (4, 6, 3, 1), (4, 6, 4), (6, 3)]),
    (
        "Conv2D(2, 3), GlobalAveragePooling2D()",
        (6, 6, 1),
        [(4, 6, 6), (4, 8, 8, 1), (4, 6, 6, 3), (6, 6, 1), (4, 2, 6, 6, 1)],
    ),
    ("GlobalMaxPooling1D()", (None, 1), [(4, 5, 1), (4, 5, 3)]),
    ("GlobalMaxPooling1D()", (5, 3), [(4, 5, 1), (4, 5, 2), (4, 6, 1)]),
    ("SimpleRNN(2)", (None, 3), [(4, 5, 3), (4, 3), (4, 5, 2)]),
]
MODELS = {
    "sequential": "model = Sequential([Input({sample}), {layers}])\n",
    "functional": (
        "x = first = Input({sample})\n"
        "for layer in [{layers}]:\n"
        "    x = layer(x)\n"
        "model = Model(first, x)\n"
    ),
}
# Shapes of one prediction and of one target.
OUTPUTS = [
    *[((1,), target) for target in [(), (1,), (3,), (1, 1), (5, 1)]],
    *[((3,), target) for target in [(), (1,), (3,), (5,), (3, 1), (1, 3)]],
    *[((5, 1), target) for target in [(), (1,), (5,)]],
    *[((5, 3), target) for target in [(), (1,), (3,), (5,), (5, 1), (5, 3)]],
    *[((1, 3), target) for target in [(), (1,), (3,)]],
]
LOSSES = {
    "regression": "mse",
    "binary": "binary_crossentropy",
    "categorical": "categorical_crossentropy",
    "sparse": "sparse_categorical_crossentropy",
}


def fails(action, *arguments):
    try:
        action(*arguments)
    except Exception:
        return True
    return False


@VERSIONS
@pytest.mark.parametrize("style", MODELS)
def test_inputs(major, package, style):
    for layers, sample, shapes in INPUTS:
        source = MODELS[style].format(sample=sample, layers=layers)
        names = vars(package.layers) | {"Sequential": package.Sequential, "Model": package.Model}
        exec(source, names)
        for shape in shapes:
            reported = lint(source + f"model.predict(np.zeros({shape}))", "KL3", keras=major)
            refused = fails(names["model"], np.zeros(shape, "float32"))
            assert [f.code for f in reported] == ["KL305"] * refused, (source, shape)


@VERSIONS
@pytest.mark.parametrize("family", LOSSES)
def test_targets(major, package, family):
    for predicted, target in OUTPUTS:
        if family == "sparse" and predicted[-1] == 1:
            continue  # one class is a fault of its own
        model = package.Sequential([package.Input(predicted), package.layers.Identity()])
        model.compile("sgd", LOSSES[family])
        x, y = np.full((4, *predicted), 0.3, "float32"), np.zeros((4, *target), "float32")
        refused = fails(model.compute_loss, x, tf.constant(y), model(x))
        outcome = compare((None, *target), (None, *predicted), family, major)
        assert (outcome == "fails") == refused, (predicted, target)


def test_only_a_loss_function_of_keras_2_broadcasts_a_vector():
    y = tf.constant([0.0, 1.0, 2.0])
    assert np.mean(tf_keras.losses.mse(y, y[:, None])) > 0
    assert np.mean(tf_keras.losses.MeanSquaredError()(y, y[:, None])) == 0
    assert np.mean(keras.losses.mean_squared_error(y, y[:, None])) == 0


@VERSIONS
@pytest.mark.parametrize("features", ["np.ones((8, 3))", "eval('np.ones((8, 3))')"])
def test_only_keras_2_trains_dense_layers_on_a_dataset_that_is_batched_twice(
    major, package, features
):
    source = f"""
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
model.compile("sgd", "mse")
model.fit(tf.data.Dataset.from_tensor_slices(({features}, np.ones((8, 1)))).batch(2).batch(2))
"""
    refused = fails(exec, source, {"keras": package, "np": np, "tf": tf})
    assert bool(lint(source, ("KL1", "KL3"), major)) == refused == (major == 3)
