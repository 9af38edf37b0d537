"""The one way in which tests lint source text."""

import re
from textwrap import dedent

from kerlint.catalogue import load_catalogue
from kerlint.frontends.source import read_source
from kerlint.frontends.source.libraries import registry
from kerlint.frontends.source.syntax.document import document_from_text
from kerlint.model.target import Target
from kerlint.rules import run_rules
from kerlint.rules.context import Machine

MARK = re.compile(r"# expect: ([\w, ]+)")


def facts_of(source, keras=3):
    target = keras if isinstance(keras, Target) else Target(keras)
    return read_source(document_from_text(dedent(source), "program.py"), target)


def lint(source, select=None, keras=3):
    """The findings of the default rules, or of those whose codes start with `select`."""
    target = keras if isinstance(keras, Target) else Target(keras)
    rules = [
        rule
        for rule in load_catalogue().values()
        if (rule.code.startswith(select) if select else rule.level != "advice")
    ]
    return run_rules(facts_of(source, target), rules, target, Machine())


def marks_in(source):
    """The line and the code of each `# expect: KL101`, in order."""
    return sorted(
        (number, code)
        for number, line in enumerate(source.split("\n"), 1)
        for mark in MARK.findall(line)
        for code in mark.replace(",", " ").split()
    )


def check(source, select=None, keras=3):
    """Assert that the findings are exactly those that are marked, and return them."""
    findings = lint(source, select, keras)
    found = sorted((finding.line, finding.code) for finding in findings)
    assert found == marks_in(source), [(f.line, f.code, f.message) for f in findings]
    return findings


def modelled_functions():
    """Every library function that has a model, by its name."""
    for homes in registry.HOMES.values():
        for home in homes.split():
            registry.load(home)
    return registry._MODELS


def models_data(function):
    """Whether a library's model is one of those for arrays, tables and sources of batches."""
    parts = getattr(function, "func", function).__module__.split(".")
    return not {"arrays", "numpy", "pandas", "sklearn", "tfdata", "data"}.isdisjoint(parts)
