import gc

import numpy

import kerlint
from tests.built.zoo import codes


def trunk(keras):
    inputs = keras.Input((10,))
    return inputs, keras.layers.Dense(20, activation="relu")(inputs)


def test_layers_whose_results_were_overwritten_are_found_with_their_weights(keras):
    inputs, features = trunk(keras)
    x = keras.layers.Dense(30, activation="relu")(features)
    x = keras.layers.Dense(5)(features)
    x = keras.layers.Dense(1)(features)
    model = keras.Model(inputs, x)
    gc.collect()
    findings = kerlint.check_model(model)
    assert codes(findings) == ["KL201", "KL201"]
    assert sorted(finding.memory_bytes for finding in findings) == [105 * 4, 630 * 4]
    assert kerlint.summarize(model).params == model.count_params()


def test_the_branch_of_another_model_is_not_dead(keras):
    inputs, features = trunk(keras)
    first = keras.Model(inputs, keras.layers.Dense(1)(features))
    second = keras.Model(inputs, keras.layers.Dense(2)(features))
    assert kerlint.check_model(first) == kerlint.check_model(second) == []


def test_what_was_cut_from_a_model_that_is_gone_is_not_dead(keras):
    def rehead(activation, trained=False):
        inputs, features = trunk(keras)
        old = keras.Model(inputs, keras.layers.Dense(3, activation=activation)(features))
        if trained:
            old.layers[-1].bias.assign(numpy.ones(3, "float32"))
        return keras.Model(inputs, keras.layers.Dense(1)(features))

    def shorten():
        inputs, features = trunk(keras)
        old = keras.Model(inputs, keras.layers.Dense(3)(features))
        return keras.Model(old.input, old.layers[1].output)

    models = [rehead("softmax"), rehead(None, trained=True), shorten()]
    gc.collect()
    assert [kerlint.check_model(model) for model in models] == [[], [], []]


def test_the_calls_that_keras_repeats_are_not_dead(keras):
    stack = keras.Sequential([keras.Input((4,))])
    for units in (8, 6, 2):
        stack.add(keras.layers.Dense(units, activation="relu", dtype="mixed_float16"))
    stack.pop()
    extended = keras.Model(stack.inputs, keras.layers.Dense(1)(stack.layers[0].output))
    assert kerlint.check_model(stack) == kerlint.check_model(extended) == []
