"""Correct programs whose data only looks wrong, each beside a twin that is reported."""

# ruff: noqa: E501 - each program keeps to one line of its table

import pytest

from tests.support import lint

GIVEN = """
import keras, numpy as np, pandas as pd, tensorflow as tf
from sklearn.preprocessing import MinMaxScaler, MultiLabelBinarizer, OneHotEncoder
from sklearn.metrics import accuracy_score
from tensorflow.keras.preprocessing.image import ImageDataGenerator
from tensorflow.keras.preprocessing.text import Tokenizer
def net(units, activation, loss, shape=(8,)):
    model = keras.Sequential([keras.Input(shape), keras.layers.Flatten(), keras.layers.Dense(units, activation)])
    model.compile("adam", loss)
    return model
x, ids = np.random.rand(900, 8), np.random.randint(0, 10, 900)
five = net(5, "softmax", "sparse_categorical_crossentropy")
one_of_four = net(4, "softmax", "categorical_crossentropy")
line = net(1, None, "mse")
table = pd.read_csv("table.csv")
"""
STREAM = "five.fit(tf.data.Dataset.from_generator(rows, (tf.float32, tf.int32)).batch(4))"
EMBEDDED = """
model = keras.Sequential([keras.layers.Embedding(len(words.word_index), 4)])
model.predict(keras.utils.pad_sequences(words.texts_to_sequences(texts), 8))
"""
NOISY = """
data = tf.data.Dataset.from_tensor_slices((x, x[:, 0]))
def noisy(a, b):
    return a + tf.random.normal((8,)), b
"""
JOINED = """
def batches(files, batch_size=16):
    while True:
        images = np.concatenate([load(name) for name in random.sample(files, batch_size)])
        yield images, HOLE
import random
net(1, None, "mse", (9, 9, 3)).fit(batches(files), steps_per_epoch=4)
"""

# The code, the program, and what fills its hole when it is correct and when it is not.
TWINS = [
    ("KL104", "five.fit(rows, np.array([each for each in ids HOLE]))", "if each < 5", ""),
    ("KL104", "five.fit(rows, np.stack([each for each in ids HOLE]))", "if wanted(each)", ""),
    ("KL104", f"def rows():\n    for a, b in zip(x, ids):\n        if HOLE: yield a, b\n{STREAM}", "b < 5", "True"),
    ("KL104", "at = np.random.permutation(900)\nfive.fit(rows, ids[HOLE])", "at[ids[at] < 5]", "at"),
    ("KL104", "ids.clip(0, 4HOLE)\nfive.fit(x, ids)", ", ids", ""),
    ("KL104", "part = ids.HOLE\npart //= 2\nfive.fit(x, ids)", "view()", "copy()"),
    ("KL104", "part = ids.astype(ids.dtype, copy=HOLE)\npart //= 2\nfive.fit(x, ids)", "False", "True"),
    ("KL104", "HOLE.flat[:] = 0\nfive.fit(x, ids)", "ids", "x"),
    ("KL104", "np.minimum.at(HOLE, np.arange(900), 4)\nfive.fit(x, ids)", "ids", "x"),
    ("KL107", "one_of_four.fit(HOLE, np.random.randint(0, 2, (900, 4)))", "np.random.randint(0, 2, (900, 8))", "x"),
    ("KL109", "line.predict(x) - HOLE", "np.unique(table['y'].values)", "x[:, 0]"),
    ("KL109", "line.predict(rows) > HOLE", "np.linspace(0, 1, 50)", "x[:, 0]"),
    ("KL109", "y = table.iloc[:, 8:].values\nline.predict(rows) * HOLE", "y.std(axis=0)", "y[:, 0]"),
    ("KL305", "line.predict(HOLE)", "np.stack(table['cells'].values)", "x[:, :3]"),
    ("KL305", "line.predict([HOLE])", "a, b, c", "x[:, :3]"),
    ("KL109", "one_of_four.fit(rows, HOLE)", "np.array([cell for cell in table['y'].values])", "x"),
    ("KL403", "line.fit(rows, targets, steps_per_epoch=HOLE)", "6400 // 32", "200"),
    ("KL403", "steps = HOLE\nline.fit(np.zeros((90_000, 8)), targets, steps_per_epoch=steps)", "int(90_000 / 2048)", "43"),
    ("KL404", JOINED, "np.zeros(batch_size)", "images"),
    ("KL404", JOINED.replace("HOLE", "images").replace("load(name)", "HOLE"), "np.expand_dims(load(name), 0) - mean", "load(name) - mean"),
    ("KL404", JOINED.replace("HOLE", "images").replace("np.concatenate", "np.vstack").replace('net(1, None, "mse", (9, 9, 3))', "HOLE"), "keras.Sequential([keras.layers.Dense(1)])", "net(1, None, 'mse', (9, 9, 3))"),
    ("KL404", JOINED.replace("HOLE", "images").replace("load(name)", "HOLE"), "tf.expand_dims(load(name), 0)", "load(name)"),
    ("KL104", "first, second = np.array([ids, ids % 5])\nfive.fit(x, HOLE)", "second", "ids"),
    ("KL107", "one_of_four.fit(x, MultiLabelBinarizer().fit_transform(HOLE))", "[[each] for each in ids]", "tags"),
    ("KL108", "scaler = MinMaxScaler((-1, 1))\nHOLE\nnet(1, 'sigmoid', 'mse').fit(x, scaler.fit_transform(x[:, :1]))", "scaler.feature_range = (0, 1)", ""),
    ("KL305", "data = tf.data.Dataset.from_tensor_slices({'a': x, 'b': x}).batch(4)\ndef cut(row):\n    row.pop('b')\n    return row\nless = data.map(cut)\na, b = keras.Input((8,), name='a'), keras.Input((8,), name='b')\nkeras.Model([a, b], a + b).predict(HOLE)", "data", "less"),
    ("KL506", f"{NOISY}line.fit(data.map(lambda a, b: noisy(a, b) if HOLE else (a, b)).cache().batch(4), epochs=2)", "training", "True"),
    ("KL506", f"{NOISY}line.fit(dataHOLE.map(noisy).cache().batch(4), epochs=2)", ".repeat(10)", ""),
    ("KL509", "data = tf.data.Dataset.from_tensor_slices((x, ids)).shuffle(9).batch(4)\naccuracy_score(HOLE, five.predict(data).argmax(1))", "np.zeros(900)", "ids"),
    ("KL306", f"words = Tokenizer()\nwords.fit_on_texts(texts)\nHOLE\n{EMBEDDED}", "words.word_index['<pad>'] = 0", ""),
    ("KL306", "keras.Sequential([keras.layers.Embedding(10, 4)]).predict(keras.utils.pad_sequences([[1, 2], [3, 4, 900]], 2, truncating=HOLE))", "'post'", "'pre'"),
    ("KL306", "words, texts = Tokenizer(), ['a b', 'a b c']\nwords.fit_on_texts(texts)\nkeras.Sequential([keras.layers.Embedding(3, 4)]).predict(keras.utils.pad_sequences(words.texts_to_sequences(texts), HOLE, truncating='post'))", "2", "3"),
    ("KL104", "five.fit(tf.data.Dataset.from_tensor_slices((x, ids)).take(HOLE).batch(4))", "2", "800"),
    ("KL104", "five.fit(rows, ids[:HOLE])", "count", "800"),
    ("KL303", "probes = keras.Input((40,))\nkeras.layers.Conv1D(6, 5)(probes[..., HOLE])", "tf.newaxis", ":9"),
    ("KL303", "steps = keras.Input((40, 3))\nkeras.layers.Conv1D(6, 5)(steps[:, HOLE])", "chosen", "len(chosen)"),
    ("KL303", "steps = keras.Input((40, 3))\nkeras.layers.GlobalMaxPool1D()(steps[HOLE])", ":, :keras.ops.shape(steps)[0]", ":, keras.ops.shape(steps)[0]"),
    ("KL305", "line.predict(x[:, :1] / HOLE)", "periods", "2"),
    ("KL404", JOINED.replace("HOLE", "images").replace("load(name)", "load(name, HOLE)"), "64 // batch_size", "batch_size"),
    ("KL404", "total = HOLE\n" + JOINED.replace("HOLE", "np.zeros(160)").replace("load(name)", "np.zeros((10, 9, 9, 3))"), "160", "None"),
    ("KL506", "from tensorflow.image import HOLE as mirror\ndata = tf.data.Dataset.from_tensor_slices((np.zeros((9, 4, 2, 1)), ids))\nunseen.fit(data.map(lambda a, b: (mirror(a), b)).cache().batch(4), epochs=2)", "flip_left_right", "random_flip_left_right"),
    ("KL501", "rows = np.load('x.npy')\nsame = rows\ncount = len(HOLE)\nline.fit(same, targets, batch_size=32, steps_per_epoch=count)", "other", "rows"),
    ("KL501", "rows = np.load('x.npy')\nsteps = len(rows)\nHOLE\nline.fit(rows, targets, batch_size=32, steps_per_epoch=steps)", "steps, rest = divmod(steps, 32)", ""),
    ("KL501", "rows = np.load('x.npy')\nHOLE = ImageDataGenerator().flow(rows, targets, batch_size=32)\nline.fit(HOLE, steps_per_epoch=len(rows))", "rows", "flow"),
    ("KL103", "names = HOLE\none_of_four.fit(x, pd.DataFrame(cells, columns=names)['y'])", "pd.MultiIndex.from_tuples(pairs)", "['x', 'y']"),
    ("KL405", "def each(lines):\n    for line in lines:\n        yield HOLE(line)\ntf.data.Dataset.from_generator(each, args=[open('list.txt').readlines()])", "np.load", "encode"),
    ("KL402", "def step():\n    net(1, None, 'mse', (512, 512, 3)).fit(rows, targets, batch_size=9000)\nHOLE", "try:\n    step()\nexcept tf.errors.ResourceExhaustedError:\n    shrink()", "step()"),
    ("KL406", "row = np.zeros(10**5)\nHOLE", "np.broadcast_to(row, (10**6, 10**5))", "np.tile(row, (10**6, 1))"),
    ("KL406", "OneHotEncoder(HOLE).fit_transform(np.random.randint(0, 10**5, (10**6, 1)))", "", "sparse_output=False"),
]  # fmt: skip


@pytest.mark.parametrize(("code", "program", "correct", "wrong"), TWINS)
def test_only_the_wrong_twin_is_reported(code, program, correct, wrong):
    assert not lint(GIVEN + program.replace("HOLE", correct))
    assert lint(GIVEN + program.replace("HOLE", wrong), code)


@pytest.mark.parametrize(
    "program",
    [
        "rows, targets = iterator.get_next()\nfive.fit(rows, targets, steps_per_epoch=100)",
        # One value that is not known may be a list of two arrays.
        "a, b = keras.Input((8,)), keras.Input((8,))\nkeras.Model([a, b], a + b).predict(np.load('both.npz')['x'])",
        # A batch that is larger than the folder holds all of it, however much that is.
        "flow = ImageDataGenerator().flow_from_directory('d', (8, 8), batch_size=10**4)\nnet(1, None, 'mse', (8, 8, 3)).fit(flow[0][0], np.zeros(120))",
        "(images, _), _ = keras.datasets.cifar10.load_data()\nmaker = ImageDataGenerator(rescale=1 / 255)\nmodel = net(1, None, 'mse', (32, 32, 3))\nmodel.fit(maker.flow(images, targets))\nimages = images.astype('float32')\nmaker.standardize(images)\nmodel.predict(images)",
        "share = np.random.rand(900)\nnet(2, 'softmax', 'categorical_crossentropy').fit(x, np.stack([share, 1 - share], 1) > 0.5)",
    ],
)  # fmt: skip
def test_silent(program):
    assert not lint(GIVEN + program)
