"""Words encoded sentence by sentence, and then the sentences."""

import keras
from keras import layers


def build():
    sentence = keras.Sequential(
        [
            keras.Input((40,), dtype="int32"),
            layers.Embedding(8000, 96),
            layers.Conv1D(128, 3, padding="same", activation="gelu"),
            layers.GlobalMaxPooling1D(),
        ]
    )
    model = keras.Sequential(
        [
            keras.Input((12, 40), dtype="int32"),
            layers.TimeDistributed(sentence),
            layers.Bidirectional(layers.GRU(64)),
            layers.Dense(5, activation="softmax"),
        ]
    )
    model.compile("adam", "categorical_crossentropy", metrics=["accuracy"])
    return model


model = build()
