"""Joining the results of many files into one outcome."""

from collections.abc import Iterable, Sequence

from kerlint.frontends.source.syntax.sources import Sources
from kerlint.model.finding import SEVERITIES, Finding
from kerlint.runner.analysis import in_order, is_saved_model
from kerlint.runner.one_file import FileResult, Place, place_of
from kerlint.runner.outcome import Outcome
from kerlint.runner.settings import Settings

_UNREADABLE, _NOT_FOLLOWED = "KL001", "KL003"


def joined(results: Sequence[FileResult], settings: Settings, sources: Sources) -> Outcome:
    followed = _models(results)
    errors = [result.error for result in results if result.error]
    # Joining reads the catalogue: if that is what failed each file, it is raised here, once.
    worth_joining = settings.changes_the_rules or errors or any(each.findings for each in results)
    findings = _findings(results, settings, sources) if worth_joining else []
    fits = {place for result in results for place in result.fits}
    seen = {place for result in results for place, known in result.fits.items() if known}
    models = sum(followed), followed.count(False)
    return Outcome(findings, len(results), *models, errors, len(fits), len(seen))


def _models(results: Sequence[FileResult]) -> list[bool]:
    """For each place where a model is made, whether any file's reading followed it."""
    linted = {result.path for result in results}
    counted = {place for result in results for place in result.reached}
    counted |= {place for result in results for place in result.followed if place[0] in linted}
    return list(map(_followed(results).__contains__, counted))


def _followed(results: Sequence[FileResult]) -> set[Place]:
    followed = {place for result in results for place, whole in result.followed.items() if whole}
    return followed.difference(*(result.cut_short for result in results))


def _closed_gaps(results: Sequence[FileResult]) -> set[Place]:
    """Where files lost only models that another file followed to their end."""
    followed = _followed(results)
    gaps = [pair for result in results for pair in result.gaps]
    return {gap for _, gap in gaps} - {gap for model, gap in gaps if model not in followed}


def _findings(results: Sequence[FileResult], settings: Settings, sources: Sources) -> list[Finding]:
    from kerlint.runner.repeats import Joiner
    from kerlint.runner.selection import selected_rules
    from kerlint.runner.suppression import UNUSED_SUPPRESSION, Silencer

    selected = {rule.code for rule in selected_rules(settings)}
    silencer = Silencer(settings, sources)
    joiner = Joiner([result.path for result in results], sources, silencer)
    own: list[Finding] = []
    imported: list[Finding] = []
    for result in results:
        for group in result.occurrences:
            if finding := joiner.finding(group, result.path):
                (own if finding.path in (result.path, None) else imported).append(finding)
    closed = _closed_gaps(results)
    findings = [
        each
        for each in _each_once([*own, *imported])
        if each.code != _NOT_FOLLOWED or place_of(each) not in closed
    ]
    if UNUSED_SUPPRESSION in selected:
        checked = [r.path for r in results if not r.error and not is_saved_model(r.path)]
        unread = [
            each for result in results for each in result.findings if each.code == _UNREADABLE
        ]
        findings += silencer.unused(checked, unread)
    return in_order(findings)


def _each_once(findings: Iterable[Finding]) -> list[Finding]:
    """The first of the worst at each place. Without a column, the message tells places apart."""
    kept: dict[object, Finding] = {}
    for each in sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity)):
        end = (each.end_line, each.end_column) if each.column else each.message
        kept.setdefault((each.code, place_of(each), end), each)
    return list(kept.values())
