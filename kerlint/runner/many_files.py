"""Linting a set of files: from the cache where it can be, and else in several processes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from kerlint.runner.cache import Cache
from kerlint.runner.outcome import Outcome
from kerlint.runner.settings import Settings

if TYPE_CHECKING:
    from kerlint.frontends.source.syntax.sources import Sources
    from kerlint.runner.one_file import FileResult
    from kerlint.workspace.stamps import Dependency

_FILES_WORTH_A_PROCESS = 8
_MOST_JOBS_BY_DEFAULT = 16


def lint_files(
    files: Sequence[str],
    settings: Settings,
    sources: Sources,
    on_progress: Callable[[int], None] = lambda done: None,
) -> Outcome:
    """`files` are sorted and relative to the working directory."""
    cache = None if settings.no_cache or sources.texts or not files else Cache(settings)
    outcome = cache.outcome(files) if cache else None
    if outcome is None:
        from kerlint.runner.joining import joined

        results = lint_each(files, settings, sources, on_progress, cache)
        stamps: dict[Dependency, str] = {}
        sources.workspace.stamps = stamps if cache else None
        outcome = joined(results, settings, sources)
        if cache:
            cache.keep_outcome(files, outcome, [stamps, *(each.stamps for each in results)])
    return _less_baseline(outcome, settings, sources)


def lint_each(
    files: Sequence[str],
    settings: Settings,
    sources: Sources,
    on_progress: Callable[[int], None],
    cache: Cache | None = None,
) -> list[FileResult]:
    if settings.changes_the_rules:  # bad selectors are refused before any work
        from kerlint.runner.selection import selected_rules

        selected_rules(settings)
    known = {path: result for path in files if cache and (result := cache.result(path))}
    fresh: list[FileResult] = []
    try:
        left = [path for path in files if path not in known]
        for result in _results(left, settings, sources, stamped=cache is not None):
            fresh.append(result)
            on_progress(len(known) + len(fresh))
    finally:  # an interrupted run need not start again
        if cache:
            cache.keep_results(fresh)
    return sorted([*known.values(), *fresh], key=lambda result: result.path)


def join_results(results: Sequence[FileResult], settings: Settings, sources: Sources) -> Outcome:
    from kerlint.runner.joining import joined

    return _less_baseline(joined(results, settings, sources), settings, sources)


def _less_baseline(outcome: Outcome, settings: Settings, sources: Sources) -> Outcome:
    if not settings.baseline:
        return outcome
    from kerlint.runner.baseline import new_findings

    return replace(outcome, findings=new_findings(outcome.findings, settings.baseline, sources))


def _results(
    files: Sequence[str], settings: Settings, sources: Sources, stamped: bool
) -> Iterator[FileResult]:
    from kerlint.runner.one_file import lint_file, lost_file

    work = partial(lint_file, settings=settings, texts=sources.texts, stamped=stamped)
    jobs = min(settings.jobs or _cores(), len(files) // _FILES_WORTH_A_PROCESS)
    if jobs < 2:
        return map(work, files)
    from kerlint.runner.pool import run_pool

    return run_pool(work, files, jobs, lost_file)


def _cores() -> int:
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    return min(len(usable) if usable else os.cpu_count() or 1, _MOST_JOBS_BY_DEFAULT)
