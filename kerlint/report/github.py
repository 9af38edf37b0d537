"""Annotations for GitHub Actions, and the Markdown for a step's summary."""

from collections.abc import Iterator

from kerlint.model.finding import SEVERITIES, Finding
from kerlint.model.wording import format_bytes, plural
from kerlint.report.report import Report, repository_path
from kerlint.report.totals import closing_line
from kerlint.report.words import for_markdown, one_line, place

_COMMANDS = {"error": "error", "warning": "warning", "advice": "notice"}
_SUMMARY_BYTES = 900_000  # GitHub drops a summary of more than 1 MiB
_MOST_COSTS = 50


def render(report: Report) -> str:
    """Worst first, as GitHub shows only ten of each kind."""
    return "".join(f"{_annotation(each, report)}\n" for each in _worst_first(report))


def step_summary(report: Report) -> str:
    lines, size = [], 0
    for line in _summary_lines(report):
        size += len(line.encode()) + 1
        if size > _SUMMARY_BYTES:
            lines += ["", "The rest would not fit here, and is in the log."]
            break
        lines.append(line)
    return "\n".join(lines) + "\n\n"


def _worst_first(report: Report) -> list[Finding]:
    return sorted(
        report.findings, key=lambda at: (SEVERITIES.index(at.severity), -(at.memory_bytes or 0))
    )


def _annotation(finding: Finding, report: Report) -> str:
    properties: dict[str, object] = {"file": finding.path and repository_path(finding)}
    if finding.cell:
        properties["line"] = report.sources.file_line(finding)
    else:
        properties |= {"line": finding.line, "endLine": finding.end_line}
        if finding.end_line in (None, finding.line):
            properties |= {"col": finding.column, "endColumn": finding.end_column}
    properties["title"] = f"{finding.code} {finding.name}"
    listed = ",".join(
        f"{name}={_escaped(str(value), also=':,')}" for name, value in properties.items() if value
    )
    # The log shows the message alone, so it repeats the place.
    message = _escaped(f"{place(finding)}: {finding.code} {finding.message}")
    return f"::{_COMMANDS[finding.severity]} {listed}::{message}"


def _escaped(text: str, also: str = "") -> str:
    special = f"%\r\n{also}"
    return one_line(text.translate({ord(each): f"%{ord(each):02X}" for each in special}))


def _summary_lines(report: Report) -> Iterator[str]:
    yield from ("## kerlint", "", f"{closing_line(report)}.")
    priced = [each for each in report.findings if each.memory_bytes]
    priced.sort(key=lambda each: -(each.memory_bytes or 0))
    if priced:
        yield from ("", "### Memory costs", "", "| Cost | Rule | Place |", "|--:|---|---|")
    for each in priced[:_MOST_COSTS]:
        cost = format_bytes(each.memory_bytes or 0)
        yield f"| {cost} | {each.code} {each.name} | {for_markdown(place(each))} |"
    if report.findings:
        yield from ("", f"### {plural(len(report.findings), 'finding')}", "")
        yield from ("| Level | Rule | Place | Message |", "|---|---|---|---|")
    for each in _worst_first(report):
        cells = (each.severity, each.code, for_markdown(place(each)), for_markdown(each.message))
        yield f"| {' | '.join(cells)} |"
