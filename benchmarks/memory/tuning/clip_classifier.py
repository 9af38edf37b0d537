"""A small network applied to each frame of a clip, under an LSTM."""

import keras
from keras import layers


def build():
    frame = keras.Sequential(
        [
            keras.Input((48, 48, 3)),
            layers.Conv2D(32, 3, padding="same", activation="relu"),
            layers.MaxPooling2D(),
            layers.DepthwiseConv2D(3, padding="same", depth_multiplier=2, activation="relu"),
            layers.GlobalAveragePooling2D(),
        ]
    )
    model = keras.Sequential(
        [
            keras.Input((12, 48, 48, 3)),
            layers.TimeDistributed(frame),
            layers.LSTM(64, recurrent_dropout=0.1),
            layers.Dense(11, activation="softmax"),
        ]
    )
    model.compile("adam", "sparse_categorical_crossentropy")
    return model


model = build()
