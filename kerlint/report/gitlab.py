"""GitLab's Code Quality report."""

import json

from kerlint.report.report import Report, message_with_cell, repository_path

_SEVERITIES = {"error": "critical", "warning": "major", "advice": "minor"}


def render(report: Report) -> str:
    items = [
        {
            "description": f"{finding.code} {message_with_cell(finding)}",
            "check_name": finding.code,
            "fingerprint": fingerprint,
            "severity": _SEVERITIES[finding.severity],
            "location": {
                "path": repository_path(finding),
                "lines": {"begin": report.sources.file_line(finding)},
            },
        }
        for finding, fingerprint in zip(report.findings, report.fingerprints(), strict=True)
    ]
    return json.dumps(items, indent=2) + "\n"
