import io
import os
import runpy
import subprocess
import sys

import pytest

import kerlint
from kerlint.catalogue import load_catalogue
from tests.cli.samples import BUILDER, CALLER, CLEAN, FAULTY, HEAVY, KERLINT, ROOT, notebook


def test_a_finding_is_one_line_and_the_closing_line_goes_to_stderr(project):
    result = project.write({"a.py": FAULTY, "b.py": CLEAN}).run()
    [line] = result.out.splitlines()
    assert line.startswith("a.py:5:") and ": KL101 " in line
    assert result.err.startswith("kerlint: 1 finding in 2 files; 2 models followed fully, 0 partly")
    assert result.code == 1
    assert project.run("check", "--quiet", ".").err == ""


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("clean.py", 0),
        ("heavy.py", 1),
        ("heavy.py --fail-on error", 0),
        ("heavy.py --fail-on warning", 1),
        ("heavy.py --fail-on error faulty.py", 1),
        ("faulty.py --exit-zero", 0),
        ("faulty.py missing.py --exit-zero", 2),
    ],
)
def test_exit_codes(project, words, code):
    project.write({"clean.py": CLEAN, "heavy.py": HEAVY, "faulty.py": FAULTY})
    assert project.run(*words.split()).code == code


def test_a_missing_path_is_named_and_the_others_are_still_checked(project):
    assert project.refusal("gone.py") == "kerlint: gone.py: No such file or directory"
    assert "KL101" in project.write({"a.py": FAULTY}).run("gone.py", "a.py").out


def test_a_mistyped_option_gets_the_nearest(project):
    assert "did you mean '--select'" in project.refusal("--selec", "KL1")


def test_statistics(project):
    out = project.write({"a.py": FAULTY, "b.py": FAULTY}).run("--statistics").out
    assert out.splitlines()[-1] == "2     KL101 softmax-one-unit"
    assert project.report("--statistics")["files"] == 2


@pytest.mark.parametrize(
    ("text", "words", "start"),
    [
        (FAULTY, ["-"], "stdin:5:"),
        (FAULTY, ["-", "--stdin-filename", "saved.py"], "saved.py:5:"),
        (notebook("1", FAULTY), ["--stdin-filename", "n.ipynb"], "n.ipynb:cell 3:5:"),
    ],
)
def test_stdin(project, monkeypatch, text, words, start):
    project.write({"saved.py": "# flake8: noqa\n"})
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode("utf-16"))))
    assert project.run(*words).out.startswith(start)


def test_a_syntax_error_matters_only_with_a_trace_of_keras(project):
    project.write({"other.py": "print 'x'\n", "model.py": "import keras\nprint 'x'\n"})
    [finding] = project.report()["findings"]
    assert (finding["path"], finding["line"], finding["code"]) == ("model.py", 2, "KL001")
    assert "this is Python 2" in finding["message"]


def test_a_broken_cell_loses_only_itself(project):
    project.write({"n.ipynb": notebook("!pip list\nx = (", f"%%time\n{FAULTY}")})
    found = [(each["cell"], each["line"], each["code"]) for each in project.report()["findings"]]
    assert found == [(2, 2, "KL001"), (3, 6, "KL101")]


def test_a_damaged_saved_model_is_unreadable(project):
    project.write({"m.keras": b"not an archive"})
    assert project.found() == []
    assert project.found("m.keras") == [("m.keras", None, "KL001")]


def test_a_fault_in_an_imported_builder_is_reported_once(project):
    project.write({"builder.py": BUILDER, "one.py": CALLER, "two.py": CALLER})
    for paths in ([], ["one.py"], ["one.py", "two.py"]):
        assert project.found(*paths) == [("builder.py", 4, "KL101")]
        assert project.report(*paths)["models"] == {"followed": 1, "partial": 0}
    assert project.found("builder.py") == []


def test_what_an_import_does_by_itself_is_left_to_its_own_file(project):
    project.write({"faulty.py": FAULTY, "user.py": "import keras\nimport faulty\n"})
    assert project.found() == [("faulty.py", 5, "KL101")]
    assert project.report()["models"] == {"followed": 1, "partial": 0}


def test_a_model_that_was_lost_counts_as_partial_and_kl003_shows_where(project):
    source = "import keras, other\ni = keras.Input((4,))\nx = other.f(i)\nkeras.Model(i, x)\n"
    result = project.write({"a.py": source}).run()
    assert "0 models followed fully, 1 partly (--extend-select KL003" in result.err
    assert project.found("--extend-select", "KL003") == [("a.py", 3, "KL003")]


def test_a_file_with_no_keras_imports_nothing_heavy(project):
    project.write({"a.py": "import os, helper\nprint(os.name)\n", "helper.py": "x = 1\n"})
    command = [sys.executable, "-X", "importtime", "-m", "kerlint", "a.py"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "kerlint.runner.many_files" in imports
    for name in ("astroid", "networkx", "yaml", "kerlint.rules", "rich", "multiprocessing"):
        assert name not in imports


def test_python_m_does_not_import_the_users_modules(project):
    project.write({"a.py": FAULTY, "yaml.py": "raise SystemExit(9)\n"})
    assert subprocess.run([*KERLINT, "a.py"], capture_output=True).returncode == 1


def test_version(project, capsys):
    with pytest.raises(SystemExit) as stop:
        project.run("--version")
    assert (stop.value.code, capsys.readouterr().out) == (0, f"kerlint {kerlint.__version__}\n")


@pytest.mark.parametrize(("command", "missing"), [("run", "SCRIPT"), ("oom", "LOG")])
def test_only_what_is_required_is_asked_for(project, command, missing):
    assert f"required: {missing};" in project.refusal(command)


def test_rule_lists_and_explains(project):
    assert [line[:5] for line in project.run("rule").out.splitlines()] == list(load_catalogue())
    assert len(project.run("rule", "KL0").out.splitlines()) == 3
    explained = project.run("rule", "softmax-one-unit").out
    assert explained == project.run("rule", "kl101").out
    assert load_catalogue()["KL101"].good.splitlines()[-1] in explained
    assert "did you mean 'softmax-one-unit'" in project.refusal("rule", "softmax-1-unit")


@pytest.mark.parametrize("code", ["KL001", "KL002", "KL003"])
def test_the_examples_of_the_rules_about_reading(project, code):
    rule = load_catalogue()[code]
    assert [each.code for each in kerlint.check_source(rule.bad, select=code)] == [code]
    assert kerlint.check_source(rule.good, extend_select=code) == []


def test_the_page_of_rules_is_not_stale():
    script = runpy.run_path(str(ROOT / "scripts" / "generate_rule_docs.py"))
    current = script["PAGE"].read_text(encoding="utf-8") == script["page"]()
    assert current, "run: python scripts/generate_rule_docs.py"


def test_the_python_interface(project):
    project.write({"a.py": FAULTY, "b.py": HEAVY})
    [finding] = kerlint.check_paths([project.root], select=["KL1"])
    assert isinstance(finding, kerlint.Finding)
    assert kerlint.check_paths("a.py") == kerlint.check_source(FAULTY, "a.py") == [finding]
    assert kerlint.check_source(FAULTY)[0].path == "<string>"
    with pytest.raises(kerlint.KerlintError, match="did you mean 'keras_version'"):
        kerlint.check_source(FAULTY, keras_verison=2)
    with pytest.raises(kerlint.KerlintError, match="gone"):
        kerlint.check_paths(["gone"])


def test_a_second_call_sees_edited_files(project):
    project.write({"builder.py": BUILDER, "train.py": CALLER})
    assert len(kerlint.check_paths("train.py")) == 1
    project.write({"builder.py": BUILDER.replace("softmax", "sigmoid")})
    os.utime("builder.py", (1, 1))
    assert kerlint.check_paths("train.py") == []
