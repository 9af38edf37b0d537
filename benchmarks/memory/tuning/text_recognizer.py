"""Convolutions, then a bidirectional LSTM along the width of the image."""

import keras
from keras import layers


def build():
    model = keras.Sequential(
        [
            keras.Input((160, 32, 1)),
            layers.Conv2D(32, 3, padding="same", activation="leaky_relu"),
            layers.MaxPooling2D(),
            layers.Conv2D(64, 3, padding="same", activation="relu"),
            layers.BatchNormalization(),
            layers.MaxPooling2D(),
            layers.Reshape((40, 512)),
            layers.Dropout(0.25),
            layers.Bidirectional(layers.LSTM(96, return_sequences=True, dropout=0.25)),
            layers.TimeDistributed(layers.Dense(80, activation="softmax")),
        ]
    )
    model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
    return model


model = build()
