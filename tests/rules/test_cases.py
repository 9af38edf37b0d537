"""Whole programs, each with one fault and a repaired twin, and correct look-alikes.

The marks in `bug.py` stand on every line that has a part in the fault. `cases/index.tsv` says what
each program does on real Keras.
"""

import shutil
from pathlib import Path
from textwrap import indent

import pytest

import kerlint
from tests.support import marks_in

CASES = Path(__file__).parent / "cases"

# The usual forms of a program: the text before it, how far it is indented, and the text after it.
FORMS = {
    "sys.exit": ("import sys\ndef main():\n", 1, "sys.exit(main())\n"),
    "exit": (
        "def main():\n",
        1,
        "    exit()\nif __name__ == '__main__':\n    main()\n    exit()\n",
    ),
    "SystemExit": ("def main():\n", 1, "raise SystemExit(main())\n"),
    "try": ("try:\n", 1, "except Exception as error:\n    print(error)\n"),
    "try main": ("def main():\n", 1, "try:\n    main()\nexcept:\n    pass\n"),
    "try other": ("def main():\n", 1, "try:\n    main()\nexcept (OSError, KeyError):\n    pass\n"),
    "if": ("import sys\nif sys.argv[1] == 'train':\n", 1, ""),
    "if inversion": ("from options import inversion\nif inversion:\n", 1, "else:\n    exit(2)\n"),
    "early return": (
        "import sys\ndef main():\n    if sys.argv[1:]:\n        return\n",
        1,
        "main()\n",
    ),
    "match": ("import sys\nmatch sys.argv[1]:\n    case 'train':\n", 2, ""),
    "class": ("class Job:\n    def run(self):\n", 2, "Job().run()\n"),
    "generic class": (
        "from typing import Generic\nclass Job(Generic[T]):\n    def run(self):\n",
        2,
        "Job[int]().run()\n",
    ),
    "uncalled function": ("def main():\n", 1, "def abstract():\n    raise NotImplementedError\n"),
    "uncalled method": ("class Job:\n    def run(self, verbose=1):\n", 2, "job = Job()\n"),
}


def programs(name):
    paths = sorted(CASES.glob(f"*/{name}"))
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.parent.name)


@pytest.fixture
def folder(path, tmp_path, monkeypatch):
    """A project that holds the case's other files."""
    shutil.copytree(path.parent, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def findings(text, lines_before=0, linted="train.py", written="train.py"):
    Path(written).write_text(text)
    return [
        (each.line - lines_before, each.code, each.severity, each.message)
        for each in kerlint.check_paths(linted)
    ]


@programs("bug.py")
def test_fault_is_reported_on_a_marked_line(path, folder):
    source = path.read_text()
    found = findings(source)
    assert set(marks_in(source)) & {(line, code) for line, code, *_ in found}, found


@programs("fixed.py")
def test_correct_program_is_clean(path, folder):
    source = path.read_text()
    assert findings(source) == []
    for before, depth, after in FORMS.values():
        assert findings(before + indent(source, "    " * depth) + after) == [], before


@programs("bug.py")
def test_the_form_of_a_program_changes_no_finding(path, folder):
    source = path.read_text()
    plain = findings(source)
    for form, (before, depth, after) in FORMS.items():
        wrapped = before + indent(source, "    " * depth) + after
        assert findings(wrapped, before.count("\n")) == plain, form


@programs("bug.py")
@pytest.mark.parametrize("padding", [0, 300_000], ids=["module", "large package"])
def test_a_program_in_another_file_gives_the_same_findings(path, folder, padding):
    source = path.read_text()
    plain = findings(source)
    (folder / "lib").mkdir()
    (folder / "lib/__init__.py").touch()
    (folder / "lib/notes.py").write_text("#" * padding)
    (folder / "start.py").write_text("from lib.job import main\nmain()\n")
    assert findings("def main():\n" + indent(source, "    "), 1, "start.py", "lib/job.py") == plain
