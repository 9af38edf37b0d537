"""What is recorded of predictions, splits and sources that nothing reads."""

# ruff: noqa: E501 - each program keeps to one line of its table

import pytest

from kerlint.model.events.arrays import Broadcast
from kerlint.model.events.pipelines import ReshuffledSplit, UnusedSource
from tests.support import facts_of

GIVEN = """
import keras, numpy as np, tensorflow as tf
from tensorflow.keras.preprocessing.image import ImageDataGenerator
x, y = np.random.rand(90, 4), np.random.rand(90)
data = tf.data.Dataset.from_tensor_slices((x, y))
model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1)])
def batches():
    while True:
        yield x, y
class Batches(keras.utils.PyDataset):
    def __getitem__(self, index):
        return x, y
"""


@pytest.mark.parametrize(
    ("program", "count"),
    [
        ("np.mean((model.predict(x) - y) ** 2)", 1),
        ("np.abs(y - model.predict(x)) / y", 1),
        ("(model.predict(x) > 0.5).astype(int) == y", 1),
        ("model.predict(x).ravel() - y[:, None]", 1),
        ("tf.math.squared_difference(model(x), y)", 1),
        ("for a, b in data.batch(16):\n    tf.subtract(b, model(a))", 1),
        ("model.predict(x)[:, 0] - y", 0),
        ("model.predict(x) - y.reshape(-1, 1)", 0),
        ("model.predict(x[:1]) - y", 0),
        ("flat = model.predict(x).ravel()\nflat[:, None] - flat", 0),
        ("x[:, :1] - y", 0),
    ],
)
def test_broadcasts(program, count):
    assert len(facts_of(GIVEN + program).events_of(Broadcast)) == count


@pytest.mark.parametrize(
    ("source", "count"),
    [
        ("data.shuffle(90)", 1),
        ("data.shuffle(90, seed=1).batch(2)", 1),
        ("data.shuffle(90, reshuffle_each_iteration=False)", 0),
        ("data.shuffle(90).cache()", 0),
        ("data", 0),
    ],
)
def test_splits(source, count):
    program = (
        f"{GIVEN}all = {source}\nall.take(1)\nmodel.fit(all.skip(9), validation_data=all.take(9))"
    )
    splits = facts_of(program).events_of(ReshuffledSplit)
    assert [(s.take_uses, s.skip_uses) for s in splits] == [({"validation"}, {"training"})] * count


def unused_for_validation(program):
    return [
        event.name for event in facts_of(program).events_of(UnusedSource) if event.for_validation
    ]


SOURCES = [
    "batches()",
    "Batches()",
    "data.batch(8)",
    "ImageDataGenerator().flow_from_directory('a')",
]


@pytest.mark.parametrize("source", SOURCES)
def test_a_source_that_nothing_reads(source):
    program = f"{GIVEN}val_data = {source}\nsteps = val_data.n\nmodel.fit(x, y)"
    assert unused_for_validation(program) == ["val_data"]


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize(
    "use",
    [
        "model.evaluate(val_data)",
        "report(val_data)",
        "for batch in val_data: pass",
        "class Watch(keras.callbacks.Callback):\n    def on_epoch_end(self, *a):\n        log(val_data)",
    ],
)
def test_a_source_that_is_read(source, use):
    assert not unused_for_validation(f"{GIVEN}val_data = {source}\nmodel.fit(x, y)\n{use}")


@pytest.mark.parametrize(
    ("loop", "one_pass"),
    [
        ("for i in range(0, count, 8):", True),
        ("for i in range(len(table) // 8):", True),
        ("for a, b in zip(x, table):", True),
        ("for a in table:", False),
        ("for a in batches():", False),
        ("for i in range(steps):", False),
        ("for i in range(epochs * len(table)):", False),
        ("while len(table):", False),
    ],
)
def test_a_generator_that_makes_one_pass(loop, one_pass):
    program = f"{GIVEN}def once():\n    {loop}\n        yield x, y\nmodel.fit(once())"
    assert facts_of(program).runs[0].data.one_pass == one_pass
