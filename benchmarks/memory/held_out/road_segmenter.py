"""A three-level U-Net with batch normalization, which enlarges by repeating."""

import keras
from keras import layers


def block(x, filters):
    for _ in range(2):
        x = layers.Conv2D(filters, 3, padding="same")(x)
        x = layers.Activation("relu")(layers.BatchNormalization()(x))
    return x


def build():
    inputs = x = keras.Input((96, 160, 3))
    skips = []
    for filters in (16, 32, 64):
        skips.append(block(x, filters))
        x = layers.MaxPooling2D()(skips[-1])
    x = block(x, 128)
    for filters in (64, 32, 16):
        x = block(layers.Concatenate()([layers.UpSampling2D()(x), skips.pop()]), filters)
    model = keras.Model(inputs, layers.Conv2D(12, 1, activation="softmax")(x))
    model.compile("adam", "sparse_categorical_crossentropy")
    return model


model = build()
