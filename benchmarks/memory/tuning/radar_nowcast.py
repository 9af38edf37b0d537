"""Frames encoded one by one, a ConvLSTM, and a decoder for the next frame."""

import keras
from keras import layers


def build():
    model = keras.Sequential(
        [
            keras.Input((8, 64, 64, 1)),
            layers.TimeDistributed(
                layers.Conv2D(16, 3, strides=2, padding="same", activation="elu")
            ),
            layers.ConvLSTM2D(24, 3, padding="same", return_sequences=True),
            layers.LayerNormalization(),
            layers.ConvLSTM2D(24, 3, padding="same"),
            layers.UpSampling2D(interpolation="bilinear"),
            layers.Conv2D(1, 3, padding="same", activation="softplus"),
        ]
    )
    model.compile("nadam", "log_cosh", metrics=["mae"])
    return model


model = build()
