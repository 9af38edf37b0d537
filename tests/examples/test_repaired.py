"""The repaired examples lint clean, and really train."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

import kerlint

EXAMPLES = Path(__file__).parents[2] / "examples"


def recordings(folder):
    random = np.random.default_rng(0)
    np.save(folder / "spectrograms.npy", random.integers(-128, 128, (4, 32, 64), "int8"))
    np.save(folder / "bursts.npy", random.integers(-128, 128, (4, 32, 1024), "int8"))
    np.save(folder / "worn.npy", [0, 1, 0, 1])
    return ["--folder", folder, "--rows", 4]


def shots(folder):
    for part in ("train", "held_out"):
        (folder / part).mkdir()
        np.save(folder / part / "shot.npy", np.linspace(0, 1, 3 * 8 * 8, dtype="float32"))
    return ["--folder", folder, "--frames", 3, "--side", 8, "--steps", 1]


def tickets(folder):
    path = folder / "tickets.tsv"
    path.write_text("3\tThe invoice is wrong\n11\tNo sound since Tuesday\n", encoding="utf-8")
    return ["--tickets", path]


TINY_DATA = {"bearing_wear": recordings, "film_grain": shots, "ticket_routing": tickets}


@pytest.mark.parametrize("name", TINY_DATA)
@pytest.mark.parametrize("version", [2, 3])
def test_it_lints_clean(name, version):
    assert kerlint.check_paths([EXAMPLES / f"{name}_repaired.py"], keras_version=version) == []


@pytest.mark.parametrize("name", TINY_DATA)
@pytest.mark.filterwarnings("ignore:Your input ran out of data")  # said of any unsized dataset
def test_it_trains_a_step(name, tmp_path, monkeypatch):
    arguments = [name, "--epochs", 1, *TINY_DATA[name](tmp_path)]
    monkeypatch.setattr(sys, "argv", [str(argument) for argument in arguments])
    history = runpy.run_path(str(EXAMPLES / f"{name}_repaired.py"))["main"]()
    assert int(history.model.optimizer.iterations) == 1
    assert 0 < history.history["loss"][0] < 10
