"""Files that Keras wrote, in each format, against the live model."""

import numpy
import pytest

import kerlint
from kerlint.frontends.saved import read_saved
from kerlint.memory.summary import summarize
from tests.built import zoo
from tests.built.zoo import codes

pytestmark = pytest.mark.filterwarnings("ignore")
SUFFIXES = (".keras", ".h5")


def saved(model, folder):
    paths = [str(folder / f"model{suffix}") for suffix in SUFFIXES]
    for path in paths:
        model.save(path)
    return paths


def summary_of(path):
    facts = read_saved(path)
    (graph,) = facts.graphs
    return summarize(facts, graph, 32)


@pytest.mark.parametrize("build", zoo.PLAIN)
def test_a_saved_model_is_the_built_one(keras, build, tmp_path):
    model = build(keras)
    model.compile(keras.optimizers.SGD(momentum=0.9), "mse")
    built = kerlint.summarize(model)
    for path in saved(model, tmp_path):
        summary = summary_of(path)
        assert (summary.complete, summary.params) == (True, model.count_params())
        assert zoo.rows(summary) == zoo.rows(built)
        assert summary.memory == built.memory
        assert codes(kerlint.check_paths([path])) == codes(kerlint.check_model(model))


def test_what_compile_was_given_is_read(keras, tmp_path):
    model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1, activation="softmax")])
    model.compile("adam", keras.losses.SparseCategoricalCrossentropy(), metrics=["accuracy"])
    for path in saved(model, tmp_path):
        findings = kerlint.check_paths([path])
        assert codes(findings) == codes(kerlint.check_model(model)) == ["KL101", "KL102"]
        assert {(finding.path[-5:], finding.line) for finding in findings} == {(path[-5:], None)}


def test_the_users_own_names_and_classes_are_not_taken_for_keras(keras, tmp_path):
    def sofmax(x):
        return x

    def mean_squared_eror(target, output):
        return output - target

    class Attention(keras.layers.Layer):
        def call(self, x):
            return x[:, 0]

    inputs = keras.Input((3, 4))
    model = keras.Model(inputs, keras.layers.Dense(2, activation=sofmax)(Attention()(inputs)))
    model.compile("adam", mean_squared_eror, metrics=[mean_squared_eror])
    assert kerlint.check_model(model) == []
    for path in saved(model, tmp_path):
        assert kerlint.check_paths([path]) == []
        assert (summary_of(path).complete, summary_of(path).params) == (False, None)


def test_a_lambda_is_never_run(keras, tmp_path):
    witness = tmp_path / "ran"
    name = str(witness)
    layer = keras.layers.Lambda(lambda x: open(name, "w").close() or x)
    model = keras.Sequential([keras.Input((4,)), layer, keras.layers.Dense(2)])
    path = saved(model, tmp_path)[0]
    witness.unlink()
    assert zoo.rows(summary_of(path)) == [("Lambda", (None, 4), 0), ("Dense", (None, 2), 10)]
    assert not witness.exists()


def test_a_layer_that_two_nested_models_share_counts_once(keras, tmp_path):
    shared = keras.layers.Dense(4, activation="relu")
    first, second = (keras.Sequential([keras.Input((4,)), shared]) for _ in range(2))
    inputs = keras.Input((4,))
    model = keras.Model(inputs, second(first(inputs)))
    assert summary_of(saved(model, tmp_path)[0]).params == model.count_params() == 20


def test_files_with_no_graph_say_so(keras, tmp_path):
    model = zoo.subclassed(keras)
    model(numpy.zeros((1, 5, 3), "float32"))
    model.save(tmp_path / "subclassed.keras")
    with pytest.raises(kerlint.KerlintError, match="Classifier is a subclassed model"):
        read_saved(tmp_path / "subclassed.keras")
    for name in ["model.weights.h5"] + ["weights.h5"] * (not zoo.is_keras3(keras)):
        zoo.sequential(keras).save_weights(str(tmp_path / name))
        with pytest.raises(kerlint.KerlintError, match="holds only weights"):
            read_saved(tmp_path / name)
