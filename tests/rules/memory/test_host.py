"""KL405 to KL407: data that fills the host's memory."""

# ruff: noqa: E501 - each program keeps to one line of its table

import pytest

from tests.support import check, lint

IMPORTS = "import glob, os, keras, numpy as np, tensorflow as tf\nDataset = tf.data.Dataset\n"


def through_args(data):
    return f"{IMPORTS}{data}\nDataset.from_generator(rows, tf.int32, args=(data, 'vocab.txt', 32))"


@pytest.mark.parametrize(
    "data",
    [
        "data = []\nfor line in open(path):\n    if len(line) < 100:\n        data.append(line.strip())",
        "data = [line.strip() for line in open(path)]",
        "with open(path) as file:\n    data = file.readlines()",
        "data = open(path).read().split('\\n')",
        "data = np.load(path)",
    ],
)
def test_a_data_set_of_unknown_size_gets_the_formula(data):
    (finding,) = lint(through_args(data), "KL405")
    assert "all of data" in finding.message
    assert "4 x count x longest bytes" in finding.message
    assert finding.memory_bytes is None


@pytest.mark.parametrize(
    ("data", "size"),
    [
        ("data = ['a' * 1000] * 3_000_000", 12_000_000_000),
        ("data = np.zeros((100_000, 1000), 'float32')", 400_000_000),
    ],
)
def test_known_sizes_get_their_bytes(data, size):
    assert [finding.memory_bytes for finding in lint(through_args(data), "KL405")] == [size]


@pytest.mark.parametrize(
    "data",
    [
        "data = 100",
        "data = unknown()",
        "data = ['a', 'b']",
        "data = np.random.rand(1000, 10)",
        "data = np.arange(count)",
        "data = glob.glob('*.txt')",
        "data = [os.path.join(folder, name) for name in os.listdir(folder)]",
    ],
)
def test_scalars_paths_and_small_collections_are_fine(data):
    assert not lint(through_args(data), "KL405")


def test_more_than_a_graph_holds():
    findings = check(
        IMPORTS
        + """
large, small = np.zeros((600_000, 1000), "float32"), np.zeros((500_000, 1000), "float32")
Dataset.from_tensor_slices((large, small))  # expect: KL405
Dataset.from_tensor_slices({"a": large})  # expect: KL405
tf.constant(large)  # expect: KL405
Dataset.from_tensor_slices((small, small))
Dataset.from_tensor_slices(np.load("a.npy"))
""",
        "KL405",
    )
    assert {finding.memory_bytes for finding in findings} == {2_400_000_000}


def test_host_memory():
    findings = check(
        IMPORTS
        + """
words = np.random.randint(0, 50_000, 1_000_000)
targets = keras.utils.to_categorical(words, 50_000)  # expect: KL406
smaller = targets.astype("float32")
photos = np.zeros((40_000, 224, 224, 3), "uint8")
scaled = photos / 255  # expect: KL406
fits = photos.astype("float32")
frames = Dataset.range(10_000).map(lambda i: tf.zeros((1024, 1024, 3)))
frames = frames.cache()  # expect: KL406
shuffled = frames.shuffle(5_000)  # expect: KL406
on_disk = frames.cache("frames").shuffle(1_000)
few = frames.take(100).shuffle(1_000_000)
unknown = keras.utils.image_dataset_from_directory("photos").shuffle(100_000).cache()
rows = np.eye(50_000, dtype="uint8")[words]  # expect: KL406
""",
        "KL406",
    )
    assert findings[0].memory_bytes == 400_000_000_000
    assert "sparse_categorical_crossentropy" in findings[0].message


def test_only_training_data_that_grows_is_advised_on():
    check(
        IMPORTS
        + """
x, y, losses = np.empty((0, 8)), np.array([]), np.array([])
for name in os.listdir("days"):
    x = np.vstack([x, np.load(name)])  # expect: KL407
    y = np.append(y, label(name))  # expect: KL407
    losses = np.append(losses, 1)
    pair = np.load(name)
    pair = np.concatenate([pair, pair])
model.fit([x / 255, pair], y, epochs=3)
""",
        "KL407",
    )
