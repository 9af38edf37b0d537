"""The rules speak exactly where real Keras 2 and 3 misbehave."""

import logging
from textwrap import dedent

import keras
import numpy as np
import pytest
import tensorflow as tf
import tf_keras

import kerlint
from kerlint.model.target import Target
from kerlint.rules.training.logs import logs_of
from tests.support import facts_of, lint

TARGETS = {2: Target(2, (2, 22)), 3: Target(3)}
START = """
x, y = np.linspace(0, 1, 24, dtype="float32").reshape(8, 3), np.ones((8, 1), "float32")
rows = tf.data.Dataset.from_tensor_slices((x, y))
def build(**options):
    model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2), keras.layers.Dense(1, "sigmoid")])
    model.compile("sgd", "mse", **options)
    return model
"""  # noqa: E501

pytestmark = pytest.mark.filterwarnings("ignore")
both = pytest.mark.parametrize("version", [2, 3])


@pytest.fixture(autouse=True)
def quiet(caplog):
    caplog.set_level(logging.ERROR, "tensorflow")
    for library in (keras, tf_keras):
        library.backend.clear_session(**({"free_memory": False} if library is keras else {}))


def run(program, version):
    names = {"keras": keras if version == 3 else tf_keras, "np": np, "tf": tf}
    exec(START + dedent(program), names)
    return names


def reported(program, version, code):
    return bool(lint(START + dedent(program), code, TARGETS[version]))


@both
@pytest.mark.parametrize("steps", [3, 4, 5])
@pytest.mark.parametrize("source", ["x, y, batch_size=2", "rows.batch(2)", "Pages()", "once()"])
def test_steps_are_reported_where_some_are_not_taken(source, steps, version):
    program = f"""
    class Pages(keras.utils.Sequence):
        def __len__(self): return 4
        def __getitem__(self, index): return x[:2], y[:2]
    def once():
        for start in range(0, 8, 2):
            yield x[:2], y[:2]
    model = build(run_eagerly=True)
    model.fit({source}, steps_per_epoch={steps}, epochs=2, verbose=0)
    """
    taken = int(run(program, version)["model"].optimizer.iterations)
    assert reported(program, version, "KL501") == (taken < 2 * steps)


@both
@pytest.mark.parametrize("outputs", ["one", "[one, two]"])
def test_the_names_that_are_logged(outputs, version):
    metrics = """["acc", "mae", "AUC", "RootMeanSquaredError", m.Recall(name="found"),
        m.Precision(), m.BinaryIoU(), m.KLDivergence(), m.LogCoshError(), m.binary_crossentropy,
        own]"""
    program = f"""
    def own(truth, guess): return guess
    m = keras.metrics
    start = keras.Input((3,))
    one = keras.layers.Dense(1, "sigmoid", name="one")(start)
    two = keras.layers.Dense(1, "sigmoid", name="two")(start)
    model = keras.Model(start, {outputs})
    model.compile("sgd", "mse", metrics={{"one": {metrics}}}, run_eagerly=True)
    logged = model.fit(x, {"y" if outputs == "one" else "[y, y]"}, verbose=0).history
    """
    logs = logs_of(facts_of(START + dedent(program), version).runs[0], TARGETS[version])
    assert {logs.find(name) for name in run(program, version)["logged"]} == set(logs.entries)


@both
@pytest.mark.parametrize("kind", ["EarlyStopping", "ReduceLROnPlateau"])
@pytest.mark.parametrize(
    ("name", "rises"), [("loss", False), ("acc", True), ("recall", True), ("f1_m", True)]
)
def test_which_way_auto_goes(kind, name, rises, version):
    program = f"""
    def f1_m(truth, guess): return guess
    watcher = keras.callbacks.{kind}("{name}")
    model = build(metrics=["acc", keras.metrics.Recall(name="recall"), f1_m], run_eagerly=True)
    model.fit(x, y, callbacks=[watcher], verbose=0)
    """
    try:
        right = bool(run(program, version)["watcher"].monitor_op(1.0, 0.0)) == rises
    except ValueError:
        right = False
    assert reported(program, version, "KL502") != right


def test_keras_3_knows_no_direction_for_one_output_of_several():
    program = """
    start = keras.Input((3,))
    model = keras.Model(start, [keras.layers.Dense(1, name=name)(start) for name in "ab"])
    model.compile("sgd", "mse", metrics=["mae", "mae"], run_eagerly=True)
    model.fit(x, [y, y], callbacks=[keras.callbacks.EarlyStopping("a_mae")], verbose=0)
    """
    assert reported(program, 3, "KL502")
    with pytest.raises(ValueError, match="automatically determine"):
        run(program, 3)


@both
@pytest.mark.parametrize("trained_first", [False, True])
def test_unfreezing_without_compile(trained_first, version):
    program = f"""
    model = build()
    model.layers[0].trainable = False
    model.compile("sgd", "mse")
    if {trained_first}:
        model.train_on_batch(x, y)
    model.layers[0].trainable = True
    model.train_on_batch(x, y)
    """
    moved = run(program, version)["model"].layers[0].get_weights()[1].any()
    assert reported(program, version, "KL504") != moved


@both
def test_the_discriminator_that_is_frozen_once(version):
    program = """
    critic = build()
    critic.trainable = False
    pair = keras.Sequential([keras.Input((3,)), keras.layers.Dense(3), critic])
    pair.compile("sgd", "mse")
    critic.train_on_batch(x, y)
    """
    moved = run(program, version)["critic"].layers[1].get_weights()[1].any()
    assert reported(program, version, "KL504") != moved


@pytest.mark.parametrize("anew", [True, False])
def test_a_reshuffled_split_overlaps(anew):
    program = f"""
    numbers = tf.data.Dataset.range(100).shuffle(100, seed=1, reshuffle_each_iteration={anew})
    check, learn = numbers.take(20), numbers.skip(20)
    """
    names = run(program, 3)
    check, learn = (set(names[half].as_numpy_iterator()) for half in ("check", "learn"))
    assert reported(program + "build().fit(learn, validation_data=check)", 3, "KL507") == anew
    assert bool(check & learn) == anew


@pytest.mark.parametrize("rate", [0.001, 0.1])
def test_a_built_model_is_reported_at_the_rate_that_stops_it_learning(rate):
    from sklearn.datasets import load_digits

    images, digits = load_digits(return_X_y=True)
    hidden = [
        keras.layers.Dense(128, "relu", kernel_initializer=keras.initializers.GlorotUniform(seed))
        for seed in range(4)
    ]
    last = keras.layers.Dense(10, "softmax", kernel_initializer=keras.initializers.GlorotUniform(4))
    model = keras.Sequential([keras.Input((64,)), *hidden, last])
    model.compile(keras.optimizers.Adam(rate), "sparse_categorical_crossentropy", metrics=["acc"])
    findings = kerlint.check_model(model, select="KL510")
    accuracy = model.fit(images / 16, digits, epochs=3, shuffle=False, verbose=0).history["acc"][-1]
    assert accuracy < 0.5 if findings else accuracy > 0.85
    assert bool(findings) == (rate == 0.1)


def test_a_running_fit_is_checked(capsys):
    names = run("model = build(metrics=['accuracy'], run_eagerly=True)", 3)
    callbacks = [keras.callbacks.EarlyStopping("acc", mode="max"), kerlint.LintCallback()]
    names["model"].fit(names["rows"].batch(2), steps_per_epoch=9, callbacks=callbacks, verbose=0)
    printed = "".join(capsys.readouterr())
    assert "KL501 steps_per_epoch=9" in printed
    assert "write 'accuracy'" in printed
