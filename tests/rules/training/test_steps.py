import pytest

from kerlint.model.target import Target
from tests.rules.training.programs import said

SOURCES = """
class Pages(keras.utils.Sequence):
    def __len__(self):
        return 40
    def __getitem__(self, index):
        return x[:10], y[:10]

def once(x=x, y=y):
    for start in range(0, len(x), 10):
        yield x[start:start + 10], y[start:start + 10]

def endless():
    while True:
        yield from once()

def enough():
    for _ in range(3):
        for start in range(0, len(x), 10):
            yield x[start:start + 10], y[start:start + 10]

images = tf.keras.preprocessing.image.ImageDataGenerator().flow(np.ones((400, 4, 4, 1)), y, 10)
"""


def fit(arguments, version, found):
    mark = "# here" if found else ""
    return said("KL501", f"{SOURCES}\nbuild().fit({arguments}, epochs=3)  {mark}", version)


@pytest.mark.parametrize(
    ("arguments", "version", "words"),
    [
        ("x, y, batch_size=10, steps_per_epoch=len(x)", 3, "40 batches of 10: every epoch runs"),
        ("x, y, batch_size=10, steps_per_epoch=50", 2, "stops in epoch 3 of 3"),
        ("x, y, batch_size=10, steps_per_epoch=40, validation_split=0.2", 3, "32 batches"),
        ("x, y, steps_per_epoch=500", 3, "400 batches of 1"),
        ("x, y, batch_size=32, steps_per_epoch=len(x) // 32", 3, "one epoch in 2"),
        ("rows.batch(32), steps_per_epoch=12", 2, "stops in epoch 2 of 3"),
        ("Pages(), steps_per_epoch=41", 2, "stops in epoch 1 of 3"),
        ("images, steps_per_epoch=400", 3, "40 batches of 10"),
        ("Pages(), steps_per_epoch=2", 3, "only 5% of it"),
        ("once(), steps_per_epoch=40", 3, "3 epochs of 40 steps need 120"),
        ("once(np.load('x.npy'), np.load('y.npy')), steps_per_epoch=unknown", 2, "training stops"),
        ("once()", 3, "and set steps_per_epoch"),
        ("endless()", 3, "the first epoch never ends"),
        ("rows.repeat().batch(10)", 2, "fit raises"),
        ("x, y, validation_data=endless()", 3, "validation never ends"),
        ("x, y, validation_data=once(), validation_steps=40", 2, "validation stops"),
        ("x, y, validation_data=Pages(), validation_steps=400", 2, "validates only once"),
    ],
)
def test_found(arguments, version, words):
    assert words in fit(arguments, version, found=True)


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize(
    "arguments",
    [
        "x, y, batch_size=10, steps_per_epoch=40",
        "x, y, batch_size=32, steps_per_epoch=int(np.ceil(len(x) / 32))",
        "x, y, steps_per_epoch=3",
        "x, y, batch_size=unknown, steps_per_epoch=999",
        "rows.batch(10), steps_per_epoch=10",
        "rows.batch(10).repeat(3), steps_per_epoch=40",
        "rows.repeat().batch(10), steps_per_epoch=999",
        "rows.repeat().batch(10), **unknown",
        "rows.batch(32, drop_remainder=True), steps_per_epoch=len(x) // 32",
        "endless(), steps_per_epoch=999",
        "enough(), steps_per_epoch=40",
        "once(), steps_per_epoch=40, initial_epoch=2",
        "Pages(), validation_data=Pages(), validation_steps=1",
        "images, steps_per_epoch=len(images)",
        "images",
        "unknown, steps_per_epoch=1",
    ],
)
def test_silent(arguments, version):
    fit(arguments, version, found=False)


def test_keras_2_starts_a_sequence_afresh_each_epoch():
    fit("Pages(), steps_per_epoch=39", 2, found=False)


def test_old_fit_generator_goes_round_again():
    program = SOURCES + "build().fit_generator(Pages(), steps_per_epoch={}, epochs=3)"
    said("KL501", program.format(80), 2)
    said("KL501", program.format(80) + "  # here", Target(2, (2, 8)))
    assert "10 passes" in said("KL501", program.format(400) + "  # here", 2)


def test_a_generator_that_reads_another_may_end():
    said("KL501", "def relay():\n    while True: yield next(unknown)\nbuild().predict(relay())")


def test_an_endless_source_cannot_be_evaluated_without_steps():
    assert "evaluate never ends" in said("KL501", SOURCES + "build().evaluate(endless())  # here")
    said("KL501", SOURCES + "build().evaluate(endless(), steps=3)")
