"""KL609: a trial step raises or is not finite, and no other rule says why."""

import math
import re
from collections.abc import Iterator, Sequence

from kerlint.model.events.trial import StepNotFinite, StepRaised
from kerlint.model.finding import Finding
from kerlint.rules.context import Context, Hit

_CODE = "KL609"
_SHAPES = r"(?i)shape|dimension|\brank\b|ndim|size|incompatible"
_LABELS = rf"{_SHAPES}|label value|out of bounds|Class values must|the loss of a trial step"
# For each rule whose fault can break a step, what KL609 then says. A row here silences it.
_SYMPTOMS = {
    "KL101": _LABELS,
    "KL102": _LABELS,
    "KL103": _LABELS,
    "KL104": _LABELS,
    "KL105": "the loss of a trial step",
    "KL109": _SHAPES,
    "KL110": _SHAPES,
    "KL202": "(?i)connected|KeyError",
    "KL206": "(?i)variable|state",
    "KL210": "No gradients provided|does not require grad",
    "KL301": _SHAPES,
    "KL302": _SHAPES,
    "KL303": _SHAPES,
    "KL304": _SHAPES,
    "KL305": rf"{_SHAPES}|expects? \d+ input|state|list index out of range|leaves",
    "KL306": "is not in|out of range|the loss of a trial step",
    "KL307": "(?i)half|float16",
    "KL514": "Unknown variable|cannot recognize variable",
    "KL605": "Could not interpret|Unknown (loss|metric)|positional|call\\(\\)|`metrics`|arity|loss",
    "KL608": "(?i)tracer|tensorflow|numpy",
    "KL701": "of a trial step",
    "KL702": "(?i)dtype|string|object|convert|cast",
}


def check(context: Context) -> Iterator[Hit]:
    for raised in context.facts.events_of(StepRaised):
        step = "the first validation batch" if raised.validating else "the first training step"
        related = [] if raised.span == raised.step else [(raised.step, "the step is taken here")]
        yield Hit(raised.span, f"{step} raises {raised.reason}", related)
    for event in context.facts.events_of(StepNotFinite):
        if event.loss is None or math.isfinite(event.loss):
            fact = "the gradients of a trial step are not finite, so the weights become NaN"
            causes = "a sqrt, norm or log at 0"
        else:
            fact = f"the loss of a trial step is {event.loss}, so training fails"
            causes = "a log of 0 or less, a division by 0 or an overflow"
        yield Hit(event.step, f"{fact}; look for NaN in the data, or for {causes}")


def without_explained(findings: Sequence[Finding]) -> list[Finding]:
    """Drop each KL609 that another finding explains, which may come from another front end."""
    others = [each for each in findings if each.code != _CODE]
    return [
        finding
        for finding in findings
        if finding.code != _CODE or not any(_explains(other, finding) for other in others)
    ]


def _explains(finding: Finding, failure: Finding) -> bool:
    if finding.code in _SYMPTOMS and re.search(_SYMPTOMS[finding.code], failure.message):
        return True
    if finding.severity != "error" or not finding.line or not failure.line:
        return False
    lines = range(failure.line, (failure.end_line or failure.line) + 1)
    return (finding.path, finding.cell) == (failure.path, failure.cell) and finding.line in lines
