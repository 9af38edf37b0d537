"""Makes one layer call twice: in real Keras, and through the specs."""

import math
import warnings
from dataclasses import dataclass

import numpy as np

from kerlint.layers.builder import GraphBuilder
from kerlint.layers.registry import layer_specs

REFUSED = "refused"


@dataclass
class Result:
    shapes: list
    dtypes: list
    weights: list  # sorted (shape, trainable)


class Specs(dict):
    """A namespace in which `Dense(3)` makes kerlint's layer."""

    def __init__(self, builder, **options):
        self.builder, self.options = builder, options

    def __missing__(self, name):
        spec = layer_specs()[name]
        return lambda *positional, **keywords: self.builder.layer(
            name, spec.configure(positional, keywords, **self.options)
        )


def arguments(call, inputs):
    """`call` is the text between the brackets of a layer's call, with inputs x, y and z."""
    names = dict(zip("xyz", inputs, strict=False))
    return eval(f"(lambda *a, **k: (a, k))({call})", names)


def traced(layer, *shapes, call="x", dtype="float32", **options):
    builder = GraphBuilder()
    inputs = [builder.input(shape, dtype) for shape in shapes]
    return builder.apply(eval(layer, {}, Specs(builder, **options)), *arguments(call, inputs))


def result_of(call):
    assert call.gap is None, call.gap
    if call.failed:
        return REFUSED
    layers = list(call.layer.family())
    assert all(layer.weights_known for layer in layers)
    return Result(
        [tensor.shape for tensor in call.outputs],
        [tensor.dtype for tensor in call.outputs],
        sorted((w.shape, w.trainable) for layer in layers for w in layer.weights),
    )


def real(keras, layer, *shapes, call="x", dtype="float32", run=False):
    """The result and the layer. With `run`, a model that builds and then fails is refused too."""
    inputs = [keras.Input(batch_shape=shape, dtype=dtype) for shape in shapes]
    positional, keywords = arguments(call, inputs)
    try:
        with warnings.catch_warnings(action="ignore"):
            made = eval(layer, {}, vars(keras.layers))
            outputs = made(*positional, **keywords)
            outputs = list(outputs) if isinstance(outputs, list | tuple) else [outputs]
            if run:
                keras.Model(inputs, outputs)([zeros(shape, dtype) for shape in shapes])
    except Exception as error:
        assert not isinstance(error, NameError | SyntaxError)
        return REFUSED, None
    weights = [w for w in made.weights if "seed_generator" not in w.name]
    assert made.count_params() == sum(math.prod(w.shape) for w in weights)
    result = Result(
        [tuple(tensor.shape) for tensor in outputs],
        [getattr(tensor.dtype, "name", tensor.dtype) for tensor in outputs],
        sorted((tuple(w.shape), w.trainable) for w in weights),
    )
    return result, made


def zeros(shape, dtype="float32"):
    return np.zeros([2 if dim is None else dim for dim in shape], dtype)
