"""One finding from the occurrences of a spelling that nothing silences, with a fix for them all."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from kerlint.fixing.edits import as_one_fix
from kerlint.frontends.source.syntax.sources import Sources
from kerlint.model.changes import Occurrence
from kerlint.model.finding import Finding, Fix, Related
from kerlint.model.lazy import lazy
from kerlint.rules import as_one
from kerlint.runner.analysis import is_saved_model
from kerlint.runner.suppression import Silencer

if TYPE_CHECKING:
    from kerlint.fixing.saved_files import Project


class Joiner:
    def __init__(self, linted: Sequence[str], sources: Sources, silencer: Silencer) -> None:
        self._linted, self._sources, self._silencer = dict.fromkeys(linted), sources, silencer

    def finding(self, group: Sequence[Occurrence], reader: str) -> Finding | None:
        """`reader` is the file whose linting found them."""
        heard = [each for each in group if self._is_heard(each.finding, reader)]
        if not heard:
            return None
        fix = as_one_fix([fix for each in heard if (fix := self._fix(each))])
        return replace(as_one([each.finding for each in heard]), fix=fix)

    def _is_heard(self, finding: Finding, reader: str) -> bool:
        if finding.path in (reader, None):
            return not self._silencer.silences(finding.code, finding)
        # It lies in an imported file, and can be silenced there or where the reader leads to it.
        ways_in = [at for at in finding.related if at.path == reader]
        places: list[Finding | Related] = [*ways_in, finding]
        silenced = [self._silencer.silences(finding.code, at) for at in places]
        return bool(ways_in or finding.path in self._linted) and not any(silenced)

    def _fix(self, occurrence: Occurrence) -> Fix | None:
        """Only files that were named or found are edited."""
        finding, fix = occurrence.finding, occurrence.finding.fix
        remedy = occurrence.remedy
        if remedy and remedy.renames_a_file and (fix := self._project.fix_for(remedy)):
            places = (Related(edit.path, edit.cell, edit.line, "") for edit in fix.edits)
            if any(self._silencer.silences(finding.code, at) for at in places):
                return None
        return fix if fix and all(edit.path in self._linted for edit in fix.edits) else None

    @lazy
    def _project(self) -> Project:
        from kerlint.fixing.saved_files import Project

        return Project([path for path in self._linted if not is_saved_model(path)], self._sources)
