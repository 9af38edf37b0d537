import json
from textwrap import dedent

import pytest

from kerlint.cli import main
from tests.support import marks_in


@pytest.fixture
def command(tmp_path, monkeypatch, capfd):
    """Gives the exit status, the findings, and what went to stderr."""
    monkeypatch.chdir(tmp_path)

    def command(*words):
        status = main(["run", "--format", "json", *words])
        out, err = capfd.readouterr()
        return status, json.loads(out)["findings"] if out else None, err

    return command


@pytest.fixture
def run(tmp_path, command):
    """The same for a script, whose findings must be those that are marked."""

    def run(source, *arguments, options=()):
        (tmp_path / "train.py").write_text(dedent(source))
        status, findings, err = command(*options, "train.py", *arguments)
        found = sorted((each["line"], each["code"]) for each in findings or ())
        assert found == marks_in(source), (findings, err)
        return status, findings, err

    return run


@pytest.fixture
def files(tmp_path):
    """Gives the contents of all but the script and Python's caches."""

    def files():
        paths = (path for path in tmp_path.rglob("*") if "__pycache__" not in path.parts)
        return {p: p.is_file() and p.read_bytes() for p in paths if p.name != "train.py"}

    return files
