"""KL505, KL506 and KL509: datasets that do not do what they seem to."""

# ruff: noqa: E501 - each program keeps to one line of its table

import json

import pytest

import kerlint
from kerlint.catalogue import load_catalogue
from tests.support import check, lint

GIVEN = """
import keras, numpy as np, tensorflow as tf
from sklearn.metrics import classification_report, confusion_matrix
from tensorflow.keras.preprocessing.image import ImageDataGenerator
x, y = np.random.rand(90, 8, 8, 3), np.random.randint(0, 3, 90)
data = tf.data.Dataset.from_tensor_slices((x, y))
model = keras.Sequential([keras.Input((8, 8, 3)), keras.layers.Flatten(), keras.layers.Dense(3, "softmax")])
"""


def run_example(code, which):
    variables = {}
    exec(getattr(load_catalogue()[code], which), variables)
    return variables


def one_pass(dataset):
    return [int(number) for batch in dataset for number in batch]


def test_discarded_results():
    findings = check(
        GIVEN
        + """
data.shuffle(90)  # expect: KL505
data.map(lambda a, b: (a / 255, b)).batch(8)  # expect: KL505
def tune(dataset):
    dataset.prefetch(1)  # expect: KL505
tune(data)
tf.data.TFRecordDataset("a").repeat()  # expect: KL505
data.take(1)
data.save("folder")
print(data.batch(8))
kept = data.batch(8)
deck.shuffle(3)
""",
        "KL505",
    )
    assert "data = data.shuffle(...)" in findings[0].message
    assert [finding.severity for finding in findings] == ["error", "error", "warning", "error"]


def test_a_cells_last_expression_is_shown():
    sources = [GIVEN, "data.shuffle(9)\ndata.batch(8)"]
    cells = [{"cell_type": "code", "source": source} for source in sources]
    notebook = json.dumps({"nbformat": 4, "cells": cells})
    findings = kerlint.check_source(notebook, "a.ipynb", select=["KL505"])
    assert [(finding.cell, finding.line) for finding in findings] == [(2, 1)]


def test_tensorflow_ignores_a_discarded_shuffle():
    assert one_pass(run_example("KL505", "bad")["dataset"]) == list(range(100))
    assert one_pass(run_example("KL505", "good")["dataset"]) != list(range(100))


def test_tensorflow_repeats_a_cached_shuffle():
    bad, good = (run_example("KL506", which)["dataset"] for which in ("bad", "good"))
    assert one_pass(bad) == one_pass(bad)
    assert one_pass(good) != one_pass(good)


AUGMENT = """
augment = keras.Sequential([keras.layers.RandomFlip(), keras.layers.RandomRotation(0.1)])
def jitter(image, label):
    if tf.random.uniform(()) > 0.5:
        image = image[::-1]
    return image, label
"""


@pytest.mark.parametrize(
    "pipeline",
    [
        "data.shuffle(90).batch(8).cache()",
        "data.map(lambda a, b: (tf.image.random_flip_left_right(a), b)).cache().shuffle(90).batch(8)",
        "data.batch(8).map(lambda a, b: (augment(a, training=True), b)).prefetch(1).cache()",
        "data.map(lambda a, b: (keras.layers.RandomZoom(0.1)(a), b)).cache('file').batch(8)",
        "data.map(jitter).batch(8).cache()",
        "unknown().shuffle(1000).batch(8).cache()",
        "tf.data.TFRecordDataset('a').map(parse).map(lambda a, b: (tf.image.random_brightness(a, 0.1), b)).cache()",
    ],
)  # fmt: skip
def test_frozen_randomness(pipeline):
    assert len(lint(f"{GIVEN}{AUGMENT}model.fit({pipeline}, epochs=9)", "KL506")) == 1


@pytest.mark.parametrize(
    "arguments",
    [
        "data.cache().shuffle(90).map(jitter).batch(8)",
        "data.shuffle(90).cache().shuffle(90).batch(8)",
        "data.shuffle(90, reshuffle_each_iteration=False).cache().batch(8)",
        "data.shuffle(90).cache().skip(20).batch(8)",
        "data.map(lambda a, b: (tf.image.flip_left_right(a), b)).cache().batch(8)",
        "data.batch(8).map(lambda a, b: (augment(a, training=False), b)).cache()",
        "data.batch(8), validation_data=data.shuffle(90).batch(8).cache()",
        "keras.utils.image_dataset_from_directory('photos').cache()",
        "tf.data.Dataset.range(90).map(lambda i: (tf.random.normal((8, 8, 3)), i)).cache().batch(8)",
    ],
)
def test_caches_that_are_fine(arguments):
    assert not lint(f"{GIVEN}{AUGMENT}model.fit({arguments}, epochs=9)", "KL506")


FOLDER = "test = ImageDataGenerator().flow_from_directory('test', (8, 8){})\n"


@pytest.mark.parametrize(
    "program",
    [
        FOLDER + "confusion_matrix(test.classes, np.argmax(model.predict(test), axis=1))",
        FOLDER + "found = model.predict_generator(test).argmax(-1)\nscore = np.mean(found == test.labels)",
        FOLDER + "loaded = keras.models.load_model('m.keras')\nclassification_report(y_true=test.classes, y_pred=(loaded.predict(test) > 0.5).astype(int).ravel())",
        FOLDER + "confusion_matrix(test.classes, [np.argmax(row) for row in model.predict(test)])",
        FOLDER + "confusion_matrix(test.classes, np.round(model.predict(test)[:, 0]))",
        "test = ImageDataGenerator().flow(x, y{})\ntf.math.confusion_matrix(y, tf.argmax(model.predict(test), 1))",
        "test = keras.utils.image_dataset_from_directory('test'{})\nlabels = np.concatenate([b for a, b in test])\nconfusion_matrix(labels, model.predict(test).argmax(1))",
    ],
)  # fmt: skip
def test_shuffled_predictions(program):
    assert len(lint(GIVEN + program.format(""), "KL509")) == 1
    assert not lint(GIVEN + program.format(", shuffle=False"), "KL509")


@pytest.mark.parametrize(
    "program",
    [
        "confusion_matrix(test.classes[test.index_array], model.predict(test).argmax(1))",
        "found = model.predict(test).argmax(1)\nconfusion_matrix(test.classes[test.index_array], found)",
        "test.shuffle = False\nconfusion_matrix(test.classes, model.predict(test).argmax(1))",
        "for a, b in test:\n    confusion_matrix(b.argmax(1), model.predict(a).argmax(1))",
        "share = np.mean(model.predict(test).argmax(1) == 2)",
    ],
)
def test_predictions_that_keep_their_labels(program):
    assert not lint(GIVEN + FOLDER.format("") + program, "KL509")
