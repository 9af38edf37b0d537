"""Random chains of table operations, run on real pandas and scikit-learn: what is known is true.

`python -m tests.data.test_chains 5000` tries so many chains.
"""

import contextlib
import copy
import random
import sys
import tempfile
import warnings

import pytest

from kerlint.model.unknown import Unknown
from kerlint.workspace.data import tables
from tests.data import chains
from tests.data.oracle import followed

CHAINS = 60


def random_program(chance):
    """Each step is run as it is drawn, and left out if the real libraries refuse it."""
    variables, lines = {}, [chains.PRELUDE]
    exec(chains.PRELUDE, variables)
    stages = [chains.ON_FRAMES] * chance.randint(1, 6) + [chains.TO_ARRAYS] + [chains.ON_ARRAYS] * 2
    for templates in stages:
        line = chains.step(chance, templates, variables["df"])
        trial = variables | {n: copy.deepcopy(variables[n]) for n in ("df", "x") if n in variables}
        with contextlib.suppress(Exception), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            exec(line, trial)
            name = "df" if templates is chains.ON_FRAMES else "x"
            if trial[name].size and trial[name].ndim and trial["df"].columns.is_unique:
                variables = trial
                lines.append(line)
                yield "\n".join([*lines, f"result = {name}"]), trial[name]


def known_shapes(seeds, keep_file=True):
    """The share of results whose shape is known in full, once all their facts are checked."""
    known = []
    for seed in seeds:
        chains.write_table(seed)
        for program, real in list(random_program(random.Random(seed))):
            array = followed(program if keep_file else program.replace("table.csv", "absent.csv"))
            try:
                chains.assert_true_of(array, real)
            except Exception as error:
                raise AssertionError(f"seed {seed}:\n{program}\n{array}") from error
            known.append(
                isinstance(array.shape, tuple) and all(type(n) is int for n in array.shape)
            )
    return sum(known) / len(known)


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_on_a_file_that_is_read_whole():
    assert known_shapes(range(CHAINS)) > 0.6


def test_on_a_file_of_which_only_the_start_is_read(monkeypatch):
    monkeypatch.setattr(tables, "WHOLE_BYTES", 1000)
    monkeypatch.setattr(tables, "START_BYTES", 800)
    assert known_shapes(range(100, 100 + CHAINS // 2)) < 0.3
    assert isinstance(followed(f"{chains.PRELUDE}result = df").rows, Unknown)


def test_with_no_file():
    assert known_shapes(range(200, 200 + CHAINS // 2), keep_file=False) < 0.3


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        print(
            f"{known_shapes(range(int(sys.argv[1]))):.0%} of the shapes are known; no fact is false"
        )
