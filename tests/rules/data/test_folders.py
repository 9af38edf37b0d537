"""The rules on what directory loaders find."""

# ruff: noqa: E501 - each program keeps to one line of its table

from pathlib import Path

import keras
import pytest
from PIL import Image

from tests.data.oracle import feed
from tests.support import lint

START = """\
import keras
from keras import layers
from keras.utils import image_dataset_from_directory as load
from tensorflow.keras.preprocessing.image import ImageDataGenerator
flow = ImageDataGenerator().flow_from_directory
def net(units, loss="sparse_categorical_crossentropy"):
    model = keras.Sequential([layers.GlobalMaxPooling2D(), layers.Dense(units, "softmax")])
    model.compile("adam", loss)
    return model
"""
SUBSETS = """
one = load("pets/train", validation_split=0.5, subset="training", seed=1)
other = load("pets/train", validation_split=0.5, subset="validation", {})
net(3).fit(one, validation_data=other)
"""


@pytest.fixture(autouse=True)
def _beside_folders():
    folders = ["pets/train/cat", "pets/train/dog", "pets/train/hen", "pets/val/cat", "pets/val/hen"]
    folders += ["wrapped/all/cat", "wrapped/all/dog", "rides/train", "rides/bus", "rides/.cache"]
    for folder in map(Path, folders):
        folder.mkdir(parents=True)
        for number in range(4):
            Image.new("RGB", (2, 2)).save(folder / f"{number}.png")
    Path("rides/README.md").touch()


@pytest.mark.parametrize(
    ("code", "program", "words"),
    [
        ("KL104", "net(2).fit(load('pets/train'))", "pets/train has 3 class folders"),
        ("KL109", "net(2, 'categorical_crossentropy').fit(flow('rides'))", "(going by rides)"),
        ("KL706", "net(2).fit(load('pets'))", "they are 'train' and 'val'"),
        ("KL706", "net(2, 'categorical_crossentropy').fit(flow('pets'))", "aim it at 'pets/train'"),
        ("KL706", "net(2).fit(load('wrapped').prefetch(1))", "aim it at 'wrapped/all'"),
        (
            "KL706",
            "net(3).fit(load('pets/train'), validation_data=load('pets/val'))",
            "lacks 'dog'",
        ),
        ("KL507", SUBSETS.format("seed=2"), "seed=1 and the other seed=2"),
        ("KL507", SUBSETS.format("shuffle=False"), "only one is loaded with shuffle=True"),
    ],
)
def test_a_fault_is_reported(code, program, words):
    (finding,) = lint(START + program)
    assert finding.code == code
    assert words in finding.message


@pytest.mark.parametrize(
    "program",
    [
        "net(2).fit(load('rides'))",
        "net(2).fit(load('pets', class_names=['train', 'val']))",
        "net(2, 'categorical_crossentropy').fit(flow('pets', classes=['train', 'val']))",
        "net(3, 'mse').fit(load('pets', labels=None).map(lambda x: (x, x[:, 0, 0] / 255)))",
        "import os\nnet(len(os.listdir('pets/train'))).fit(load('pets/train'))",
        "import shutil\nshutil.rmtree('pets/train/hen')\nnet(2).fit(load('pets/train'))",
        SUBSETS.format("seed=1"),
    ],
)
def test_a_look_alike_is_silent(program):
    assert lint(START + program) == []


def test_the_classes_of_a_frame_are_those_of_real_keras():
    program = f"""{START}import pandas as pd
from tf_keras.preprocessing.image import ImageDataGenerator
result = ImageDataGenerator().flow_from_dataframe(pd.read_csv("files.csv"), y_col="pet")
"""
    rows = (f"{path},{path.parent.name}\n" for path in Path("pets/train").glob("*/*.png"))
    Path("files.csv").write_text("filename,pet\n" + "".join(rows))
    exec(program, variables := {})
    assert feed(program).y[0].shape[1:] == variables["result"][0][1].shape[1:]


@pytest.mark.parametrize(
    ("how", "leaks"), [("seed=1", False), ("seed=2", True), ("shuffle=False", True)]
)
def test_subsets_overlap_on_real_keras(how, leaks):
    variables = {"load": keras.utils.image_dataset_from_directory}
    exec(SUBSETS.format(how).rpartition("net")[0], variables)
    assert bool(set(variables["one"].file_paths) & set(variables["other"].file_paths)) == leaks


@pytest.mark.parametrize(
    "loader",
    [
        "load('rides', label_mode='categorical', batch_size=3)",
        "load('pets', label_mode='categorical')",
        "load('pets/train', label_mode='categorical', batch_size=2, validation_split=0.3, subset='training', seed=0)",
        "flow('rides', batch_size=5)",
    ],
)  # fmt: skip
def test_classes_and_batches_are_those_of_real_keras(loader):
    variables = {}
    exec(f"{START}result = {loader}", variables)
    found, real = feed(f"{START}result = {loader}"), variables["result"]
    assert (found.batches, found.y[0].shape) == (len(real), tuple(next(iter(real))[1].shape))
