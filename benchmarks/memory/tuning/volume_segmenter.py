"""3D convolutions with batch normalization, and a transposed one."""

import keras
from keras import layers


def build():
    model = keras.Sequential(
        [
            keras.Input((32, 32, 32, 2)),
            layers.Conv3D(16, 3, padding="same"),
            layers.BatchNormalization(),
            layers.LeakyReLU(),
            layers.AveragePooling3D(2),
            layers.Conv3D(32, 3, padding="same", activation="relu"),
            layers.SpatialDropout3D(0.1),
            layers.Conv3DTranspose(16, 2, strides=2, activation="relu"),
            layers.Conv3D(4, 1, activation="softmax"),
        ]
    )
    model.compile("adam", "categorical_crossentropy", metrics=["categorical_accuracy"])
    return model


model = build()
