"""Strided 1D convolutions, two bidirectional layers and a label for each frame."""

import keras
from keras import layers


def build():
    model = keras.Sequential(
        [
            keras.Input((400, 80)),
            layers.Conv1D(128, 5, strides=2, padding="same"),
            layers.BatchNormalization(),
            layers.LeakyReLU(),
            layers.Bidirectional(layers.GRU(96, return_sequences=True)),
            layers.Dropout(0.2),
            layers.Bidirectional(layers.SimpleRNN(96, return_sequences=True), merge_mode="sum"),
            layers.Dense(40, activation="softmax"),
        ]
    )
    model.compile("rmsprop", "categorical_crossentropy", metrics=["accuracy"])
    return model


model = build()
