"""What is found in a kernel's cells and in its calls of `fit`, each fault once."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from importlib import metadata
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from kerlint.frontends.source.syntax.document import Cell
from kerlint.ipython.history import Execution, History
from kerlint.ipython.relevance import Relevance
from kerlint.model.facts import Facts
from kerlint.model.finding import SEVERITIES, Finding, Related
from kerlint.model.span import Span
from kerlint.report.words import place
from kerlint.rules.api.first_step_fails import without_explained
from kerlint.runner.rechecking import Check, Rechecker
from kerlint.runner.settings import Settings
from kerlint.runner.suppression import UNUSED_SUPPRESSION, Silencer

if TYPE_CHECKING:
    from kerlint.frontends.built.fitting import Fit
    from kerlint.frontends.built.places import Places

_UNREADABLE = "KL001"  # IPython says so itself
# Stands for the cells that are yet to run, which may use whatever a variable holds.
_CELLS_TO_COME = Cell(sys.maxsize, "locals()")


class Session:
    """`folder` is where the kernel started, and so where its first cell looked for files."""

    def __init__(self, folder: str, load_settings: Callable[[], Settings]) -> None:
        self.history = History()
        # Jupyter Server says which notebook the kernel was started for.
        name = os.path.basename(os.environ.get("JPY_SESSION_NAME", ""))
        self.path = os.path.join(folder, name if name.endswith(".ipynb") else "session.ipynb")
        self._load_settings = load_settings
        self._rechecker = Rechecker(self._settings)
        self._circumstances: object = None
        self._relevance = Relevance()
        self._running: Execution | None = None
        self._checked: Check | None = None  # with the running cell
        self._shown: dict[object, Execution] = {}  # under which each finding stands
        self._shown_live: WeakKeyDictionary[Any, dict[object, Execution]] = WeakKeyDictionary()

    def reconfigure(self, load_settings: Callable[[], Settings]) -> None:
        self._load_settings, self._circumstances = load_settings, None

    def catch_up(
        self, earlier: Iterable[tuple[Execution, bool]], loading: Execution
    ) -> list[Finding]:
        """For the cells before the one that loads the extension, each with whether it failed."""
        for execution, has_failed in earlier:
            self._relevance.holds_for(execution)
            if has_failed:
                self.history.add_failed(execution, None)
            else:
                self.history.add(execution)
        self._relevance.holds_for(loading)
        return self._new_findings(loading)[0]

    def check_cell(self, execution: Execution) -> tuple[list[Finding], list[Finding]]:
        """The findings to show under it, and those of them that `fail-on` stops it for."""
        self._running, self._checked = execution, None
        return self._new_findings(execution) if self._relevance.holds_for(execution) else ([], [])

    def _new_findings(self, execution: Execution) -> tuple[list[Finding], list[Finding]]:
        self._running = execution
        check = self._checked = self._check(execution)
        kept = [*self.history.executions, execution]
        latest = {each.identity: each.cell.number for each in kept}
        current = set(latest.values())

        def is_new(finding: Finding) -> bool:
            # An earlier run of a cell has left its mark on the kernel, but its text is gone.
            at = next((at for at in _places(finding) if at.path == self.path), None)
            is_current = at is not None and at.cell in current
            return is_current and not _is_on_screen(self._shown.get(_key(finding)), execution)

        codes = _UNREADABLE, UNUSED_SUPPRESSION
        findings = [each for each in check.findings(is_new) if each.code not in codes]
        grave = _stopping(findings, check.settings)
        if not grave:
            found = check.result.findings
            self._shown |= {_key(each): execution for each in found if is_new(each)}
        return findings, grave

    def check_fit(
        self, model: object, fit: Fit, places: Places, tries_a_step: bool
    ) -> tuple[list[Finding], list[Finding]]:
        """As `check_cell`, for a `fit` in the cell that was checked last."""
        from kerlint.live import check_fit

        execution = self._running
        assert execution is not None
        check = self._checked = self._checked or self._check(execution)
        settings = check.settings if tries_a_step else replace(check.settings, no_step=True)
        live, _ = check_fit(model, fit, settings, places)
        static = list(self._about_training(check, execution))
        unexplained = without_explained([*static, *live])
        silencer = Silencer(check.settings, check.sources)
        placed = (
            each if each.line else _at(each, fit.span)
            for each in live
            if each in unexplained and not any(twin.code == each.code for twin in static)
        )
        findings = [each for each in placed if not silencer.silences(each.code, each)]
        grave = _stopping([*check.findings(static.__contains__), *findings], check.settings)

        shown = self._shown_live.setdefault(model, {})
        # A loop makes the same mistake with each of its models, whose layers have other names.
        repeated = {each for each in findings if self._shown.get(_key(each)) is execution}
        new = [
            each
            for each in findings
            if each not in repeated
            and (grave or not _is_on_screen(shown.get((each.code, each.message)), execution))
        ]
        shown |= {(each.code, each.message): execution for each in (*new, *repeated)}
        self._shown |= dict.fromkeys(map(_key, new), execution)
        return new, grave

    def where(self, at: Finding | Related) -> str:
        """`In[3]:2` for a line of a cell."""
        if at.path != self.path:
            return place(at)
        executions = [*self.history.executions, *filter(None, [self._running])]
        count = next((each.count for each in executions if each.cell.number == at.cell), None)
        return f"In[{count}]:{at.line}" if count else "an earlier cell"

    def _check(self, execution: Execution) -> Check:
        if (circumstances := (os.getcwd(), _installed_keras())) != self._circumstances:
            self._rechecker, self._circumstances = Rechecker(self._settings), circumstances
        cell = execution.cell
        check = self._rechecker.check(self.history.document(self.path, cell, _CELLS_TO_COME), {})
        if _finishes_a_model(check.facts, cell):
            return self._rechecker.check(self.history.document(self.path, cell), {})
        return check

    def _settings(self) -> Settings:
        settings = self._load_settings()
        version = settings.keras_version or _installed_keras()
        return replace(settings, keras_version=version, baseline=None)

    def _about_training(self, check: Check, execution: Execution) -> Iterator[Finding]:
        """What the source shows, silenced or not, in this cell and in the models that it trains."""
        cell, spans = execution.cell, list[Span]()
        for run in check.facts.runs:
            if run.graph and _is_in(run.span, cell):
                spans += [run.span, run.graph.span, *([run.compile.span] if run.compile else ())]
                spans += [layer.span for layer in run.graph.layers]
                spans += [call.span for call in run.graph.calls]
        lines = {(at.path, at.cell, at.line) for at in spans}
        cells = {(self.path, at.cell) for at in (*spans, Span(cell=cell.number)) if at.cell}
        for finding in check.result.findings:
            places = [(at.path, at.cell, at.line) for at in _places(finding)]
            if any(at[:2] in cells or at in lines for at in places):
                yield finding


def _finishes_a_model(facts: Facts, cell: Cell) -> bool:
    """From then on, a layer or a callback that it goes without is left out, and not just early."""
    return any(run.trains and _is_in(run.span, cell) for run in facts.runs)


def _is_in(span: Span, cell: Cell) -> bool:
    return any(at.cell == cell.number for at in (span, *span.callers))


def _is_on_screen(shown_under: Execution | None, running: Execution) -> bool:
    """Running a cell again clears its output."""
    if shown_under is None or shown_under is running:
        return shown_under is not None
    return running.cell_id is None or running.cell_id != shown_under.cell_id


def _places(finding: Finding) -> list[Finding | Related]:
    return [finding, *finding.related]


def _key(finding: Finding) -> object:
    return finding.code, finding.path, finding.cell, finding.line, finding.column


def _at(finding: Finding, span: Span) -> Finding:
    return replace(finding, path=span.path, cell=span.cell, line=span.line, column=span.column)


def _stopping(findings: list[Finding], settings: Settings) -> list[Finding]:
    if settings.fail_on is None or settings.exit_zero:
        return []
    levels = SEVERITIES[: SEVERITIES.index(settings.fail_on) + 1]
    return [
        each for each in findings if each.severity in levels and each.code != UNUSED_SUPPRESSION
    ]


def _installed_keras() -> tuple[int, ...] | None:
    """The release that the cells run on, whatever the project pins."""
    legacy = os.environ.get("TF_USE_LEGACY_KERAS", "").lower() in ("1", "true")
    name = "tf_keras" if legacy else "keras"
    with suppress(metadata.PackageNotFoundError, ValueError):
        version = getattr(sys.modules.get(name), "__version__", None) or metadata.version(name)
        return tuple(map(int, version.split(".")[:2]))
    return None
