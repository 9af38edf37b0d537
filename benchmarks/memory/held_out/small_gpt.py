"""A causal language model of three blocks, with dropout after each part."""

import keras
from keras import layers


def build():
    inputs = keras.Input((160,), dtype="int32")
    x = layers.Embedding(6000, 192)(inputs)
    for _ in range(3):
        h = layers.MultiHeadAttention(6, 32)(x, x, use_causal_mask=True)
        x = layers.LayerNormalization()(x + layers.Dropout(0.1)(h))
        h = layers.Dense(192)(layers.Dense(768, activation="relu")(x))
        x = layers.LayerNormalization()(x + layers.Dropout(0.1)(h))
    model = keras.Model(inputs, layers.Dense(6000)(x))
    model.compile("adamw", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    return model


model = build()
