"""What a program's own settings and command line do to its figures."""

import json

import pytest

from kerlint.cli import main
from tests.support import facts_of, lint

MODEL = """
model = keras.Sequential([keras.Input((512, 512, 3)), keras.layers.Conv2D({}, 3, padding="same")])
model.compile("adam", "mse")
"""
OPTIONS = """import argparse, sys, keras
parser = argparse.ArgumentParser()
parser.add_argument("-w", "--width", type=int, default=4)
parser.add_argument("--double", action="store_true")
options = parser.parse_args()
"""


@pytest.mark.parametrize(
    ("program", "words", "width"),
    [
        (OPTIONS + MODEL.format("options.width * (1 + options.double)"), ["-w", "9"], 9),
        (OPTIONS + MODEL.format("options.width * (1 + options.double)"), ["--double"], 8),
        ("import sys, keras" + MODEL.format("int(sys.argv[1])"), ["7"], 7),
    ],
)
def test_summary_takes_the_scripts_arguments(tmp_path, capsys, program, words, width):
    (script := tmp_path / "train.py").write_text(program)
    assert main(["summary", "--format", "json", str(script), "--", *words]) == 0
    assert json.loads(capsys.readouterr().out)["models"][0]["params"] == 28 * width


def test_an_argument_that_the_script_does_not_take_is_refused(tmp_path, capsys):
    (script := tmp_path / "train.py").write_text(OPTIONS + MODEL.format(1))
    assert main(["summary", str(script), "--", "--depth", "3"]) == 2
    assert "--depth" in capsys.readouterr().err


def mirrored(devices):
    inside = MODEL.format(64).replace("\n", "\n    ")
    return f"with tf.distribute.MirroredStrategy({devices}).scope():{inside}\n"


@pytest.mark.parametrize(
    ("setup", "reported"),
    [
        (MODEL.format(64), True),
        (mirrored("['GPU:0', 'GPU:1']"), True),
        (mirrored("[f'GPU:{n}' for n in range(64)]"), False),
        (mirrored(""), False),
        (
            "keras.distribution.set_distribution(keras.distribution.DataParallel())"
            + MODEL.format(64),
            False,
        ),
        ("with keras.RematScope():\n    pass" + MODEL.format(64), False),
    ],
)
def test_replicas_divide_the_batch(setup, reported):
    fit = "model.fit(np.zeros((2048, 512, 512, 3)), y, batch_size=1024)"
    program = f"import keras, numpy as np, tensorflow as tf\n{setup}{fit}"
    assert bool(lint(program, "KL402")) == reported


def test_the_backend_and_the_release_are_those_of_the_program():
    chosen = "import os\nos.environ['KERAS_BACKEND'] = 'jax'\nimport keras"
    [compile] = facts_of(chosen + MODEL.format(1)).compiles
    assert (compile.backend, compile.keras_major) == ("jax", 3)
    [compile] = facts_of("import tf_keras as keras" + MODEL.format(1)).compiles
    assert (compile.backend, compile.keras_major) == (None, 2)
