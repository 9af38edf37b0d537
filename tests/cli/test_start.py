"""What keeps the start short must change nothing else."""

import dataclasses
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from kerlint.catalogue import load_catalogue
from kerlint.frontends.source import read_source
from kerlint.frontends.source.syntax.document import document_from_text
from kerlint.model import records
from kerlint.model.target import Target
from kerlint.rules import run_rules
from kerlint.rules.context import Machine

ROOT = Path(__file__).parents[2]
MODEL = """\
import keras
model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1)])
model.compile("adam", "mse")
"""


def test_the_indexes_are_current():
    for path, text in runpy.run_path(str(ROOT / "scripts" / "generate_indexes.py"))["indexes"]():
        assert path.read_text() == text, "run: python scripts/generate_indexes.py"


def test_a_rule_that_is_not_loaded_would_have_found_nothing():
    rules = [rule for rule in load_catalogue().values() if rule.needs]
    always = [dataclasses.replace(rule, needs=()) for rule in rules]
    texts = [rule.bad for rule in load_catalogue().values()]
    texts += [path.read_text() for path in sorted(ROOT.glob("tests/rules/cases/*/bug.py"))]
    for text in texts:
        facts = read_source(document_from_text(text, "train.py"), Target())
        found = [run_rules(facts, each, Target(), Machine()) for each in (rules, always)]
        assert found[0] == found[1]


@pytest.mark.parametrize(
    ("program", "loaded", "left"),
    [
        ("print(1)\n", [], ["astroid", "kerlint.rules", "kerlint.model.facts"]),
        (
            MODEL,
            ["kerlint.layers.families.core"],
            ["kerlint.layers.families.attention", "kerlint.rules.api.cannot_be_loaded"],
        ),
    ],
)
def test_only_what_a_program_needs_is_loaded(project, program, loaded, left):
    project.write({"a.py": program})
    script = "import sys, kerlint.cli; kerlint.cli.main([]); print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert modules.issuperset(loaded)
    assert modules.isdisjoint([*left, "yaml", "networkx", "numpy", "pandas", "rich"])


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize("eq", [False, True])
def test_records_behave_as_dataclasses(frozen, eq):
    def attempt(action):
        try:
            return action()
        except (TypeError, dataclasses.FrozenInstanceError) as error:
            return type(error)

    def behaviour(decorator):
        @decorator(frozen=frozen, eq=eq)
        class Base:
            size: int
            note: str = dataclasses.field(default="", compare=False, repr=False)

        @decorator(frozen=frozen, eq=eq)
        class Child(Base):
            parts: tuple = dataclasses.field(default_factory=tuple)

            def __post_init__(self):
                object.__setattr__(self, "twice", self.size * 2)

        one = Child(1, "a")
        actions = [
            lambda: (repr(one), vars(one), repr(dataclasses.replace(one, size=3))),
            lambda: (one == Child(1, "b"), one == Child(2), one == Base(1), Base(1) == Base(1)),
            lambda: len({one, Child(1), Base(1)}),
            lambda: Child(),
            lambda: setattr(Base(1), "size", 2),
        ]
        return list(map(attempt, actions))

    assert behaviour(records.dataclass) == behaviour(dataclasses.dataclass)
