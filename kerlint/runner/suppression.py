"""Comments and per-file ignores that silence findings, and KL002 for comments that silence none."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import field

from kerlint.catalogue import Rule
from kerlint.frontends.source.syntax.lexing import Comment, comments_in
from kerlint.frontends.source.syntax.sources import Sources
from kerlint.model.finding import Finding, Related
from kerlint.model.records import dataclass
from kerlint.runner.patterns import matches, with_folders
from kerlint.runner.selection import project_catalogue, selected_rules
from kerlint.runner.selectors import prefix_of, prefixes, unknown_rule
from kerlint.runner.settings import Settings

UNUSED_SUPPRESSION = "KL002"
_UNREADABLE = "KL001"

_HINT = r"(?i)noqa|kerlint"
_NOQA = r"(?i)#\s*(?P<file>(?:flake8|kerlint)\s*[:=]\s*)?noqa\b(?:\s*:(?P<rules>[^#]*))?"
_IGNORE = r"(?i)#\s*kerlint\s*:\s*ignore(?P<file>-file)?(?![\w-])(?:\s*\[(?P<rules>[^\]]*))?"
_ANY_LINTERS_CODE = r"[A-Za-z]+[0-9]+"


@dataclass(eq=False)
class _Suppression:
    comment: Comment
    cell: int | None
    whole_file: bool
    selectors: list[str] | None  # None for every rule
    ours: bool  # False for a `noqa`, which may be meant for another linter
    used: set[str] = field(default_factory=set)

    def covers(self, at: Finding | Related) -> bool:
        lines = self.comment.statement or range(self.comment.line, self.comment.line + 1)
        return self.whole_file or (at.cell == self.cell and at.line in lines)


class Silencer:
    """Remembers which comments did their work, so use one for a whole run."""

    def __init__(self, settings: Settings, sources: Sources) -> None:
        self._settings = settings
        self._sources = sources
        self._by_path: dict[str, list[_Suppression]] = {}

    def silences(self, code: str, at: Finding | Related) -> bool:
        if at.path is None:
            return False
        silenced = False
        for suppression in self._suppressions(at.path) if at.line else ():  # a saved model has none
            if suppression.covers(at):
                hits = self._selectors_for(code, suppression)
                suppression.used.update(hits)
                silenced |= bool(hits)
        return silenced or self._file_ignores(code, at.path)

    def unused(self, paths: Iterable[str], unread: Iterable[Finding]) -> Iterator[Finding]:
        """KL002, once all findings have been through `silences`. No rule ran on `unread` code."""
        skipped = {(finding.path, finding.cell) for finding in unread}
        for path in paths:
            suppressions = self._suppressions(path)
            for suppression in suppressions:
                reasons = list(self._reasons_to_remove(suppression))
                if reasons and (path, suppression.cell) not in skipped:
                    finding = self._finding(path, suppression, "; ".join(reasons))
                    others = (each for each in suppressions if each is not suppression)
                    excused = any(
                        each.covers(finding) and self._selectors_for(finding.code, each)
                        for each in others
                    )
                    if not excused and not self._file_ignores(finding.code, path):
                        yield finding

    @property
    def _catalogue(self) -> Mapping[str, Rule]:
        return project_catalogue(self._settings)

    def _suppressions(self, path: str) -> list[_Suppression]:
        if path not in self._by_path:
            self._by_path[path] = [
                suppression
                for cell in self._sources.document(path).cells
                if re.search(_HINT, cell.code)
                for comment in comments_in(cell.code)
                for suppression in self._read(comment, cell.number)
            ]
        return self._by_path[path]

    def _read(self, comment: Comment, cell: int | None) -> Iterator[_Suppression]:
        for pattern in (_IGNORE,) if self._settings.disable_noqa else (_NOQA, _IGNORE):
            for match in re.finditer(pattern, comment.text):
                ours = pattern == _IGNORE
                if match["file"] and comment.statement and not ours:
                    continue  # as in flake8, it must stand alone
                words = (match["rules"] or "").replace(",", " ").split()
                selectors = words if ours else self._without_prose(words)
                yield _Suppression(comment, cell, bool(match["file"]), selectors or None, ours)

    def _without_prose(self, words: list[str]) -> list[str]:
        for index, word in enumerate(words):
            if code := re.match(_ANY_LINTERS_CODE, word):
                words[index] = code[0]
            elif not prefix_of(word, self._catalogue):
                return words[:index]
        return words

    def _selectors_for(self, code: str, suppression: _Suppression) -> list[str]:
        if suppression.selectors is None:
            # An open bracket stretches a statement over every later comment in the file.
            return [code] if suppression.whole_file or code != _UNREADABLE else []
        named = ((word, prefix_of(word, self._catalogue)) for word in suppression.selectors)
        return [word for word, prefix in named if prefix and code.startswith(prefix)]

    def _file_ignores(self, code: str, path: str) -> bool:
        return any(
            code.startswith(tuple(prefixes(selectors, self._catalogue)))
            and any(matches(each, pattern) for each in with_folders(path, self._settings.root))
            for pattern, selectors in self._settings.per_file_ignores
        )

    def _reasons_to_remove(self, suppression: _Suppression) -> Iterator[str]:
        where = "in this file" if suppression.whole_file else "here"
        ran = {rule.code for rule in selected_rules(self._settings)}
        if suppression.selectors is None:
            usual = (rule.code for rule in self._catalogue.values() if rule.level != "advice")
            if suppression.ours and not suppression.used and ran.issuperset(usual):
                yield f"no rule finds anything {where}, so the comment does nothing; remove it"
            return
        if UNUSED_SUPPRESSION in (prefix_of(w, self._catalogue) for w in suppression.selectors):
            return
        idle = []
        for word in suppression.selectors:
            prefix = prefix_of(word, self._catalogue)
            if prefix is None and (suppression.ours or word.upper().startswith("KL")):
                yield str(unknown_rule(word, self._catalogue))
            elif prefix and word not in suppression.used:
                meant = [rule for rule in self._catalogue.values() if rule.code.startswith(prefix)]
                usual_ones = [rule for rule in meant if rule.level != "advice"] or meant
                if all(rule.code in ran for rule in usual_ones):
                    idle.append(word)
        if idle:
            yield f"nothing is found {where} for {', '.join(idle)}; remove it from the comment"

    def _finding(self, path: str, suppression: _Suppression, message: str) -> Finding:
        rule, comment = self._catalogue[UNUSED_SUPPRESSION], suppression.comment
        start, end = comment.column, comment.column + len(comment.text)
        place = (path, suppression.cell, comment.line, start, comment.line, end)
        return Finding(rule.code, rule.name, rule.level, message, *place)
