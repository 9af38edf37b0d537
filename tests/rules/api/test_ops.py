"""Each function that is offered in place of another gives the same values."""

from functools import reduce

import keras
import numpy as np
import pytest
import tensorflow as tf

from kerlint.model.target import Target
from kerlint.rules.api.ops import SUCCESSORS, successor_of

X = tf.constant([[0.2, 0.7, 0.1], [0.6, 0.1, 0.3]])
FLAGS, IDS = X > 0.25, tf.constant([1, 0])
SAMPLES = {
    "add subtract multiply divide maximum minimum equal not_equal greater greater_equal less "
    "less_equal pow binary_crossentropy categorical_crossentropy": (X, X[::-1]),
    "mean sum prod max min std var logsumexp reduce_mean reduce_sum reduce_prod reduce_max "
    "reduce_min reduce_std reduce_variance reduce_logsumexp expand_dims argmax argmin cumsum": (
        X,
        1,
    ),
    "any all reduce_any reduce_all": (FLAGS, 1),
    "logical_and logical_or": (FLAGS, FLAGS[::-1]),
    "logical_not": (FLAGS,),
    "where": (FLAGS, X, -X),
    "cast": (X * 9, "int32"),
    "stack concat concatenate": ([X, -X], 1),
    "squeeze": (X[None], 0),
    "einsum": ("ij->j", X),
    "tensordot": (X, tf.transpose(X), 1),
    "dot matmul": (X, tf.transpose(X)),
    "slice": (X, [0, 1], [1, 2]),
    "broadcast_to": (X, (2, 2, 3)),
    "roll repeat repeat_elements": (X, 2, 1),
    "zeros ones": ((2, 3),),
    "random_normal": ((2,), 3.0, 0.0),
    "random_uniform": ((2,), 3.0, 3.0),
    "clip clip_by_value": (X, 0.2, 0.5),
    "sparse_categorical_crossentropy": (IDS, X),
    "permute_dimensions": (X, (1, 0)),
    "reshape tile": (X, (3, 2)),
    "one_hot": (IDS, 3),
    "gather": (X, IDS),
    "top_k split": (X, 2),
    "pad": (X, [[1, 0], [0, 2]]),
    "leaky_relu": (-X, 0.1),
    "resize": (X[..., None], (4, 6)),
}
ARGUMENTS = {name: sample for names, sample in SAMPLES.items() for name in names.split()}
MODULES = {
    "keras.backend": [tf.keras.backend],
    "tensorflow": [tf, tf.math, tf.nn],
    "tensorflow.image": [tf.image],
}


@pytest.mark.parametrize("module", SUCCESSORS)
def test_successors_compute_the_same(module):
    pairs = [
        (name, getattr(home, name))
        for name in SUCCESSORS[module]
        for home in MODULES[module]
        if hasattr(home, name)
    ]
    assert pairs
    for name, old in pairs:
        path, _, change = successor_of(f"{module}.{name}", Target(3)).partition(", ")
        new = reduce(getattr, path.split(".")[1:], keras)
        arguments = ARGUMENTS.get(name, (X,))
        options = {"gather": {"axis": 0}, "gelu": {"approximate": False}}.get(name, {})
        expected = old(*arguments)
        np.testing.assert_allclose(new(*arguments, **options), expected, 1e-4, err_msg=name)
        if change.startswith("passing axis=") and name != "gather":
            axis = -1 if "-1" in change else 0
            np.testing.assert_allclose(new(arguments[0], axis=axis), old(arguments[0]), 1e-4)


@pytest.mark.parametrize("name", ["clip_by_norm", "nn.l2_loss", "nn.conv2d", "reverse_sequence"])
def test_an_op_of_the_same_shape_is_no_successor(name):
    assert successor_of(f"tensorflow.{name}", Target(3)) is None
