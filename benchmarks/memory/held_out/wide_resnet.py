"""Pre-activation residual blocks under mixed precision."""

import keras
from keras import layers


def block(x, filters, strides):
    h = layers.ReLU()(layers.BatchNormalization()(x))
    if x.shape[-1] != filters:
        x = layers.Conv2D(filters, 1, strides=strides, use_bias=False)(h)
    h = layers.Conv2D(filters, 3, strides=strides, padding="same", use_bias=False)(h)
    h = layers.ReLU()(layers.BatchNormalization()(h))
    return layers.Add()([x, layers.Conv2D(filters, 3, padding="same", use_bias=False)(h)])


def build():
    keras.mixed_precision.set_global_policy("mixed_bfloat16")
    inputs = keras.Input((32, 32, 3))
    x = layers.Conv2D(16, 3, padding="same", use_bias=False)(inputs)
    for filters, strides in ((64, 1), (128, 2), (256, 2)):
        x = block(block(x, filters, strides), filters, 1)
    x = layers.GlobalAveragePooling2D()(layers.ReLU()(layers.BatchNormalization()(x)))
    model = keras.Model(inputs, layers.Dense(100, activation="softmax", dtype="float32")(x))
    model.compile(keras.optimizers.SGD(0.1, momentum=0.9), "sparse_categorical_crossentropy")
    return model


model = build()
