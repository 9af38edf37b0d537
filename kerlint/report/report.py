"""What every format is given."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from kerlint.frontends.source.syntax.sources import Sources
from kerlint.model.finding import Edit, Finding, Related
from kerlint.model.records import dataclass

if TYPE_CHECKING:
    from kerlint.catalogue import Rule


@dataclass(frozen=True)
class Report:
    findings: Sequence[Finding]
    files: int
    followed: int  # models
    partial: int
    sources: Sources
    catalogue: Callable[[], Mapping[str, Rule]]  # read only by the formats that show help
    colour: bool = False

    def fingerprints(self) -> list[str]:
        """One for each finding: unique, and the same after its line has moved."""
        from hashlib import sha256

        seen: Counter[object] = Counter()
        prints = []
        for finding in self.findings:
            key = (repository_path(finding), finding.code, self.sources.anchor(finding))
            seen[key] += 1
            prints.append(sha256(ascii((*key, seen[key])).encode()).hexdigest()[:32])
        return prints


def repository_path(at: Finding | Related | Edit) -> str:
    """From the root of the checkout, as code hosts want it, wherever kerlint was started."""
    if at.path is None:
        return "<model>"
    here, file = Path.cwd(), Path(os.path.realpath(at.path))
    named = filter(None, map(os.environ.get, ("GITHUB_WORKSPACE", "CI_PROJECT_DIR")))
    roots = [folder for folder in (here, *here.parents) if os.path.exists(folder / ".git")][:1]
    roots = [*roots, *(Path(os.path.realpath(name)) for name in named), here]
    root = next((root for root in roots if file.is_relative_to(root)), None)
    return (file.relative_to(root) if root else Path(at.path)).as_posix()


def message_with_cell(finding: Finding) -> str:
    """For formats that point into a notebook's JSON."""
    if finding.cell is None:
        return finding.message
    return f"cell {finding.cell}, line {finding.line}: {finding.message}"
