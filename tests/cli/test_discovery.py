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


def test_gitignore_agrees_with_git(project):
    names = ["a.py", "gen_a.py", "build/a.py", "top.py", "src/top.py", "src/gen_keep.py"]
    names += ["src/gen_b.py", "src/build/a.py", "src/own.py", "own.py", "private.py", "d/e/f.py"]
    project.write(dict.fromkeys(names, ""))
    subprocess.run(["git", "init", "-q"], check=True)
    project.write({
        ".gitignore": "gen_*\nbuild/\n!build/a.py\n/top.py\n[z-a]\n!\nbad\\\nd/**/f.py\n",
        "src/.gitignore": "!gen_keep.py\r\nown.py\r\n",
        ".git/info/exclude": "private.py",
    })  # fmt: skip
    for folder in (".", "src"):
        command = ["git", "ls-files", "--others", "--exclude-standard", folder]
        listed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        assert files(folder) == [name for name in listed.split() if name.endswith(".py")]
    assert files("build", "gen_a.py") == ["build/a.py", "gen_a.py"]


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
