"""API faults are reported wherever they are written, and nothing else is reported there."""

import pytest

from tests.support import check, facts_of

START = """\
import keras
from keras import layers
model = keras.Sequential([keras.Input((3,)), layers.Dense(1)])
def build():
    return keras.Sequential([keras.Input((3,)), layers.Dense(1)])
OFF = False
"""
PLACES = [
    "if OFF:\n    {}",
    "if not OFF:\n    pass\nelif other:\n    {}",
    "if OFF:\n    if OFF:\n        {}",
    "def main():\n    if not OFF:\n        return\n    {}\nmain()",
    "match 1:\n    case 2:\n        {}",
    "def outer():\n    def inner():\n        {}\nouter()",
    "if OFF:\n    def never():\n        {}",
    "class Job:\n    def __del__(self):\n        {}",
    "def outer():\n    class Job:\n        def run(self):\n            {}\nouter()",
]
FAULTS = [
    "model.fit_generator(data)  # expect: KL602",
    "build().save_weights('w.h5')  # expect: KL604",
    "layers.Dense(3, activation='rellu')  # expect: KL605",
    "model.load('m.keras')  # expect: KL605",
]


@pytest.mark.parametrize("place", PLACES)
def test_a_fault_that_is_never_reached(place):
    for fault in FAULTS:
        check(START + place.format(fault))


def test_an_expression_that_is_skipped():
    check(START + "run = model.fit_generator(data) if OFF else None  # expect: KL602")


@pytest.mark.parametrize(
    "place",
    [
        "if keras.backend.backend() == 'theano':\n    {}",
        "NAME = keras.backend.backend()\nOLD = NAME == 'theano'\nif OLD:\n    {}",
        "def old():\n    return keras.backend.backend() == 'theano'\nif old():\n    {}",
        "OLD = keras.__version__ < '3'\nif OFF:\n    if OLD:\n        {}",
        "if OFF:\n    try:\n        {}\n    except AttributeError:\n        pass",
        "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    {}",
    ],
)
def test_what_excuses_it(place):
    check(START + place.format("model.fit_generator(data)"))


@pytest.mark.parametrize(
    "program",
    [
        "units = (1, 2)\nif isinstance(units, int):\n    layers.Dense(units)",
        "path = 'm.ckpt'\nif path.endswith('.keras'):\n    model.save(path)",
        "other = keras.Model(model.inputs, model.outputs)\n"
        "if isinstance(other, keras.Sequential):\n    other.add(layers.Dense(1))",
        "if OFF:\n    keras.Sequential([keras.Input((3,)), layers.Dense(1, 'softmax')])",
        "if OFF:\n    model.fit(x, y).history['val_loss']",
    ],
)
def test_skipped_code_is_not_judged_by_the_values_that_skip_it(program):
    check(START + program)


def test_skipped_code_changes_no_model():
    (graph,) = facts_of(START + "build = None\nif OFF:\n    model.add(layers.Dense(9))").graphs[:1]
    assert graph.params == 4


@pytest.mark.parametrize(
    "model",
    [
        "build() if flag() else keras.Sequential()",
        "keras.models.load_model(path())",
        "keras.models.clone_model(model)",
        "keras_tuner.Hyperband(make).get_best_models(1)[0]",
    ],
)
def test_an_object_that_is_surely_a_model(model):
    check(f"{START}import keras_tuner\nm = {model}\nm.predict_classes(x)  # expect: KL602")


@pytest.mark.parametrize(("caught", "mark"), [("OSError", "# expect: KL602"), ("TypeError", "")])
def test_a_handler_for_a_missing_file_is_no_test_of_the_release(caught, mark):
    check(f"{START}try:\n    resume()\nexcept {caught}:\n    model.fit_generator(data)  {mark}")


def test_a_lambda_that_nobody_calls():
    check(START + "steps = {'old': lambda: model.fit_generator(data)}  # expect: KL602")
