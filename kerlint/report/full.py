"""Each finding with its source lines, its related places and where to read more."""

from collections.abc import Iterator
from dataclasses import replace
from unicodedata import combining, east_asian_width

from kerlint.model.finding import Finding, Fix, Related
from kerlint.model.wording import format_bytes
from kerlint.report.diff import fix_diff
from kerlint.report.report import Report
from kerlint.report.text import finding_line
from kerlint.report.words import one_line, paint, place

_MOST_LINES = 5
_MOST_DIFF_LINES = 30
_MOST_COLUMNS = 200


def render(report: Report) -> str:
    return "\n".join("\n".join(_block(each, report)) + "\n" for each in report.findings)


def _block(finding: Finding, report: Report) -> Iterator[str]:
    last = max([finding.line or 0, *(at.line or 0 for at in finding.related)])
    width = len(str(last + _MOST_LINES))

    def row(number: int | None, bar: str, text: str) -> str:
        return f"{paint(f'{number or str():>{width}} {bar}', 'dim', report.colour)} {text}".rstrip()

    yield finding_line(finding, report.colour)
    if finding.line and report.sources.line(finding):
        end_line = finding.end_line or finding.line
        for number in range(finding.line, min(end_line + 1, finding.line + _MOST_LINES)):
            text = report.sources.line(replace(finding, line=number))
            start = len(text) - len(text.lstrip())
            if number == finding.line and finding.column:
                start = finding.column - 1
            end = finding.end_column - 1 if number == end_line and finding.end_column else len(text)
            shown, carets = _underlined(text, start, end)
            yield row(number, "|", shown)
            if text.strip():
                yield row(None, "|", paint(carets, finding.severity, report.colour))
    for at in finding.related:
        yield row(None, "=", one_line(f"{place(at)}: {at.message}"))
        if text := report.sources.line(at).strip():
            yield row(at.line, "|", _visible(text[:_MOST_COLUMNS]))
    if finding.memory_bytes is not None:
        yield row(None, "=", f"memory: {format_bytes(finding.memory_bytes)}")
    if fix := finding.fix:
        option = "--fix" if fix.safety == "safe" else "--fix --unsafe-fixes"
        yield row(None, "=", one_line(f"fix: {fix.message} ({option})"))
        for line in _diff(fix, finding, report):
            yield row(None, "|", line)
    rule = report.catalogue()[finding.code]
    more = f"`kerlint rule {rule.name}` explains this {finding.severity}"
    yield row(None, "=", f"help: {rule.summary.rstrip('.')}; {more}")


def _diff(fix: Fix, finding: Finding, report: Report) -> Iterator[str]:
    here = place(Related(finding.path, finding.cell, None, ""))
    lines = []
    for where, changed in fix_diff(fix, report.sources):
        lines += changed if where == here else [f"@@ {where}", *changed]
    for line in lines[:_MOST_DIFF_LINES]:
        yield paint(line[0] + _visible(line[1:_MOST_COLUMNS]), line[0], report.colour)
    if len(lines) > _MOST_DIFF_LINES:
        yield "... --diff shows the rest"


def _underlined(text: str, start: int, end: int) -> tuple[str, str]:
    """As much of a line as fits, and carets that stand under a part of it on a terminal."""
    first = 0 if start < _MOST_COLUMNS else start - _MOST_COLUMNS // 4
    last = first + _MOST_COLUMNS
    before, marked = _visible(text[first:start]), _visible(text[first : min(end, last)])
    carets = " " * _width(before) + "^" * max(_width(marked) - _width(before), 1)
    return _visible(text[first:last]), carets


def _visible(text: str) -> str:
    return one_line(text.expandtabs(4))


def _width(text: str) -> int:
    return sum(2 if east_asian_width(each) in ("W", "F") else not combining(each) for each in text)
