"""KL508 and KL511: the scale of pixels."""

# ruff: noqa: E501 - each program keeps to one line of its table

import pytest

from tests.support import lint


def trained(x, first="", arguments=""):
    return f"""
import keras, numpy as np, tensorflow as tf
from keras.applications import *
from keras.layers import *
from tensorflow.keras.preprocessing.image import ImageDataGenerator
(x, y), (x_test, y_test) = keras.datasets.cifar10.load_data()
photos = keras.utils.image_dataset_from_directory("photos", image_size=(32, 32))
model = keras.Sequential([keras.Input((32, 32, 3)), {first and first + ","} Conv2D(8, 1), Flatten(), Dense(10)])
model.fit({x}, epochs=3, {arguments})
"""


@pytest.mark.parametrize(
    ("x", "first"),
    [
        ("x / 255 / 255, y", ""),
        ("x.astype('float32') / 255.0, y", "Rescaling(1 / 255)"),
        ("np.load('x.npy') / 255, y", "RandomFlip(), Rescaling(1 / 127.5, -1)"),
        ("x * (1 / 255), y", "Lambda(lambda a: a / 255)"),
        ("x, y", "Rescaling(1 / 255), keras.Sequential([Rescaling(1 / 255)])"),
        ("ImageDataGenerator(rescale=1 / 255).flow(x / 255, y)", ""),
        ("ImageDataGenerator(rescale=1 / 255, preprocessing_function=keras.applications.xception.preprocess_input).flow(x, y)", ""),
        ("keras.applications.vgg16.preprocess_input(x / 255), y", ""),
        ("photos.map(lambda a, b: (Rescaling(1 / 255)(a), b))", "Rescaling(1 / 255)"),
        ("photos.map(lambda a, b: (tf.cast(a, tf.float32) / 255, b)).cache()", "EfficientNetB0(include_top=False)"),
        ("x, y", "Rescaling(1 / 255), MobileNetV3Small(include_top=False)"),
        ("x / 255, y", "ConvNeXtTiny(include_top=False)"),
    ],
)  # fmt: skip
def test_scaled_twice(x, first):
    assert len(lint(trained(x, first), "KL508")) == 1


@pytest.mark.parametrize(
    ("x", "first"),
    [
        ("x / 255, y", ""),
        ("x, y", "Rescaling(1 / 255)"),
        ("x / 255, y", "Rescaling(2, -1)"),
        ("(x / 255 - 0.5) / 0.25, y", "Normalization()"),
        ("x / 255 * 255, y", "Rescaling(1 / 255)"),
        ("x / 255, y", "Rescaling(255), EfficientNetB0(include_top=False)"),
        ("x / 255, y", "MobileNetV2(include_top=False)"),
        ("x / 255, y", "EfficientNetV2B0(include_top=False, include_preprocessing=False)"),
        ("keras.applications.efficientnet.preprocess_input(x), y", "EfficientNetB0(include_top=False)"),
        ("photos.map(lambda a, b: (tf.image.convert_image_dtype(a, tf.float32), b))", "Rescaling(1 / 255)"),
        ("x / 255 if flag else x, y", "Rescaling(1 / 255)"),
        ("prepare(x / 255), y", "Rescaling(1 / 255)"),
    ],
)  # fmt: skip
def test_scaled_once(x, first):
    assert not lint(trained(x, first), "KL508")


def test_scaled_for_training_only():
    program = trained("x / 255, y", arguments="validation_data=(x_test, y_test)")
    program += "model.evaluate(x_test / 255, y_test)\nmodel.predict(x_test[:5])"
    assert [finding.line for finding in lint(program, "KL508")] == [9, 11]


@pytest.mark.parametrize(
    ("x", "first", "count"),
    [
        ("x, y", "", 1),
        ("photos", "RandomFlip()", 1),
        ("x / 255, y", "", 0),
        ("x, y", "Rescaling(1 / 255)", 0),
        ("x, y", "BatchNormalization()", 0),
        ("x, y", "Normalization()", 0),
        ("x, y", "EfficientNetB0(include_top=False)", 0),
        ("np.load('x.npy'), y", "", 0),
    ],
)
def test_unscaled_pixels(x, first, count):
    assert len(lint(trained(x, first), "KL511")) == count


@pytest.mark.parametrize(
    "program",
    [
        "model = keras.Model(ins, net([scale(each) for each in ins]))\nmodel.fit([x / 255,\n x / 255,\n x / 255], y)",
        "model = keras.Model(ins, net(ins))\nmodel.fit([scale(x) / 255,\n scale(x) / 255,\n scale(x) / 255], y)",
        "model = keras.Model(ins[0], net(ins[:1]))\nmodel.fit(x, y, validation_data=(scale(x), y))\nmodel.evaluate(scale(x), y)\nmodel.predict(scale(x))",
    ],
)  # fmt: skip
def test_one_function_that_scales_three_inputs_is_one_finding(program):
    start = """\
(x, y), _ = keras.datasets.cifar10.load_data()
def scale(images): return images / 255
def net(images): return Concatenate()([Conv2D(2, 3)(each) for each in images])
ins = [Input((32, 32, 3)) for _ in range(3)]
"""
    (finding,) = lint(start + program, "KL508")
    assert finding.line == 2
    assert [place.message for place in finding.related].count("these pixels pass through it") == 3
