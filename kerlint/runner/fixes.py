"""`--fix` and `--diff`: linting and editing in rounds, in memory, until nothing changes."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import field, replace

from kerlint.fixing.drafts import Draft, check_writable, read_bytes, stamp_of
from kerlint.fixing.edits import EditSet
from kerlint.frontends.source.syntax.sources import Sources
from kerlint.model.errors import KerlintError
from kerlint.model.finding import Finding
from kerlint.model.records import dataclass
from kerlint.runner.many_files import join_results, lint_each
from kerlint.runner.one_file import FileResult
from kerlint.runner.outcome import Outcome
from kerlint.runner.settings import Settings
from kerlint.workspace.text import decode, with_plain_line_ends

MAX_ROUNDS = 50


@dataclass
class Fixer:
    files: Sequence[str]
    settings: Settings
    piped: Mapping[str, bytes]  # by the name that stdin stands for
    named: Collection[str]  # the paths that were given
    writes: bool
    drafts: dict[str, Draft] = field(default_factory=dict)
    left_alone: dict[str, str] = field(default_factory=dict)  # and why
    _applied: list[set[str]] = field(default_factory=list)  # the files that each fix changed
    _results: dict[str, FileResult] = field(default_factory=dict)
    _linted: dict[str, str] = field(default_factory=dict)  # the texts that the results are of

    @property
    def fixed(self) -> int:
        return len(self._applied)

    def run(self, on_progress: Callable[[int], None]) -> tuple[Outcome, Sources]:
        """What is left to report after fixing."""
        stamps = {path: stamp_of(path) for path in self.files}
        outcome, sources = self._lint(on_progress)
        for _ in range(MAX_ROUNDS):
            if not self._edit(outcome.findings):
                break
            outcome, sources = self._lint()
        else:
            error = f"fixing stopped after {MAX_ROUNDS} rounds; run it again to go on"
            outcome = replace(outcome, errors=[*outcome.errors, error])
        if not self.writes:
            return outcome, sources
        refused = len(self.left_alone)
        # All are checked before any is written, as one fix may span several.
        self._for_each_file(lambda draft: draft.check_unchanged(stamps[draft.path]))
        self._for_each_file(Draft.write)
        return (outcome, sources) if len(self.left_alone) == refused else self._lint()

    def _lint(self, on_progress: Callable[[int], None] = lambda _: None) -> tuple[Outcome, Sources]:
        """Only the files that have changed, or that read one which has."""
        texts = {path: decode(data) for path, data in self.piped.items()}
        texts |= {path: with_plain_line_ends(draft.text) for path, draft in self.drafts.items()}
        changed = {
            path for path in texts | self._linted if texts.get(path) != self._linted.get(path)
        }
        read = {("contents", os.path.abspath(path)) for path in changed}
        stale = [
            path
            for path in self.files
            if path not in self._results or not read.isdisjoint(self._results[path].dependencies)
        ]
        sources, self._linted = Sources(texts), texts
        fresh = lint_each(stale, self.settings, sources, on_progress)
        self._results |= {result.path: result for result in fresh}
        return join_results(list(self._results.values()), self.settings, sources), sources

    def _edit(self, findings: Sequence[Finding]) -> bool:
        """Whether anything changed."""
        chosen = EditSet()
        for fix in (finding.fix for finding in findings):
            if fix and (fix.safety == "safe" or self.settings.unsafe_fixes):
                paths = {edit.path for edit in fix.edits}
                if all(map(self._may_edit, sorted(paths))) and chosen.take(fix.edits):
                    self._applied.append(paths)
        edited = {edit.path for edit in chosen.edits}
        for path in sorted(edited):
            if draft := self.drafts.get(path):
                try:
                    draft.apply([edit for edit in chosen.edits if edit.path == path])
                except KerlintError as error:
                    self._leave_alone(path, str(error))
        self.drafts = {path: d for path, d in self.drafts.items() if d.text != d.original}
        return bool(edited)

    def _may_edit(self, path: str) -> bool:
        if path not in self.drafts and path not in self.left_alone:
            try:
                self.drafts[path] = self._open(path)
            except KerlintError as error:
                self.left_alone[path] = str(error)
        return path in self.drafts

    def _open(self, path: str) -> Draft:
        if path in self.piped:
            return Draft(path, self.piped[path])
        data = read_bytes(path)
        if self.writes:
            check_writable(path)
        if os.path.islink(path) and not any(_leads_into(path, each) for each in self.named):
            raise KerlintError("it is a link to a file outside the folders that were named")
        return Draft(path, data)

    def _for_each_file(self, action: Callable[[Draft], None]) -> None:
        for path in sorted(self.drafts.keys() - self.piped.keys()):
            try:
                if path in self.drafts:
                    action(self.drafts[path])
            except KerlintError as error:
                self._leave_alone(path, str(error))

    def _leave_alone(self, path: str, reason: str) -> None:
        """Half a fix is worse than none, so the files that share one with it stay too."""
        self.left_alone[path] = reason
        self.drafts.pop(path, None)
        shared = {other for paths in self._applied if path in paths for other in paths}
        self._applied = [paths for paths in self._applied if path not in paths]
        for other in sorted(shared):
            if other in self.drafts and not self.drafts[other].written:
                self._leave_alone(other, f"it shares a fix with {path}")


def _leads_into(link: str, named: str) -> bool:
    target, place = os.path.realpath(link), os.path.realpath(named)
    return target == place or target.startswith(os.path.join(place, ""))
