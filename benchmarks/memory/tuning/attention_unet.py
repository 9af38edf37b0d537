"""A U-Net of separable convolutions, with a gate on its skip connection."""

import keras
from keras import layers


def block(x, filters):
    x = layers.SeparableConv2D(filters, 3, padding="same")(x)
    return layers.Activation("swish")(layers.GroupNormalization(8)(x))


def build():
    inputs = keras.Input((96, 96, 3))
    skip = block(inputs, 32)
    deep = block(layers.MaxPooling2D()(skip), 64)
    up = layers.Conv2DTranspose(32, 3, strides=2, padding="same")(deep)
    gate = layers.ReLU()(layers.Add()([layers.Conv2D(16, 1)(skip), layers.Conv2D(16, 1)(up)]))
    gated = layers.Multiply()([skip, layers.Conv2D(1, 1, activation="sigmoid")(gate)])
    x = block(layers.Concatenate()([up, gated]), 32)
    model = keras.Model(inputs, layers.Conv2D(8, 1, activation="softmax")(x))
    model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
    return model


model = build()
