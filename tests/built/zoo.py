"""Small models of every style, for either Keras."""

import numpy
import tensorflow as tf


def is_keras3(keras):
    return keras.__name__ == "keras"


def sequential(keras):
    layers = keras.layers
    return keras.Sequential(
        [
            keras.Input((12, 12, 3)),
            layers.Conv2D(4, 3, activation=tf.nn.relu),
            layers.BatchNormalization(),
            layers.MaxPooling2D(),
            layers.Flatten(),
            layers.Dense(5, activation=layers.LeakyReLU()),
            layers.Dense(3, activation="softmax"),
        ]
    )


def nested_and_shared(keras):
    layers = keras.layers
    tower = keras.Sequential([keras.Input((6,)), layers.Dense(4, activation="relu")])
    inner = keras.Input((4,))
    forks = keras.Model(inner, [layers.Dense(2)(inner), layers.Dense(3)(inner)])
    shared = layers.Dense(7, activation="relu")
    left, right = keras.Input((6,), name="left"), keras.Input((6,), name="right")
    narrow, _ = forks(tower(left))
    _, wide = forks(tower(right))
    merged = layers.Concatenate()([narrow, wide, shared(left), shared(right)])
    outputs = {"score": layers.Dense(1, name="score")(merged), "wide": wide}
    return keras.Model({"left": left, "right": right}, outputs)


def recurrent(keras):
    layers = keras.layers
    words = keras.Input((9,), dtype="int32")
    x = layers.Embedding(50, 8, mask_zero=True)(words)
    x = layers.Bidirectional(layers.GRU(3, return_sequences=True))(x)
    x, hidden, cell = layers.LSTM(4, return_sequences=True, return_state=True)(x)
    x = layers.LSTM(4, return_sequences=True)(x, initial_state=[hidden, cell])
    x = layers.RNN([layers.SimpleRNNCell(3), layers.GRUCell(2)], return_sequences=True)(x)
    return keras.Model(words, layers.TimeDistributed(layers.Dense(2, activation="softmax"))(x))


def with_ops(keras):
    layers = keras.layers
    inputs = keras.Input((6, 4))
    x = layers.MultiHeadAttention(2, 3)(inputs, inputs) + inputs * 2.0
    x = x[:, 1:, :] * numpy.ones((1, 5, 4), "float32")
    if is_keras3(keras):
        x = keras.ops.reshape(keras.activations.relu(x), (-1, 10, 2))
        x = keras.ops.mean(keras.ops.concatenate([x, x], axis=-1), axis=1)
    else:
        x = tf.reshape(tf.nn.relu(x), (tf.shape(x)[0], 10, 2))
        x = tf.reduce_mean(tf.concat([x, x], axis=-1), axis=1)
    return keras.Model(inputs, layers.Dense(2)(x))


PLAIN = [sequential, nested_and_shared, recurrent, with_ops]


def attention_block(keras):
    """Written with TensorFlow's functions, as most custom layers are."""

    class Attention(keras.layers.Layer):
        def __init__(self):
            super().__init__()
            self.project = keras.layers.Dense(8)

        def build(self, shape):
            self.query = self.add_weight(name="query", shape=(4, 1))

        def call(self, x):
            assert x.shape.rank == 3
            heads = tf.reshape(self.project(x), (tf.shape(x)[0], -1, 4))
            self.scores = tf.nn.softmax(tf.matmul(heads, self.query), axis=1)
            self.add_loss(tf.reduce_mean(self.scores))
            return tf.reduce_sum(heads * self.scores, axis=1)

    return Attention()


def subclassed(keras, units=3):
    class Classifier(keras.Model):
        def __init__(self):
            super().__init__()
            self.blocks = [keras.layers.Dense(6, activation="relu"), attention_block(keras)]
            self.dropout = keras.layers.Dropout(0.1)
            self.head = keras.layers.Dense(units)

        def call(self, x, training=False):
            for block in self.blocks:
                x = block(x)
            if training:
                x = self.dropout(x)
            return tf.nn.softmax(self.head(x))

    return Classifier()


def rows(summary):
    return [(layer.type, layer.output_shape, layer.params) for layer in summary.layers]


def codes(findings):
    return sorted(finding.code for finding in findings)
