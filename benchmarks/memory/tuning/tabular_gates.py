"""Wide gated layers on a table, where the weights and their optimizer dominate."""

import keras
from keras import layers


def build():
    inputs = x = keras.Input((1500,))
    for _ in range(3):
        gate = layers.Dense(1500, activation="sigmoid")(x)
        change = layers.GaussianDropout(0.1)(layers.Dense(1500, activation="celu")(x))
        x = layers.LayerNormalization()(layers.Maximum()([x, layers.Multiply()([gate, change])]))
    model = keras.Model(inputs, layers.Dense(300, activation="softmax")(x))
    model.compile("adadelta", "kl_divergence")
    return model


model = build()
