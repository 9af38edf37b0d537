"""Each program is followed from source and run in real Keras: `model` must come out the same."""

from textwrap import dedent

import pytest

from tests.support import facts_of

PRELUDE = """
import argparse, dataclasses, functools, math
import keras
import numpy as np
import tensorflow as tf
from keras import layers, ops
"""

PROGRAMS = {
    "loops and skips": """
        x = image = keras.Input((32, 32, 3))
        skips = []
        for level, width in enumerate([4 * 2**i for i in range(3)]):
            x = layers.Conv2D(width, 3, padding="same", name=f"down{level}")(x)
            skips.append(x)
            x = layers.MaxPool2D()(x)
        while skips:
            skip = skips.pop()
            x = layers.UpSampling2D()(x)
            if x.shape[-1] == 16:
                continue
            x = layers.concatenate([x, skip])
        model = keras.Model(image, layers.Conv2D(1, 1)(x))
    """,
    "closures, partial and keywords": """
        def block(width, **options):
            def apply(x):
                return layers.Dense(width, **{"activation": "relu", **options})(x)
            return apply
        plain = functools.partial(block, use_bias=False)
        inputs = keras.Input((7,))
        steps = [block(5), plain(4), *map(plain, (3, 2))]
        model = keras.Model(inputs, functools.reduce(lambda x, f: f(x), steps, inputs))
    """,
    "settings": """
        @dataclasses.dataclass
        class Base:
            depth: int = 1
            widths: list = dataclasses.field(default_factory=lambda: [6, 5])
        @dataclasses.dataclass
        class Config(Base):
            side: int = 9
            @property
            def features(self):
                return math.ceil(self.side / 2)
        parser = argparse.ArgumentParser()
        parser.add_argument("-c", "--class-count", type=int, default="3")
        options = parser.parse_args([])
        config = dataclasses.replace(Config(depth=2), side=11)
        model = keras.Sequential([keras.Input((config.features,))])
        for width in config.widths * config.depth:
            model.add(layers.Dense(width))
        model.add(layers.Dense(vars(options)["class_count"]))
    """,
    "recursion": """
        def level(x, depth):
            if depth == 0:
                return x
            inner = level(layers.Conv1D(4 * depth, 2, strides=2)(x), depth - 1)
            return layers.Concatenate()([x, layers.UpSampling1D()(inner)])
        inputs = keras.Input((16, 2))
        model = keras.Model(inputs, level(inputs, 3))
    """,
    "custom layers": """
        class Scaled(layers.Layer):
            def __init__(self, units, **kwargs):
                super().__init__(**kwargs)
                self.units = units
                self.norms = [layers.LayerNormalization() for _ in range(2)]
            def build(self, input_shape):
                self.w = self.add_weight(shape=(input_shape[-1], self.units))
                self.b = self.add_weight(shape=(self.units,), trainable=False)
            def call(self, x, training=None):
                x = ops.matmul(x, self.w) + self.b
                for norm in self.norms:
                    x = norm(x)
                return x
        class Heads(layers.Layer):
            def call(self, x):
                batch, steps, width = ops.shape(x)
                return ops.transpose(ops.reshape(x, (batch, steps, 2, width // 2)), (0, 2, 1, 3))
        class Through(layers.Layer):
            def build(self, shape):
                self.unused = self.add_weight(shape=(3,))
            def call(self, x):
                return x
        model = keras.Sequential([keras.Input((5, 3)), Scaled(8), Heads(), Through(), Scaled(2)])
    """,
    "a subclass of a built-in layer": """
        class AlwaysDropout(layers.Dropout):
            def call(self, x):
                return super().call(x, training=True)
        class Relu(layers.Dense):
            def __init__(self, units):
                super().__init__(units, activation="relu")
        model = keras.Sequential([keras.Input((4,)), Relu(6), AlwaysDropout(0.5), Relu(2)])
    """,
    "nested and shared": """
        tower = keras.Sequential([layers.Dense(5), layers.Dense(3)])
        code = keras.Input((6,))
        head = keras.Model(code, [layers.Dense(1)(code), layers.Dense(2)(code)])
        inputs = {side: keras.Input((4,), name=side) for side in ("left", "right")}
        score, kind = head(layers.Concatenate()([tower(x) for x in inputs.values()]))
        model = keras.Model(inputs, [score, kind])
    """,
    "a functional subclass": """
        class Net(keras.Model):
            def __init__(self, width):
                inputs = keras.Input((3,))
                super().__init__(inputs=inputs, outputs=layers.Dense(width)(inputs)[:, 1:] * 2)
        model = Net(5)
    """,
    "lambdas": """
        inputs = keras.Input((6, 4))
        x = layers.Lambda(lambda t, n: tf.tile(t, [1, 1, n]), arguments={"n": 3})(inputs)
        x = layers.Lambda(lambda t: tf.reduce_mean(t, axis=1))(x)
        model = keras.Model(inputs, layers.Dense(2)(x))
    """,
    "a model for each step": """
        frame = keras.Sequential([keras.Input((8, 8, 1)), layers.Conv2D(2, 3), layers.Flatten()])
        model = keras.Sequential([keras.Input((5, 8, 8, 1)), layers.TimeDistributed(frame)])
        model.add(layers.GRU(3))
    """,
    "cut from another model": """
        inputs = keras.Input((4,))
        x = layers.Dense(9, name="code")(layers.Dense(5)(inputs))
        whole = keras.Model(inputs, layers.Dense(4)(x))
        features = whole.get_layer("code").output
        model = keras.Model(whole.input, layers.Dense(2)(features + whole.layers[-2].output))
    """,
    "cells stepped by hand": """
        class Stepper(layers.Layer):
            def __init__(self):
                super().__init__()
                self.cell = layers.LSTMCell(3)
            def call(self, x):
                states = [ops.zeros((ops.shape(x)[0], 3))] * 2
                for step in ops.unstack(x, axis=1):
                    out, states = self.cell(step, states)
                return ops.fft((out, states[1]))[0]
        model = keras.Sequential([keras.Input((4, 2)), Stepper()])
    """,
    "attention from its parts": """
        class Attention(layers.MultiHeadAttention):
            def call(self, query, value, key=None):
                heads = self._query_dense(query), self._key_dense(value), self._value_dense(value)
                return self._output_dense(self._compute_attention(*heads)[0])
        inputs = keras.Input((4, 6))
        model = keras.Model(inputs, Attention(2, 5)(inputs, inputs))
    """,
    "popped": """
        model = keras.Sequential([keras.Input((4,)), layers.Dense(5), layers.Dense(9)])
        model.pop()
        model.add(layers.Dense(model.output_shape[-1] + 1))
    """,
}

SHAPED_BY_DATA = {
    "sequential": """
        model = keras.Sequential([layers.Flatten(), layers.Dense(3)])
        model.predict(np.zeros((2, 4, 5)), verbose=0)
    """,
    "a first layer with two inputs": """
        a, b = keras.Input((4,)), keras.Input((2,))
        model = keras.Sequential([keras.Model([a, b], layers.concatenate([a, b])), layers.Dense(3)])
        model([np.zeros((1, 4)), np.zeros((1, 2))])
    """,
    "built by hand": """
        model = keras.Sequential([layers.Conv1D(2, 3), layers.Flatten(), layers.Dense(3)])
        model.build((None, 6, 2))
    """,
    "subclassed": """
        class Net(keras.Model):
            def __init__(self):
                super().__init__()
                self.parts = {"left": layers.Dense(4), "right": layers.Dense(4)}
                self.drop, self.out = layers.Dropout(0.1), layers.Dense(3)
            def call(self, inputs, training=False):
                left, right = inputs
                x = self.parts["left"](left) + self.parts["right"](right)
                if training:
                    x = self.drop(x)
                return self.out(x)
        model = Net()
        model([np.zeros((2, 5)), np.zeros((2, 7))])
    """,
}


def both_ways(program):
    source = PRELUDE + dedent(program)
    names = {"__name__": __name__}
    exec(source, names)
    facts = facts_of(source)
    assert not facts.faults
    assert all(graph.followed for graph in facts.graphs)
    return facts.graphs[-1], names["model"]


@pytest.mark.parametrize("name", PROGRAMS)
def test_shapes_and_parameters(name):
    graph, model = both_ways(PROGRAMS[name])
    assert graph.params == model.count_params()
    assert [tensor.shape for tensor in graph.outputs] == [t.shape for t in model.outputs]


@pytest.mark.parametrize("name", SHAPED_BY_DATA)
def test_a_model_with_no_input_takes_its_shape_from_its_use(name):
    graph, model = both_ways(SHAPED_BY_DATA[name])
    assert graph.params == model.count_params()
    assert graph.outputs[0].shape == (None, 3)


def test_layers_are_listed_in_the_order_of_keras():
    graph, model = both_ways("""
        a, b = keras.Input((4,), name="a"), keras.Input((4,), name="b")
        deep = layers.Dense(2, name="d2")(layers.Dense(3, name="d1")(b))
        joined = layers.Concatenate(name="join")([layers.Dense(2, name="s")(a), deep, a])
        model = keras.Model([a, b], [layers.Dense(1, name="out")(joined), deep])
    """)
    names = [getattr(node, "layer", node).name for node in graph.listed]
    assert names == [layer.name for layer in model.layers]
