"""Embedded categories and numbers, joined under a dense tower."""

import keras
from keras import layers


def build():
    numbers = keras.Input((40,))
    categories = [keras.Input((1,), dtype="int32") for _ in range(6)]
    embedded = [layers.Flatten()(layers.Embedding(30000, 32)(each)) for each in categories]
    x = layers.Concatenate()([layers.BatchNormalization()(numbers), *embedded])
    for units in (1024, 512, 256):
        x = layers.BatchNormalization()(layers.Dense(units, activation="relu")(x))
        x = layers.Dropout(0.2)(x)
    model = keras.Model([numbers, *categories], layers.Dense(1, activation="sigmoid")(x))
    model.compile("adam", "binary_crossentropy", metrics=[keras.metrics.AUC()])
    return model


model = build()
