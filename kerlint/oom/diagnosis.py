"""Everything that can be said of one failure."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from kerlint.memory import Estimate, Workload
from kerlint.model.finding import Finding
from kerlint.model.graph import Graph
from kerlint.model.records import dataclass
from kerlint.model.shape import byte_count
from kerlint.model.training import Run
from kerlint.model.unknown import or_none
from kerlint.oom.causes import causes_in_model, causes_of_data
from kerlint.oom.clues import Clues, clues_in
from kerlint.oom.failure import Failure, TensorRole
from kerlint.oom.matching import Match, best_matches
from kerlint.oom.program import LintedProgram, in_traceback, is_traced, likeliest_run


@dataclass(frozen=True)
class Capacity:
    """The memory that a step has to fit in, and who says so."""

    bytes: int
    source: Literal["settings", "log", "default"]


@dataclass(frozen=True)
class Diagnosis:
    failure: Failure
    clues: Clues
    capacity: Capacity
    searched: bool  # source was given
    role: TensorRole | None
    matches: Sequence[Match] = ()  # the likeliest first; several are equally likely
    run: Run | None = None
    batch_size: int | None = None
    estimate: Estimate | None = None  # of a step at `batch_size`, or else at a batch of 1
    max_batch_size: int | None = None
    findings: Sequence[Finding] = ()

    @property
    def match(self) -> Match | None:
        return self.matches[0] if self.matches else None

    @property
    def of_a_weight(self) -> bool:
        return self.match.of_a_weight if self.match else self.clues.of_a_weight

    @property
    def should_fit(self) -> bool:
        return self.estimate is not None and self.estimate.peak <= self.capacity.bytes


def diagnose(failure: Failure, programs: Sequence[LintedProgram], capacity: Capacity) -> Diagnosis:
    clues = clues_in(failure)
    known = Diagnosis(failure, clues, capacity, bool(programs), clues.role)
    if failure.kind == "warning":
        return replace(known, role=None)
    if failure.kind in ("array", "graph", "copy"):
        return replace(known, findings=causes_of_data(failure, programs))

    known = replace(known, matches=best_matches(failure, clues, programs))
    if match := known.match:
        program: LintedProgram | None = match.program
        run = likeliest_run(match.program.runs_of(match.graph), failure, match.batch_size)
        known = replace(known, failure=_with_dtype(failure, match), role=_role(known, match))
        batch_size = match.batch_size
    else:
        program, run = _suspect(failure, clues, programs)
        batch_size = clues.batch_size
        if run and failure.shape is None and not clues.of_a_weight:
            batch_size = batch_size or or_none(run.data.batch_size)
    known = replace(known, run=run, batch_size=batch_size)
    if program is None:
        return known
    graph = match.graph if match else run.graph if run and failure.shape is None else None
    if graph is not None:
        known = _priced(known, _workload(program, graph, run, failure))
    estimate = known.estimate
    heavy = estimate is not None and 2 * (estimate.weights + estimate.optimizer) > estimate.peak
    if known.of_a_weight and not match:
        return known
    findings = causes_in_model(
        program, match, run, heavy and not known.should_fit, known.should_fit
    )
    return replace(known, findings=findings)


def _role(known: Diagnosis, match: Match) -> TensorRole | None:
    if len({each.role for each in known.matches}) > 1:
        return None
    fills = known.failure.op in ("Fill", "ZerosLike") and len(match.layout.shape) > 1
    return "optimizer" if match.role == "weight" and fills else match.role


def _with_dtype(failure: Failure, match: Match) -> Failure:
    """Early TensorFlow's messages give no dtype, so it is taken from the model."""
    size = None if failure.shape is None else or_none(byte_count(failure.shape, match.dtype))
    if failure.dtype or size is None:
        return failure
    return replace(failure, dtype=or_none(match.dtype), bytes=size)


def _suspect(
    failure: Failure, clues: Clues, programs: Sequence[LintedProgram]
) -> tuple[LintedProgram | None, Run | None]:
    """The program and the run that failed, when no tensor leads to them."""

    def possible(run: Run) -> bool:
        # A model that is known in full, and has no such tensor, is not the one.
        whole = run.graph is not None and run.graph.followed and isinstance(run.graph.params, int)
        return failure.shape is None or not whole or in_traceback(run.span, failure)

    running = [program for program in programs if any(map(possible, program.facts.runs))]
    named = [p for p in running if any(frame.is_in(p.path) for frame in failure.own_frames)]
    traced = [p for p in running if any(is_traced(run, failure) for run in p.facts.runs)]
    suspects = traced or named or running
    if len(suspects) != 1:
        return None, None
    runs = list(filter(possible, suspects[0].facts.runs))
    return suspects[0], likeliest_run(runs, failure, clues.batch_size)


def _workload(program: LintedProgram, graph: Graph, run: Run | None, failure: Failure) -> Workload:
    device = failure.device or "gpu"
    if run and (workload := Workload.of(run, device)):
        return workload
    compiles = [c for c in program.facts.compiles if c.graph and c.graph.layer is graph.layer]
    return Workload(
        graph, not failure.in_inference, compiles[-1] if compiles else None, device=device
    )


def _priced(known: Diagnosis, workload: Workload) -> Diagnosis:
    planned = or_none(known.run.data.batch_size) if known.run else None
    known = replace(known, estimate=workload.estimate(known.batch_size or planned or 1))
    # The step failed though it should fit, so the device has less free memory than assumed.
    if known.should_fit and known.capacity.source != "settings":
        return known
    largest = workload.largest_batch(known.capacity.bytes)
    return replace(known, max_batch_size=largest)
