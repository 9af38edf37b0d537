"""Which rules run, and at which levels and thresholds."""

from functools import lru_cache

from kerlint.catalogue import Rule, load_catalogue
from kerlint.runner.overrides import with_overrides
from kerlint.runner.selectors import prefixes
from kerlint.runner.settings import Settings


@lru_cache(maxsize=1)
def project_catalogue(settings: Settings) -> dict[str, Rule]:
    return with_overrides(load_catalogue(), settings.rules) if settings.rules else load_catalogue()


@lru_cache(maxsize=1)
def selected_rules(settings: Settings) -> list[Rule]:
    """As in flake8: a choice beats a default, a longer prefix a shorter, and a tie ignores."""
    catalogue = project_catalogue(settings)
    chosen = prefixes([*(settings.select or ()), *settings.extend_select], catalogue)
    ignored = prefixes([*settings.ignore, *settings.extend_ignore], catalogue)
    for _, selectors in settings.per_file_ignores:
        prefixes(selectors, catalogue)  # so that a bad one is refused now

    def longest(among: list[str], code: str) -> int:
        return max((len(prefix) for prefix in among if code.startswith(prefix)), default=0)

    def runs(rule: Rule) -> bool:
        for_it, against = longest(chosen, rule.code), longest(ignored, rule.code)
        if for_it or against:
            return for_it > against
        return settings.select is None and rule.level != "advice"

    return [rule for rule in catalogue.values() if runs(rule)]
