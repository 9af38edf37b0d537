"""A convolutional autoencoder with noise at its narrowest point."""

import keras
from keras import layers, ops


class Sample(layers.Layer):
    def call(self, inputs):
        mean, log_variance = inputs
        noise = keras.random.normal(ops.shape(mean), seed=1)
        return mean + ops.exp(0.5 * log_variance) * noise


def build():
    inputs = keras.Input((64, 64, 3))
    x = layers.GaussianNoise(0.1)(inputs)
    for filters in (32, 64):
        x = layers.Conv2D(filters, 4, strides=2, padding="same", activation="elu")(x)
    x = layers.Flatten()(x)
    x = Sample()([layers.Dense(64)(x), layers.Dense(64)(x)])
    x = layers.Reshape((16, 16, 64))(layers.Dense(16 * 16 * 64, activation="relu")(x))
    for filters in (64, 32):
        x = layers.Conv2DTranspose(filters, 3, strides=2, padding="same", activation="relu")(x)
    model = keras.Model(
        inputs, layers.Conv2DTranspose(3, 3, padding="same", activation="sigmoid")(x)
    )
    model.compile("rmsprop", "binary_crossentropy")
    return model


model = build()
