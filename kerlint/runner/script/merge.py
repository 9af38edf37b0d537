"""One list from the findings in a script's source and those in what it built."""

from collections.abc import Callable, Sequence

from kerlint.model.finding import Finding
from kerlint.rules.api.first_step_fails import without_explained


def merged(static: Sequence[Finding], live: Sequence[Finding], reached_fit: bool) -> list[Finding]:
    """Of two findings of one fault, the source's stands unless the live one knows the cost."""
    # A comment may silence a live finding alone, and the live model was followed in any case.
    dropped = ("KL002", "KL003") if reached_fit else ("KL002",)
    unpaired = [finding for finding in static if finding.code not in dropped]
    rest, kept = list(live), []
    for is_same in _TESTS:
        for finding in list(rest):
            twins = (each for each in unpaired if each.code == finding.code)
            if twin := next((each for each in twins if is_same(each, finding)), None):
                unpaired.remove(twin)
                rest.remove(finding)
                priced = finding.memory_bytes not in (None, twin.memory_bytes)
                kept.append(finding if priced and finding.line else twin)
    return without_explained([*kept, *unpaired, *rest])


def _lines(finding: Finding) -> set[tuple[str | None, int | None, int]]:
    if finding.line is None:
        return set()
    lines = range(finding.line, (finding.end_line or finding.line) + 1)
    return {(finding.path, finding.cell, line) for line in lines}


def _places(finding: Finding) -> set[tuple[str | None, int | None, int]]:
    named = (each for each in finding.related if each.message != "called from here")
    return _lines(finding) | {(each.path, each.cell, each.line) for each in named if each.line}


# The surest first. A live array has no line but that of `fit`, where the source's has its own.
_TESTS: tuple[Callable[[Finding, Finding], bool], ...] = (
    lambda a, b: (a.path, a.cell, a.line, a.column) == (b.path, b.cell, b.line, b.column),
    lambda a, b: bool(_lines(a) & _lines(b)),
    lambda a, b: bool(_places(a) & _places(b)),
    lambda a, b: a.message == b.message or b.line is None,
)
