"""Findings for programs."""

from dataclasses import asdict

from kerlint.model.finding import Finding


def finding_json(finding: Finding) -> dict[str, object]:
    return asdict(finding)
