import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from kerlint.cli import main


@dataclass
class Result:
    code: int
    out: str
    err: str


class Project:
    """A repository that is the working directory, and the command run in it."""

    def __init__(self, root, capsys):
        self.root = root
        self._capsys = capsys

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def run(self, *words):
        code = main(list(words))
        return Result(code, *self._capsys.readouterr())

    def report(self, *words):
        result = self.run("--format", "json", *words)
        assert result.code in (0, 1), result.err
        return json.loads(result.out)

    def found(self, *words):
        findings = self.report(*words)["findings"]
        return [(Path(each["path"]).as_posix(), each["line"], each["code"]) for each in findings]

    def refusal(self, *words):
        """The one line with which the command exits 2."""
        result = self.run(*words)
        assert result.code == 2
        assert "fault in kerlint" not in result.err
        [line] = result.err.splitlines()
        return line


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    root = tmp_path / "project"
    (root / ".git").mkdir(parents=True)
    monkeypatch.chdir(root)
    for name in ("GITHUB_STEP_SUMMARY", "GITHUB_WORKSPACE", "CI_PROJECT_DIR", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    return Project(root, capsys)
