"""What users stored with a release still opens. The files in `released` are never edited.

Commit 2eb22ea wrote the baseline, under settings and a rules file that use every key it had.
"""

import shutil
from pathlib import Path

import pytest


@pytest.fixture
def stored(project):
    shutil.copytree(Path(__file__).with_name("released"), project.root, dirs_exist_ok=True)
    return project


def test_the_baseline_still_covers_its_findings(stored):
    assert stored.found() == []


def test_the_settings_and_levels_still_hold(stored):
    stored.write({"baseline.json": '{"version": 1, "findings": []}'})
    levels = {each["code"]: each["severity"] for each in stored.report()["findings"]}
    assert levels["KL101"] == "warning" and levels["KL102"] == "error"
