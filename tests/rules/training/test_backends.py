"""What a change of `trainable` after the first step does, on the backends beside TensorFlow."""

import subprocess
import sys
from importlib.util import find_spec

import pytest

from tests.support import lint

PROGRAM = """\
import os
os.environ["KERAS_BACKEND"] = {backend}
import keras, numpy as np
x, y = np.ones((4, 3)), np.ones((4, 1))
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2), keras.layers.Dense(1)])
model.layers[0].trainable = not {flag}
model.compile("sgd", "mse")
model.train_on_batch(x, y)
model.layers[0].trainable = {flag}
before = model.layers[0].get_weights()[0].copy()
model.train_on_batch(x, y)
assert (model.layers[0].get_weights()[0] != before).any() == {flag}
"""


@pytest.mark.parametrize(
    ("backend", "flag", "raises"),
    [("torch", False, False), ("torch", True, True), ("jax", False, True), ("jax", True, True)],
)
def test_a_change_is_reported_where_it_raises(backend, flag, raises):
    program = PROGRAM.format(backend=repr(backend), flag=flag)
    said = [f"raises on the {backend}" in each.message for each in lint(program, "KL504")]
    assert said == [True] * raises
    if find_spec(backend):
        done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
        assert (done.returncode != 0) == ("ValueError" in done.stderr) == raises, done.stderr


def test_nothing_is_said_of_a_backend_that_is_not_known():
    assert lint(PROGRAM.format(backend="input()", flag=False), "KL504") == []
