"""What `--fix` and `--diff` honour and print, and the edits in the reports."""

import json
import subprocess

import pytest

import kerlint
from tests.cli.samples import BUILDER, CALLER, notebook
from tests.cli.test_formats import sarif_results

OLD = """\
import keras.backend as K
from keras.optimizers import SGD
first = SGD(lr=0.1)
second = SGD(lr=0.2, decay=0.1)
total = K.sum(K.abs(first))
K.gradients(total, first)
"""
SAFE = "from keras import ops\n" + OLD.replace("lr=", "learning_rate=").replace(
    "K.sum(K.", "ops.sum(ops."
)


def text_of(project, name="a.py"):
    return (project.root / name).read_text()


def test_the_closing_line_counts_what_is_fixable_and_fixed(project):
    project.write({"a.py": OLD})
    assert project.run().err.endswith("; 2 fixable with --fix, 1 more with --unsafe-fixes\n")
    assert project.run("--unsafe-fixes").err.endswith("; 3 fixable with --fix\n")
    assert text_of(project) == OLD
    done = project.run("--fix")
    assert text_of(project) == SAFE
    assert [line.split()[:2] for line in done.out.splitlines()] == [
        ["a.py:5:33:", "KL601"],
        ["a.py:7:1:", "KL602"],
    ]
    assert done.code == 1 and done.err.startswith("kerlint: made 2 fixes in 1 file\n")
    assert done.err.endswith("; 1 fixable with --fix --unsafe-fixes\n")


def test_diff_writes_nothing_and_can_be_applied(project):
    project.write({"my code/a.py": OLD.rstrip().replace("\n", "\r\n"), "n.ipynb": notebook(OLD)})
    assert "--- n.ipynb:cell 2\n+++ n.ipynb:cell 2\n@@" in project.run("--diff", "--fix").out
    done = project.run("--diff", "my code")
    assert (done.code, text_of(project, "my code/a.py")) == (1, OLD.rstrip())
    assert "would make 2 fixes in 1 file; 1 fixable with --fix --unsafe-fixes" in done.err
    subprocess.run(
        ["git", "apply", "-p0"], input=done.out.encode(), check=True, capture_output=True
    )
    assert text_of(project, "my code/a.py") == SAFE.rstrip()
    assert project.run("--diff", "my code").code == 0


@pytest.mark.parametrize("silenced", ["0.1)", "decay=0.1)"])
def test_noqa_keeps_one_use_and_not_the_others(fixed, silenced):
    old = OLD.replace(f"{silenced}\n", f"{silenced}  # noqa: KL601\n", 1)
    [line] = [each for each in fixed(old).splitlines() if "lr=" in each]
    assert "noqa" in line


def test_noqa_on_an_import_covers_its_uses(project):
    project.write({"a.py": "from keras.utils import np_utils  # noqa\nnp_utils.normalize(x)\n"})
    assert project.found() == []


def test_selection_and_the_target_decide_what_is_fixed(fixed, project):
    assert fixed(OLD, "--select", "KL601") == OLD.replace("lr=", "learning_rate=")
    assert fixed(OLD, "--keras-version", "2", "--unsafe-fixes") == OLD
    assert fixed(OLD, "--per-file-ignores", "a.py:KL6") == OLD
    project.run("--write-baseline", "known.json")
    assert fixed(OLD, "--baseline", "known.json") == OLD
    assert "--write-baseline" in project.refusal("--fix", "--write-baseline", "known.json")
    project.write({"pyproject.toml": "[tool.kerlint]\nunsafe-fixes = true"})
    assert "decay" not in fixed(OLD)


def test_a_module_is_edited_only_if_it_was_named_or_found(project):
    builder = BUILDER.replace("Dense(units,", "Dense(output_dim=units, activation=")
    project.write({"builder.py": builder, "train.py": CALLER.replace("1", "3")})
    for words in (["train.py"], ["--exclude", "builder.py"]):
        done = project.run("--fix", *words)
        assert "builder.py:4" in done.out and "fixable" not in done.err
        assert text_of(project, "builder.py") == builder
    assert project.run("--fix").code == 0
    assert "units=units" in text_of(project, "builder.py")


def test_many_files_are_fixed_in_several_processes(project):
    project.write({f"{n}.py": OLD for n in range(16)}).run("--fix", "--jobs", "2")
    assert {text_of(project, f"{n}.py") for n in range(16)} == {SAFE}


def replaced(text, ranges):
    """Each range is a line and column for its start, the same for its end, and the new text."""
    starts = [0, *(at + 1 for at, character in enumerate(text) if character == "\n")]
    for line, column, end_line, end_column, new in sorted(ranges, reverse=True):
        start, end = starts[line - 1] + column - 1, starts[end_line - 1] + end_column - 1
        text = text[:start] + new + text[end:]
    return text


def test_the_edits_in_json_make_the_same_file(project):
    fixes = [each["fix"] for each in project.write({"a.py": OLD}).report()["findings"]]
    assert [fix["safety"] for fix in fixes] == ["safe", "unsafe", "safe"]
    assert list(fixes[0]) == ["safety", "message", "edits"]
    edits = [edit for fix in fixes[::2] for edit in fix["edits"]]
    assert list(edits[0]) == ["path", "cell", "line", "column", "end_line", "end_column", "text"]
    assert replaced(OLD, [tuple(edit.values())[2:] for edit in edits]) == SAFE
    assert project.write({"a.py": SAFE}).report()["findings"][-1]["fix"] is None


@pytest.mark.parametrize(("name", "form"), [("a.py", str), ("n.ipynb", notebook)])
def test_the_edits_in_sarif_make_the_same_file(project, name, form):
    results = sarif_results(project.write({name: form(OLD)}).run("--format", "sarif").out)
    changes = [change for each in results[::2] for change in each["fixes"][0]["artifactChanges"]]
    assert {change["artifactLocation"]["uri"] for change in changes} == {name}
    ranges = [
        (*each["deletedRegion"].values(), each["insertedContent"]["text"])
        for change in changes
        for each in change["replacements"]
    ]
    assert replaced(form(OLD), ranges) == form(SAFE)


def test_the_full_format_shows_a_diff(project):
    out = project.write({"a.py": OLD}).run("--format", "full").out
    assert (
        "  = fix: rename lr to learning_rate (--fix)\n"
        "  | @@ -3,2 +3,2 @@\n"
        "  | -first = SGD(lr=0.1)\n"
        "  | -second = SGD(lr=0.2, decay=0.1)\n"
        "  | +first = SGD(learning_rate=0.1)\n"
        "  | +second = SGD(learning_rate=0.2, decay=0.1)\n"
    ) in out


def test_text_that_is_not_saved_has_edits_too(project):
    finding = kerlint.check_source(notebook(OLD), "unsaved.ipynb")[0]
    assert [(edit.cell, edit.line) for edit in finding.fix.edits] == [(2, 3), (2, 4)]
    assert json.loads(project.run("--format", "json").out)["files"] == 0
