"""A feed-forward, attention and a gated depthwise convolution, each with a residual."""

import keras
from keras import layers


def build():
    inputs = keras.Input((300, 40))
    x = layers.Dense(96)(inputs)
    for _ in range(2):
        h = layers.Dense(256, activation="swish")(layers.LayerNormalization()(x))
        x = x + 0.5 * layers.Dense(96)(h)
        h = layers.LayerNormalization()(x)
        x = x + layers.MultiHeadAttention(4, 24)(h, h)
        h = layers.Conv1D(96, 1)(x) * layers.Conv1D(96, 1, activation="sigmoid")(x)
        h = layers.BatchNormalization()(layers.DepthwiseConv1D(15, padding="same")(h))
        x = x + layers.Conv1D(96, 1)(layers.Activation("swish")(h))
    x = layers.GlobalAveragePooling1D()(x)
    model = keras.Model(inputs, layers.Dense(35, activation="softmax")(x))
    model.compile("adamw", keras.losses.CategoricalCrossentropy(label_smoothing=0.1))
    return model


model = build()
