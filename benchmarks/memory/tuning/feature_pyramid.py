"""Strided convolutions, merged from the top down, with a focal loss at each place."""

import keras
from keras import layers


def build():
    inputs = x = keras.Input((128, 128, 3))
    levels = []
    for filters in (32, 64, 96):
        x = layers.Conv2D(filters, 3, strides=2, padding="same", use_bias=False)(x)
        x = layers.ReLU(6.0)(layers.BatchNormalization()(x))
        levels.append(x)
    x = layers.Conv2D(48, 1)(levels.pop())
    for level in reversed(levels):
        x = layers.Add()([layers.UpSampling2D()(x), layers.Conv2D(48, 1)(level)])
    x = layers.SeparableConv2D(48, 3, padding="same", activation="relu")(x)
    model = keras.Model(inputs, layers.Conv2D(18, 1, activation="sigmoid")(x))
    model.compile(keras.optimizers.SGD(momentum=0.9), "binary_focal_crossentropy")
    return model


model = build()
