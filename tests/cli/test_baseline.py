import json
import os
from pathlib import Path

import pytest

from tests.cli.samples import FAULTY, HEAVY, notebook


@pytest.fixture
def accepted(project):
    project.write({"src/a.py": FAULTY, "n.ipynb": notebook(HEAVY)})
    assert project.run("--write-baseline", "base.json").code == 0
    return project


def test_the_stored_form_of_version_1(accepted):
    assert json.loads(Path("base.json").read_text()) == {
        "version": 1,
        "findings": [
            {
                "path": "n.ipynb",
                "code": "KL401",
                "line_text": "model.add(layers.Dense(500,activation='relu'))",
                "count": 1,
            },
            {
                "path": "src/a.py",
                "code": "KL101",
                "line_text": "keras.layers.Dense(1,activation='softmax')",
                "count": 1,
            },
        ],
    }


def test_it_survives_moves_formatting_and_another_working_directory(accepted, monkeypatch):
    moved = "\n\n" + FAULTY.replace('="softmax"),', " = 'softmax')  # to do")
    accepted.write({"src/a.py": moved, "n.ipynb": notebook("x = 1", f"\n{HEAVY}")})
    assert accepted.run("--baseline", "base.json").code == 0
    accepted.write({"pyproject.toml": '[tool.kerlint]\nbaseline = "base.json"'})
    monkeypatch.chdir("src")
    assert accepted.found() == []


def test_a_second_copy_and_another_file_are_new(accepted):
    accepted.write({"src/a.py": FAULTY * 2, "b.py": FAULTY})
    new = accepted.found("--baseline", "base.json")
    assert new == [("b.py", 5, "KL101"), ("src/a.py", 11, "KL101")]


def test_writing_again_ignores_the_baseline_in_force(accepted):
    before = Path("base.json").read_text()
    accepted.write({"base.json": before.replace("\n", "\r\n").encode("utf-16")})
    assert accepted.found("--baseline", "base.json") == []
    accepted.run("--baseline", "base.json", "--write-baseline", "base.json")
    assert Path("base.json").read_text() == before


def test_a_write_that_fails_leaves_the_old_file(accepted, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    before, names = Path("base.json").read_text(), sorted(os.listdir())
    assert accepted.run("--write-baseline", "base.json", "gone.py").code == 2
    monkeypatch.setattr(os, "fsync", full_disk)
    assert "No space left" in accepted.refusal("--write-baseline", "base.json", "src")
    assert (Path("base.json").read_text(), sorted(os.listdir())) == (before, names)


def test_a_forgotten_file_name_does_not_overwrite_a_script(accepted):
    assert "takes a file such as" in accepted.refusal("--write-baseline", "src/a.py")
    assert Path("src/a.py").read_text() == FAULTY


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("{", "not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        ("[]", "no format version"),
        ('{"version": 2}', "format version 2; upgrade kerlint"),
        ('{"version": 1, "findings": [{"path": 1}]}', "damaged"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_baselines(project, text, message):
    assert message in project.write({"base.json": text}).refusal("--baseline", "base.json")
