"""One line a finding, as flake8 writes them."""

from kerlint.model.finding import Finding
from kerlint.report.report import Report
from kerlint.report.words import one_line, paint, place


def render(report: Report) -> str:
    return "".join(f"{finding_line(finding, report.colour)}\n" for finding in report.findings)


def finding_line(finding: Finding, colour: bool = False) -> str:
    where = paint(one_line(place(finding)), "bold", colour)
    return f"{where}: {paint(finding.code, finding.severity, colour)} {one_line(finding.message)}"
