"""kerlint as a flake8 plugin. flake8 imports this on every run, so the rest is imported late."""

from __future__ import annotations

import ast
from argparse import Namespace
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kerlint.model.finding import Finding

_PREFIX = "KL"


class Plugin:
    """Settings come from `[tool.kerlint]`; flake8 then applies its own selection and `noqa`."""

    _wanted = True
    _disable_noqa = False
    _asked_for: tuple[str, ...] = ()

    # flake8 picks its kind of plugin by `tree`. It is shared with other plugins, so it is not used.
    def __init__(self, tree: ast.AST, filename: str, lines: Sequence[str]) -> None:
        self._filename = filename
        self._text = "".join(lines)

    @classmethod
    def add_options(cls, manager: object) -> None:
        """None: but flake8 calls `parse_options` only on plugins that have this."""

    @classmethod
    def parse_options(cls, options: Namespace) -> None:
        cls._disable_noqa = options.disable_noqa
        selected = [*(options.select or ()), *(options.extend_select or ())]
        ignored = [*(options.ignore or ()), *(options.extend_ignore or ())]
        # The bare prefix means the plugin, with its usual rules; a longer one turns on advice.
        cls._asked_for = tuple(c for c in selected if c.startswith(_PREFIX) and c != _PREFIX)
        chosen = options.select is None or any(map(_PREFIX.startswith, selected))
        cls._wanted = bool(cls._asked_for) or (chosen and _PREFIX not in ignored)

    def run(self) -> Iterator[tuple[int, int, str, type]]:
        if not self._wanted:
            return
        from kerlint.model.errors import KerlintError
        from kerlint.report.words import one_line

        try:
            problems = list(self._problems())
        except KerlintError as error:
            problems = [(1, 0, f"KL001 kerlint could not check this file: {error}")]
        for line, column, text in problems:
            yield line, column, one_line(text), type(self)

    def _problems(self) -> Iterator[tuple[int, int, str]]:
        from dataclasses import replace

        from kerlint.frontends.source.syntax.sources import Sources
        from kerlint.model.errors import KerlintError
        from kerlint.model.paths import relative
        from kerlint.runner.many_files import lint_files
        from kerlint.runner.settings import load_settings

        path = relative(self._filename)
        settings = load_settings({"extend_select": self._known_prefixes()}, [path])
        settings = replace(settings, disable_noqa=self._disable_noqa)
        outcome = lint_files([path], settings, Sources({path: self._text}))
        if outcome.errors:
            raise KerlintError("; ".join(outcome.errors))
        for finding in outcome.findings:
            yield _in_file(finding, path)

    def _known_prefixes(self) -> list[str]:
        """flake8 lets an unknown code pass, so this must too."""
        if not self._asked_for:
            return []
        from kerlint.catalogue import load_catalogue
        from kerlint.runner.selectors import prefix_of

        return [prefix for prefix in self._asked_for if prefix_of(prefix, load_catalogue())]


def _in_file(finding: Finding, path: str) -> tuple[int, int, str]:
    """flake8 reports only on the file in hand, so a finding elsewhere moves to what leads there."""
    from kerlint.report.words import place

    if finding.path in (path, None):
        return finding.line or 1, (finding.column or 1) - 1, f"{finding.code} {finding.message}"
    line = next(at.line for at in finding.related if at.path == path)
    return line or 1, 0, f"{finding.code} in {place(finding)}: {finding.message}"
