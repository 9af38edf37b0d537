"""DenseNet121 with all but its last layers frozen."""

import keras
from keras import layers


def build():
    base = keras.applications.DenseNet121(weights=None, include_top=False, input_shape=(96, 96, 3))
    for layer in base.layers[:-120]:
        layer.trainable = False
    x = layers.Dropout(0.3)(layers.GlobalMaxPooling2D()(base.output))
    model = keras.Model(base.input, layers.Dense(14, activation="sigmoid")(x))
    model.compile(
        keras.optimizers.SGD(momentum=0.9), "binary_crossentropy", metrics=[keras.metrics.AUC()]
    )
    return model


model = build()
