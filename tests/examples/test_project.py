"""The example that comes with its data."""

import runpy
from pathlib import Path

import keras

import kerlint

ROOT = Path(__file__).parents[2]
PROJECT = ROOT / "examples" / "seed_sorting"


def test_the_readme_shows_its_findings():
    findings = kerlint.check_paths([PROJECT])
    assert [each.code for each in findings] == ["KL104", "KL701", "KL703"]
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    for each in findings:
        assert f"train.py:{each.line}:{each.column}: {each.code} {each.message}" in readme


def test_the_repaired_one_learns():
    keras.utils.set_random_seed(0)
    assert runpy.run_path(str(PROJECT / "train_repaired.py"))["accuracy"] > 0.8
