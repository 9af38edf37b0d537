"""Steps that are wrong however many samples there are, and other faults of timing."""

import pytest

from tests.support import lint

START = """
model = Sequential([Dense(1)])
model.compile("adam", "mse")
folder = ImageDataGenerator().flow_from_directory("photos", batch_size=16)
flow = ImageDataGenerator().flow(x, y)
rows = tf.data.Dataset.from_tensor_slices((np.zeros((900, 2)), np.zeros(900)))
total = folder.samples
"""


def codes(program):
    return [finding.code for finding in lint(START + program, ("KL501", "KL502", "KL506"))]


@pytest.mark.parametrize(
    ("source", "steps"),
    [
        ("folder", "total"),
        ("folder", "len(folder.filenames)"),
        ("flow", "x.shape[0]"),
        ("x, y, batch_size=16", "len(x)"),
    ],
)
def test_steps_that_count_samples(source, steps):
    assert codes(f"model.fit({source}, steps_per_epoch={steps})") == ["KL501"]
    assert codes(f"model.fit({source}, steps_per_epoch={steps} // 32)") == []


@pytest.mark.parametrize(
    "program",
    [
        "model.fit(folder, steps_per_epoch=len(folder))",
        "total //= 16\nmodel.fit(folder, steps_per_epoch=total)",
        "model.fit(x, y, batch_size=1, steps_per_epoch=len(x))",
        "model.fit(rows.batch(2), steps_per_epoch=15, epochs=30)",
        "model.fit(rows.shuffle(900).batch(2).cache())",
    ],
)
def test_look_alikes(program):
    assert codes(program) == []


def test_a_checkpoint_between_batches_sees_no_validation():
    fit = "model.fit(x, y, validation_split=0.2, callbacks=[ModelCheckpoint('a.keras', {})])".format
    assert codes(fit("save_best_only=True, save_freq=50")) == ["KL502"]
    assert codes(fit("'loss', save_best_only=True, save_freq=50")) == []
    assert codes(fit("save_freq=50")) == []
