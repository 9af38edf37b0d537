"""Models that KerasTuner and SciKeras make."""

import pytest

from tests.support import check, facts_of, lint

BUILD = """
import keras, numpy as np
from keras import layers
x, y = np.zeros((8, 3)), np.zeros((8, 1))
def build(hp):
    model = keras.Sequential([keras.Input((3,))])
    for n in range(hp.Int("depth", 2, 4)):
        units = hp.Int(f"units{n}", min_value=4, max_value=32, step=4)
        model.add(layers.Dense(units, hp.Choice("activation", ["relu", "tanh"])))
    model.add(layers.Dense(hp.Choice("width", [5, 6], default=6), "relu"))
    if hp.Boolean("dropout"):
        model.add(layers.Dropout(hp.Float("rate", 0.1, 0.5)))
    model.add(layers.Dense(1))
    model.compile(keras.optimizers.Adam(hp.Choice("lr", [1e-2, 1e-3])), "mse")
    return model
"""
TUNER = BUILD + "import keras_tuner as kt\n"


@pytest.mark.parametrize("use", ["", "kt.RandomSearch(build, 'loss').search(x, y)"])
def test_the_model_is_the_one_that_the_tuner_builds_first(use):
    import keras_tuner

    names = {}
    exec(BUILD, names)
    (graph,) = facts_of(TUNER + use).graphs
    assert graph.followed
    real = names["build"](keras_tuner.HyperParameters())
    shapes = [weight.shape for layer in graph.layers for weight in layer.weights]
    assert shapes == [tuple(weight.shape) for weight in real.weights]
    check(TUNER + use)


@pytest.mark.parametrize(
    "hypermodel",
    ["build", "lambda hp: build(hp)", "Space()"],
)
def test_a_search_is_a_fit(hypermodel):
    source = (
        f"{TUNER}class Space(kt.HyperModel):\n    def build(self, hp):\n        return build(hp)\n"
        f"kt.Hyperband({hypermodel}, objective='loss').search(x[:, :2], y)  # expect: KL305"
    )
    assert check(source)[0].severity == "error"


@pytest.mark.parametrize("builder", ["build", "tuner.hypermodel.build"])
def test_the_best_values_are_not_known(builder):
    source = f"{TUNER}tuner = kt.Hyperband(build)\n{builder}(tuner.get_best_hyperparameters()[0])"
    (graph,) = facts_of(source).graphs
    assert not isinstance(graph.params, int)


SCIKERAS = """
import keras, numpy as np
from scikeras.wrappers import KerasClassifier
def build(width, hidden=4):
    layers = [keras.layers.Dense(hidden, "relu"), keras.layers.Dense(3, "softmax")]
    model = keras.Sequential([keras.Input((width,)), *layers])
    model.compile("sgd", "categorical_crossentropy")
    return model
KerasClassifier(build, model__width={}, hidden=2, verbose=0).fit(np.zeros((9, 3)), np.arange(9) % 3)
"""


def test_scikeras_makes_the_model_and_encodes_the_labels():
    check(SCIKERAS.format(3))
    assert facts_of(SCIKERAS.format(3)).graphs[0].params == 17
    assert [finding.code for finding in lint(SCIKERAS.format(4))] == ["KL305"]


@pytest.mark.parametrize(
    ("use", "reported"),
    [
        ("cross_val_score(wrapped, x, y)", True),
        ("GridSearchCV(wrapped, {'hidden': [2, 3]}).fit(x, y)", True),
        ("GridSearchCV(wrapped, {'model__width': [3]}).fit(x, y)", False),
        ("RandomizedSearchCV(wrapped, settings()).fit(x, y)", False),
    ],
)
def test_scikit_learn_fits_copies_of_the_wrapper(use, reported):
    source = SCIKERAS.rpartition("KerasClassifier(")[0] + (
        "from sklearn.model_selection import GridSearchCV, RandomizedSearchCV, cross_val_score\n"
        "x, y = np.zeros((9, 3)), np.arange(9) % 3\n"
        f"wrapped = KerasClassifier(build, model__width=4)\n{use}"
    )
    assert [finding.code for finding in lint(source)] == ["KL305"] * reported
