"""Xception with every layer trained, under a new head."""

import keras
from keras import layers


def build():
    base = keras.applications.Xception(weights=None, include_top=False, input_shape=(150, 150, 3))
    inputs = keras.Input((150, 150, 3))
    x = base(layers.Rescaling(1 / 127.5, offset=-1)(inputs))
    x = layers.Dropout(0.2)(layers.GlobalAveragePooling2D()(x))
    model = keras.Model(inputs, layers.Dense(1)(x))
    model.compile(keras.optimizers.Adam(1e-5), keras.losses.BinaryCrossentropy(from_logits=True))
    return model


model = build()
