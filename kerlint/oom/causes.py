"""Which of a program's findings brought the error about."""

from collections.abc import Sequence

from kerlint.catalogue import load_catalogue
from kerlint.model.finding import Finding, Related
from kerlint.model.span import Span
from kerlint.model.training import Run
from kerlint.oom.failure import Failure
from kerlint.oom.matching import Match
from kerlint.oom.program import LintedProgram

_LARGE_WEIGHT, _DOES_NOT_FIT, _EMBEDDED, _MODELS_PILE_UP = "KL401", "KL402", "KL405", "KL408"
_INFLATED_BATCH = ("KL403", "KL404")
_HOST_MEMORY = ("KL404", _EMBEDDED, "KL406", "KL407")
CAUSES = (_LARGE_WEIGHT, _DOES_NOT_FIT, _MODELS_PILE_UP, *_INFLATED_BATCH, *_HOST_MEMORY)


def causes_of_data(failure: Failure, programs: Sequence[LintedProgram]) -> list[Finding]:
    """Findings on a line of the traceback, or else of just the size that failed."""
    findings = [f for program in programs for f in program.findings if f.code in _HOST_MEMORY]
    traced = [
        finding
        for frame in reversed(failure.own_frames)
        for finding in findings
        if frame.holds(finding.path, finding.cell, finding.line, finding.end_line)
    ]
    sized = [
        finding
        for finding in findings
        if failure.bytes and abs((finding.memory_bytes or 0) - failure.bytes) <= failure.slack
    ]
    embedded = [finding for finding in findings if finding.code == _EMBEDDED]
    from_log = _embedded_arguments(failure)
    suspected = embedded if (from_log or failure.kind == "graph") and len(embedded) == 1 else []
    return list(dict.fromkeys(traced or sized or suspected or from_log))


def _embedded_arguments(failure: Failure) -> list[Finding]:
    """The traceback alone shows it when `from_generator` fails as it converts its `args`."""
    functions = [frame.function for frame in failure.frames]
    if "from_generator" not in functions:
        return []
    entry = functions.index("from_generator")
    if not any("convert" in function for function in functions[entry:]):
        return []
    caller = next((frame for frame in reversed(failure.frames[:entry]) if not frame.library), None)
    rule = load_catalogue()[_EMBEDDED]
    message = (
        "memory ran out as from_generator copied its args into tensors: in graph mode a list of "
        "strings takes 4 x their count x the longest one's length in bytes, all at once; "
        "drop args= and let the generator close over the data"
    )
    place = (caller.path, caller.cell, caller.line) if caller else ()
    return [Finding(rule.code, rule.name, rule.level, message, *place)]


def causes_in_model(
    program: LintedProgram,
    match: Match | None,
    run: Run | None,
    weights_dominate: bool,
    should_fit: bool,
) -> list[Finding]:
    """The most specific findings that bear on the tensor."""

    def found(*codes: str) -> list[Finding]:
        return [finding for finding in program.findings if finding.code in codes]

    def of_run(*codes: str) -> list[Finding]:
        if run is None:
            return []
        if len(program.facts.runs) == 1:
            return found(*codes)
        joins = [x.join.span for x in run.data.x if x.join] if isinstance(run.data.x, tuple) else []
        return [f for f in found(*codes) if _touches(f, [run.span, run.data.span, *joins])]

    graph = match.graph if match else run.graph if run else None
    if match and match.of_a_weight:
        layers = [match.span, match.call.span]
        specific = [f for f in found(_LARGE_WEIGHT) if _touches(f, layers)]
    else:
        specific = of_run(*_INFLATED_BATCH)
    if not specific and weights_dominate and graph:
        spans = [call.span for call in graph.calls] + [layer.span for layer in graph.layers]
        specific = [f for f in found(_LARGE_WEIGHT) if _touches(f, spans)]
    # If one model fits, it is the earlier ones that have filled the memory.
    piled_up = found(_MODELS_PILE_UP) if should_fit else []
    return [*piled_up, *specific] or of_run(_DOES_NOT_FIT)


def _touches(finding: Finding, spans: Sequence[Span]) -> bool:
    places: list[Finding | Related] = [finding, *finding.related]
    return any(
        (place.path, place.cell) == (span.path, span.cell)
        and (span.line or 0) <= (place.line or 0) <= (span.end_line or span.line or 0)
        for place in places
        for span in spans
    )
