"""Parallel branches with average pooling and padding, under mixed precision."""

import keras
from keras import layers


def build():
    keras.mixed_precision.set_global_policy("mixed_bfloat16")
    inputs = keras.Input((64, 64, 3))
    x = layers.Conv2D(24, 3, use_bias=False)(layers.ZeroPadding2D(1)(inputs))
    x = layers.Activation("hard_swish")(layers.BatchNormalization()(x))
    for _ in range(2):
        pooled = layers.AveragePooling2D(3, strides=1, padding="same")(x)
        branches = [
            layers.Conv2D(16, 1, activation="relu")(x),
            layers.Conv2D(16, (1, 5), padding="same", activation="relu")(x),
            layers.Conv2D(16, 1, activation="relu")(pooled),
        ]
        x = layers.SpatialDropout2D(0.1)(layers.Concatenate()(branches))
    x = layers.GlobalAveragePooling2D()(x)
    model = keras.Model(inputs, layers.Dense(20, activation="softmax", dtype="float32")(x))
    model.compile("adamax", "categorical_crossentropy", metrics=["top_k_categorical_accuracy"])
    return model


model = build()
