"""The two steps for one program: a path to facts, and facts to findings."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from kerlint.frontends.source.syntax.document import read_document
from kerlint.frontends.source.syntax.sources import Sources
from kerlint.model.errors import KerlintError
from kerlint.model.finding import Finding
from kerlint.model.paths import relative
from kerlint.runner.discovery import SAVED_SUFFIXES
from kerlint.runner.settings import Settings

if TYPE_CHECKING:
    from kerlint.model.changes import Occurrence
    from kerlint.model.facts import Facts
    from kerlint.model.target import Target


def is_saved_model(path: str) -> bool:
    return path.lower().endswith(SAVED_SUFFIXES)


def facts_for(path: str, settings: Settings) -> Facts:
    """Of a script, a notebook or a saved model. Raises `KerlintError` if it cannot be opened."""
    if is_saved_model(path):
        from kerlint.frontends.saved import read_saved

        return read_saved(relative(path))

    from kerlint.frontends.source import read_source
    from kerlint.runner.pins import target_for

    try:
        document = read_document(relative(path))
    except OSError as error:
        raise KerlintError(f"{path}: {error.strerror}") from error
    target = target_for(path, settings, document)
    return read_source(document, target, workspace=settings.workspace())


def findings_for(facts: Facts, settings: Settings, target: Target) -> list[Finding]:
    """Of the selected rules, less those that comments or per-file ignores silence, in order."""
    from kerlint.rules import as_one
    from kerlint.runner.suppression import Silencer

    silencer = Silencer(settings, Sources())
    heard = (
        [each.finding for each in group if not silencer.silences(each.finding.code, each.finding)]
        for group in all_occurrences(facts, settings, target)
    )
    return in_order(map(as_one, filter(None, heard)))


def all_occurrences(facts: Facts, settings: Settings, target: Target) -> list[list[Occurrence]]:
    from kerlint.rules import find_occurrences
    from kerlint.rules.context import Machine
    from kerlint.runner.selection import selected_rules

    usual = Machine()
    machine = Machine(
        settings.device_memory or usual.device_memory, settings.host_memory or usual.host_memory
    )
    return find_occurrences(facts, selected_rules(settings), target, machine)


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    def position(at: Finding) -> tuple[str, int, int, int, str, str]:
        return at.path or "", at.cell or 0, at.line or 0, at.column or 0, at.code, at.message

    return sorted(findings, key=position)
