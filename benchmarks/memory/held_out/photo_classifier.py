"""Pairs of convolutions with pooling and dropout, under a dense head."""

import keras
from keras import layers


def build():
    model = keras.Sequential([keras.Input((96, 96, 3)), layers.Rescaling(1 / 255)])
    for filters in (24, 48, 96):
        model.add(layers.Conv2D(filters, 3, padding="same", activation="relu"))
        model.add(layers.BatchNormalization())
        model.add(layers.Conv2D(filters, 3, activation="relu"))
        model.add(layers.MaxPooling2D())
        model.add(layers.Dropout(0.25))
    model.add(layers.Flatten())
    model.add(layers.Dense(256, activation="relu"))
    model.add(layers.Dropout(0.5))
    model.add(layers.Dense(37, activation="softmax"))
    model.compile("adam", "categorical_crossentropy", metrics=["accuracy"])
    return model


model = build()
