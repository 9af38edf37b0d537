"""The rules. Each is a module named after it, with a function `check(context)` that yields hits."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from importlib import import_module

from kerlint.catalogue import Rule
from kerlint.model.changes import Occurrence, Remedy
from kerlint.model.facts import Facts
from kerlint.model.finding import SEVERITIES, Finding, Related
from kerlint.model.target import Target
from kerlint.rules import gate
from kerlint.rules.context import Context, Hit, Machine
from kerlint.rules.sources import Readings

FAMILIES = ("reading", "outputs", "structure", "shapes", "memory", "training", "api", "data")
_MOST_RELATED = 50


def run_rules(
    facts: Facts, rules: Iterable[Rule], target: Target, machine: Machine
) -> list[Finding]:
    """The findings of the given rules: one for each code and place, or spelling and file."""
    groups = find_occurrences(facts, rules, target, machine)
    return [as_one([each.finding for each in group]) for group in groups]


def find_occurrences(
    facts: Facts, rules: Iterable[Rule], target: Target, machine: Machine
) -> list[list[Occurrence]]:
    """As `run_rules`, but with every place of each finding, and the remedy there."""
    readings = Readings(Context(facts, target, machine), _hits)
    return [
        [Occurrence(_finding(rule, hit), hit.remedy) for hit in group]
        for rule in rules
        for group in _by_spelling(filter(None, _reported(rule, readings)))
    ]


def _reported(rule: Rule, readings: Readings) -> Iterator[Hit | None]:
    """Few programs have both a finding and an assumption or a source, so few are read again."""
    whole, files = readings.hits(rule, readings.sources), readings.files
    traced = _family(rule.code) != "reading"  # these say how far the whole reading got
    # An output adds findings and takes none away, but for those that guess at what it shows.
    without_outputs = readings.hits(rule, files) if traced else whole
    for place, hit in without_outputs.items():
        if place in whole or not hit.assumes:
            sure = readings.hits(rule, files if traced else readings.sources, assuming=False)
            needed = readings.needed(rule, place, files if traced else ())
            yield gate.reported(rule, hit, sure.get(place), needed)
    for place in [each for each in whole if each not in without_outputs]:
        needed = readings.needed(rule, place, readings.sources)
        hit, sure = readings.hits(rule, needed)[place], readings.hits(rule, needed, assuming=False)
        yield gate.reported(rule, hit, sure.get(place), needed)


def as_one(repeats: Sequence[Finding]) -> Finding:
    """The first, with the others among its places."""
    first, *others = repeats
    lines = {(each.cell, each.line): None for each in others}
    lines.pop((first.cell, first.line), None)
    same = [Related(first.path, cell, line, "the same here") for cell, line in lines if line]
    return replace(first, related=(*first.related, *same[:_MOST_RELATED])) if same else first


def _hits(rule: Rule, context: Context) -> dict[object, Hit]:
    """The first that the gate admits at each place, with a remedy that suits all that are there."""
    if rule.needs and not any(map(context.facts.has, rule.needs)):
        return {}
    context.thresholds, context.admits = rule.thresholds, partial(gate.admits, rule)
    hits: dict[object, Hit] = {}
    remedies: dict[object, Remedy | None] = {}
    for hit in _check_of(rule.code, rule.name)(context):
        # Without a column, only the message tells two places apart.
        place = hit.span, hit.message if hit.span.column is None else None
        if admitted := context.admits(hit):
            hits.setdefault(place, hit)
        remedy = hit.remedy if admitted and _may_be_fixed(hit) else None
        remedies[place] = remedy if remedies.get(place, remedy) == remedy else None
    return {place: replace(hit, remedy=remedies[place]) for place, hit in hits.items()}


def _may_be_fixed(hit: Hit) -> bool:
    """Not on an assumption, nor in code that may be meant for another release."""
    places = (hit.span, *hit.remedy.places) if hit.remedy else ()
    return hit.assumes is None and not any(at.origin.version_test for at in places)


def _by_spelling(hits: Iterable[Hit]) -> Iterator[list[Hit]]:
    """Those of each spelling in a file, with the sure ones first."""
    groups: dict[object, list[Hit]] = {}
    for hit in hits:
        groups.setdefault(
            id(hit) if hit.spelling is None else (hit.span.path, hit.spelling), []
        ).append(hit)
    for group in groups.values():
        yield sorted(group, key=lambda h: (bool(h.assumes), h.span.cell or 0, h.span.line or 0))


def module_name(code: str, name: str) -> str:
    return f"{__name__}.{_family(code)}.{name.replace('-', '_')}"


@cache
def _family(code: str) -> str:
    return FAMILIES[int(code[2])]


@cache
def _check_of(code: str, name: str) -> Callable[[Context], Iterable[Hit]]:
    check: Callable[[Context], Iterable[Hit]] = import_module(module_name(code, name)).check
    return check


def _finding(rule: Rule, hit: Hit) -> Finding:
    span = hit.span
    places = [
        *hit.related[:_MOST_RELATED],
        *((caller, "called from here") for caller in span.callers),
    ]
    related = [Related(at.path, at.cell, at.line, text) for at, text in places if at.line]
    return Finding(
        code=rule.code,
        name=rule.name,
        severity=max(rule.level, hit.level or rule.level, key=SEVERITIES.index),
        message=hit.message,
        path=span.path,
        cell=span.cell,
        line=span.line,
        column=span.column,
        end_line=span.end_line,
        end_column=span.end_column,
        memory_bytes=hit.memory_bytes,
        related=tuple(dict.fromkeys(related)),
    )
