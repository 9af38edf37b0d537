"""Patches, a learnt position table in a custom layer, and two encoder blocks with dropout."""

import keras
from keras import layers


class Positions(layers.Layer):
    def build(self, shape):
        self.table = self.add_weight(shape=(shape[1], shape[2]))

    def call(self, x):
        return x + self.table


def build():
    inputs = keras.Input((96, 96, 3))
    x = layers.RandomFlip("horizontal")(layers.Rescaling(1 / 255)(inputs))
    x = layers.Reshape((256, 96))(layers.Conv2D(96, 6, strides=6)(x))
    x = Positions()(x)
    for _ in range(2):
        h = layers.LayerNormalization()(x)
        x = layers.Add()([x, layers.MultiHeadAttention(3, 32, dropout=0.1)(h, h)])
        h = layers.Dense(192, activation="gelu")(layers.LayerNormalization()(x))
        x = layers.Add()([x, layers.Dense(96)(layers.Dropout(0.1)(h))])
    x = layers.GlobalAveragePooling1D()(x)
    model = keras.Model(inputs, layers.Dense(100, activation="softmax")(x))
    model.compile(keras.optimizers.AdamW(), "categorical_crossentropy", metrics=["accuracy"])
    return model


model = build()
