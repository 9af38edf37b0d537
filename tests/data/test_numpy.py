"""Arrays are followed as NumPy computes them."""

# ruff: noqa: E501 - each program keeps to one line of its table

import random

import numpy as np
import pytest

from kerlint.model.data import Range
from kerlint.model.unknown import UNKNOWN
from tests.data.oracle import agree, assert_true_of, executed, followed

GIVEN = """
import random
x = np.random.rand(200, 6)
y = np.random.randint(0, 4, 200)
images = np.random.randint(0, 256, (40, 8, 8, 3), dtype=np.uint8)
"""

EXPRESSIONS = """
np.zeros((3, 4), dtype="float32")
np.ones(5, int)
np.full((2, 3), 7)
np.zeros_like(images)
np.ones_like(y, dtype=float)
np.eye(4)
np.identity(3, dtype=np.float32)
np.arange(2, 50, 3)
np.arange(5000) / 10
np.arange(0, 1, 0.125)
np.linspace(-2, 2, 9)
np.linspace(0, 1, 2000, endpoint=False)
np.array([[1, 2], [3, 4.5]])
np.array([True, False])
np.array(range(10), dtype="float32")
np.array([range(10), range(20, 30)]).T
np.array(["a", "bc"])
np.array([x, x, x])
np.array([row for row in x])
np.array([x[i : i + 5] for i in range(190)])
np.asarray([images[i] / 255 for i in range(30)])
np.random.randn(100, 2)
np.random.random((60, 2))
np.random.uniform(-5, 5, size=(80, 1))
np.random.normal(100, 2, 300)
np.random.randint(2, size=(100, 5))
np.random.randint(3, 9, size=(100, 1))
np.random.choice(5, 100)
np.random.choice([0, 1, 2], size=(90, 1))
np.random.permutation(50)
np.random.binomial(1, 0.2, 70)
np.random.default_rng(1).integers(0, 3, size=90, endpoint=True)
np.random.default_rng(1).standard_normal((90, 2), dtype=np.float32)
np.random.RandomState(1).rand(40, 2)
images.reshape(40, -1)
images.reshape((-1, 64, 3))
np.reshape(x, (len(x), x.shape[1], 1))
x.flatten()
np.ravel(images)
np.expand_dims(y, -1)
np.expand_dims(x, axis=0).squeeze()
np.squeeze(x[:, :1], axis=1)
images.transpose(0, 3, 1, 2)
np.transpose(images, (3, 0, 1, 2))
np.swapaxes(images, 1, 3)
np.moveaxis(images, -1, 1)
np.tile(x, (2, 3))
np.repeat(images, 2, axis=-1)
np.pad(images, ((0, 0), (2, 2), (2, 2), (0, 0)))
np.delete(x, 0, axis=1)
np.flip(images, 1)
np.split(x, [150])[1]
np.split(x, 2, axis=1)[0]
x[10:]
x[::-1]
x[::3, 1:-1]
x[:, 0]
x[:, [0, 2]]
x[5]
x[..., np.newaxis]
x[None]
images[:, :, :, 0]
x[np.random.permutation(200)]
x[np.random.randint(0, 200, 32)]
np.eye(4)[y]
images / 255
images / 127.5 - 1
images.astype("float32") / 255.0
(images.astype(np.float32) - 127.5) / 127.5
images * (1 / 255)
images - 1
images + images
np.float32(images)
np.divide(images, 255)
y + 1
y - 1
y / 3
y * 2.0
y % 2
-x
1 - x
x**2
3 * x[:, 0] + np.random.normal(0, 0.1, 200)
x * x
x @ np.ones((6, 2))
np.dot(x, np.ones(6))
(x - x.mean(axis=0)) / x.std(axis=0)
(x - x.mean()) / x.std()
images / images.max()
x > 0.5
(x[:, 0] > 0.5).astype(int)
(x * 10).astype(int)
y.astype(bool)
np.where(x > 0.5, 1, 0)
np.clip(x * 3, 0, 1)
np.sqrt(x)
np.log1p(y)
np.exp(x)
np.sin(np.linspace(0, 20, 500))
np.abs(x - 1)
np.round(x * 3)
np.maximum(x, 0.5)
x.sum(axis=1)
x.mean(axis=0, keepdims=True)
np.max(images, axis=-1)
np.argmax(x, axis=1)
np.eye(4)[y].argmax(-1)
np.unique(y)
np.concatenate([x, x])
np.concatenate((x, x[:, :2]), axis=1)
np.concatenate([np.zeros(50), np.ones(70)])
np.concatenate([images, images / 255])
np.append(x, x, axis=0)
np.append(x, y)
np.vstack([x, x[0]])
np.hstack([x, x])
np.hstack([y, y])
np.column_stack([x, y])
np.stack([x, x])
np.stack([x, x, x], axis=-1)
np.zeros((int(np.prod(images.shape[1:])), int(np.ceil(7 / 2)), int(np.sqrt(49))))
np.zeros((int(np.log2(64)), np.max(y) + 1, len(np.unique(y)), images.size // 100, x.ndim))
np.zeros(np.array([8, 4]) // 2)
np.c_[x, y]
np.r_[x, x]
np.dstack([x, x])
np.atleast_2d(y)
np.lib.stride_tricks.sliding_window_view(y, 5)
np.cumsum(x, axis=0)
np.diff(x)
np.digitize(x, [0.3, 0.6])
np.repeat([0, 1, 2], 50)
np.arange(300) % 3
np.random.poisson(3, 100)
np.random.lognormal(1, 0.5, size=(9, 2))
np.random.choice([-1, 1], 100)
np.random.choice(3, 200, p=[0.1, 0.2, 0.7])
np.random.choice(["a", "b"], 30)
x @ np.array([10, -20, 30, 0, 1, 2]) + 100
(x * 20 - 5) ** 2
x - np.ones((3, 1, 1))
x[:, :1] / np.arange(1, 5)
x[:, :1] - x[:3, 0]
images / np.float32(255)
np.float64(2) * images.astype("float32")
images.astype(x.dtype)
images[:, [0, 2], [1, 3]]
images[0, :, [1, 3]]
images[..., np.array([[0], [2]])]
x[:, np.array([True, False] * 3)].sum(axis=1)
y[:3]
y[7:9].astype("uint8") - 1
np.random.randint(0, 50, 4)
np.random.randint(0, 256, 900)
np.random.choice(50, 4)
np.random.rand(2)
np.random.randn(2)
np.random.exponential(2, 60)
np.random.permutation(y)
np.array([random.random(), random.gauss(0, 1)])
np.array(random.sample(range(90), 3))
np.zeros(np.shape(x) + (np.ndim(x),))
np.cos(x)
np.square(x)
np.nan_to_num(x)
np.minimum(x, np.ones((2, 1, 1)))
np.min(x, 0)
np.argmin(x, axis=1)
np.broadcast_to(y, (2, 200))
np.resize(y, (2, 2))
np.sort(x, None)
np.roll(x, 1)
np.tile(np.array([0, 9]), 2)
np.repeat([0, 9], [3, 0]).reshape(3)
np.clip(y, 0, 2)
np.full((2, 3), [1, 2, 3])
np.eye(3, 4, 1)
np.array(y, ndmin=1).reshape(200)
""".strip().splitlines()


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_an_expression_gives_numpys_shape_and_no_false_fact(expression):
    agree(f"{GIVEN}result = {expression}")


PARTLY_KNOWN = ["np.sum(x, 1, None, None, True)", "x[x > 0.5]", "images[y[:40] > 1, :, 0]"]


@pytest.mark.parametrize("expression", PARTLY_KNOWN)
def test_what_is_known_of_a_shape_is_true(expression):
    program = f"{GIVEN}result = {expression}"
    assert_true_of(followed(program), executed(program))


@pytest.mark.parametrize(
    ("expression", "encoding", "values", "classes"),
    [
        ("y", "ids", Range(0, 3), 4),
        ("y.reshape(-1, 1).astype('float32')[:150]", "ids", Range(0, 3), 4),
        ("y % 2", "ids", Range(0, 1), 2),
        ("(x[:, 0] > 0.5).astype(int)", "ids", Range(0, 1), 2),
        ("(x > 0.7).astype('float32')", "multi-label", Range(0, 1), UNKNOWN),
        ("np.repeat([0, 1, 2], 50)", "ids", Range(0, 2), 3),
        ("np.array([[10, 20], [20, 10]])", UNKNOWN, Range(10, 20), UNKNOWN),
        ("y + 1", "ids", Range(1, 4), 4),
        ("np.eye(4)[y]", "one-hot", Range(0, 1), 4),
        ("np.eye(4)[y].argmax(axis=1)", "ids", Range(0, 3), 4),
        ("np.array([[0, 1], [1, 0], [1, 0]])", "one-hot", Range(0, 1), UNKNOWN),
        ("np.array([[1, 1], [1, 0], [0, 0]])", "multi-label", Range(0, 1), UNKNOWN),
        ("np.array([0, 1, 1, 0])", "ids", Range(0, 1), 2),
        ("np.array([0] * 50 + [1] * 50 + [2] * 50)", "ids", Range(0, 2), 3),
        ("np.concatenate([np.zeros(5), np.ones(5)])", "ids", Range(0, 1), 2),
        ("np.array([10, 20, 30])", UNKNOWN, Range(10, 30), UNKNOWN),
        ("images / 127.5 - 1", "pixels", Range(-1, 1), UNKNOWN),
        ("x * 400 + 100", "continuous", Range(100, 500), UNKNOWN),
        ("y[y < 2]", "ids", Range(0, 3, reached=False), UNKNOWN),
        ("np.sort(y)[:50]", "ids", Range(0, 3, reached=False), UNKNOWN),
    ],
)
def test_encodings_and_ranges(expression, encoding, values, classes):
    array = followed(f"{GIVEN}result = {expression}")
    assert (array.encoding, array.values, array.classes) == (encoding, values, classes)


WRITES = [
    "result = y\ny[y == 3] = 9",
    "result = y\nalias = y\nalias += 5",
    "result = y\nview = y.reshape(-1, 1)\nview *= 3",
    "result = y[:100]\ny[:] = 7",
    "result = x\nx[:, 0] *= 100",
    "result = x\nfor row in x:\n    row -= 5",
    "result = x\ndef shift(a):\n    a -= 5\nshift(x)",
    "result = x\nfor a in (x, x.copy()):\n    a /= 0.1",
    "result = x\nfor i in range(5000):\n    x += 1",
    "result = x\nnp.add(x, 4, out=x)",
    "result = x\nnp.copyto(x, 9)",
    "result = x\nx.fill(3)",
    "result = x\nnp.asarray(x)[0] = 50",
    "result = x\nx.shape = (100, 12)",
    "result = y.copy()\nresult.sort()",
    "result = y.copy()\nresult.resize((2, 2), refcheck=False)",
    "result = y\nnp.random.shuffle(y)",
    "result = np.zeros(3)\nfor label in y:\n    result[label % 3] += 1",
    "result = np.zeros((200, 4))\nresult[np.arange(200), y] = 1",
    "result = np.zeros((200, 4))\nfor i, label in enumerate(y):\n    result[i, label] = 1",
    "result = np.empty((0, 6))\nfor i in range(3000):\n    result = np.vstack([result, x[:2]])",
    "result = x\nfor i in range(3000):\n    result = result + 1",
    "result = x\nif y[0] >= 0:\n    x += 2",
]


@pytest.mark.parametrize("program", WRITES)
def test_writes_leave_no_false_fact(program):
    assert_true_of(followed(GIVEN + program), executed(GIVEN + program))


def test_a_write_in_place_is_seen_through_every_name():
    array = agree(GIVEN + "result = images.astype('float32')\nalias = result\nalias /= 255")
    assert array.values == Range(0, 1)
    assert [step.how for step in array.scalings] == ["/ 255"]


def test_rows_filled_in_a_loop_give_their_encoding():
    program = "result = np.zeros((200, 4))\nfor i, label in enumerate(y):\n    result[i] = np.eye(4)[label]"
    assert agree(GIVEN + program).encoding == "one-hot"


@pytest.mark.parametrize(
    "marking",
    ["result[np.arange(200), y] = 1", "for i, label in enumerate(y):\n    result[i, label] = 1"],
)
def test_one_hot_rows_that_are_made_by_hand(marking):
    assert agree(f"{GIVEN}result = np.zeros((200, 4))\n{marking}").encoding == "one-hot"


@pytest.mark.parametrize(
    "expression", ["x.sum(axis=1) * 100", "x @ ([100] * 6)", "500 * x[:, 0] + np.random.randn(200)"]
)
def test_targets_made_from_random_features_are_known_to_be_large(expression):
    assert agree(f"{GIVEN}result = {expression}").values.attained[1] > 200


def test_unknown_code_may_change_the_values_and_not_the_shape():
    array = followed(GIVEN + "from elsewhere import relabel\nrelabel(y)\nresult = y")
    assert (array.shape, array.values, array.encoding) == ((200,), UNKNOWN, UNKNOWN)


def test_plotting_changes_nothing():
    program = (
        "import matplotlib.pyplot as plt\nplt.imshow(images[0])\nprint(images)\nresult = images"
    )
    assert followed(GIVEN + program).raw_pixels


def test_what_is_certain_of_a_file():
    table = "import pandas as pd\ntable = pd.read_csv('a.csv')\n"
    images = followed(table + "result = table.values.reshape(-1, 28, 28, 1) / 255")
    assert images.shape == (UNKNOWN, 28, 28, 1)
    assert images.values is UNKNOWN
    assert followed("result = np.expand_dims(np.load('a.npy'), 0)").rows == 1


STEPS = """
a + 3 | a - 2 | a * -2 | a / 4 | 5 - a | a * a | a + a[::-1] | a // 2 | a % 3 | abs(a) | a > 1
a[::2] | a[1:] | a[:40] | a[None] | a[..., None] | a.T | a.ravel() | a.reshape(-1, 1) | a[..., :1]
a.astype('uint8') | a.astype('float32') | a.astype(int) | np.clip(a, 0, 2) | np.tanh(a * 1.0) | np.sort(a)
np.concatenate([a, a + 1]) | np.stack([a, a * 2], -1) | np.round(a) | np.where(a > 0, a, 1) | a.copy()
a.max(-1, keepdims=True) | a.sum(-1, keepdims=True) | a.mean(0, keepdims=True) | np.squeeze(a[None], 0)
""".strip().replace("\n", " | ").split(" | ")  # fmt: skip


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("seed", range(150))
def test_random_chains_leave_no_false_fact(seed):
    choose = random.Random(seed).choice
    start = choose(["x", "y", "images", "np.eye(4)[y]", "np.arange(100)", "np.random.randn(90, 2)"])
    program = f"{GIVEN}result = a = {start}\n"
    real = executed(program)
    for _ in range(4):
        longer = f"{program}result = a = {choose(STEPS)}\n"
        try:
            real, program = executed(longer), longer
        except (TypeError, ValueError, OverflowError):
            continue
    assert_true_of(followed(program), np.asarray(real))
