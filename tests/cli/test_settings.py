import re
from dataclasses import fields

import pytest

from kerlint.model.errors import KerlintError
from kerlint.model.sizes import parse_device_memory
from kerlint.runner.selection import project_catalogue, selected_rules
from kerlint.runner.settings import Settings, load_settings
from tests.cli.samples import FAULTY, HEAVY, ROOT

BOMB = "a0: &a0 {x: 1}\n" + "".join(
    f"a{n}: &a{n} {{<<: [{', '.join([f'*a{n - 1}'] * 9)}]}}\n" for n in range(1, 12)
)


@pytest.mark.parametrize(
    ("given", "on", "off"),
    [
        ({}, "KL001 KL101 KL401", "KL002 KL407"),
        ({"select": "KL4"}, "KL401 KL407", "KL101"),
        ({"select": "softmax-one-unit, kl401"}, "KL101 KL401", "KL102"),
        ({"select": "ALL"}, "KL003 KL605", ""),
        ({"ignore": ["KL1"]}, "KL401", "KL101 KL003"),
        ({"extend_select": "KL003"}, "KL003 KL101", "KL002"),
        ({"select": "KL101", "ignore": "KL1"}, "KL101", "KL102"),
        ({"select": "KL1", "extend_ignore": "KL101"}, "KL102", "KL101"),
        ({"select": "KL101", "ignore": "softmax-one-unit"}, "", "KL101"),
    ],
)
def test_selection_is_flake8s(project, given, on, off):
    codes = {rule.code for rule in selected_rules(load_settings(given))}
    assert codes >= set(on.split()) and codes.isdisjoint(off.split())


def test_the_page_of_settings_has_every_setting_and_its_examples_work(project):
    page = (ROOT / "docs" / "settings.md").read_text(encoding="utf-8")
    names = {field.name.replace("_", "-") for field in fields(Settings)} - {
        "root",
        "folders",
        "disable-noqa",
    }
    assert [name for name in names if f"`{name}`" not in page] == []
    examples = dict(re.findall(r"(?s)```(toml|yaml)\n(.*?)```", page))
    project.write({"pyproject.toml": examples["toml"], "r.yaml": examples["yaml"], "a.py": HEAVY})
    assert project.found("--rules", "r.yaml") == [] != project.found()


def test_options_replace_settings_and_extend_options_add(project):
    table = '[tool.kerlint]\nignore = ["KL101"]\nextend-ignore = ["KL401"]\n'
    project.write({"pyproject.toml": table, "a.py": FAULTY, "b.py": HEAVY})
    assert project.found() == []
    assert project.found("--ignore", "KL6", "--extend-ignore", "KL5") == [("a.py", 5, "KL101")]


def test_settings_hold_from_any_working_directory(project, monkeypatch):
    table = '[tool.kerlint.per-file-ignores]\n"src/old/*" = ["KL101"]\n'
    project.write({"pyproject.toml": table, "src/old/a.py": FAULTY, "src/b.py": FAULTY})
    monkeypatch.chdir("src")
    assert project.found() == [("b.py", 5, "KL101")]
    monkeypatch.chdir(project.root.parent)
    assert project.found("project") == [("project/src/b.py", 5, "KL101")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_settings_and_rules_files_as_people_save_them(project, encoding):
    table = '# café\r\n[tool.kerlint]\r\nrules\xa0= "r.yaml"\r\n'
    rules = "# café\r\nrules:\r\n\t- code:\xa0KL101\r\n\t\tlevel: warning\r\n"
    project.write({"pyproject.toml": table.encode(encoding), "r.yaml": rules.encode(encoding)})
    assert project.write({"a.py": FAULTY}).report()["findings"][0]["severity"] == "warning"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("selct = []", "unknown setting 'selct'; did you mean 'select'?"),
        ("select = ['KL199']", "unknown rule 'KL199'; did you mean 'KL201'?"),
        ("ignore = ['unused-layers']", "did you mean 'unused-layer'?"),
        ("per-file-ignores = {'a.py' = ['KL9']}", "unknown rule 'KL9'"),
        ("per-file-ignores = 'a.py'", "is not like"),
        ("format = 'jsno'", "did you mean 'json'?"),
        ("fail-on = 'warn'", "did you mean 'warning'?"),
        ("select = 5", "not a string or a list of strings"),
        ("jobs = 0", "jobs: 0 is not a whole number above 0"),
        ("jobs = true", "jobs: True"),
        ("quiet = 'yes'", "neither true nor false"),
        ("keras-version = 2.10", "in quotes"),
        ("device-memory = 16", "needs a unit"),
        ("device-memory = 'A100-48GB'", "did you mean A100-"),
        ("rules = 'gone.yaml'", "gone.yaml: No such file"),
        ("select = [", "pyproject.toml: not valid TOML"),
        ("select = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_settings_are_refused_even_with_nothing_to_lint(project, line, message):
    assert message in project.write({"pyproject.toml": f"[tool.kerlint]\n{line}\n"}).refusal()


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("16GiB", 16 * 2**30),
        ("16 gb", 16 * 10**9),
        ("1.5G", 3 * 2**29),
        ("4096", 4096),
    ],
)
def test_sizes(text, size):
    assert parse_device_memory(text) == size


@pytest.mark.parametrize(
    ("name", "gibibytes"),
    [
        ("Tesla T4", 13.6),
        ("NVIDIA L4", 20.6),
        ("Tesla P100-PCIE-16GB", 15.1),
        ("Tesla V100-SXM2-32GB", 30.6),
        ("A100", 38.1),
        ("NVIDIA A100-SXM4-80GB", 78.1),
        ("NVIDIA A100 80GB PCIe", 78.1),
        ("NVIDIA H100 80GB HBM3", 77.5),
        ("B200", 176.9),
        ("rtx4090", 22.1),
        ("NVIDIA GeForce RTX 3060 12GB", 10.1),
    ],
)
def test_a_gpu_stands_for_what_a_program_can_use(name, gibibytes):
    assert round(parse_device_memory(name) / 2**30, 1) == gibibytes


@pytest.mark.parametrize("text", ["", "0GiB", "-1GB", "1e9", "16 GiBs", "much"])
def test_bad_sizes(text):
    with pytest.raises(KerlintError):
        parse_device_memory(text)


def test_a_threshold_of_one_model_still_needs_a_loop(project):
    project.write({"r.yaml": "rules: [{code: KL408, thresholds: {models: 1}}]"})
    program = "model = Sequential([Dense(2, input_dim=3)])\nmodel.compile('sgd', 'mse')\n"
    assert project.write({"a.py": f"{program}model.fit(x, y)"}).found("--rules", "r.yaml") == []


def test_a_rules_file_changes_levels_and_thresholds(project):
    names = project_catalogue(load_settings({}))["KL401"].thresholds
    raised = ", ".join(f"{name}: 1e12" for name in names)
    rules = "rules:\n- {name: softmax-one-unit, level: advice}\n"
    rules += f"- code: KL401\n  thresholds: {{{raised}}}"
    project.write({"r.yaml": rules, "a.py": FAULTY, "b.py": HEAVY})
    assert len(project.found()) == 2
    assert project.found("--rules", "r.yaml") == []
    assert "KL101 softmax-one-unit (advice" in project.run("rule", "KL101", "--rules=r.yaml").out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rule: []", "did you mean 'rules'?"),
        ("- KL101", "expected 'rules:'"),
        ("rules: [{code: KL101, levle: error}]", "did you mean 'level'?"),
        ("rules: [{code: KL101, level: eror}]", "did you mean 'error'?"),
        ("rules: [{code: KL1}]", "unknown rule 'KL1'"),
        ("rules: [{level: error}]", "needs a code"),
        ("rules: [{code: KL101, thresholds: {x: 1}}]", "unknown threshold 'x'"),
        ("rules: [", "not valid YAML at line"),
        ("rules: !!python/name:os.name", "not valid YAML"),
        ("[" * 50 + "]" * 50, "nested deeper than the limit"),
        ("[" * 100_000, "nest"),
        (BOMB, "with its aliases, past the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_rules_files(project, text, message):
    line = project.write({"r.yaml": text}).refusal("--rules", "r.yaml")
    assert line.startswith("kerlint: r.yaml: ") and message in line
