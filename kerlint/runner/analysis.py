"""The two steps for one program: a path to facts, and facts to findings."""

import os
from collections.abc import Iterable

from kerlint.frontends.source.document import read_document
from kerlint.model.errors import KerlintError
from kerlint.model.facts import Facts
from kerlint.model.finding import Finding
from kerlint.model.target import Target
from kerlint.runner.pins import target_for
from kerlint.runner.settings import Settings


def facts_for(path: str, settings: Settings) -> Facts:
    """Of a script, a notebook or a saved model. Raises `KerlintError` if it cannot be opened."""
    from kerlint.frontends.source import read_source

    try:
        document = read_document(os.path.relpath(path))
    except OSError as error:
        raise KerlintError(f"{path}: {error.strerror}") from error
    return read_source(document, target_for(path, settings))


def findings_for(facts: Facts, settings: Settings, target: Target) -> list[Finding]:
    """Of the selected rules, less those that comments or per-file ignores silence, in order."""
    from kerlint.rules import run_rules
    from kerlint.rules.context import Machine
    from kerlint.runner.selection import selected_rules

    machine = Machine(
        settings.device_memory or Machine.device_memory, settings.host_memory or Machine.host_memory
    )
    return in_order(run_rules(facts, selected_rules(settings), target, machine))


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda f: (f.path or "", f.cell or 0, f.line or 0, f.column or 0))
