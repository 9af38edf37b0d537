import ast
import json
import sys
import warnings

import pytest

import kerlint
from kerlint.frontends.source.syntax import document as documents
from kerlint.frontends.source.syntax.document import document_from_text, parse_cell
from kerlint.frontends.source.syntax.notebook import raw_lines
from kerlint.frontends.source.syntax.prefilter import mentions_keras
from kerlint.workspace.text import decode
from tests.cli.samples import FAULTY, notebook

ACCENTED = FAULTY.replace("keras.layers", '"é" and keras.layers')


def only_cell(text):
    [cell] = document_from_text(notebook(text), "n.ipynb").cells
    return cell


def old_notebook(source):
    cells = [{"cell_type": "heading", "source": "Title"}, {"cell_type": "code", "input": source}]
    return json.dumps({"worksheets": [{"cells": cells}], "nbformat": 3}, indent=1)


@pytest.mark.parametrize(
    "saved",
    [
        ACCENTED.encode("utf-8-sig"),
        ACCENTED.encode("utf-16"),
        ACCENTED.encode("utf-16-be"),
        ACCENTED.encode("utf-32"),
        ACCENTED.encode("cp1252"),
        ACCENTED.replace("\n", "\r\n").encode(),
        ACCENTED.replace("\n", "\r").encode(),
        ACCENTED.replace(" ", "\xa0").encode(),
        ACCENTED.replace("model", "\u200bmodel").encode(),
        ACCENTED.replace("\n\n", "\n# coding: shift_jis\n").replace("é", "表").encode("shift_jis"),
        ACCENTED.replace("\n\n", "\n# coding: latin-1\n").encode(),
        ACCENTED.replace("\n\n", "\n# coding: no-such\n").encode("cp1252"),
        ACCENTED.replace("\n\n", "\n!pip install it's\n").encode(),
    ],
    ids=range(13),
)
def test_a_script_gives_the_same_findings_however_it_was_saved(project, saved):
    expected = project.write({"a.py": ACCENTED}).report()
    assert len(expected["findings"]) == 1
    assert project.write({"a.py": saved}).report() == expected


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("shift_jis", "モデルの結果"),
        ("big5", "訓練模型"),
        ("gbk", "训练模型的结果"),
        ("cp949", "모델 훈련 결과"),
        ("cp1251", "Обучение модели"),
        ("cp1252", "Änderung der Größe"),
        ("cp1252", "it\u2019s \u201cdone\u201d"),
    ],
    ids=ascii,
)
def test_a_code_page_with_no_coding_line_leaves_the_code_intact(project, encoding, words):
    text = f'name = "{words}"\n{FAULTY}'
    expected = project.write({"a.py": text}).report()
    assert expected["findings"]
    assert project.write({"a.py": text.encode(encoding)}).report() == expected


@pytest.mark.parametrize(
    "text", ["x = '\u200b'\xa0", "모델 = 1  # ━━━ \x1b[0m", "# coding: latin-1\né"]
)
def test_sound_utf_8_is_read_as_that(text):
    assert decode(text.encode()) == text


def test_one_bad_byte_does_not_spoil_the_code():
    assert decode("# 모델 훈련 결과".encode() + b"\xff\n" + FAULTY.encode()).endswith(FAULTY)


@pytest.mark.parametrize(
    "text",
    [
        notebook(FAULTY),
        notebook(FAULTY.replace("\n", "\r\n")),
        old_notebook(FAULTY),
        old_notebook(FAULTY.splitlines(True)),
    ],
    ids=["4", "crlf", "3-string", "3-list"],
)
def test_notebooks_of_each_layout(project, text):
    [finding] = kerlint.check_source(text, "n.ipynb")
    assert (finding.cell, finding.line) == (2, 5)
    assert "softmax" in text.split("\n")[raw_lines(text)[2][4] - 1]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("!pip install 'a\n%cd (\nx = 1", "pass\npass\nx = 1"),
        ("if a:\n    !ls \\\n  -l\nx = 1", "if a:\n    pass\nx = 1"),
        ("a, b = !ls\nc = %env X", "a, b = _ipython_result\nc = _ipython_result"),
        ("%time m = f(1,\n 2)\ny = %time g()", "pass; m = f(1, 2)\ny = g()"),
        ("%timeit -n 1 -r1 f()\n%time for a in b: c", "pass; f()\npass"),
        ("\n%%time\n  x = 1", "x = 1"),
        ("#@title T\n%%bash\nx = (", ""),
        ("Dense?\n??Dense\nnp.*load*?", "pass\npass\npass"),
        ("pip install keras\ncd /content/My Drive\ncd ..", "pass\npass\npass"),
        ("  # note\n  x = 1\n  if x:\n    y = 2", "x = 1\nif x: y = 2"),
        (">>> f(1,\n...   2)", "f(1, 2)"),
        ("await f()", "await f()"),
        # Python that looks like IPython.
        ("x = (a\n%b\n!= c)\n!ls", "x = a % b != c\npass"),
        ("x = a \\\n%b", "x = a % b"),
        ("s = '''\n!ls\n%a'''", "s = '\\n!ls\\n%a'"),
        ("run if a else b\nls -a\ncd = 1", "run if a else b\nls - a\ncd = 1"),
        ("s = '\xa0\u200b'", "s = '\\xa0\\u200b'"),
    ],
)
def test_ipython_syntax(written, meant):
    cell = only_cell(written)
    assert cell.code.count("\n") == written.count("\n")
    assert ast.dump(parse_cell(cell, "n.ipynb")) == ast.dump(ast.parse(meant))


@pytest.mark.parametrize("line", ["%time  f()", "x = %time f()", "    f()", ">>> f()"])
def test_code_keeps_its_place(line):
    tree = parse_cell(only_cell(f"# first\n{line}"), "n.ipynb")
    [call] = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    assert (call.lineno, call.col_offset) == (2, line.index("f()"))


def newer(minor, code):
    mark = pytest.mark.skipif(sys.version_info >= (3, minor), reason="this Python parses it")
    return pytest.param(code, f"syntax of Python 3.{minor}", marks=mark)


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("print 'a'", "this is Python 2"),
        ("raise ValueError, 'a'", "this is Python 2"),
        ("x = 10L", "this is Python 2"),
        ("x = (", "syntax error: '(' was never closed"),
        ("<<<<<<< HEAD", "merge conflict"),
        ("x = 1\0", "null bytes"),
        ("x = '\ud800'", "cannot be parsed"),
        ("x = " + "(" * 1000, "nested too deeply"),
        ("x = " + "-" * 100_000 + "1", "nested too deeply"),
        ("x = a" + ".b()" * 50_000, "too long"),
        newer(12, "type Shape = tuple"),
        newer(12, "def f[T](x: T): pass"),
        newer(12, 'f"{d["a"]}"'),
        newer(14, 't"{a}"'),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_what_does_not_parse_has_a_named_cause(code, cause):
    assert cause in parse_cell(only_cell(code), "n.ipynb").reason


def test_parsing_warns_of_nothing():
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert isinstance(parse_cell(only_cell(r"x = '\d' if 1else 2"), "n.ipynb"), ast.Module)
    assert caught == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "empty"),
        (notebook(FAULTY)[:300], "cut short"),
        (notebook(FAULTY).replace(' "cells"', '<<<<<<< HEAD\n "cells"'), "merge conflict"),
        ("<!DOCTYPE html>", "a web page"),
        ("version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (notebook(*["1"] * 10_000), "the limit of 10,000 cells"),
        ("[1]", "no list of cells"),
        ('{"cells": [{"cell_type": "code", "source": [1]}]}', "cell is damaged"),
        ("[" * 200_000, "nested too deeply"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_damaged_notebook_has_a_named_cause(project, text, cause):
    [finding] = kerlint.check_source(text, "n.ipynb")
    assert finding.code == "KL001" and cause in finding.message


def test_a_notebook_in_another_language_is_left_alone(project):
    text = notebook("library(keras)\nm <- a %>% b", kernelspec={"language": "R"})
    assert kerlint.check_source(text, "n.ipynb") == []


@pytest.mark.parametrize("limit", ["MAX_SCRIPT_BYTES", "MAX_TOKENS"])
def test_limits(project, monkeypatch, limit):
    monkeypatch.setattr(documents, limit, 20)
    project.write({"a.py": FAULTY, "n.ipynb": notebook(FAULTY), "other.py": "x = 1\n" * 50})
    findings = project.report()["findings"]
    assert [each["path"] for each in findings if "limit" in each["message"]] == ["a.py", "n.ipynb"]


@pytest.mark.parametrize(
    "code",
    [
        "import tf_keras",
        "model.add(Conv2D (3, 3))",
        "x = Dense(1)(x)",
        "x = Input(shape=(3,))",
        "model.fit(batches(), steps_per_epoch=10)",
        "model.fit(**{'epochs': 1})",
        "model.compile(loss='mse')",
        "data = tf.data.Dataset.range(3)",
        "base = ResNet50()",
        "x = cnn.LSTM(3)",
        'quotes = \'"""\'\nx = Dense(1)(x)',
    ],
)
def test_traces_of_keras(code):
    assert mentions_keras(code)


@pytest.mark.parametrize(
    "code",
    [
        "class User(models.Model): pass",
        "re.compile('a')",
        "tree.fit(x, y)",
        "nn.LSTM(3, 4)",
        "def Concatenate(parameters): pass",
        'def area(point):\n    """Of a Point2D(1, 2)."""',
        "utf.decode(max_epochs=3)",
    ],
)
def test_no_trace_of_keras(code):
    assert not mentions_keras(code)
