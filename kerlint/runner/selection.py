"""Which rules run, and at which levels and thresholds."""

import re
from collections.abc import Iterable, Mapping

from kerlint.catalogue import Rule, load_catalogue
from kerlint.model.errors import KerlintError
from kerlint.runner.settings import Settings
from kerlint.runner.values import did_you_mean


def project_catalogue(settings: Settings) -> dict[str, Rule]:
    return load_catalogue()


def selected_rules(settings: Settings) -> list[Rule]:
    """As in flake8: a choice beats a default, a longer prefix a shorter, and a tie ignores."""
    catalogue = project_catalogue(settings)
    chosen = prefixes([*(settings.select or ()), *settings.extend_select], catalogue)
    ignored = prefixes([*settings.ignore, *settings.extend_ignore], catalogue)

    def longest(among: list[str], code: str) -> int:
        return max((len(prefix) for prefix in among if code.startswith(prefix)), default=0)

    def runs(rule: Rule) -> bool:
        for_it, against = longest(chosen, rule.code), longest(ignored, rule.code)
        if for_it or against:
            return for_it > against
        return settings.select is None and rule.level != "advice"

    return [rule for rule in catalogue.values() if runs(rule)]


def check_selectors(settings: Settings) -> None:
    """Refuse bad selectors before any work. The catalogue is read only if there are any."""
    selectors = [*(settings.select or ()), *settings.extend_select]
    selectors += [*settings.ignore, *settings.extend_ignore]
    selectors += [selector for _, ignored in settings.per_file_ignores for selector in ignored]
    if selectors or settings.rules:
        prefixes(selectors, project_catalogue(settings))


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


def unknown_rule(selector: str, catalogue: Mapping[str, Rule]) -> KerlintError:
    if number := re.fullmatch(r"[A-Za-z]{0,2}([0-9]{3})", selector):
        nearest = min(catalogue, key=lambda code: abs(int(code[2:]) - int(number[1])))
        hint = f"; did you mean {nearest!r}?"
    else:
        hint = did_you_mean(selector, [*catalogue, *(rule.name for rule in catalogue.values())])
    return KerlintError(f"unknown rule {selector!r}{hint or '; `kerlint rule` lists them'}")
