"""A GRU encoder and decoder, with a softmax over words in a TimeDistributed."""

import keras
from keras import layers


def build():
    inputs = keras.Input((24,), dtype="int32")
    x = layers.GRU(192)(layers.Embedding(5000, 128)(inputs))
    x = layers.GRU(192, return_sequences=True)(layers.RepeatVector(20)(x))
    model = keras.Model(inputs, layers.TimeDistributed(layers.Dense(3000, activation="softmax"))(x))
    model.compile("rmsprop", "sparse_categorical_crossentropy", metrics=["accuracy"])
    return model


model = build()
