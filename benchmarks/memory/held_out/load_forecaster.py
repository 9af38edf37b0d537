"""Dilated causal convolutions with residual connections."""

import keras
from keras import layers


def build():
    inputs = keras.Input((672, 9))
    x = layers.Conv1D(64, 1)(inputs)
    for rate in (1, 2, 4, 8, 16):
        h = layers.Conv1D(64, 3, padding="causal", dilation_rate=rate, activation="relu")(x)
        x = layers.Add()([x, layers.Conv1D(64, 1)(layers.Dropout(0.1)(h))])
    x = layers.Dense(128, activation="relu")(layers.GlobalAveragePooling1D()(x))
    model = keras.Model(inputs, layers.Dense(96)(x))
    model.compile("adam", "huber", metrics=["mae"])
    return model


model = build()
