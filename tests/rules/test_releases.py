"""Findings follow the pinned release. Each boundary was observed on the real wheels around it."""

# ruff: noqa: E501 - each line of a table is one program

import pytest

import kerlint
from kerlint.model.target import Target
from tests.support import lint

START = """\
import keras, numpy as np, tensorflow as tf
from keras.callbacks import EarlyStopping, ModelCheckpoint, ReduceLROnPlateau
x, y = np.random.rand(64, 8), np.random.rand(64, 1)
start = keras.Input((8,))
def near_acc(truth, guess): return guess
def watch(callback, outputs="a", metrics=None):
    model = keras.Model(start, [keras.layers.Dense(1, "sigmoid", name=n)(start) for n in outputs])
    model.compile("sgd", "mse", metrics=metrics)
    model.fit(x, [y for _ in outputs], validation_split=0.25, callbacks=[callback])
def best(name, **options): return ModelCheckpoint("m.keras", name, save_best_only=True, **options)
model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(1)])
model.compile("sgd", "mse")
"""


def said(program, major, minor):
    findings = lint(program, ("KL5", "KL6"), Target(major, (major, minor)))
    return " ".join(f"{f.code} {f.message}" for f in findings if f.severity != "advice")


@pytest.mark.parametrize(
    ("statement", "first", "before", "since"),
    [
        ("ModelCheckpoint('best.h5')", 8, "write 'best.keras'", None),
        ("watch(best('val_a_loss', mode='min'), 'ab')", 5, "logs only 'val_loss'", None),
        ("watch(best('val_missing', mode='max'))", 10, "never saves", "saves every epoch"),
        ("watch(best('val_loss', save_freq=2))", 10, "never saves", "saves every time"),
        ("watch(best('val_auc'), metrics=[keras.metrics.AUC(name='auc')])", 11, "keeps the worst model", None),
        ("watch(ReduceLROnPlateau('val_near_acc'), metrics=[near_acc])", 11, None, "cannot tell"),
        ("watch(EarlyStopping('val_near_acc'), metrics=[near_acc])", 11, "cannot tell", "cannot tell"),
        ("watch(ModelCheckpoint('m.keras', 'val_missing'))", 11, None, "fit raises"),
        ("model.fit(x, y, batch_size=16, steps_per_epoch=4, epochs=2)", 7, "one epoch in 2", None),
        ("keras.layers.RMSNormalization()", 9, "it needs Keras 3.9", None),
        ("keras.layers.Dense(2, lora_alpha=2)", 10, "it needs Keras 3.10", None),
        ("keras.layers.Dense(2, 'celu')", 7, "it needs Keras 3.7", None),
        ("keras.layers.RandomRotation(0.1, value_range=(0, 1))", 6, None, "takes no argument value_range"),
        ("model.compile('RMSProp')", 16, None, "no optimizer named"),
        ("model.compile(keras.optimizers.Adam)", 16, "write Adam()", None),
    ],
)  # fmt: skip
def test_keras_3(statement, first, before, since):
    for minor, words in ((first - 1, before), (first, since)):
        found = said(START + statement, 3, minor)
        assert words in found if words else not found


@pytest.mark.parametrize(
    ("statement", "lacking", "edit"),
    [
        ("from keras.preprocessing.image import load_img", range(9, 13), "use keras.utils.load_img"),
        ("from keras.optimizers import Adam", range(6, 9), "use tensorflow.keras.optimizers.Adam"),
        ("from tensorflow.keras.optimizers import AdamW", range(6, 12), "it needs Keras 2.12"),
        ("from tensorflow.keras.preprocessing.image import load_img", (), ""),
        ("from keras.initializers import GlorotUniform, zero", (), ""),  # made as the module runs
    ],
)  # fmt: skip
def test_names_that_keras_2_lacked_for_a_while(statement, lacking, edit):
    for minor in range(6, 13):
        found = said(statement, 2, minor)
        assert found.endswith(edit) if minor in lacking else not found
    assert not lint(statement, "KL6", Target(2, (2, 6), newest=(2, 15)))


@pytest.mark.parametrize(
    ("pins", "package", "reported"),
    [
        ("tensorflow==2.1.0\nKeras==2.3.1", "keras", True),
        ("tensorflow==2.4.0\nKeras==2.3.1", "keras", True),
        ("tensorflow==2.1.0\nKeras==2.3.1", "tensorflow.keras", False),
        ("tensorflow==2.3.0\nKeras==2.4.3", "keras", False),
        ("tensorflow==2.3.0", "keras", False),
    ],
)
def test_standalone_keras_feeds_every_row_at_each_step(tmp_path, pins, package, reported):
    (tmp_path / "requirements.txt").write_text(pins)
    program = f"""\
import {package} as keras, numpy as np
x, y = np.random.rand(80_000, 8), np.random.rand(80_000, 1)
model = keras.models.Sequential([keras.layers.Dense(1, input_shape=(8,))])
model.fit(x, y, steps_per_epoch=len(x) // 32, validation_data=(x, y), validation_steps=2)
"""
    findings = kerlint.check_source(program, tmp_path / "train.py", select="KL403")
    edit = "remove steps_per_epoch and validation_steps and pass batch_size=32"
    assert [each.message.rpartition("; ")[2] for each in findings] == [edit] * reported


def test_each_model_is_judged_by_the_keras_that_made_it():
    program = """\
import keras, tf_keras, numpy as np
new = keras.Sequential([keras.Input((13, 2)), keras.layers.GRU(4)])
old = tf_keras.Sequential([tf_keras.Input((13, 2)), tf_keras.layers.GRU(4)])
new.predict(np.zeros((8, 4, 2)))
old.predict(np.zeros((8, 4, 2)))
"""
    assert [(each.code, each.line) for each in lint(program)] == [("KL305", 5)]
