"""Codes, prefixes and names, by which users refer to rules."""

import re
from collections.abc import Iterable, Mapping

from kerlint.catalogue import Rule
from kerlint.model.errors import KerlintError
from kerlint.runner.values import did_you_mean


def prefixes(selectors: Iterable[str], catalogue: Mapping[str, Rule]) -> list[str]:
    found = []
    for selector in selectors:
        prefix = prefix_of(selector, catalogue)
        if prefix is None:
            raise unknown_rule(selector, catalogue)
        found.append(prefix)
    return found


def prefix_of(selector: str, catalogue: Mapping[str, Rule]) -> str | None:
    """The start of the codes that a code, a prefix or a name stands for."""
    prefix = "K" if selector.upper() == "ALL" else selector.upper()
    if prefix and any(code.startswith(prefix) for code in catalogue):
        return prefix
    return next((rule.code for rule in catalogue.values() if rule.name == selector.lower()), None)


def rule_named(word: str, catalogue: Mapping[str, Rule]) -> Rule:
    """By its whole code or its name."""
    code = prefix_of(word, catalogue)
    if code is None or code not in catalogue:
        raise unknown_rule(word, catalogue)
    return catalogue[code]


def unknown_rule(selector: str, catalogue: Mapping[str, Rule]) -> KerlintError:
    if number := re.fullmatch(r"[A-Za-z]{0,2}([0-9]{3})", selector):
        nearest = min(catalogue, key=lambda code: abs(int(code[2:]) - int(number[1])))
        hint = f"; did you mean {nearest!r}?"
    else:
        hint = did_you_mean(selector, [*catalogue, *(rule.name for rule in catalogue.values())])
    return KerlintError(f"unknown rule {selector!r}{hint or '; `kerlint rule` lists them'}")
