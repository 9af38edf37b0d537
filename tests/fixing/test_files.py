"""Nothing but the edits changes in a file, however it was saved."""

import ast
import io
import json
import os
import random
import sys

import pytest

from kerlint.fixing import drafts
from kerlint.runner import fixes
from tests.cli.samples import notebook

OLD = """\
# {}
import keras.backend as K
from keras.optimizers import SGD
from keras.models import Graph
print("{}", SGD(lr=0.1,
          decay=0.1,
          momentum=K.sum(1.)))"""
NEW = """\
# {}
from keras import ops
import keras.backend as K
from keras.optimizers import SGD
print("{}", SGD(learning_rate=0.1,
          momentum=ops.sum(1.)))"""
FIX = ("--fix", "--unsafe-fixes")


def texts(words="café"):
    return OLD.format(words, words), NEW.format(words, words)


def fixed_bytes(project, name, data):
    project.write({name: data})
    done = project.run(*FIX)
    assert done.code == 0, done.out + done.err
    return (project.root / name).read_bytes()


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "mark", "words"),
    [
        ("utf-8", "", "😀 \u2028 \x0c \xa0é"),
        ("utf-8", "\ufeff", "é"),
        ("utf-16-le", "\ufeff", "😀"),
        ("utf-16-be", "\ufeff", "é"),
        ("utf-32-be", "\ufeff", "é"),
        ("cp1252", "", "déjà vu \u2013 naïve"),
        ("cp1251", "", "Обучение модели"),
        ("cp932", "", "モデルを学習する"),
        ("cp949", "", "모델을 학습한다"),
    ],
)
def test_a_script_keeps_its_encoding_and_line_ends(project, encoding, mark, words, line_end):
    old, new = ((mark + each).replace("\n", line_end).encode(encoding) for each in texts(words))
    assert fixed_bytes(project, "a.py", old) == new


def test_mixed_line_ends_and_no_break_spaces_stay(project):
    old = "import keras\r\nif x:\n\xa0\xa0keras.optimizers.SGD(\xa0lr=0.1)  \r\n\n\n".encode()
    assert fixed_bytes(project, "a.py", old) == old.replace(b"lr", b"learning_rate")


def test_a_line_with_invisible_characters_is_not_guessed_at(project):
    old = "import keras\n\u200bkeras.optimizers.SGD(lr=0.1)\n"
    project.write({"a.py": old})
    assert project.run(*FIX).code == 1
    assert (project.root / "a.py").read_bytes() == old.encode()


def saved(code, form):
    """A notebook whose Markdown and outputs hold the old code too."""
    lines = texts("😀 \\\\")[0].splitlines(True)
    source = code.replace("\n", form.pop("cell_ends", "\n"))
    cell = {
        "cell_type": "code",
        "outputs": [{"output_type": "stream", "text": lines, "source": lines}],
        "source": source if form.pop("whole", False) else source.splitlines(True),
    }
    cells = [{"cell_type": "markdown", "source": lines}, cell]
    file_ends, slash = form.pop("file_ends", "\n"), form.pop("equals", "=")
    text = json.dumps({"cells": cells, "metadata": {"n": 1.50}, "nbformat": 4}, **form)
    return text.replace("\n", file_ends).replace('print(\\"', f'print(\\"{slash}').encode()


@pytest.mark.parametrize(
    "form",
    [
        {"indent": 1, "ensure_ascii": False},
        {"indent": 2, "file_ends": "\r\n"},
        {"indent": "\t", "cell_ends": "\r\n"},
        {"separators": (",", ":"), "equals": "\\u003d\\/"},
        {"whole": True},
    ],
    ids=str,
)
def test_a_notebook_keeps_its_outputs_and_layout(project, form):
    old, new = (saved(f"%matplotlib inline\n{code}", dict(form)) for code in texts("😀"))
    assert fixed_bytes(project, "n.ipynb", old) == new


def test_an_import_goes_into_the_first_cell_that_imports_keras(project):
    old = notebook("import keras.backend as K", "print 'x'", "%time K.sum(x)", "%%time\nK.abs(x)")
    new = old.replace("K.sum", "ops.sum").replace("K.abs", "ops.abs")
    project.write({"n.ipynb": old}).run(*FIX)
    assert (project.root / "n.ipynb").read_text() == new.replace(
        '"import keras.b', '"from keras import ops\\n",\n    "import keras.b'
    )


def test_permissions_stay_and_the_time_moves_on(project):
    project.write({"a.py": texts()[0], "clean.py": texts()[1]})
    for name in ("a.py", "clean.py"):
        os.chmod(name, 0o751)
        os.utime(name, (1000, 1000))
    project.run(*FIX)
    assert os.stat("a.py").st_mode & 0o777 == 0o751
    assert os.stat("a.py").st_mtime > os.stat("clean.py").st_mtime == 1000
    assert sorted(os.listdir()) == [".git", "a.py", "clean.py"]


def test_a_link_is_written_through_only_if_it_was_named(project, tmp_path):
    (target := tmp_path / "elsewhere.py").write_bytes(texts()[0].encode())
    os.symlink(target, "a.py")
    assert "a.py is left alone: it is a link" in project.run(*FIX).err
    assert target.read_bytes().decode() == texts()[0]
    assert project.run(*FIX, "a.py").code == 0
    assert os.path.islink("a.py") and target.read_bytes().decode() == texts()[1]


def refusal(project, data=None):
    """Why a.py is left alone, while b.py is fixed."""
    before = data or (project.root / "a.py").read_bytes()
    project.write({"b.py": texts()[0]})
    done = project.run(*FIX)
    assert (project.root / "a.py").read_bytes() == before
    assert (project.root / "b.py").read_bytes().decode() == texts()[1]
    assert done.code == 1 and "a.py:" in done.out and "in 1 file\n" in done.err
    assert not [name for name in os.listdir() if "kerlint" in name]
    return done.err.splitlines()[0].removeprefix("kerlint: a.py is left alone: ")


def test_a_read_only_file_is_left_alone(project):
    project.write({"a.py": texts()[0]})
    os.chmod("a.py", 0o444)
    assert refusal(project) == "it is read-only"


def test_a_file_with_hard_links_is_left_alone(project):
    project.write({"a.py": texts()[0]})
    os.link("a.py", "a.txt")
    assert "hard links" in refusal(project)


def test_bytes_that_do_not_come_back_are_left_alone(project):
    project.write({"a.py": b"# \x81\x98 \x81 \x8f\n" + texts()[0].encode()})
    assert "encoding" in refusal(project)


def test_a_file_that_changes_meanwhile_is_left_alone(project, monkeypatch):
    project.write({"a.py": texts()[0]})
    typed, lint_each = f"{texts()[0]}\n# typed".encode(), fixes.lint_each

    def lint_and_type(*arguments):
        results = lint_each(*arguments)
        project.write({"a.py": typed})
        return results

    monkeypatch.setattr(fixes, "lint_each", lint_and_type)
    assert refusal(project, typed) == "it changed while kerlint was at work"


def test_a_write_that_fails_loses_nothing(project, monkeypatch):
    project.write({"a.py": texts()[0]})
    replace = os.replace

    def full_disk(draft, path):
        if path.endswith("a.py"):
            raise OSError(28, "No space left on device")
        replace(draft, path)

    monkeypatch.setattr(os, "replace", full_disk)
    assert refusal(project) == "it cannot be written: No space left on device"


@pytest.mark.parametrize("text", ["a=1 ", "b"])
def test_a_result_that_python_refuses_is_not_kept(text):
    draft = drafts.Draft("a.py", b"f(a=1, b=2)\n")
    with pytest.raises(drafts.KerlintError, match="would not parse"):
        draft.apply([drafts.Edit("a.py", None, 1, 3, 1, 4, text)])
    assert draft.new_data == draft.data


@pytest.mark.parametrize("code", [texts()[0], texts()[1], "import keras\nkeras.models.Graph()"])
def test_stdin_goes_to_stdout_and_findings_to_stderr(project, monkeypatch, code):
    project.write({"a.py": "on disk"})
    data = code.replace("\n", "\r\n").encode()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    done = project.run(*FIX, "--stdin-filename", "a.py")
    assert done.out == (code if "Graph()" in code else texts()[1]).replace("\n", "\r\n")
    assert ("KL602" in done.err) == ("Graph()" in code) == bool(done.code)
    assert (project.root / "a.py").read_text() == "on disk"


def test_any_layout_of_a_call_keeps_its_comments_and_its_other_arguments(fixed):
    chance = random.Random(0)
    gaps = ["", " ", "\n    ", "  # a, (b)\n    ", "\n\n  ", " \\\n "]
    calls, kept = [], []
    for _ in range(150):
        items = ["workers=(1)", "verbose=0", "max_queue_size = 3", "nb_epoch=2", "shuffle=(0, 1)"]
        items = ["(x)", *chance.sample(items, chance.randint(1, 5))]
        parts = [chance.choice(gaps) + item + chance.choice(gaps[:3]) for item in items]
        calls.append(f"m.fit({','.join(parts)}{chance.choice(['', ','])}{chance.choice(gaps)})")
        kept.append(f"m.fit({','.join(i for i in items if i[0] not in 'wm')})")
    old, expected = (
        "\n".join(["import keras", "m = keras.Sequential()", *c]) for c in (calls, kept)
    )
    new = fixed(old, "--unsafe-fixes")
    assert ast.dump(ast.parse(new)) == ast.dump(ast.parse(expected.replace("nb_epoch", "epochs")))
    assert new.count("# a, (b)") == old.count("# a, (b)")
