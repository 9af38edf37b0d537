"""The catalogue of rules. It is written in `rules.yaml`, which is read only to explain a rule.

What linting needs of it is in `rules.json`, which `scripts/generate_indexes.py` writes.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import field, fields
from functools import cache
from pathlib import Path
from typing import Any

from kerlint.model.errors import KerlintError
from kerlint.model.finding import SEVERITIES, Severity
from kerlint.model.records import dataclass

INDEX = Path(__file__).with_name("rules.json")
PROSE = ("summary", "explanation", "bad", "good", "since")


class _Prose:
    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, rule: Rule, owner: type) -> str:
        return str(entries()[rule.code].get(self._name, ""))


@dataclass(frozen=True)
class Rule:
    code: str
    name: str
    level: Severity
    raises: bool = False  # the fault is an exception, so a `try` around it may be deliberate
    needs: Sequence[str] = ()  # it is loaded only for facts that have one of these; see `Facts.has`
    thresholds: Mapping[str, float] = field(default_factory=dict)

    summary, explanation, bad, good = _Prose(), _Prose(), _Prose(), _Prose()


KEYS = [*(each.name for each in fields(Rule)), *PROSE]


@cache
def load_catalogue() -> dict[str, Rule]:
    """The rules by code, in order."""
    return {code: Rule(code, **rest) for code, rest in json.loads(INDEX.read_bytes()).items()}


@cache
def entries() -> dict[str, dict[str, Any]]:
    path = INDEX.with_suffix(".yaml")
    if not path.exists():  # an editable install
        path = path.parents[1] / path.name
    return read_entries(path)


def read_entries(path: Path) -> dict[str, dict[str, Any]]:
    import yaml

    try:
        document = yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except (OSError, yaml.YAMLError) as error:
        raise KerlintError(f"{path}: {' '.join(str(error).split())}") from error
    listed = document.get("rules") if isinstance(document, dict) else None
    if not isinstance(listed, list):
        raise KerlintError(f"{path}: expected a list under 'rules'")
    for entry in listed:
        _check(entry, path)
    return {entry["code"]: entry for entry in listed}


def _check(entry: Any, path: Path) -> None:
    if not isinstance(entry, dict) or not re.fullmatch(r"KL\d{3}", str(entry.get("code"))):
        raise KerlintError(f"{path}: each rule needs a code such as KL101")
    where = f"{path}: {entry['code']}"
    if unknown := set(entry) - set(KEYS):
        raise KerlintError(f"{where}: unknown key {min(map(str, unknown))!r}")
    if missing := {"name", "level", "summary"} - set(entry):
        raise KerlintError(f"{where}: {min(missing)!r} is missing")
    if entry["level"] not in SEVERITIES:
        raise KerlintError(f"{where}: the level must be one of {', '.join(SEVERITIES)}")
