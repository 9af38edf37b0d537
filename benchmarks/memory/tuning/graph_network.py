"""Message passing over a dense adjacency matrix, in a custom layer."""

import keras
from keras import layers, ops


class Neighbours(layers.Layer):
    def __init__(self, units):
        super().__init__()
        self.units = units

    def build(self, shapes):
        self.kernel = self.add_weight(shape=(shapes[0][-1], self.units))

    def call(self, inputs):
        x, edges = inputs
        x = ops.matmul(x, self.kernel)
        return ops.normalize(ops.tanh(x + ops.matmul(edges, x)))


def build():
    nodes, edges = keras.Input((200, 32)), keras.Input((200, 200))
    x = nodes
    for _ in range(4):
        x = layers.Dropout(0.2)(Neighbours(128)([x, edges]))
    x = layers.Concatenate()([layers.GlobalAveragePooling1D()(x), layers.GlobalMaxPooling1D()(x)])
    model = keras.Model([nodes, edges], layers.Dense(1)(x))
    model.compile(keras.optimizers.Adam(clipnorm=1.0), "mse", metrics=["mae"])
    return model


model = build()
