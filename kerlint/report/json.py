"""Findings for programs."""

import json
from dataclasses import asdict

from kerlint.model.finding import Finding
from kerlint.report.report import Report


def render(report: Report) -> str:
    findings = [finding_json(finding) for finding in report.findings]
    models = {"followed": report.followed, "partial": report.partial}
    document = {"findings": findings, "files": report.files, "models": models}
    return json.dumps(document, indent=2) + "\n"


def finding_json(finding: Finding) -> dict[str, object]:
    return asdict(finding)
