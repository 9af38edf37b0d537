"""A program that the error may come from."""

import re
from collections.abc import Sequence

from kerlint.model.facts import Facts
from kerlint.model.finding import Finding
from kerlint.model.graph import Graph
from kerlint.model.records import dataclass
from kerlint.model.span import Span
from kerlint.model.training import Run
from kerlint.oom.failure import Failure


@dataclass(frozen=True, eq=False)
class LintedProgram:
    path: str
    facts: Facts
    findings: Sequence[Finding]

    def runs_of(self, graph: Graph) -> list[Run]:
        """The runs that surely use the model, or else those whose model is not known."""
        runs = self.facts.runs
        sure = [run for run in runs if run.graph and run.graph.layer is graph.layer]
        return sure or [run for run in runs if run.graph is None]


def in_traceback(span: Span, failure: Failure) -> bool:
    place = (span.path, span.cell, span.line, span.end_line)
    return any(frame.holds(*place) for frame in failure.own_frames)


def is_traced(run: Run, failure: Failure) -> bool:
    """Whether the traceback has the run's line or, since cells move, quotes its arguments."""
    for frame in failure.own_frames:
        numbers = re.findall(r"\b(\w+) ?= ?(\d{1,18}) ?[,)]", frame.code)
        quoted = numbers and f".{run.method}(" in frame.code
        if quoted and all(run.options.get(name) == int(value) for name, value in numbers):
            return True
    return in_traceback(run.span, failure)


def likeliest_run(runs: Sequence[Run], failure: Failure, batch_size: int | None) -> Run | None:
    """The one in the traceback, else one with the log's batch, else the first that trains."""

    def evidence(run: Run) -> tuple[bool, ...]:
        named = failure.passes_through(run.method) and run.method != "call"
        same_batch = run.data.batch_size == batch_size
        return is_traced(run, failure), named, same_batch, run.trains != failure.in_inference

    return max(runs, key=evidence, default=None)
