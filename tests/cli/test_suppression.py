import pytest

import kerlint
from tests.cli.samples import BUILDER, CALLER, CLEAN, FAULTY, HEAVY, notebook


def commented(comment, line=5, source=FAULTY):
    lines = source.split("\n")
    lines[line - 1] += f"  {comment}"
    return "\n".join(lines)


def codes(source, **settings):
    return [finding.code for finding in kerlint.check_source(source, **settings)]


@pytest.mark.parametrize(
    "comment",
    [
        "# noqa",
        "#NOQA",
        "# noqa KL999",
        "# noqa: we know",
        "# noqa:KL101",
        "# noqa: E501, KL1 - we know",
        "# noqa: softmax-one-unit",
        "# type: ignore  # noqa: KL101",
        "# kerlint: ignore",
        "# kerlint: ignore[KL401, softmax-one-unit] we know",
    ],
)
def test_comments_that_silence(project, comment):
    assert codes(commented(comment)) == []


@pytest.mark.parametrize(
    "comment",
    [
        "# noqa: E501",
        "# noqa: KL102",
        "# noqa: unused-layer",
        "# kerlint: ignore[KL2]",
        "# kerlint: ignore[no-such-rule]",
        "# kerlint: ignored",
        "# flake8: noqa",
        'keras.layers.Identity(name="# noqa"),',
    ],
)
def test_comments_that_do_not(project, comment):
    assert codes(commented(comment)) == ["KL101"]


def test_any_line_of_the_statement_and_no_other(project):
    silenced = [line for line in range(1, 8) if not codes(commented("# noqa", line))]
    assert silenced == [3, 4, 5, 6]
    assert codes("if True:  # noqa\n" + FAULTY.replace("\n", "\n  ").join(["  ", ""])) == ["KL101"]


@pytest.mark.parametrize(
    ("comment", "left"),
    [
        ("# flake8: noqa", []),
        ("# kerlint: noqa: KL101", []),
        ("# kerlint: ignore-file", []),
        ("# kerlint: ignore-file[softmax-one-unit]", []),
        ("# flake8: noqa: E501", ["KL101"]),
        ("# kerlint: ignore-file[KL4]", ["KL101"]),
    ],
)
def test_a_whole_file(project, comment, left):
    assert codes(f"{comment}\n{FAULTY}") == left
    assert codes(notebook(comment, FAULTY), filename="n.ipynb") == left


def test_a_comment_keeps_to_its_cell(project):
    text = notebook(commented("# noqa"), FAULTY)
    assert [each.cell for each in kerlint.check_source(text, "n.ipynb")] == [3]


def test_a_syntax_error_can_be_silenced(project):
    assert codes("import keras\nprint 'x'  # noqa: KL001\n") == []


def test_per_file_ignores_unite(project):
    project.write({"old/a.py": FAULTY + HEAVY, "b.py": FAULTY, "c.py": FAULTY})
    option = "old:KL4 a.py,b.py: KL2, softmax-one-unit"
    assert project.found("--per-file-ignores", option) == [("c.py", 5, "KL101")]


def test_a_finding_in_an_import_is_silenced_there_or_at_the_call(project):
    project.write({"builder.py": commented("# noqa: KL101", 4, BUILDER), "train.py": CALLER})
    assert project.found("train.py") == project.found("--extend-select", "KL002") == []
    project.write({"builder.py": BUILDER, "train.py": commented("# noqa: KL101", 3, CALLER)})
    assert project.found("--extend-select", "KL002") == []
    project.write({"other.py": CALLER})
    assert project.found() == [("builder.py", 4, "KL101")]
    assert project.found("--per-file-ignores", "builder.py:KL101") == []


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (commented("# noqa: KL101", source=CLEAN), "for KL101;"),
        (commented("# noqa: KL101, KL301"), "for KL301;"),
        (commented("# kerlint: ignore", source=CLEAN), "no rule finds anything here"),
        ("# kerlint: ignore-file[KL3]\n", "in this file for KL3"),
        ("x = 1  # kerlint: ignore[unused-layr]\n", "did you mean 'unused-layer'"),
        (commented("# noqa: KL101"), None),
        ("x = 1  # noqa\ny = 2  # noqa: E501\n", None),
        ("x = 1  # noqa: KL407\n", None),
        ("x = 1  # noqa: KL101, KL002\n", None),
        ("import keras  # noqa: KL101\nprint 'x'  # noqa: KL001\n", None),
    ],
)
def test_unused_suppressions(project, source, message):
    findings = kerlint.check_source(source, extend_select="KL002")
    assert [each.code for each in findings] == (["KL002"] if message else [])
    assert all(message in each.message for each in findings)
    assert codes(source) == []


@pytest.mark.parametrize(
    ("comment", "left"),
    [
        ("# noqa", ["KL001"]),
        ("# kerlint: ignore", ["KL001"]),
        ("# noqa: KL001", []),
        ("# kerlint: ignore-file", []),
    ],
)
def test_a_statement_that_does_not_parse_is_silenced_only_on_purpose(project, comment, left):
    assert codes(f"import keras\nmodel = keras.Sequential([\nimport os  {comment}\n") == left
    assert codes(f"import keras\nmodel = = 3  {comment}\n") == left
