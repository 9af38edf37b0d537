"""Linting one file: the work that is shared out among processes."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import field, replace
from functools import cache
from typing import TYPE_CHECKING, TypeAlias

from kerlint.frontends.source.syntax.document import read_document
from kerlint.model.errors import KerlintError
from kerlint.model.finding import Finding
from kerlint.model.lazy import lazy
from kerlint.model.records import dataclass
from kerlint.model.span import Span
from kerlint.runner.analysis import all_occurrences, facts_for, is_saved_model
from kerlint.runner.garbage import Collector
from kerlint.runner.pins import Pins
from kerlint.runner.relevance import Relevance
from kerlint.runner.settings import Settings
from kerlint.workspace.imports import Resolver
from kerlint.workspace.stamps import Dependency

if TYPE_CHECKING:
    from kerlint.fixing.editor import Editor
    from kerlint.frontends.source.syntax.document import Document
    from kerlint.frontends.source.syntax.trees import Trees
    from kerlint.model.changes import Occurrence
    from kerlint.model.facts import Facts

Place: TypeAlias = tuple[str | None, int | None, int | None, int | None]  # path, cell, line, column

_COLLECTOR = Collector()
_EDITORS_KEPT = 8  # of imported modules, whose findings many files may share


@dataclass(frozen=True)
class FileResult:
    """Before suppression. Findings and models may lie in the files that this one imports."""

    path: str
    occurrences: list[list[Occurrence]] = field(default_factory=list)  # a list a finding
    followed: dict[Place, bool] = field(default_factory=dict)  # by where each model is made
    reached: set[Place] = field(default_factory=set)  # the models that its own lines lead to
    gaps: set[tuple[Place, Place]] = field(default_factory=set)  # a model, and where it was lost
    cut_short: set[Place] = field(default_factory=set)  # the models that a limit stopped at
    fits: dict[Place, bool] = field(default_factory=dict)  # whether the data of each is known
    dependencies: set[Dependency] = field(default_factory=set)
    stamps: dict[Dependency, str] = field(default_factory=dict)  # of those, for the cache
    error: str | None = None

    @property
    def findings(self) -> list[Finding]:
        return [each.finding for group in self.occurrences for each in group]


class Linter:
    """What the files of one run share, in one process."""

    def __init__(self, settings: Settings, texts: Mapping[str, str]) -> None:
        self.settings, self.texts = settings, texts
        self.workspace = settings.workspace(texts)
        self.resolver = Resolver(self.workspace)
        self.relevance, self.pins = Relevance(self.resolver), Pins(self.workspace, settings)
        self.editor_of = self.workspace.cached(self._editor_of, _EDITORS_KEPT)

    @lazy
    def trees(self) -> Trees:
        from kerlint.frontends.source.syntax.trees import Trees

        return Trees(self.resolver)

    def _editor_of(self, module: str) -> Editor:
        from kerlint.fixing.editor import Editor

        return Editor(read_document(module, self.workspace))


_linter: Linter | None = None


def lint_file(
    path: str, settings: Settings, texts: Mapping[str, str], stamped: bool = False
) -> FileResult:
    global _linter
    if _linter is None or _linter.settings is not settings or _linter.texts is not texts:
        _linter = Linter(settings, texts)
        _linter.workspace.stamps = {} if stamped else None
    try:
        with _COLLECTOR.afterwards(), _linter.workspace.recording() as dependencies:
            result = _lint(path, _linter)
        taken = _linter.workspace.stamps
        stamps = {each: taken[each] for each in dependencies} if taken else {}
        return replace(result, dependencies=dependencies, stamps=stamps)
    except MemoryError:
        return FileResult(path, error=f"{path}: there is not enough memory to check it")
    except Exception as error:
        from kerlint.runner.faults import describe_fault

        return FileResult(path, error=f"{path}: {describe_fault(error)}")


def lost_file(path: str, ending: str) -> FileResult:
    return FileResult(path, error=f"{path}: the worker process that checked it died ({ending})")


def _lint(path: str, linter: Linter) -> FileResult:
    settings, workspace = linter.settings, linter.workspace
    document: Document | None = None
    try:
        if is_saved_model(path) and os.path.abspath(path) not in workspace.buffers:
            facts = facts_for(workspace.opened_elsewhere(path), settings)
        else:
            document = read_document(path, workspace)
    except OSError as error:
        facts = _unreadable(path, f"the file cannot be read: {error.strerror}")
    except KerlintError as error:
        facts = _unreadable(path, str(error).removeprefix(f"{path}: "))
    if document:
        return lint_document(document, linter)[0]
    return _result(path, facts, all_occurrences(facts, settings, linter.pins.target_for(path)))


def lint_document(document: Document, linter: Linter) -> tuple[FileResult, Facts | None]:
    """With the facts behind the result, unless the document has nothing to do with Keras."""
    if not linter.relevance.holds_for(document):
        return FileResult(document.path), None

    from kerlint.frontends.source import read_source

    target = linter.pins.target_for(document.path, document)
    facts = read_source(document, target, trees=linter.trees)
    groups = all_occurrences(facts, linter.settings, target)
    return _result(document.path, facts, _with_fixes(groups, document, linter)), facts


def _with_fixes(
    groups: list[list[Occurrence]], document: Document, linter: Linter
) -> list[list[Occurrence]]:
    """A remedy that renames a file has to wait until all the files of the run are known."""
    if not any(each.remedy for group in groups for each in group):
        return groups
    from kerlint.fixing.changes import fix_for
    from kerlint.fixing.editor import Editor

    @cache
    def editor(path: str) -> Editor:
        return Editor(document) if path == document.path else linter.editor_of(path)

    def fixed(occurrence: Occurrence) -> Occurrence:
        finding, remedy = occurrence.finding, occurrence.remedy
        if remedy is None or finding.path is None or remedy.renames_a_file:
            return occurrence
        fix = fix_for(remedy, editor(finding.path))
        return replace(occurrence, finding=replace(finding, fix=fix), remedy=None)

    return [list(map(fixed, group)) for group in groups]


def _unreadable(path: str, reason: str) -> Facts:
    from kerlint.model.events.structure import Unreadable
    from kerlint.model.facts import Facts

    span = Span(path) if is_saved_model(path) else Span(path, 1, 1)
    return Facts(events=(Unreadable(reason, span),))


def _result(path: str, facts: Facts, groups: list[list[Occurrence]]) -> FileResult:
    result = FileResult(path, groups)
    for span, followed in facts.followed_places().items():
        result.followed[place_of(span, path)] = followed
    for span in (*(graph.span for graph in facts.graphs), *(gap.span for gap in facts.abandoned)):
        if any(caller.path == path for caller in span.callers):
            result.reached.add(place_of(span, path))
    for model, gap in facts.gaps_by_model():
        result.gaps.add((place_of(model, path), place_of(gap.span, path)))
        if gap.by_limit:
            result.cut_short.add(place_of(model, path))
    for run in facts.runs:
        if run.method == "fit" and any(at.path == path for at in (run.span, *run.span.callers)):
            place = place_of(run.span, path)
            result.fits[place] = result.fits.get(place, False) or not run.data.unseen
    return result


def place_of(at: Span | Finding, path: str | None = None) -> Place:
    return at.path or path, at.cell, at.line, at.column
