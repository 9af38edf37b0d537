"""With the real flake8 and pre-commit, and the action's own scripts."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.cli.samples import BUILDER, CALLER, CLEAN, FAULTY, ROOT, notebook


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, **options)


def flake8(*words, **options):
    done = run(sys.executable, "-m", "flake8", "--isolated", *words, **options)
    assert done.stderr == ""
    return [line for line in done.stdout.splitlines() if " KL" in line]


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """The working tree as a repository of its own, so that uncommitted work is tested too."""
    copy = tmp_path_factory.mktemp("checkout")
    shutil.copytree(ROOT / "kerlint", copy / "kerlint", ignore=shutil.ignore_patterns("*.pyc"))
    for name in ("pyproject.toml", "README.md", "rules.yaml", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, copy)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Copy"]):
        run("git", *words, cwd=copy, check=True)
    return copy


def test_flake8_prints_what_kerlint_prints(project):
    quiet = FAULTY.replace("])", "])  # kerlint: ignore[softmax-one-unit]")
    project.write({"a.py": FAULTY, "clean.py": CLEAN, "quiet.py": quiet, "other.py": "x = 1\n"})
    expected = project.run().out.splitlines()
    assert len(expected) == 1
    assert (
        flake8("--select", "KL", "--jobs", "2", *sorted(map(str, Path().glob("*.py")))) == expected
    )
    assert flake8("-", "--stdin-display-name", "a.py", input=FAULTY) == expected
    assert flake8("a.py", "--extend-ignore", "KL1") == []


def test_flake8_gets_findings_in_imports_at_the_call_and_advice_when_asked(project):
    project.write({"builder.py": BUILDER, "train.py": f"{CALLER}x = 1  # kerlint: ignore[KL3]\n"})
    moved, advice = flake8("train.py", "--extend-select", "KL002,KL9")
    assert moved.startswith("train.py:3:1: KL101 in builder.py:4:")
    assert advice.startswith("train.py:4:8: KL002 ")


@pytest.mark.parametrize(
    ("comment", "shown"), [("# noqa", 1), ("# noqa: KL101", 1), ("# kerlint: ignore", 0)]
)
def test_flake8_can_disable_noqa(project, comment, shown):
    project.write({"a.py": FAULTY.replace("])", f"])  {comment}")})
    assert flake8("a.py") == []
    assert len(flake8("a.py", "--disable-noqa")) == shown


def test_flake8_shows_bad_settings(project):
    project.write({"a.py": FAULTY, "pyproject.toml": "[tool.kerlint]\nselct = []"})
    [line] = flake8("a.py")
    assert "KL001" in line and "did you mean 'select'" in line


def test_pre_commit_installs_the_hook_and_lints_and_fixes_scripts_and_notebooks(
    project, checkout, tmp_path
):
    project.write({"a.py": FAULTY, "n.ipynb": notebook(FAULTY), "old/b.py": FAULTY})
    project.write({"c.py": "import keras\nkeras.optimizers.SGD(lr=0.1)\n"})
    project.write({"pyproject.toml": '[tool.kerlint]\nexclude = ["old"]'})
    run("git", "init", check=True)
    run("git", "add", ".", check=True)
    environment = {**os.environ, "PRE_COMMIT_HOME": str(tmp_path / "cache"), "PIP_COMPILE": "0"}
    command = [sys.executable, "-m", "pre_commit", "run", "--all-files"]
    commit = run("git", "rev-parse", "HEAD", cwd=checkout).stdout.strip()
    hook = {"repo": str(checkout), "rev": commit, "hooks": [{"id": "kerlint", "args": ["--fix"]}]}
    project.write({".pre-commit-config.yaml": yaml.safe_dump({"repos": [hook]})})
    done = run(*command, env=environment)
    found = re.findall(r"(?m)^(.+):5:\d+: KL101", done.stdout)
    assert (done.returncode, found) == (1, ["a.py", "n.ipynb:cell 2"]), done.stdout + done.stderr
    assert "files were modified" in done.stdout
    assert Path("c.py").read_text() == "import keras\nkeras.optimizers.SGD(learning_rate=0.1)\n"


def test_the_action_is_valid():
    command = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", "github-actions"]
    done = run(*command, ROOT / "action.yml")
    assert done.returncode == 0, done.stdout


def test_the_actions_scripts_run_and_expand_nothing(project, checkout, tmp_path):
    awkward = "my $(touch expanded) *.py"
    project.write({f"src/{awkward}": FAULTY, "src/other.py": FAULTY})
    inputs = {"paths": f'"{awkward}"', "args": "--fail-on error", "working-directory": "src"}
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    assert set(inputs) == set(action["inputs"])
    runner = {
        **os.environ,
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_ACTION_PATH": str(checkout),
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
        "PIP_COMPILE": "0",
    }
    results = []
    for step in action["runs"]["steps"]:
        assert "${{" not in step["run"]
        given = {name: inputs[value[11:-3]] for name, value in step.get("env", {}).items()}
        results.append(run("bash", "-eo", "pipefail", "-c", step["run"], env=runner | given))
    assert [each.returncode for each in results] == [0, 1], [each.stderr for each in results]
    [annotation] = results[-1].stdout.splitlines()
    assert annotation.startswith(f"::error file=src/{awkward},line=5,")
    assert "KL101" in (tmp_path / "summary.md").read_text()
    assert not list(project.root.rglob("expanded"))
