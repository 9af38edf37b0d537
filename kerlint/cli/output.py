"""Printing an outcome, and the exit code that it calls for."""

import json
import sys

from kerlint.report.json import finding_json
from kerlint.report.text import finding_line
from kerlint.report.words import one_line
from kerlint.runner.outcome import Outcome
from kerlint.runner.settings import Settings


def print_error(message: str) -> None:
    print(f"kerlint: {one_line(message)}", file=sys.stderr)


def print_outcome(outcome: Outcome, settings: Settings) -> int:
    if settings.format == "json":
        models = {"followed": outcome.followed, "partial": outcome.partial}
        found = [finding_json(finding) for finding in outcome.findings]
        print(json.dumps({"findings": found, "files": outcome.files, "models": models}))
    else:
        for finding in outcome.findings:
            print(finding_line(finding))
    for error in outcome.errors:
        print_error(error)
    return 2 if outcome.errors else int(bool(outcome.findings))
