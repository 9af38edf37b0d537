import os
import subprocess

import pytest

from kerlint.runner.discovery import discover
from kerlint.runner.settings import load_settings


def files(*paths, **settings):
    found, errors = discover(paths or ["."], load_settings(settings))
    assert errors == []
    return found


def test_environments_checkpoints_and_other_files_are_skipped(project):
    skipped = ["ml/pyvenv.cfg", "ml/a.py", "c/conda-meta/x", "c/a.py", ".venv/a.py", "._b.py"]
    skipped += [".ipynb_checkpoints/n.ipynb", "m.keras", "notes.txt"]
    project.write(dict.fromkeys([*skipped, "b.py", "env/a.py", "模型 1/n.ipynb"], ""))
    assert files() == ["b.py", "env/a.py", "模型 1/n.ipynb"]


def git(*words):
    return subprocess.run(["git", *words], capture_output=True, text=True, check=True).stdout


def kept_by_git(folder):
    listed = git("ls-files", "--cached", "--others", "--exclude-standard", folder)
    return sorted(name for name in listed.split() if name.endswith(".py"))


NAMES = """a.py gen_a.py build/a.py top.py src/top.py src/gen_keep.py src/gen_b.py src/build/a.py
src/own.py own.py private.py d/e/f.py d/k.py d/j.py""".split()  # noqa: SIM905
IGNORES = [
    {
        ".gitignore": "gen_*\nbuild/\n!build/a.py\n/top.py\n[z-a]\n!\nbad\\\nd/**/f.py\n",
        "src/.gitignore": "!gen_keep.py\r\nown.py\r\n",
        ".git/info/exclude": "private.py",
    },
    {".gitignore": "*\n!*/\n!*.py\n"},
    {".gitignore": "*\n!*/\n!a.py\n"},
    {".gitignore": "d/**\n!d/k.py\n!d/e/f.py\n"},
    {".gitignore": "/*\n!/src\nsrc/*\n!src/build/\n"},
    {".gitignore": "own.py/\n*/*/\n"},
]


@pytest.mark.parametrize("installed", [True, False], ids=["with git", "without git"])
@pytest.mark.parametrize("ignores", IGNORES)
def test_gitignore_agrees_with_git(project, monkeypatch, ignores, installed):
    git("init")
    project.write(dict.fromkeys(NAMES, "") | ignores)
    expected = [kept_by_git("."), kept_by_git("src")]
    if not installed:
        monkeypatch.setenv("PATH", "")
    assert [files("."), files("src")] == expected


def test_what_is_named_is_linted_though_it_is_ignored(project):
    git("init")
    project.write(dict.fromkeys(NAMES, "") | {".gitignore": "gen_*\nbuild/\nd\n"})
    assert files("build", "gen_a.py", "d/e") == ["build/a.py", "d/e/f.py", "gen_a.py"]


def test_tracked_files_are_not_ignored(project, monkeypatch):
    git("init")
    project.write(dict.fromkeys(NAMES, "") | {".gitignore": "*.py\nd/\n"})
    git("add", "--force", "d/e/f.py", "src/own.py")
    assert files() == kept_by_git(".") == ["d/e/f.py", "src/own.py"]
    monkeypatch.setenv("GIT_DIR", ".git")  # as in a hook
    assert files("src") == ["src/own.py"]


def test_a_nested_repository_has_its_own_ignores(project):
    git("init")
    git("init", "inner")
    project.write({".gitignore": "a.py", "inner/.gitignore": "b.py"})
    project.write(dict.fromkeys(["a.py", "b.py", "inner/a.py", "inner/b.py"], ""))
    assert files() == ["b.py", "inner/a.py"]


def test_a_repositorys_settings_run_no_program(project):
    git("init")
    project.write({"a.py": ""})
    git("add", "a.py")
    git("config", "core.fsmonitor", "touch ran #")
    assert files() == ["a.py"]
    assert not os.path.exists("ran")


@pytest.mark.parametrize("pattern", ["old", "old/", "src/old", "./src/o*", "**/old/*", "x,b.*"])
def test_exclude(project, pattern):
    project.write({"a.py": "", "src/old/b.py": ""})
    assert files(exclude=pattern) == files(extend_exclude=pattern) == ["a.py"]
    assert files("src/old/b.py", exclude=pattern) == ["src/old/b.py"]
    assert files("src/old/b.py", "a.py", exclude=pattern, force_exclude=True) == ["a.py"]


def test_the_folders_above_the_project_are_not_excluded(project):
    project.write({"a.py": ""})
    assert files(str(project.root / "a.py"), exclude="project", force_exclude=True) == ["a.py"]


def test_links_loops_and_pipes(project):
    project.write({"d/a.py": ""})
    os.symlink("..", "d/up")
    os.symlink("loop.py", "loop.py")
    os.symlink("d/a.py", "alias.py")
    os.mkfifo("pipe.py")
    assert files() == files(".", "d", "./d/a.py") == ["d/a.py"]
    assert "loop.py: Too many levels of symbolic links" in project.refusal("loop.py")
