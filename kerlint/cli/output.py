"""Printing an outcome, and the exit code that it calls for."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING

from kerlint.frontends.source.syntax.sources import Sources
from kerlint.model.finding import SEVERITIES
from kerlint.model.wording import plural
from kerlint.report.report import Report
from kerlint.report.totals import closing_line, fixable, statistics
from kerlint.report.words import one_line, wants_colour
from kerlint.runner.outcome import Outcome
from kerlint.runner.settings import Settings

if TYPE_CHECKING:
    from kerlint.catalogue import Rule


def print_error(message: str) -> None:
    print(f"kerlint: {one_line(message)}", file=sys.stderr)


def print_outcome(outcome: Outcome, settings: Settings, sources: Sources | None = None) -> int:
    report = _report(outcome, settings, sources or Sources())
    sys.stdout.write(import_module(f"kerlint.report.{settings.format}").render(report))
    if settings.statistics:
        for_people = settings.format in ("text", "full")
        (sys.stdout if for_people else sys.stderr).write(statistics(report))
    sys.stdout.flush()
    if settings.format == "github" and (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        from kerlint.report.github import step_summary

        with open(path, "a", encoding="utf-8") as summary:
            summary.write(step_summary(report))

    for error in outcome.errors:
        print_error(error)
    if not settings.quiet and (outcome.files or not outcome.errors):
        shown = any(finding.code == "KL003" for finding in outcome.findings)
        gaps = outcome.partial or outcome.fits_with_data < outcome.fits
        hint = " (--extend-select KL003 shows where)" if gaps and not shown else ""
        fits = f"; data known for {outcome.fits_with_data:,} of {plural(outcome.fits, 'fit call')}"
        edits = fixable(outcome.findings, settings.unsafe_fixes)
        seen = closing_line(report) + fits * bool(outcome.fits) + hint
        print_error(seen + (f"; {edits}" if edits else ""))
    return _exit_code(outcome, settings)


def _report(outcome: Outcome, settings: Settings, sources: Sources) -> Report:
    def catalogue() -> dict[str, Rule]:
        from kerlint.runner.selection import project_catalogue

        return project_catalogue(settings)

    counts = (outcome.files, outcome.followed, outcome.partial)
    return Report(outcome.findings, *counts, sources, catalogue, wants_colour(sys.stdout))


def _exit_code(outcome: Outcome, settings: Settings) -> int:
    if outcome.errors:
        return 2
    mildest = settings.fail_on or "advice"
    failing = () if settings.exit_zero else SEVERITIES[: SEVERITIES.index(mildest) + 1]
    return int(any(finding.severity in failing for finding in outcome.findings))
