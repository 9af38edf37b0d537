"""Linting source from Python."""

import os
from collections.abc import Iterable, Sequence

from kerlint.frontends.source.syntax.sources import Sources
from kerlint.model.errors import KerlintError
from kerlint.model.finding import Finding
from kerlint.model.paths import relative
from kerlint.report.findings_list import Findings
from kerlint.runner.discovery import discover
from kerlint.runner.many_files import lint_files
from kerlint.runner.settings import Settings, load_settings


def check_paths(
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]], **settings: object
) -> list[Finding]:
    """Lint files and folders, as `kerlint check` does.

    `settings` are those of `[tool.kerlint]`, with underscores, and take precedence over the
    project's. There is no cache unless `cache_dir` or `no_cache=False` is among them.
    Raises `KerlintError` for bad settings, or if a path could not be checked.
    """
    listed = [paths] if isinstance(paths, (str, os.PathLike)) else paths
    names = [os.fspath(path) for path in listed]
    # One process unless asked: others would import the caller's main module again.
    usual = {"jobs": 1, "no_cache": settings.get("cache_dir") is None}
    chosen = load_settings({**usual, **settings}, names)
    files, errors = discover(names, chosen)
    if errors:
        raise KerlintError("; ".join(errors))
    return _findings(files, chosen, Sources())


def check_source(
    text: str, filename: str | os.PathLike[str] = "<string>", **settings: object
) -> list[Finding]:
    """Lint text as if it were the file `filename`: a notebook's JSON if that ends in `.ipynb`.

    Settings and errors are as for `check_paths`.
    """
    path = relative(os.fspath(filename))
    return _findings([path], load_settings(settings, [path]), Sources({path: text}))


def _findings(files: Sequence[str], settings: Settings, sources: Sources) -> list[Finding]:
    outcome = lint_files(files, settings, sources)
    if outcome.errors:
        raise KerlintError("; ".join(outcome.errors))
    return Findings(outcome.findings)
