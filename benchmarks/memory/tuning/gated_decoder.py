"""A language model with grouped-query attention, RMS norms and gated feed-forwards."""

import keras
from keras import layers, ops


class GatedFeedForward(layers.Layer):
    def __init__(self, width, hidden):
        super().__init__()
        self.gate = layers.Dense(hidden, use_bias=False)
        self.up = layers.Dense(hidden, use_bias=False)
        self.down = layers.Dense(width, use_bias=False)

    def call(self, x):
        return self.down(ops.silu(self.gate(x)) * self.up(x))


def build():
    inputs = keras.Input((192,), dtype="int32")
    x = layers.Embedding(3000, 128)(inputs)
    for _ in range(2):
        h = layers.RMSNormalization()(x)
        x = x + layers.GroupQueryAttention(16, 8, 2)(h, h, use_causal_mask=True)
        x = x + GatedFeedForward(128, 352)(layers.RMSNormalization()(x))
    model = keras.Model(inputs, layers.Dense(3000)(x))
    model.compile(
        keras.optimizers.Lion(), keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    )
    return model


model = build()
