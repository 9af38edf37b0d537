"""A project's own rules file, which changes the catalogue's levels and thresholds."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from kerlint.catalogue import KEYS, Rule
from kerlint.model.errors import KerlintError
from kerlint.model.finding import SEVERITIES
from kerlint.runner.selectors import rule_named
from kerlint.runner.settings import read_small_file
from kerlint.runner.values import did_you_mean, one_of, shown

MAX_DEPTH = 20
MAX_VALUES = 100_000  # with each alias counted as what it stands for


def with_overrides(catalogue: Mapping[str, Rule], path: str) -> dict[str, Rule]:
    text = read_small_file(path)
    changed = dict(catalogue)
    try:
        for entry in _entries(_load(text.replace("\xa0", " ").expandtabs(2))):
            rule = _rule_of(entry, changed)
            changed[rule.code] = _changed(rule, entry)
    except KerlintError as error:
        raise KerlintError(f"{path}: {error}") from error
    return changed


def _load(text: str) -> object:
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    sizes: dict[str | None, int] = {}
    unfinished: list[tuple[str | None, int]] = []
    count = 0
    try:
        # Measured first, from the events, as building it could take any time or stack.
        for event in yaml.parse(text, loader):
            count += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
            if isinstance(event, yaml.CollectionStartEvent):
                unfinished.append((event.anchor, count))
            elif isinstance(event, yaml.CollectionEndEvent):
                anchor, start = unfinished.pop()
                sizes[anchor] = count - start
            if len(unfinished) > MAX_DEPTH:
                raise KerlintError(f"nested deeper than the limit of {MAX_DEPTH} levels")
            if count > MAX_VALUES:
                raise KerlintError(f"with its aliases, past the limit of {MAX_VALUES:,} values")
        return yaml.load(text, loader)
    except yaml.MarkedYAMLError as error:
        where = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise KerlintError(f"not valid YAML{where}: {error.problem}") from error
    except (yaml.YAMLError, ValueError, KeyError, AttributeError, RecursionError) as error:
        raise KerlintError(f"not valid YAML: {' '.join(str(error).split())}") from error


def _entries(document: object) -> list[dict[Any, Any]]:
    if document is None:
        return []
    if isinstance(document, dict):
        _check_keys(document, ["rules"], "key")
        entries = document.get("rules") or []
        if isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries):
            return entries
    raise KerlintError("expected 'rules:' and under it a list such as '- code: KL401'")


def _rule_of(entry: dict[Any, Any], catalogue: Mapping[str, Rule]) -> Rule:
    _check_keys(entry, KEYS, "key")
    name = entry.get("code", entry.get("name"))
    if not isinstance(name, str):
        raise KerlintError("each entry needs a code such as KL401, or a name")
    return rule_named(name, catalogue)


def _changed(rule: Rule, entry: dict[Any, Any]) -> Rule:
    try:
        level: Any = one_of(*SEVERITIES)(entry.get("level", rule.level))
        given = entry.get("thresholds") or {}
        if not isinstance(given, dict):
            raise KerlintError("thresholds must be names with numbers")
        _check_keys(given, list(rule.thresholds), "threshold")
        thresholds = {name: _number(name, value) for name, value in given.items()}
    except KerlintError as error:
        raise KerlintError(f"{rule.code}: {error}") from error
    return replace(rule, level=level, thresholds={**rule.thresholds, **thresholds})


def _check_keys(table: dict[Any, Any], known: list[str], kind: str) -> None:
    for key in table:
        if key not in known:
            hint = did_you_mean(str(key), known) or f"; it has {', '.join(known) or 'none'}"
            raise KerlintError(f"unknown {kind} {shown(key)}{hint}")


def _number(name: str, value: Any) -> float:
    try:
        number = float(value)  # YAML reads 5e6 as a string
    except (TypeError, ValueError, OverflowError):
        number = -1
    if isinstance(value, bool) or not 0 <= number < float("inf"):
        raise KerlintError(f"{name}: {shown(value)} is not a number of 0 or more")
    return int(number) if number.is_integer() else number
