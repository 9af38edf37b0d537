"""Programs that are both linted and run on real Keras 2 and 3."""

import logging
import warnings
from textwrap import dedent

from kerlint.model.target import Target
from tests.support import lint

TARGETS = {2: Target(2, (2, 22)), 3: Target(3)}
IMPORTS = {2: "import tf_keras as keras\n", 3: "import keras\n"}
START = """\
import numpy as np
import tensorflow as tf
layers = keras.layers
x = np.random.rand(8, 3).astype("float32")
y = np.random.rand(8, 1).astype("float32")
def stack(*hidden, last=None):
    return keras.Sequential([keras.Input((3,)), *hidden, last or layers.Dense(1)])
def fit(model, loss="mse", optimizer="sgd", targets=y, compile={}, **options):
    model.compile(optimizer, loss, run_eagerly=True, **compile)
    return model.fit(x, targets, verbose=0, **options)
def update(tape, loss, weights, optimizer=None):
    (optimizer or keras.optimizers.SGD()).apply_gradients(zip(tape.gradient(loss, weights), weights))
"""  # noqa: E501


def whole(program, version=3):
    return IMPORTS[version] + START + dedent(program)


def findings(program, version=3):
    """Those of every default rule, so that a second finding for one fault shows."""
    return lint(whole(program, version), keras=TARGETS[version])


def codes(program, version=3):
    return [finding.code for finding in findings(program, version)]


def run(program, version=3):
    """Its variables, once it has run."""
    names = {"__name__": "program"}
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            exec(whole(program, version), names)
    finally:
        logging.disable(logging.NOTSET)
        names["keras"].mixed_precision.set_global_policy("float32")
        names["keras"].utils.get_custom_objects().clear()
    return names


def failure(program, version=3):
    try:
        run(program, version)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return None


def fails(program, code, saying, version=3):
    """Real Keras raises with these words, and the one finding is an error, which is returned."""
    assert saying in (failure(program, version) or "no failure")
    found = findings(program, version)
    assert [(each.code, each.severity) for each in found] == [(code, "error")], found
    return found[0]


def works(program, version=3):
    assert failure(program, version) is None
    assert findings(program, version) == []
