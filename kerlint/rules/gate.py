"""The one place that decides whether a hit is reported, by what it rests on.

| It rests on                                         | It is                                  |
|-----------------------------------------------------|----------------------------------------|
| The program alone                                   | reported at the level of its rule      |
| A file or a folder that the program reads           | the same, and it names them            |
| A notebook's saved output                           | a warning that names the cell          |
| An assumption of its rule, about unknown data       | a warning that states it               |
| An assumption of the front end                      | the same for some rules, else dropped  |
| Facts from different arms of an unknown condition   | dropped                                |
| A place where the program expects this very failure | dropped                                |
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from kerlint.catalogue import Rule
from kerlint.model.origin import ANY_EXCEPTION, Origin, Source
from kerlint.model.span import Span
from kerlint.rules.context import Hit

_API = "KL6"
_MOST_NAMED = 3  # files, in one message
_JUDGED_IN_TESTS = ("KL0", _API)  # the models that tests make need not make sense
# The rules that have proved right on real code under each kind of assumption. Default sizes are
# meant, but `classes=1` or `activation=None` is there to be overridden.
_MAY_REST_ON = {
    "default": ("KL3", "KL4", _API),
    "name": ("KL",),
    "usual": ("KL",),
    "output": ("KL",),
    "state": (),
    "data": (),
}

_REFUSALS = frozenset({"ValueError", "TypeError", "InvalidArgumentError", "OpError"})
_OUT_OF_MEMORY = frozenset(
    {"ResourceExhaustedError", "OutOfMemoryError", "OpError", "RuntimeError"}
)
_EXCEPTIONS = {
    "KL109": _REFUSALS,
    "KL210": _REFUSALS | {"RuntimeError"},
    "KL402": _OUT_OF_MEMORY,
    "KL602": frozenset({"ImportError", "ModuleNotFoundError", "AttributeError"}),
    "KL605": _REFUSALS | {"AttributeError"},
    "KL607": frozenset({"KeyError", "LookupError"}),
}


def admits(rule: Rule, hit: Hit) -> bool:
    """As far as the places and the branches of its facts show."""
    if len(set(hit.branches)) > 1:
        return False
    return not any(_expects(at.origin, rule, hit) for at in (hit.span, *hit.fails_at))


def _expects(origin: Origin, rule: Rule, hit: Hit) -> bool:
    if origin.in_test and (origin.caught or not rule.code.startswith(_JUDGED_IN_TESTS)):
        return True
    if rule.code.startswith(_API) and hit.level == "warning":  # Keras ignores it, and goes on
        return False
    if origin.version_test and rule.code.startswith(_API):
        return True
    exceptions = _EXCEPTIONS.get(rule.code, _REFUSALS if rule.raises else None)
    return exceptions is not None and not origin.caught.isdisjoint({ANY_EXCEPTION, *exceptions})


def reported(rule: Rule, hit: Hit, sure: Hit | None, sources: Sequence[Source] = ()) -> Hit | None:
    """`sure` is what a reading without assumptions gives at the place of the hit.

    `sources` are those that it rests on, in both readings.
    """
    needs_none = sure and (sure.message == hit.message or (sure.level or rule.level) == "error")
    # A warning that holds either way is better with its numbers, even if they are assumed.
    chosen = sure if needs_none else _assumed(rule, hit) or sure
    stale = any(each.assumption for each in sources)
    remedy = sure.remedy if sure and not stale else None
    return chosen and _stated(_sourced(replace(chosen, remedy=remedy), sources))


def _sourced(hit: Hit, sources: Sequence[Source]) -> Hit:
    paths = [each.path for each in sources if each.path and each.path not in hit.message]
    if paths:
        more = f" and {len(paths) - _MOST_NAMED} more" if paths[_MOST_NAMED:] else ""
        hit = replace(
            hit, message=f"{hit.message} (going by {', '.join(paths[:_MOST_NAMED])}{more})"
        )
    claims = [each.assumption.claim for each in sources if each.assumption]
    if not claims:
        return hit
    cells = [Span(hit.span.path, 1, 1, cell=each.cell) for each in sources if each.assumption]
    related = [
        *hit.related,
        *((cell, "its saved output is used") for cell in cells if hit.span.cell),
    ]
    return replace(
        hit, related=related, assumes=" and that ".join(filter(None, [*claims, hit.assumes]))
    )


def _assumed(rule: Rule, hit: Hit) -> Hit | None:
    places = (hit.span, *(span for span, _ in hit.related))
    assumptions = dict.fromkeys(each for at in places for each in at.origin.assumptions)
    if not assumptions or not all(rule.code.startswith(_MAY_REST_ON[a.kind]) for a in assumptions):
        return None
    claims = [*(each.claim for each in assumptions), *filter(None, [hit.assumes])]
    return replace(hit, assumes=" and that ".join(claims))


def _stated(hit: Hit) -> Hit:
    """A hit that assumes something says so, and is never an error."""
    if hit.assumes is None:
        return hit
    message = f"{hit.message} (this assumes that {hit.assumes})"
    return replace(hit, message=message, level="warning")
