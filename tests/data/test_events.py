"""What is recorded of predictions, splits and sources that nothing reads."""

# ruff: noqa: E501 - each program keeps to one line of its table

import pytest

from kerlint.model.events.arrays import Broadcast
from kerlint.model.events.pipelines import RandomnessCached, ReshuffledSplit, UnusedSource
from kerlint.model.unknown import UNKNOWN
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
        ("np.mean(y - model.predict(x), axis=0)", 1),
        ("np.mean(y * model.predict(x))", 1),
        ("error = y - model.predict(x)\nerror.mean(), np.abs(error).mean()", 1),
        ("np.mean(y - model.predict(x))", 0),
        ("tf.reduce_mean(100 * (y - model(x)))", 0),
        ("error = y - model.predict(x)\nprint(error.mean())", 0),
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


CUTS = "all = data.shuffle(90).batch(2)\nfirst, rest = all.take(9), all.skip(9)\n"


@pytest.mark.parametrize(
    ("program", "uses"),
    [
        (CUTS + "if flag:\n    model.fit(rest)\nmodel.evaluate(first)", [({"evaluate"}, {"training"})]),
        (CUTS + "if flag:\n    model.fit(rest)\nelse:\n    model.evaluate(first)", [(set(), {"training"}), ({"evaluate"}, set())]),
        ("all = data.shuffle(90)\nif flag:\n    model.fit(all.skip(9))\nelse:\n    model.evaluate(all.take(9))", []),
    ],
)  # fmt: skip
def test_what_one_arm_does_with_a_dataset_is_not_seen_in_the_other(program, uses):
    splits = facts_of(GIVEN + program).events_of(ReshuffledSplit)
    assert [(split.take_uses, split.skip_uses) for split in splits] == uses


def test_a_cache_has_the_uses_of_one_arm_at_a_time():
    program = "held = data.shuffle(90).cache()\nmodel.fit(held) if flag else model.evaluate(held)"
    events = facts_of(GIVEN + program).events_of(RandomnessCached)
    assert [event.uses for event in events] == [{"training"}, {"evaluate"}]


@pytest.mark.parametrize(
    ("made", "change", "fed", "shape"),
    [
        ("sklearn.datasets.load_iris()", "made.data = x", "made.data", (150, 4)),
        ("sklearn.datasets.load_iris()", "made.more = x", "np.array(made.more)", UNKNOWN),
        ("sklearn.preprocessing.MinMaxScaler()", "made.clip = True", "made.fit_transform(x)", (90, 4)),
    ],
)  # fmt: skip
def test_an_attribute_that_one_arm_sets_is_not_seen_in_the_other(made, change, fed, shape):
    arms = f"if flag:\n    {change}\nelse:\n    model.fit({{'x': {fed}}})"
    (run,) = facts_of(f"{GIVEN}import sklearn\nmade = {made}\n{arms}").runs
    assert run.data.x[0].shape == shape


def unused_for_validation(program):
    return [
        event.name for event in facts_of(program).events_of(UnusedSource) if event.for_validation
    ]


# A source for validation, and what is fitted.
SOURCES = [
    ("batches()", "batches()"),
    ("Batches()", "Batches()"),
    ("keras.utils.image_dataset_from_directory(f'{root}/valid').prefetch(1)", "x, y"),
    ("ImageDataGenerator().flow_from_directory('a', subset='validation')", "x, y"),
]


@pytest.mark.parametrize(("source", "fitted"), SOURCES)
def test_a_source_that_nothing_reads(source, fitted):
    program = f"{GIVEN}other = {source}\nsteps = other.n\nmodel.fit({fitted})"
    assert unused_for_validation(program) == ["other"]


@pytest.mark.parametrize("source", ["data.batch(8)", "batches()", "read('data/test')"])
def test_a_name_does_not_say_what_a_source_is_for(source):
    reader = "def read(folder):\n    yield load(folder)\n"
    program = f"{GIVEN}{reader}val_data = {source}\nmodel.fit(read('data/train'))"
    assert not unused_for_validation(program)


@pytest.mark.parametrize(("source", "fitted"), SOURCES)
@pytest.mark.parametrize(
    "use",
    [
        "model.evaluate(val_data)",
        "report(val_data)",
        "for batch in val_data: pass",
        "class Watch(keras.callbacks.Callback):\n    def on_epoch_end(self, *a):\n        log(val_data)",
    ],
)
def test_a_source_that_is_read(source, fitted, use):
    assert not unused_for_validation(f"{GIVEN}val_data = {source}\nmodel.fit({fitted})\n{use}")


@pytest.mark.parametrize(
    ("loop", "one_pass"),
    [
        ("for i in range(0, count, 8):", True),
        ("for i in range(len(table) // 8):", True),
        ("for a, b in zip(x, table):", True),
        ("for a in table:", False),
        ("for a in batches():", False),
        ("for i in range(steps):", False),
        ("for i in range(rounds * len(table)):", False),
        ("for i in range(0, rounds * count, 8):", False),
        ("for epoch_step in range(len(table)):", True),
        ("for i in range(shape):", False),
        ("while len(table):", False),
    ],
)
def test_a_generator_that_makes_one_pass(loop, one_pass):
    program = f"{GIVEN}def once():\n    {loop}\n        yield x, y\nmodel.fit(once())"
    assert facts_of(program).runs[0].data.one_pass == one_pass
