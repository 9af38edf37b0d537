"""No model of a data library fails, whatever it is given."""

# ruff: noqa: E501 - each program keeps to one line of its table

import random

import pytest

from tests.support import lint, modelled_functions, models_data

PRELUDE = """
import cv2, keras, numpy, pandas, random, sklearn, tensorflow, tensorflow_datasets
a, ids = numpy.random.rand(6, 3), numpy.random.randint(0, 2, 60)
images = numpy.random.randint(0, 256, (6, 4, 4, 3))
data = tensorflow.data.Dataset.from_tensor_slices((a, ids))
maker = keras.preprocessing.image.ImageDataGenerator(rescale=2)
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
def rows():
    yield a, ids
"""
VALUES = """
0 | 1 | -1 | 3 | 10**30 | 2**250 | 0.5 | -2.5 | 1e308 | 1e999 | None | True | 'a' | '' | ... | unknown
len(unknown) | () | [] | {} | (2, 3) | (-1, 0) | [0.5, 1] | [[1], [2, 3]] | {'k': a} | (a, ids) | [a, a]
a | ids | images | a[0, 0] | a.mean() | numpy.array([]) | numpy.arange(3) | numpy.load('f') | data
data.repeat() | rows | rows() | model | numpy.float32 | range(10**20) | slice(1, None) | [unknown, 1]
""".strip().replace("\n", " | ").split(" | ")  # fmt: skip
KEYWORDS = [
    "axis",
    "dtype",
    "size",
    "shape",
    "batch_size",
    "shuffle",
    "num_classes",
    "maxlen",
    "test_size",
    "n_splits",
    "args",
    "rescale",
    "class_mode",
    "label_mode",
    "target_size",
    "num_words",
    "keepdims",
    "subset",
    "p",
    "validation_split",
    "validation_data",
    "steps_per_epoch",
    "output_signature",
    "feature_range",
    "centers",
    "split",
]
METHODS = [
    "reshape",
    "astype",
    "transpose",
    "argmax",
    "sum",
    "sort",
    "resize",
    "tolist",
    "batch",
    "padded_batch",
    "shuffle",
    "map",
    "take",
    "skip",
    "repeat",
    "cache",
    "window",
    "flat_map",
    "unbatch",
    "concatenate",
    "apply",
    "flow",
    "flow_from_directory",
    "flow_from_dataframe",
    "fit_transform",
    "transform",
    "split",
    "fit_on_texts",
    "texts_to_sequences",
    "fit",
    "predict",
]
OPERATORS = ["+", "-", "*", "/", "//", "%", "**", "@", "==", "<"]


def modelled_names():
    models = modelled_functions().items()
    return sorted(name.replace(".ndarray.", ".") for name, m in models if models_data(m.function))


def program(seed, lines=40):
    generator = random.Random(seed)
    pick, names = generator.choice, modelled_names()

    def value():
        return pick(VALUES) if generator.random() < 0.8 else pick(["r", "s"])

    def arguments():
        given = [value() for _ in range(pick([0, 1, 1, 2, 2, 3, 4]))]
        named = [f"{key}={value()}" for key in generator.sample(KEYWORDS, pick([0, 0, 0, 1, 2]))]
        return ", ".join(given + named + ["**unknown"] * (generator.random() < 0.05))

    def owner():
        return pick(["r", "r", "s", "a", "ids", "data", "data", "maker", "model"])

    forms = [
        lambda: f"s, r = r, {pick(names)}({arguments()})",
        lambda: f"s, r = r, {pick(names)}({arguments()})",
        lambda: f"s, r = r, {owner()}.{pick(METHODS)}({arguments()})",
        lambda: f"r = {owner()} {pick(OPERATORS)} ({value()})",
        lambda: f"r = ({value()}) {pick(OPERATORS)} {owner()}",
        lambda: f"r = {owner()}[{value()}, {value()}:{value()}][{value()}]",
        lambda: f"{pick('rs')}[{value()}] = {value()}",
        lambda: f"model.fit({value()}, {arguments()})",
    ]
    return PRELUDE + "r = s = a\n" + "\n".join(pick(forms)() for _ in range(lines))


@pytest.mark.parametrize("seed", range(40))
def test_any_arguments_end_in_findings_or_silence(seed):
    assert not [finding for finding in lint(program(seed), "KL") if finding.code == "KL001"]


@pytest.mark.parametrize(
    "runaway",
    [
        "r = numpy.array([[[0] * 10_000] * 10_000] * 10_000)",
        "r = numpy.zeros((2**62,) * 32)",
        "r = numpy.arange(10**18) * 10**70",
        "r = a\nfor i in range(200):\n    r = numpy.stack([r] * 1000)",
        "r = data\nfor i in range(40):\n    r = r.batch(2**62).cache()",
        "r = a\nfor i in range(60):\n    r = (r, r)\nr = tensorflow.data.Dataset.from_tensor_slices(r)",
    ],
)  # fmt: skip
def test_runaway_data_ends(runaway):
    findings = lint(f"{PRELUDE}{runaway}\nmodel.fit(r, r, steps_per_epoch=1)", "KL")
    assert all(len(finding.message) < 1000 for finding in findings)
