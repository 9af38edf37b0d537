"""Residual blocks with PReLU, and two transposed convolutions that enlarge."""

import keras
from keras import layers


def build():
    inputs = keras.Input((40, 40, 3))
    x = first = layers.PReLU(shared_axes=[1, 2])(layers.Conv2D(48, 5, padding="same")(inputs))
    for _ in range(3):
        h = layers.PReLU(shared_axes=[1, 2])(layers.Conv2D(48, 3, padding="same")(x))
        x = x + 0.2 * layers.Conv2D(48, 3, padding="same")(h)
    x = layers.Add()([x, first])
    for filters in (32, 16):
        x = layers.Conv2DTranspose(filters, 4, strides=2, padding="same", activation="mish")(x)
    model = keras.Model(inputs, layers.Conv2D(3, 3, padding="same", activation="sigmoid")(x))
    model.compile("adam", "mae")
    return model


model = build()
