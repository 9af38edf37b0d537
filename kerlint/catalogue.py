"""The catalogue of rules, read from `rules.yaml`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import Path
from typing import Any

from kerlint.model.errors import KerlintError
from kerlint.model.finding import SEVERITIES, Severity


@dataclass(frozen=True)
class Rule:
    code: str
    name: str
    level: Severity
    summary: str
    explanation: str = ""
    bad: str = ""
    good: str = ""
    since: str = "0.1.0"
    raises: bool = False  # the fault is an exception, so a `try` around it may be deliberate
    thresholds: Mapping[str, float] = field(default_factory=dict)


@cache
def load_catalogue() -> dict[str, Rule]:
    """The rules by code, in order."""
    package = Path(__file__).parent
    path = package / "rules.yaml"
    if not path.exists():  # an editable install
        path = package.parent / "rules.yaml"
    return read_catalogue(path)


def read_catalogue(path: Path) -> dict[str, Rule]:
    import yaml

    try:
        document = yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except (OSError, yaml.YAMLError) as error:
        raise KerlintError(f"{path}: {' '.join(str(error).split())}") from error
    entries = document.get("rules") if isinstance(document, dict) else None
    if not isinstance(entries, list):
        raise KerlintError(f"{path}: expected a list under 'rules'")
    rules = [_rule(entry, path) for entry in entries]
    return {rule.code: rule for rule in rules}


def _rule(entry: Any, path: Path) -> Rule:
    if not isinstance(entry, dict) or not re.fullmatch(r"KL\d{3}", str(entry.get("code"))):
        raise KerlintError(f"{path}: each rule needs a code such as KL101")
    where = f"{path}: {entry['code']}"
    if unknown := set(entry) - {each.name for each in fields(Rule)}:
        raise KerlintError(f"{where}: unknown key {min(map(str, unknown))!r}")
    if missing := {"name", "level", "summary"} - set(entry):
        raise KerlintError(f"{where}: {min(missing)!r} is missing")
    if entry["level"] not in SEVERITIES:
        raise KerlintError(f"{where}: the level must be one of {', '.join(SEVERITIES)}")
    return Rule(**entry)
