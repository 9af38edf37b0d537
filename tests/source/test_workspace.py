"""What a file's result depends on, and what is loaded to get it."""

import os
import subprocess
import sys

import pytest

from kerlint.frontends.source.libraries import registry
from kerlint.runner.one_file import lint_file
from kerlint.runner.settings import Settings
from tests.support import modelled_functions

TRAIN = "import keras, sizes, absent\nkeras.Sequential([keras.layers.Dense(sizes.N, 'softmax')])"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    for name, text in {"a.py": TRAIN, "b.py": TRAIN, "sizes.py": "N = 3", "other.py": ""}.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "requirements.txt").write_text("keras==3.5")
    monkeypatch.chdir(tmp_path)


def test_each_result_records_what_it_read_or_found_absent_even_from_a_cache(folder):
    settings = Settings()
    for name in ("a.py", "b.py"):
        asked = {
            (kind, os.path.relpath(p)) for kind, p in lint_file(name, settings, {}).dependencies
        }
        read = {path for kind, path in asked if kind == "contents"}
        assert read == {name, "sizes.py", "requirements.txt"}
        assert ("kind", "absent.py") in asked
        assert any(question.startswith("names ") and path == "." for question, path in asked)


def test_an_unsaved_buffer_stands_in_for_an_imported_file(folder):
    assert lint_file("a.py", Settings(), {}).findings == []
    [finding] = lint_file("a.py", Settings(), {"sizes.py": "N = 1"}).findings
    assert finding.code == "KL101"


def test_a_library_is_loaded_only_if_the_program_uses_it():
    script = """
import sys, kerlint
kerlint.check_source(sys.argv[1])
print(*sys.modules)
"""
    program = "import keras, numpy as np\nkeras.Sequential([keras.layers.Dense(1)]).fit(np.ones(3))"
    loaded = subprocess.check_output([sys.executable, "-c", script, program], text=True)
    assert "libraries.numpy.making" in loaded
    for unused in ("libraries.pandas", "libraries.sklearn", "libraries.tfdata", "networkx"):
        assert unused not in loaded


def test_every_modelled_name_leads_to_the_module_that_models_it():
    for name, model in modelled_functions().items():
        function = getattr(model.function, "func", model.function)
        module = function.__module__.removeprefix("kerlint.frontends.source.")
        homes = [
            homes for starts, homes in registry.HOMES.items() if registry.matches(name, starts)
        ]
        assert module.startswith(tuple(" ".join(homes).split())), name
