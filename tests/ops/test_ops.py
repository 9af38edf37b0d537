"""Each expression is run by the real libraries and by kerlint, and the results are compared."""
# ruff: noqa: E501

import itertools
import random
from types import SimpleNamespace

import numpy as np
import pytest

from kerlint.layers.builder import GraphBuilder
from kerlint.layers.ops import op_spec, resolve_op
from kerlint.layers.ops.spellings import LOSS_FUNCTIONS, MODULES
from kerlint.layers.ops.table import OPS
from kerlint.layers.signature import parameters
from kerlint.model.nodes import Tensor
from kerlint.model.unknown import UNKNOWN, Unknown

ROOTS = {
    "ops": "keras.ops",
    "act": "keras.activations",
    "rand": "keras.random",
    "losses": "keras.losses",
    "K": "keras.backend",
    "tf": "tensorflow",
}
OPERANDS = {
    "v": ((6,), "float32"),
    "m": ((4, 6), "float32"),
    "w": ((6, 5), "float32"),
    "x": ((2, 4, 6), "float32"),
    "y": ((2, 6, 3), "float32"),
    "col": ((2, 4, 1), "float32"),
    "img": ((2, 9, 8, 3), "float32"),
    "deep": ((2, 4, 6, 8), "float32"),
    "k": ((3, 2, 3, 5), "float32"),
    "back": ((3, 2, 5, 3), "float32"),
    "point": ((1, 1, 15, 7), "float32"),
    "ids": ((2, 4), "int32"),
    "pairs": ((5, 2), "int32"),
    "mask": ((2, 4), "bool"),
    "half": ((6,), "float16"),
}

EXPRESSIONS = """
ops.add(x, v); ops.multiply(col, 2.0); ops.subtract(1, x); ops.divide(x, col); ops.power(x, 2)
ops.add(ids, 1); ops.less(x, v); ops.where(ops.less(col, 1), x, 0.0); ops.add(x, [1.0] * 6)
ops.sum(x); ops.sum(x, axis=(0, -1), keepdims=True); ops.mean(x, 1); ops.argmax(x, -1)
ops.any(mask, axis=1); ops.norm(x, axis=-1); ops.moments(x, axes=[1], keepdims=True)
ops.cumsum(x); ops.cumsum(x, axis=1); ops.diff(x); ops.average(x, 1); ops.glu(x)
ops.reshape(x, (-1, 3)); ops.reshape(x, newshape=[2, 2, -1]); ops.ravel(x); ops.reshape(v, -1)
ops.expand_dims(x, -1); ops.expand_dims(x, (0, 2)); ops.squeeze(col); ops.squeeze(col, axis=-1)
ops.transpose(x); ops.transpose(x, (0, 2, 1)); ops.swapaxes(x, 0, -1); ops.moveaxis(img, -1, 1)
ops.tile(x, (2, 1)); ops.repeat(x, 3, axis=1); ops.repeat(m, 2); ops.broadcast_to(v, (3, 6))
ops.pad(x, [[0, 0], [1, 2], [0, 3]]); ops.pad(m, 1); ops.pad(m, (1, 2))
ops.split(x, 3, axis=-1); ops.split(x, [1, 3], 2); ops.split(x, 1); ops.unstack(x, axis=1)
ops.concatenate([x, col], -1); ops.stack([m, m, m], axis=-1); ops.hstack([x, x])
ops.vstack([m, m]); ops.append(m, v); ops.append(x, col, axis=2); ops.meshgrid(v, ops.ravel(m))
ops.matmul(x, w); ops.matmul(x, y); ops.matmul(v, y); ops.matmul(x, v); ops.dot(x, y)
ops.inner(x, m); ops.outer(v, m); ops.tensordot(x, m); ops.tensordot(x, y, axes=[[0, 2], [0, 1]])
ops.einsum("bij,bjk->bik", x, y); ops.einsum("...j,jk->...k", x, w); ops.einsum("ij,jk", m, w)
ops.dot_product_attention(deep, deep, deep); ops.cast(x, "int32"); ops.array([[1.0, 2.0]], "float32")
ops.take(w, ids, axis=0); ops.take(w, ids); ops.take_along_axis(x, ops.expand_dims(ids, -1), -1)
ops.slice(x, (0, 1, 0), (2, 2, 3)); ops.top_k(x, 2); ops.one_hot(ids, 7); ops.one_hot(ids, 7, 1)
ops.zeros((2, 3)); ops.ones(4, dtype="int32"); ops.full((2,), 1.0); ops.zeros_like(ids); ops.eye(3, 4)
ops.identity(3); ops.arange(5); ops.arange(1, 8, 2); ops.arange(0.0, 1.0, 0.25); ops.linspace(0, 1, 7)
ops.conv(img, k, 2, "same"); ops.conv(img, k, dilation_rate=2); ops.depthwise_conv(img, k)
ops.separable_conv(img, k, point); ops.conv_transpose(img, back, 2); ops.nn.softmax(x, axis=1)
ops.conv_transpose(img, back, 2, "same"); ops.max_pool(img, 2); ops.average_pool(x, 3, 1, "same")
ops.image.resize(img, (5, 6)); ops.image.extract_patches(img, 2); ops.image.rgb_to_grayscale(img)
ops.depth_to_space(deep, 2); ops.space_to_depth(deep, 2); ops.segment_sum(m, ops.arange(4), 4)
ops.binary_crossentropy(x, x); ops.sparse_categorical_crossentropy(ids, x); ops.clip(x, 0, 1)
act.relu(x); act.swish(x); rand.normal((2, 3)); rand.dropout(x, 0.1); rand.categorical(m, 2)
losses.mean_squared_error(x, x); losses.binary_crossentropy(x, x); losses.cosine_similarity(x, x, 1)
losses.categorical_crossentropy(y_true=x, y_pred=x)
K.sum(x, axis=1); K.concatenate([x, col]); K.expand_dims(x); K.argmax(x); K.flatten(x)
K.batch_flatten(x); K.permute_dimensions(x, pattern=(1, 0, 2)); K.repeat(m, 3); K.dot(x, w)
K.repeat_elements(x, rep=2, axis=1); K.batch_dot(x, y); K.batch_dot(m, m, axes=1); K.cumsum(x)
K.batch_dot(x, x, axes=[2, 2]); K.batch_dot(x, ops.sum(x, 1), axes=(2, 1)); K.gather(w, ids)
K.tile(v, n=[2]); K.random_normal(shape=(2, 3)); K.eye(3); K.l2_normalize(x, axis=-1); K.pow(x, 2)
K.pool2d(img, (2, 2)); K.conv2d(img, k); K.resize_images(img, 2, 3, "channels_last")
K.temporal_padding(x); K.reshape(x, shape=(8, 6)); K.one_hot(ids, 3); K.bias_add(x, v)
tf.reduce_mean(input_tensor=x, axis=[1, 2]); tf.math.reduce_std(x, -1, True); tf.argmax(x)
tf.argmax(x, axis=None); tf.concat(values=[x, x], axis=1); tf.stack([v, v]); tf.add_n([x, x])
tf.split(x, [1, -1, 2], axis=2); tf.split(value=x, num_or_size_splits=2); tf.unstack(x)
tf.matmul(x, x, transpose_b=True); tf.linalg.matmul(a=m, b=w); tf.transpose(x, perm=[0, 2, 1])
tf.gather(w, ids); tf.gather(x, ids, batch_dims=1); tf.gather(params=x, indices=[0, 1], axis=2)
tf.gather_nd(x, pairs); tf.slice(x, begin=[0, 1, 0], size=[-1, -1, 2]); tf.one_hot(ids, depth=5)
tf.range(start=0, limit=7, delta=2); tf.fill([2, 3], 1.0); tf.eye(3); tf.constant(1.0, shape=[2, 2])
tf.random.uniform([3]); tf.tile(m, multiples=[2, 2]); tf.pad(m, paddings=[[1, 1], [0, 2]])
tf.nn.conv2d(img, k, strides=[1, 2, 2, 1], padding="SAME"); tf.nn.moments(x, [1], keepdims=True)
tf.nn.max_pool(img, ksize=[1, 2, 2, 1], strides=[1, 2, 2, 1], padding="VALID"); tf.identity(x)
tf.image.resize(img, [4, 4]); tf.image.resize_with_pad(img, 5, 5); tf.linalg.matrix_transpose(x)
tf.image.extract_patches(img, sizes=[1, 2, 2, 1], strides=[1, 3, 3, 1], rates=[1] * 4, padding="VALID")
tf.nn.embedding_lookup(w, ids); tf.nn.softmax_cross_entropy_with_logits(labels=x, logits=x)
tf.nn.softmax(logits=x); tf.cumsum(x); tf.math.top_k(x); tf.squeeze(col, [2]); tf.norm(x, axis=1)
tf.multiply(x=x, y=v); tf.where(mask, x=1.0, y=0.0); tf.image.random_crop(img, size=[2, 4, 4, 3])
tf.image.transpose(img); tf.image.total_variation(img); tf.random.stateless_normal([2], [1, 2])
tf.nn.convolution(img, k); K.switch(mask, x, x); K.ctc_batch_cost(ids, x, [[4], [4]], [[1], [1]])
ops.sqrt(x); ops.isnan(x); ops.argsort(x); ops.dstack([x, x]); ops.max(x, 1); ops.fft((m, m))
ops.scatter(pairs, ops.ones(5), (3, 4)); ops.full_like(x, 2.0); rand.uniform((2,))
rand.randint((2, 3), 0, 5); rand.gamma((2,), 1.0); ops.adaptive_max_pool(img, 2)
tf.image.grayscale_to_rgb(col); tf.image.crop_to_bounding_box(img, 0, 0, 4, 5)
tf.nn.conv2d_transpose(img, back, [2, 9, 8, 5], 1); ops.add(half, x); ops.divide(col, v)
ops.eye(3, None); tf.constant([1.0, 2.0], shape=None); ops.repeat(m, 2, None); ops.take(w, 1, 0)
ops.get_item(x, s[..., tf.newaxis]); ops.get_item(x, s[np.newaxis, :, 1]); tf.squeeze(col, None)
tf.image.convert_image_dtype(img, "float16")
ops.get_item(x, 0); ops.get_item(x, s[:, -1]); ops.get_item(x, s[..., :2]); ops.get_item(x, s[::-1])
ops.get_item(x, s[:, None, 1:, ::4]); ops.get_item(x, s[0, ..., None]); ops.get_item(x, s[:, 1:99, 0])
"""

PARTLY_KNOWN = "tf.boolean_mask(x, mask); ops.diagonal(m); ops.get_item(x, mask)"

REFUSED = """
ops.add(x, y); ops.concatenate([x, y], 0); ops.stack([x, col]); ops.concatenate([x, m], -1)
ops.reshape(x, (5, -1)); ops.reshape(x, (7, 7)); ops.matmul(x, m); K.batch_dot(x, x); K.dot(m, m)
"""


def each(text):
    return [part for line in text.strip().splitlines() for part in line.split("; ")]


class Function:
    """Stands for a module or a function, and hands calls to kerlint."""

    def __init__(self, builder, path):
        self.builder, self.path = builder, path

    def __getattr__(self, name):
        return Function(self.builder, f"{self.path}.{name}")

    def __call__(self, *positional, **keywords):
        call = self.builder.operate(*resolve_op(self.path, positional, keywords))
        listed = op_spec(call.layer.type).returns_list(call)
        return list(call.outputs) if listed else call.output


def statically(expression, **shapes):
    builder = GraphBuilder()
    names = {root: Function(builder, path) for root, path in ROOTS.items()}
    for name, (shape, dtype) in OPERANDS.items():
        names[name] = builder.input(shapes.get(name, shape), dtype)
    names["tf"].newaxis = None
    return eval(expression, {"np": np, "s": np.s_, "unknown": UNKNOWN, **names}), builder.facts


@pytest.fixture(scope="module")
def real():
    import keras
    import tensorflow as tf
    import tf_keras

    names = {name: tf.ones(shape, dtype) for name, (shape, dtype) in OPERANDS.items()}
    modules = {"ops": keras.ops, "act": keras.activations, "rand": keras.random, "tf": tf}
    names |= modules | {"losses": keras.losses, "K": tf_keras.backend, "np": np, "s": np.s_}
    return SimpleNamespace(run=lambda expression: eval(expression, names), ops=keras.ops, tf=tf)


def listed(result):
    return list(result) if isinstance(result, list | tuple) else [result]


def assert_same(ours, theirs, expression=""):
    assert isinstance(ours, list) == isinstance(theirs, list | tuple)
    for tensor, actual in zip(listed(ours), listed(theirs), strict=True):
        assert tensor.shape == tuple(actual.shape)
        assert isinstance(tensor.dtype, Unknown) or tensor.dtype == actual.dtype.name, expression


@pytest.mark.parametrize("expression", each(EXPRESSIONS))
def test_shapes_and_types_are_those_of_the_real_function(real, expression):
    assert_same(statically(expression)[0], real.run(expression))


@pytest.mark.parametrize("expression", each(PARTLY_KNOWN))
def test_what_is_known_of_a_shape_is_that_of_the_real_function(real, expression):
    ours, theirs = statically(expression)[0].shape, real.run(expression).shape
    pairs = () if ours is UNKNOWN else zip(ours, theirs, strict=True)
    assert all(dim is UNKNOWN or dim == size for dim, size in pairs)


def test_elementwise_functions_of_keras(real):
    checked = 0
    for name in dir(real.ops):
        found = resolve_op(f"keras.ops.{name}", [], {})
        signature = OPS[found[0]].signature if found else None
        for operands in {"x": ["x", "ids"], "x1, x2": ["x, v", "ids, ids"]}.get(signature, []):
            expression = f"ops.{name}({operands})"
            try:
                actual = real.run(expression)
            except Exception:  # it needs more arguments, or another type
                continue
            ours, _ = statically(expression)
            if not isinstance(ours.shape, Unknown):
                assert_same(ours, actual, expression)
                checked += 1
    assert checked > 200


@pytest.mark.parametrize("expression", each(REFUSED))
def test_what_is_refused_really_fails(real, expression):
    assert len(statically(expression)[1].faults) == 1
    with pytest.raises((ValueError, real.tf.errors.InvalidArgumentError)):
        real.run(expression)


@pytest.mark.parametrize("hidden", [None, UNKNOWN])
def test_a_hidden_size_never_gives_a_wrong_one(hidden):
    chance = random.Random(0)
    for expression in each(EXPRESSIONS) * 3:
        shapes = {
            name: tuple(hidden if chance.random() < 0.3 and dim > 1 else dim for dim in shape)
            for name, (shape, _) in OPERANDS.items()
        }
        blurred, facts = statically(expression, **shapes)
        assert not facts.faults, expression
        for tensor, sharp in zip(listed(blurred), listed(statically(expression)[0]), strict=False):
            if not isinstance(tensor.shape, Unknown):
                pairs = zip(tensor.shape, sharp.shape, strict=True)
                assert all(a == b for a, b in pairs if isinstance(a, int)), (expression, shapes)


@pytest.mark.parametrize(
    ("expression", "shape"),
    [
        ("ops.reshape(x, (None, -1, 8, 8))", (None, 10, 8, 8)),
        ("ops.reshape(x, (-1, 640))", (None, 640)),
        ("ops.reshape(x, (-1, 7))", (None, 7)),
        ("ops.reshape(x, (unknown, -1, 8))", (UNKNOWN, UNKNOWN, 8)),
        ("ops.reshape(unknown, (-1, 8))", (UNKNOWN, 8)),
        ("ops.arange(0, None)", (None,)),
        ("rand.normal((None, 2))", (None, 2)),
        ("ops.get_item(x, s[:, :unknown])", (None, UNKNOWN, 64)),
        ("ops.get_item(x, s[:, unknown, :])", UNKNOWN),
        ("ops.get_item(x, unknown)", UNKNOWN),
        ("ops.multiply(x, unknown)", UNKNOWN),
        ("ops.concatenate([x, unknown], 1)", (None, UNKNOWN, 64)),
        ("ops.sum(x, unknown)", UNKNOWN),
    ],
)
def test_run_time_and_unknown_sizes(expression, shape):
    result, facts = statically(expression, x=(None, 10, 64))
    assert result.shape == shape
    assert not facts.faults
    assert result.producer.gap is None


def test_only_an_unknown_number_of_results_loses_the_trail():
    assert statically("ops.split(x, unknown)")[1].calls[0].gap
    assert len(statically("ops.split(x, 3)", x=UNKNOWN)[0]) == 3


@pytest.mark.parametrize(
    ("expression", "role", "activation", "axis"),
    [
        ("tf.nn.softmax(x)", "activation", "softmax", -1),
        ("K.softmax(x, axis=1)", "activation", "softmax", 1),
        ("ops.softmax(x, unknown)", "activation", "softmax", UNKNOWN),
        ("tf.math.sigmoid(x)", "activation", "sigmoid", -1),
        ("K.relu(x, alpha=0.1)", "activation", "leaky_relu", -1),
        ("act.relu(x, max_value=1.0)", "activation", UNKNOWN, -1),
        ("tf.identity(x)", "reshape", "linear", -1),
        ("ops.cast(x, 'float16')", "reshape", "linear", -1),
        ("ops.cast(x, 'int32')", "other", "linear", -1),
        ("ops.get_item(x, 0)", "other", "linear", -1),
        ("ops.add(x, x)", "merge", "linear", -1),
        ("ops.add(x, 1)", "other", "linear", -1),
    ],
)
def test_roles(expression, role, activation, axis):
    call = statically(expression)[0].producer
    assert (call.role, call.activation, call.activation_axis) == (role, activation, axis)


def test_every_spelling_names_an_op():
    for table in [*MODULES.values(), LOSS_FUNCTIONS]:
        for spelling in filter(None, table.values()):
            assert spelling.partition(":")[0] in OPS


def test_no_argument_makes_an_op_raise():
    chance = random.Random(0)
    shapes = [UNKNOWN, (), (0,), (3,), (None, 4), (2, UNKNOWN, 3), (None, 8, 8, 3), (3, 3, 3, 4)]
    tensors = [Tensor(shape, "int32") for shape in shapes]
    plain = [UNKNOWN, None, ..., 0, 1, -1, 2, 10**30, 0.5, True, "same", "ab,bc", {}, slice(1, 0)]
    lists = [[], [[]], *map(list, itertools.combinations([*plain[:7], *tensors[3:6]], 2))]
    for name, op in OPS.items():
        names = parameters(op.signature)
        for _ in range(25 * min(len(names), 4)):
            arguments = {
                key: chance.choice(chance.choice([tensors, plain, lists, [default, 1]]))
                for key, default in names.items()
            }
            assert GraphBuilder().operate(name, arguments).outputs
