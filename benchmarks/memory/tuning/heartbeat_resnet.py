"""1D residual blocks with squeeze-and-excitation, under a SimpleRNN."""

import keras
from keras import layers


def build():
    inputs = keras.Input((2048, 12))
    x = layers.Conv1D(48, 15, padding="same", activation="selu")(inputs)
    for rate in (1, 2, 4):
        h = layers.SeparableConv1D(48, 7, padding="same", dilation_rate=rate)(x)
        h = layers.Activation("mish")(layers.GroupNormalization(4)(h))
        weights = layers.Dense(48, activation="hard_sigmoid")(layers.GlobalAveragePooling1D()(h))
        x = layers.MaxPooling1D()(layers.Add()([x, layers.Multiply()([h, weights])]))
    x = layers.SimpleRNN(64)(x)
    model = keras.Model(inputs, layers.Dense(9, activation="sigmoid")(x))
    model.compile(
        "nadam", "binary_crossentropy", metrics=[keras.metrics.Precision(), keras.metrics.Recall()]
    )
    return model


model = build()
