"""Which files and saved outputs a hit rests on, found by reading the program without them."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from kerlint.catalogue import Rule
from kerlint.model.origin import Source
from kerlint.rules.context import Context, Hit

_MOST_TRIED = 16  # each takes a reading


class Readings:
    """Of one program, each with some of its sources. `hits` gives a rule's, by their places."""

    def __init__(self, whole: Context, hits: Callable[[Rule, Context], dict[object, Hit]]) -> None:
        self._whole, self._hits = whole, hits
        self.sources = whole.facts.sources
        self.files = [each for each in self.sources if each.cell is None]
        self._contexts = {(frozenset(self.sources), True): whole}
        self._found: dict[object, dict[object, Hit]] = {}

    def hits(
        self, rule: Rule, sources: Iterable[Source], assuming: bool = True
    ) -> dict[object, Hit]:
        key = frozenset(sources), assuming
        if key not in self._contexts:
            self._contexts[key] = self._read(*key)
        if (rule.code, key) not in self._found:
            self._found[rule.code, key] = self._hits(rule, self._contexts[key])
        return self._found[rule.code, key]

    def _read(self, sources: frozenset[Source], assuming: bool) -> Context:
        whole, earlier = self._whole, self._contexts.get((sources, True))
        if earlier and not earlier.facts.without_assumptions:  # it has assumed nothing
            return earlier
        facts = whole.facts
        assert facts.with_only
        return Context(facts.with_only(sources, assuming), whole.target, whole.machine)

    def needed(self, rule: Rule, place: object, given: Iterable[Source]) -> list[Source]:
        """Some of the given sources, none of which the hit at that place can do without."""
        kept = list(given)
        if not kept or place in self.hits(rule, ()):
            return []
        for source in kept[::-1][:_MOST_TRIED] if kept[1:] else ():
            fewer = [each for each in kept if each != source]
            if place in self.hits(rule, fewer):
                kept = fewer
        return kept
