"""Every entry of the catalogue has a module, and examples that are what they claim to be."""

from importlib import import_module
from pkgutil import iter_modules

import pytest

from kerlint.catalogue import load_catalogue
from kerlint.rules import FAMILIES, module_name
from tests.support import lint

RULES = list(load_catalogue().values())
# These two are about the text of a file, which the runner reads.
RUNNERS_OWN = ("KL001", "KL002")
# This needs a trial step, so tests/built/test_trial.py checks its examples.
NEED_A_STEP = ("KL609",)
every_rule = pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.code)
rules_on_facts = pytest.mark.parametrize(
    "rule",
    [rule for rule in RULES if rule.code not in RUNNERS_OWN + NEED_A_STEP],
    ids=lambda rule: rule.code,
)


@pytest.fixture(autouse=True)
def _beside_class_folders(tmp_path, monkeypatch):
    """The examples of KL706 read them."""
    for folder in ("train/cat", "train/dog", "val/cat", "val/dog"):
        (tmp_path / "pets" / folder).mkdir(parents=True)
        (tmp_path / "pets" / folder / "0.png").touch()
    monkeypatch.chdir(tmp_path)


def test_codes_are_in_order_and_names_are_unique():
    codes = [rule.code for rule in RULES]
    assert codes == sorted(codes)
    assert len({rule.name for rule in RULES}) == len(RULES)


def test_each_module_with_a_check_is_in_the_catalogue():
    packages = [import_module(f"kerlint.rules.{family}") for family in FAMILIES]
    names = [f"{p.__name__}.{m.name}" for p in packages for m in iter_modules(p.__path__)]
    with_check = {name for name in names if hasattr(import_module(name), "check")}
    assert with_check == {module_name(rule.code, rule.name) for rule in RULES}


@every_rule
def test_entry_is_complete(rule):
    assert rule.summary and "\n" not in rule.summary
    assert len(rule.explanation) > len(rule.summary)
    assert rule.bad and rule.good and rule.bad != rule.good


@rules_on_facts
def test_bad_example_is_reported(rule):
    findings = lint(rule.bad, select=rule.code)
    assert findings
    assert all(finding.line and "\n" not in finding.message for finding in findings)


@rules_on_facts
def test_good_example_is_clean(rule):
    assert lint(rule.good, select=rule.code) + lint(rule.good) == []
