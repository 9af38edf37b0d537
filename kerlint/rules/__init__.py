"""The rules. Each is a module named after it, with a function `check(context)` that yields hits."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from importlib import import_module

from kerlint.catalogue import Rule
from kerlint.model.facts import Facts
from kerlint.model.finding import SEVERITIES, Finding, Related
from kerlint.model.target import Target
from kerlint.rules.context import Context, Hit, Machine

FAMILIES = ("reading", "outputs", "structure", "shapes", "memory", "training", "api")
_MOST_RELATED = 50


def run_rules(
    facts: Facts, rules: Iterable[Rule], target: Target, machine: Machine
) -> list[Finding]:
    """The findings of the given rules: one for each code and place."""
    shared = Context(facts, target, machine)
    findings: dict[object, Finding] = {}
    for rule in rules:
        for hit in _check_of(rule)(replace(shared, thresholds=rule.thresholds)):
            if _is_deliberate(rule, hit):
                continue
            # Without a column, only the message tells two places apart.
            key = (rule.code, hit.span, hit.message if hit.span.column is None else None)
            if key not in findings:
                findings[key] = _finding(rule, hit)
    return list(findings.values())


def _is_deliberate(rule: Rule, hit: Hit) -> bool:
    if hit.span.guard == "sample":
        return FAMILIES[int(rule.code[2])] not in ("reading", "api")
    return hit.span.guard == "test" or (hit.span.guard == "try" and rule.raises)


def module_name(rule: Rule) -> str:
    return f"{__name__}.{FAMILIES[int(rule.code[2])]}.{rule.name.replace('-', '_')}"


def _check_of(rule: Rule) -> Callable[[Context], Iterable[Hit]]:
    name = module_name(rule)
    module = sys.modules.get(name) or import_module(name)
    check: Callable[[Context], Iterable[Hit]] = module.check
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
