import subprocess

import psutil
import pytest
from lsprotocol import types

import kerlint
from tests.cli.samples import BUILDER, CALLER, CLEAN, FAULTY, HEAVY, KERLINT, ROOT
from tests.server.editor import Editor

SOFTMAX = ("KL101", 'keras.layers.Dense(1, activation="softmax")')
# Each of the first two takes two units of UTF-16. `str.splitlines` ends a line at the others.
ODD = '"🙂𠮷é\u2028\f\x85" and '


def codes(diagnostics):
    return [each.code for each in diagnostics]


def test_the_findings_are_those_of_the_command(editor, tmp_path):
    text = (ROOT / "examples/bearing_wear.py").read_text()
    shown = editor.diagnostics(editor.open(tmp_path / "a.py", text))
    findings = kerlint.check_source(text, str(tmp_path / "a.py"))
    assert len(findings) > 3
    assert [(each.code, each.range.start.line + 1, each.message) for each in shown] == [
        (each.code, each.line, each.message) for each in findings
    ]
    assert {each.severity for each in shown} == {1, 2}


def test_unsaved_text_counts_and_closing_clears(editor, tmp_path):
    (tmp_path / "a b.py").write_text(CLEAN)
    uri = editor.open(tmp_path / "a b.py", CLEAN)
    assert editor.underlined(uri) == []
    editor.replace(uri, "sigmoid", "softmax")
    assert editor.underlined(uri) == [SOFTMAX]
    editor.close(uri)
    editor.until(lambda: not editor.shown(uri))
    assert (tmp_path / "a b.py").read_text() == CLEAN


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_columns_count_utf_16(editor, tmp_path, line_end):
    text = CLEAN.replace("keras.layers", f"{ODD}keras.layers").replace("\n", line_end)
    uri = editor.open(tmp_path / "a.py", f"\f{line_end}{text}")
    editor.replace(uri, "sigmoid", "softmax")
    assert editor.underlined(uri) == [SOFTMAX]
    assert f'{ODD}keras.layers.Dense(1, activation="softmax")«→ (None, 1)»,' in editor.screen(uri)


def test_an_editor_that_counts_bytes_and_gives_options(tmp_path):
    editor = Editor(tmp_path, "--stdio", "--ignore", "KL401", encodings=["utf-8"])
    uri = editor.open(tmp_path / "a.py", FAULTY.replace("keras.layers", f"{ODD}keras.layers"))
    [diagnostic] = editor.diagnostics(uri)
    assert diagnostic.range.start == types.Position(4, 4 + len(ODD.encode()))
    assert editor.diagnostics(editor.open(tmp_path / "b.py", HEAVY)) == []
    assert editor.quit() == (0, "")


@pytest.mark.parametrize("name", ["untitled:Untitled-1", "n.ipynb", ".virtual_documents/n.ipynb"])
def test_python_under_other_names(editor, tmp_path, name):
    uri = editor.open(name if ":" in name else tmp_path / name, f"%pip install keras\n{FAULTY}")
    assert editor.underlined(uri) == [SOFTMAX]


def test_a_notebook(editor, tmp_path):
    path = tmp_path / "n.ipynb"
    _, _, units, model = editor.open_notebook(
        path,
        "# It's (not Python",
        "!pip install keras\nimport keras",
        "units = 2",
        "%%time\nm = keras.Sequential([keras.Input((4,)), "
        f'{ODD}keras.layers.Dense(units, "softmax")])',
    )
    assert editor.underlined(model) == []
    refreshes = editor.refreshes
    editor.replace(units, "2", "1")
    assert editor.underlined(model) == [("KL101", 'keras.layers.Dense(units, "softmax")')]
    assert "«→ (None, 1)»" in editor.screen(model) and editor.refreshes == refreshes + 1

    [added] = editor.splice(path, 3, [], "units = 3")
    assert editor.underlined(model) == [] and "«→ (None, 3)»" in editor.screen(model)
    editor.splice(path, 3, [added])
    assert codes(editor.diagnostics(model)) == ["KL101"]
    editor.splice(path, 3, [model])
    assert editor.diagnostics(units) == editor.shown(model) == []


def test_a_fault_in_an_import_follows_the_disk_and_the_buffer(editor, tmp_path):
    builder = tmp_path / "builder.py"
    uri = editor.open(tmp_path / "train.py", CALLER)
    assert editor.diagnostics(uri) == []
    builder.write_text(BUILDER)
    editor.until(lambda: editor.shown(uri))
    [diagnostic] = editor.shown(uri)
    assert editor.underlined(uri) == [("KL101", "model = build(1)")]
    assert "builder.py:4:49: softmax" in diagnostic.message
    fault = diagnostic.related_information[0].location
    assert (fault.uri, fault.range.start.line) == (builder.as_uri(), 3)

    other = editor.open(builder, BUILDER)
    editor.replace(other, "softmax", "sigmoid")
    assert editor.diagnostics(uri) == []
    editor.close(other)  # without saving
    assert codes(editor.diagnostics(uri)) == ["KL101"]


def test_data_is_followed(editor, tmp_path):
    def write_table(columns):
        rows = (",".join(["0.5"] * columns) for _ in range(9))
        (tmp_path / "table.csv").write_text("\n".join(rows))

    write_table(4)
    fit = 'import numpy\nmodel.predict(numpy.loadtxt("table.csv", delimiter=","))\n'
    uri = editor.open(tmp_path / ".virtual_documents/n.ipynb", CLEAN + fit)
    assert editor.diagnostics(uri) == []
    write_table(5)
    editor.until(lambda: editor.shown(uri))
    [diagnostic] = editor.shown(uri)
    assert diagnostic.code == "KL305" and "table.csv" in diagnostic.message
    (tmp_path / "table.csv").unlink()
    assert editor.diagnostics(uri) == []


def test_settings_are_followed(editor, tmp_path):
    uri = editor.open(tmp_path / "a.py", FAULTY)

    def with_settings(text):
        (tmp_path / "pyproject.toml").write_text(f"[tool.kerlint]\n{text}")
        return editor.diagnostics(uri)

    assert codes(editor.diagnostics(uri)) == ["KL101"]
    assert with_settings('ignore = ["KL101"]') == []
    [complaint] = with_settings('ignor = ["KL101"]')
    assert "unknown setting 'ignor'" in complaint.message
    [complaint] = with_settings('rules = "levels.yaml"')
    assert "levels.yaml" in complaint.message
    (tmp_path / "levels.yaml").write_text("rules:\n  - {code: KL101, level: warning}\n")
    assert [each.severity for each in editor.diagnostics(uri)] == [types.DiagnosticSeverity.Warning]
    assert with_settings('exclude = ["a.py"]') == []


def test_a_file_without_keras_is_left_alone(editor, tmp_path):
    assert editor.diagnostics(editor.open(tmp_path / "a.py", "def f(:\n")) == []


def test_edits_that_were_overtaken_are_not_answered(editor, tmp_path):
    slow = "for _ in range(400):\n    model.add(keras.layers.Dense(1))\n"
    uri = editor.open(tmp_path / "a.py", f"{CLEAN}{slow}#")
    editor.diagnostics(uri)
    editor.published.clear()
    for _ in range(100):
        editor.replace(uri, "#", "# more")
    editor.replace(uri, "import keras", "import keras)")
    assert codes(editor.diagnostics(uri)) == ["KL001"]
    assert len(editor.published) < 20


def test_a_thousand_edits_do_not_grow_the_server(tmp_path):
    editor = Editor(tmp_path)
    line = "import module{0}; model.add(keras.layers.Dense({0} + 1))\n"  # no two texts are alike
    uri = editor.open(tmp_path / "a.py", FAULTY + line.format(0))
    resident = []
    for number in range(1_250):
        editor.replace(uri, line.format(number), line.format(number + 1))
        assert editor.hints(uri)
        resident.append(psutil.Process(editor.process.pid).memory_info().rss)
    assert editor.quit() == (0, "")
    assert len(editor.published) >= 1_250
    assert max(resident[250:]) - max(resident[:250]) < 2 * 2**20


def test_the_server_ends_with_its_input_and_imports_no_keras():
    command = [KERLINT[0], "-X", "importtime", *KERLINT[1:], "server"]
    done = subprocess.run(command, input="", capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, done.stdout) == (1, "")
    assert "pygls" in imported and imported.isdisjoint({"keras", "tensorflow", "IPython"})
