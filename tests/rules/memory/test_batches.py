"""KL403 and KL404: batches that are larger than their authors think."""

# ruff: noqa: E501 - each program keeps to one line of its table

from textwrap import dedent, indent

import pytest

from kerlint.model.target import Target
from tests.support import lint

MODEL = """
import keras
import numpy as np
model = keras.Sequential([keras.Input((32, 64, 1)), keras.layers.Conv2D(32, 3), keras.layers.Conv2D(1, 3)])
model.compile("adam", "mse")
x, y = np.zeros((800_000, 32, 64, 1), "uint8"), np.zeros((800_000, 28, 60, 1), "uint8")
"""


def test_steps_give_todays_batch_and_tensorflow_1s():
    (finding,) = lint(MODEL + "model.fit(x, y, steps_per_epoch=100)", "KL40")
    assert finding.code == "KL403"
    assert "the batch 8,000 (1.8 GiB in the first Conv2D" in finding.message
    assert "all 800,000 rows on TensorFlow 1 (177.4 GiB in the first Conv2D)" in finding.message
    assert finding.memory_bytes == 8_000 * 30 * 62 * 32 * 4


def test_tensorflow_1_ignores_the_batch_size():
    program = MODEL + "model.fit(x, y, batch_size=32, steps_per_epoch=25_000)"
    (finding,) = lint(program, "KL40", Target(2, tensorflow1=True))
    assert (finding.code, finding.memory_bytes) == ("KL403", 190_464_000_000)


def test_unknown_rows_give_the_cost_of_a_sample():
    (finding,) = lint(MODEL + "model.fit(photos, masks, steps_per_epoch=100)", "KL403")
    assert "each sample costs" in finding.message
    assert finding.memory_bytes > 30 * 62 * 32 * 4


@pytest.mark.parametrize(
    "call",
    [
        "model.fit(x, y, steps_per_epoch=100, batch_size=32)",
        "model.fit(x, y, steps_per_epoch=len(x) // 32)",
        "model.fit(photos, masks, steps_per_epoch=len(photos) // 32)",
        "model.fit(photos, steps_per_epoch=100)",
        "model.fit(photos, None, steps_per_epoch=100)",
        "model.fit(x, y, steps_per_epoch=None)",
        "model.fit(x[:400], y[:400], steps_per_epoch=1)",
        "model.fit(x, y, steps_per_epoch=100, **options)",
        "model.fit(tf.data.Dataset.from_tensor_slices((x[:9], y[:9])).batch(2), steps_per_epoch=2)",
    ],
)
def test_steps_that_are_fine(call):
    assert not lint(MODEL + call, "KL403")


def test_keras_cuts_the_batch_from_the_steps():
    import keras
    import numpy as np

    sizes = []

    class Probe(keras.Model):
        def train_step(self, data):
            sizes.append(len(data[0]))
            return {}

    model = Probe()
    model.built = True
    model.compile(run_eagerly=True)
    model.fit(np.zeros((1000, 1)), np.zeros((1000, 1)), steps_per_epoch=3, verbose=0)
    assert max(sizes) == 334


LOOPS = [
    "batch = np.concatenate([read(name) for name in chosen])",
    "batch = np.concatenate(list(map(read, chosen)), axis=0)",
    "batch = np.vstack([read(name) for name in chosen]).astype('float32') / 255",
    "batch = np.concatenate([read(name) for name in random.sample(names, n)])",
    "batch = tf.concat([read(name) for name in chosen], 0)",
    """
    parts = []
    for name in chosen:
        parts.append(read(name))
    batch = np.concatenate(parts)
    """,
    """
    for i, name in enumerate(chosen):
        if i == 0:
            batch = read(name)
        else:
            batch = np.concatenate((batch, read(name)))
    """,
    """
    batch = None
    for name in chosen:
        item = read(name)
        batch = item if batch is None else np.concatenate([batch, item])
    """,
    """
    batch = []
    for name in chosen:
        if len(batch) == 0:
            batch = read(name)
        else:
            batch = np.append(batch, read(name), axis=0)
    """,
    """
    batch = np.empty((0, 400, 400, 1))
    for name in chosen:
        batch = np.append(batch, read(name), axis=0)
    """,
    """
    batch = np.concatenate([read(name) for name in chosen])
    np.random.shuffle(batch)
    batch = batch[np.random.permutation(len(batch))]
    """,
]
KNOWN = """
model = keras.Sequential([keras.Input((400, 400, 1)), keras.layers.Conv2D(84, 3, padding="same"), keras.layers.Conv2D(1, 1)])
def read(name):
    return np.load(name).reshape(100, 400, 400, 1)
"""


def generating(loop, files="files", before=""):
    return f"""
import glob, random, keras, numpy as np, tensorflow as tf
{before}
def feed(names, n):
    while True:
        for start in range(0, len(names), n):
            chosen = names[start : start + n]
{indent(dedent(loop).strip(), " " * 12)}
            yield batch, batch
model.fit(feed({files}, 5), steps_per_epoch=36, epochs=3)
"""


@pytest.mark.parametrize(
    "files", ["files", "glob.glob('*.nii')", "[f'{i}.npy' for i in range(20)]"]
)
@pytest.mark.parametrize("loop", LOOPS)
def test_every_way_to_join(loop, files):
    (finding,) = lint(generating(loop, files), "KL404")
    assert "the sum of 5 files' rows, not 5" in finding.message
    (finding,) = lint(generating(loop, files, KNOWN), ("KL402", "KL404"))
    assert "the batch is 500, not 5: 25.0 GiB in the first Conv2D" in finding.message
    assert finding.memory_bytes == 26_880_000_000


@pytest.mark.parametrize(
    "loop",
    [
        "batch = np.stack([read(name) for name in chosen])",
        "batch = np.array([read(name) for name in chosen])",
        "batch = np.concatenate([read(name)[np.newaxis] for name in chosen])",
        "batch = np.concatenate([read(name)[None, ...].astype('float32') / 255 for name in chosen])",
        "batch = np.vstack([np.expand_dims(read(name), axis=0) for name in chosen])",
        "batch = np.concatenate([np.array([read(name)]) for name in chosen])",
        "batch = np.concatenate([a.reshape((1,) + a.shape) for a in map(read, chosen)])",
        "batch = np.concatenate([a.reshape(1, *a.shape) for a in map(read, chosen)])",
        "batch = np.concatenate([read(name).reshape(1, -1) for name in chosen])",
        "batch = np.concatenate([read(name) for name in chosen], axis=-1)",
        "batch = np.concatenate([read(name) for name in chosen])[:n]",
        "batch = np.concatenate([read(chosen), fakes(n)])",
        "halves = [read(chosen), fakes(n)]\nbatch = np.concatenate(halves)",
        "batch = read(chosen)\nbatch = np.concatenate([batch, flipped(batch)])",
        "batch_size = 32\nbatch = np.concatenate([draw(name, batch_size // n) for name in chosen])",
        "batch = np.concatenate([np.zeros((4, 8)) for name in chosen])",
    ],
)
def test_joins_that_are_fine(loop):
    assert not lint(generating(loop), "KL404")


def test_a_batch_that_starts_with_its_first_item():
    loop = "batch = read(chosen[0])\nfor name in chosen[1:]:\n    batch = np.vstack([batch, read(name)])"
    (finding,) = lint(generating(loop, "glob.glob('*')", KNOWN), "KL404")
    assert "the batch is 500, not 5" in finding.message


def test_vectors_give_one_row_each():
    model = "model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(8)])"
    assert not lint(
        generating("batch = np.vstack([read(a) for a in chosen])", before=model), "KL404"
    )


def test_a_sequence_and_a_dataset():
    program = """
    import keras, numpy as np, tensorflow as tf
    class Scans(keras.utils.Sequence):
        def __init__(self, files, batch_size):
            self.files, self.batch_size = files, batch_size
        def __getitem__(self, i):
            files = self.files[i * self.batch_size : (i + 1) * self.batch_size]
            return np.concatenate([np.load(f) for f in files]), labels(files)
    def scans():
        yield np.concatenate([np.load(f) for f in np.random.choice(files, 4)]), labels()
    model.fit(Scans(files, 8), epochs=2)
    model.fit(tf.data.Dataset.from_generator(scans, (tf.float32, tf.int32)), epochs=2)
    model.fit(tf.data.Dataset.from_generator(scans, (tf.float32, tf.int32)).unbatch().batch(4), epochs=2)
    """
    assert [(f.line, "8 files" in f.message) for f in lint(program, "KL404")] == [
        (8, True),
        (10, False),
    ]
