"""Embedded words under two bidirectional LSTMs."""

import keras
from keras import layers


def build():
    inputs = keras.Input((250,), dtype="int32")
    x = layers.SpatialDropout1D(0.2)(layers.Embedding(20000, 100)(inputs))
    x = layers.Bidirectional(layers.LSTM(80, return_sequences=True))(x)
    x = layers.Bidirectional(layers.LSTM(40))(x)
    x = layers.Dense(64, activation="relu")(x)
    model = keras.Model(inputs, layers.Dense(1, activation="sigmoid")(x))
    model.compile("adam", "binary_crossentropy", metrics=["accuracy"])
    return model


model = build()
