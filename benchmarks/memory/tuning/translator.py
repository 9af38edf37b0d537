"""A GRU encoder and decoder, joined by additive attention."""

import keras
from keras import layers


def build():
    source, target = keras.Input((40,), dtype="int32"), keras.Input((30,), dtype="int32")
    encoder = layers.GRU(128, return_sequences=True, return_state=True)
    memory, state = encoder(layers.Embedding(4000, 96, mask_zero=True)(source))
    decoder = layers.GRU(128, return_sequences=True)
    x = decoder(layers.Embedding(2000, 96)(target), initial_state=state)
    x = layers.Concatenate()([x, layers.AdditiveAttention()([x, memory])])
    x = layers.Dense(128, activation="tanh")(x)
    model = keras.Model([source, target], layers.Dense(2000)(x))
    model.compile(
        "adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True), metrics=["accuracy"]
    )
    return model


model = build()
