import json
import os
import random
import shutil
import subprocess
import sys

import pytest

import kerlint
from kerlint.runner import one_file
from kerlint.runner.cache import store

HEAD = """\
import keras
def head(x):
    return keras.layers.Dense({units}, activation="softmax")(x)
"""
TRAIN = """\
import json, keras, pandas as pd
from parts import head
table = pd.read_csv("beans.csv")
inputs = keras.Input((json.load(open("config.json"))["width"],))
model = keras.Model(inputs, head(inputs))
model.compile(keras.optimizers.Adam(lr=0.1), "sparse_categorical_crossentropy"){comment}
model.fit(table[["a", "b"]].values, table["kind"].values)
model.save_weights("beans.h5")
"""
PHOTOS = """\
import keras
photos = keras.utils.image_dataset_from_directory("photos", image_size=(8, 8))
layers = [keras.Input((8, 8, 3)), keras.layers.Flatten(), keras.layers.Dense(2, "softmax")]
model = keras.Sequential(layers)
model.compile("adam", "sparse_categorical_crossentropy")
model.fit(photos)
"""
SOFTMAX = "import keras\nkeras.Sequential([keras.Input((4,)), keras.layers.Dense(1, 'softmax')])\n"
NOTEBOOK = {"nbformat": 4, "cells": [{"cell_type": "code", "source": SOFTMAX, "outputs": []}]}

# What each file may hold. Many have the same size, and they follow each other within a clock tick.
VERSIONS = {
    "train.py": [TRAIN.format(comment=each) for each in ("", "  # noqa", "  # noqa: KL101")],
    "photos.py": [PHOTOS],
    "parts.py": [HEAD.format(units=units) for units in (1, 2, 3)] + ["def head(:\n"],
    "parts/__init__.py": [HEAD.format(units=4)],
    "tools/serve.py": ['import keras\nkeras.Sequential().load_weights("../beans.h5")\n', "pass\n"],
    "tools/notes.ipynb": [json.dumps(NOTEBOOK), "{"],
    "beans.csv": [
        f"a,b,kind\n1,2,0\n3,{cell},1\n5,6,{top}\n" for cell in ("4", "") for top in "125"
    ],
    "config.json": ['{"width": 2}', '{"width": 3}'],
    **{f"photos/{name}/1.png": [""] for name in ("cats", "dogs", "owls")},
    "requirements.txt": ["keras==2.9\n", "keras==3.9\n", "-r base.txt\n"],
    "base.txt": ["keras==2.9\n", "keras==3.9\n"],
    "tools/requirements-dev.txt": ["tensorflow==2.9\n"],
    "levels.yaml": ["rules:\n  - code: KL101\n    level: warning\n", "rules: []\n"],
    "pyproject.toml": [
        f"[tool.kerlint]\n{line}\n"
        for line in ('rules = "levels.yaml"', 'ignore = ["KL6"]', "no-data = true", "")
    ],
}
OPTIONS = [[], [], ["train.py"], ["tools"], ["--select", "ALL"], ["--keras-version", "2"]]


@pytest.fixture
def linted(monkeypatch):
    """The paths that are linted afresh."""
    paths, lint = [], one_file._lint
    monkeypatch.setattr(
        one_file, "_lint", lambda path, *rest: paths.append(path) or lint(path, *rest)
    )
    return paths


@pytest.fixture
def beans(project):
    names = ("train.py", "parts.py", "beans.csv", "config.json", "photos.py")
    return project.write({name: VERSIONS[name][0] for name in names})


def entries(project):
    return sorted((project.root / ".kerlint_cache").glob("*.json"))


@pytest.mark.parametrize("seed", range(3))
def test_the_output_is_the_same_through_random_changes(beans, seed):
    chance, outputs = random.Random(seed), set()
    for _ in range(50):
        name = chance.choice(sorted(VERSIONS))
        path = beans.root / name
        if not path.exists() or chance.random() < 0.75:
            beans.write({name: chance.choice(VERSIONS[name])})
        elif name.startswith(("photos/", "parts/")):
            shutil.rmtree(path.parent)
        else:
            path.unlink()
        for options in ([], chance.choice(OPTIONS)):
            words = ["--format", "json", *options]
            fresh = beans.run("--no-cache", *words)
            assert beans.run(*words) == fresh, name
            outputs.add(fresh.out)
    assert len(outputs) > 10


def test_only_what_depends_on_a_change_is_linted_again(beans, linted):
    def after(files):
        linted.clear()
        beans.write(files).run()
        return linted

    assert after({}) == ["parts.py", "photos.py", "train.py"]
    assert after({}) == []
    assert after({"parts.py": VERSIONS["parts.py"][0], "README.md": ""}) == []
    assert after({"new.py": "pass\n"}) == ["new.py"]
    assert after({"beans.csv": VERSIONS["beans.csv"][1]}) == ["train.py"]
    assert after({"parts.py": VERSIONS["parts.py"][1]}) == ["parts.py", "train.py"]
    assert after({"photos/cats/1.png": ""}) == ["photos.py"]


def test_a_file_that_changes_while_it_is_linted_is_linted_again(project, monkeypatch):
    project.write({"a.py": SOFTMAX})
    lint = one_file._lint
    with monkeypatch.context() as patch:
        patch.setattr(one_file, "_lint", lambda *a: (lint(*a), project.write({"a.py": ""}))[0])
        assert project.found() == [("a.py", 2, "KL101")]
    assert project.found() == []


def test_a_link_that_comes_to_lead_into_the_project_is_read(beans, tmp_path):
    table = beans.root / "beans.csv"
    shutil.copy(table, tmp_path / "outside.csv")
    table.rename("inside.csv")
    table.symlink_to(tmp_path / "outside.csv")
    before = beans.run("train.py")
    table.unlink()
    table.symlink_to("inside.csv")
    assert before != beans.run("train.py") == beans.run("train.py", "--no-cache")


def test_workers_fill_the_cache(project, linted):
    project.write({f"m{number}.py": SOFTMAX for number in range(16)})
    first = project.run("--jobs", "2")
    project.write({"m3.py": f"{SOFTMAX}\n"})
    assert project.run("--jobs", "1") == first
    assert linted == ["m3.py"]


def test_a_cached_run_imports_neither_astroid_nor_the_rules(beans):
    script = (
        "import sys, kerlint.cli; kerlint.cli.main(['-q']); print(*sys.modules, file=sys.stderr)"
    )
    first, second = (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
        for _ in range(2)
    )
    heavy = {"astroid", "kerlint.rules", "kerlint.catalogue", "pandas"}
    assert heavy <= set(first.stderr.split())
    assert not {*heavy, "yaml"} & set(second.stderr.split())
    assert "KL101" in second.stdout and second.stdout == first.stdout


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"KL101", b"KL102"),
        lambda data: b"[" * 100_000,
    ],
)
def test_damage_changes_nothing(beans, damage):
    first = beans.run()
    for path in entries(beans):
        json.loads(path.read_bytes())
        path.write_bytes(damage(path.read_bytes()))
    assert beans.run() == first


def test_a_cache_that_cannot_be_written_changes_nothing(beans):
    fresh = beans.run("--no-cache")
    assert beans.run("--cache-dir", "train.py/cache") == fresh
    beans.run()
    for path in entries(beans):
        path.unlink()
        path.mkdir()
    assert beans.run() == fresh


def test_runs_may_share_a_cache(project):
    project.write({f"m{number}.py": SOFTMAX for number in range(4)})
    fresh = project.run("--no-cache").out
    command = [sys.executable, "-m", "kerlint"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    assert [run.communicate()[0] for run in runs] == [fresh] * 3
    assert project.run().out == fresh


def test_git_ignores_it(beans):
    subprocess.run(["git", "init", "-q"], check=True)
    beans.run()
    assert entries(beans)
    assert "kerlint_cache" not in subprocess.check_output(["git", "status"], text=True)


def test_it_is_bounded_and_leaves_other_files_alone(beans, monkeypatch):
    monkeypatch.setattr(store, "MOST_BYTES", 30_000)
    before = set(os.listdir())
    for size in range(1, 12):
        beans.run("--cache-dir", ".", "--device-memory", f"{size}GiB")
    added = set(os.listdir()) - before
    assert before < set(os.listdir()) and ".gitignore" not in added
    assert 0 < sum(map(os.path.getsize, added)) <= 30_000


@pytest.mark.parametrize(
    ("words", "environment", "setting", "made"),
    [
        ([], {}, "", {".kerlint_cache"}),
        (["--no-cache"], {}, "", set()),
        (["--diff"], {}, "", set()),
        ([], {"KERLINT_NO_CACHE": "1"}, "", set()),
        ([], {"KERLINT_NO_CACHE": "0"}, "", {".kerlint_cache"}),
        ([], {}, "no-cache = true", set()),
        ([], {}, 'cache-dir = "a"', {"a"}),
        ([], {"KERLINT_CACHE_DIR": "b"}, 'cache-dir = "a"', {"b"}),
        (["--cache-dir", "c"], {"KERLINT_CACHE_DIR": "b"}, "", {"c"}),
    ],
)
def test_where_it_is(project, monkeypatch, words, environment, setting, made):
    project.write({"a.py": SOFTMAX, "pyproject.toml": f"[tool.kerlint]\n{setting}\n"})
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    before = set(os.listdir())
    project.run(*words)
    assert set(os.listdir()) - before == made


def test_the_api_has_one_only_if_asked(project, linted):
    project.write({"a.py": SOFTMAX})
    findings = kerlint.check_paths(".")
    assert sorted(os.listdir()) == [".git", "a.py"]
    assert [kerlint.check_paths(".", cache_dir="kept") for _ in range(2)] == [findings] * 2
    assert linted == ["a.py", "a.py"]
