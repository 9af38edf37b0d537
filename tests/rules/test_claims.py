"""On real Keras, the bad example of each error about a model misbehaves, and the good one works."""

import keras
import numpy as np
import pytest

from kerlint.catalogue import load_catalogue

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CATALOGUE = load_catalogue()

FAILURES = {
    "KL103": "same (rank|shape)",
    "KL104": "outside the valid range",
    "KL202": "not connected|disconnected",
    "KL203": "must be KerasTensors",
    "KL206": "singleton tf.Variables",
    "KL209": "unique names|is used 2 times",
    "KL210": "No gradients provided",
    "KL301": "zero or negative",
    "KL302": "matching shapes",
    "KL303": "expected ndim=3",
    "KL304": "total size",
    "KL305": "incompatible with the layer",
    "KL306": r"is not in \[0, 1000\)",
    "KL307": "half tensor",
}


def always_predicts_one(model, x, y):
    return np.allclose(model(x), 1, rtol=0, atol=1e-6)  # some processors round the division


def has_no_loss(model, x, y):
    return model.history.history["loss"][-1] < 1e-5


def is_scored_wrongly(model, x, y):
    """The loss is not the cross-entropy of the last layer's logits."""
    kernel, bias = model.get_weights()
    right = keras.losses.SparseCategoricalCrossentropy(from_logits=True)(y, x @ kernel + bias)
    return abs(float(model.compute_loss(x, y, model(x))) - float(right)) > 1


def stays_below_the_targets(model, x, y):
    kernel, _ = model.get_weights()
    model.set_weights([kernel, np.array([y.mean()])])
    return np.array(model(x)).max() < y.min()


def predicts_many_values_a_target(model, x, y):
    return np.array(model(x)).size > y.size


MISBEHAVIOURS = {
    "KL101": always_predicts_one,
    "KL102": has_no_loss,
    "KL105": is_scored_wrongly,
    "KL108": stays_below_the_targets,
    "KL109": predicts_many_values_a_target,
}


def run(source):
    keras.utils.set_random_seed(0)
    names = {"__name__": "example"}
    try:
        exec(source, names)
    finally:
        keras.mixed_precision.set_global_policy("float32")
    return names


def test_every_error_about_a_model_has_a_claim():
    errors = {code for code, rule in CATALOGUE.items() if rule.level == "error"}
    assert {code for code in errors if code[2] in "123"} == {*FAILURES, *MISBEHAVIOURS, "KL111"}


@pytest.mark.parametrize("code", FAILURES)
def test_bad_example_fails(code):
    assert CATALOGUE[code].raises
    with pytest.raises(Exception, match=FAILURES[code]):
        run(CATALOGUE[code].bad)
    run(CATALOGUE[code].good)


@pytest.mark.parametrize("code", MISBEHAVIOURS)
def test_bad_example_runs_and_misbehaves(code):
    bad, good = run(CATALOGUE[code].bad), run(CATALOGUE[code].good)
    assert MISBEHAVIOURS[code](bad["model"], bad["x"], bad["y"])
    assert not MISBEHAVIOURS[code](good["model"], good["x"], good["y"])


def test_an_argmax_of_one_unit_gives_class_0_to_a_model_that_says_1():
    says_1 = 'Dense(1, "sigmoid", kernel_initializer="ones")'
    rule = CATALOGUE["KL111"]
    bad, good = (run(each.replace('Dense(1, "sigmoid")', says_1)) for each in (rule.bad, rule.good))
    assert good["classes"].all() and not bad["classes"].any()
