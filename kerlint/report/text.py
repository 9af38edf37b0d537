"""One line a finding, as flake8 writes them."""

from kerlint.model.finding import Finding
from kerlint.report.words import one_line, place


def finding_line(finding: Finding, colour: bool = False) -> str:
    return one_line(f"{place(finding)}: {finding.code} {finding.message}")
