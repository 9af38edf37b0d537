"""Finding the tensor of a message among the tensors of a program's models."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kerlint.memory.sizing import item_bytes
from kerlint.memory.weights import used_by
from kerlint.model.graph import Graph
from kerlint.model.nodes import Call, Layer
from kerlint.model.records import dataclass
from kerlint.model.span import Span
from kerlint.model.unknown import Maybe, or_none
from kerlint.oom.clues import Clues, stem
from kerlint.oom.failure import Failure, TensorRole
from kerlint.oom.layouts import Layout, batch_layouts, inner_layouts, weight_layouts
from kerlint.oom.program import LintedProgram, in_traceback, is_traced, likeliest_run

_INPUT, _WIDENED = "the input", "the float32 copy of the output"


@dataclass(frozen=True)
class Match:
    program: LintedProgram
    graph: Graph
    call: Call
    part: str  # of the layer: "the output", "the kernel"
    layout: Layout
    dtype: Maybe[str]
    role: TensorRole
    batch_size: int | None = None

    @property
    def layer(self) -> Layer:
        return self.call.layer

    @property
    def span(self) -> Span:
        """Where the layer is given its sizes."""
        return self.layer.span if self.layer.span.path else self.call.span

    @property
    def of_a_weight(self) -> bool:
        return self.layout.batch_axis is None


def best_matches(failure: Failure, clues: Clues, programs: Sequence[LintedProgram]) -> list[Match]:
    """The likeliest first. There are several when the log cannot tell them apart."""
    scored = [
        (_score(match, agreeing, failure, clues), _preference(match, clues), match)
        for program in programs
        for graph in program.facts.graphs
        for match, agreeing in _fitting(program, graph, failure, clues)
    ]
    scored.sort(key=lambda entry: entry[:2], reverse=True)
    best: dict[object, Match] = {}
    for score, _, match in scored:
        if score == scored[0][0]:
            best.setdefault((match.span, or_none(match.layer.name), match.of_a_weight), match)
    # A loop that makes the model again gives the same layer a new name each time.
    distinct: dict[object, Match] = {}
    for match in best.values():
        position = match.graph.span, match.graph.calls.index(match.call)
        distinct.setdefault((match.span, position, match.of_a_weight), match)
    return list(distinct.values())


def _candidates(program: LintedProgram, graph: Graph) -> Iterator[Match]:
    for call in graph.calls:
        for weight in used_by(call):
            for layout in weight_layouts(weight.shape):
                yield Match(
                    program, graph, call, f"the {weight.name}", layout, weight.dtype, "weight"
                )
        if not call.inputs or not call.outputs or call.role == "choice":
            continue
        for part, tensors in (("the output", call.outputs), (_INPUT, call.inputs)):
            for tensor in tensors:
                role: TensorRole = "data" if tensor in graph.inputs else "activation"
                for layout in batch_layouts(tensor.shape) if not tensor.weight else ():
                    yield Match(program, graph, call, part, layout, tensor.dtype, role)
        for tensor in call.outputs:
            if tensor in graph.outputs and item_bytes(tensor.dtype) < 4:  # the loss casts it
                for layout in batch_layouts(tensor.shape):
                    yield Match(program, graph, call, _WIDENED, layout, "float32", "activation")
        for part, layout in inner_layouts(call):
            yield Match(program, graph, call, part, layout, call.output.dtype, "activation")


def _fitting(
    program: LintedProgram, graph: Graph, failure: Failure, clues: Clues
) -> Iterator[tuple[Match, int]]:
    """The candidates that the log allows, each with the number of its axes that agree."""
    run = likeliest_run(program.runs_of(graph), failure, None)
    batch_size = clues.batch_size or (or_none(run.data.batch_size) if run else None)
    for match in _candidates(program, graph):
        if _contradicts(match, clues):
            continue
        if match.part == _WIDENED and failure.shape is not None and failure.dtype != "float32":
            continue
        if failure.shape is not None:
            agreeing = match.layout.fit(failure.shape)
            needed = len(failure.shape) if match.of_a_weight else 1
            if agreeing is not None and (agreeing >= needed or _is_named(match, clues)):
                yield _concluded(match, match.layout.batch_size(failure.shape), clues), agreeing
        elif failure.bytes and not match.layout.how:
            count = match.layout.count(batch_size or 0)
            if count and abs(count * item_bytes(match.dtype) - failure.bytes) <= failure.slack:
                yield _concluded(match, None if match.of_a_weight else batch_size, clues), 0


def _concluded(match: Match, batch_size: int | None, clues: Clues) -> Match:
    role = clues.role if clues.role in ("gradient", "optimizer") else match.role
    return replace(match, batch_size=batch_size, role=role)


def _contradicts(match: Match, clues: Clues) -> bool:
    if clues.of_a_weight and not match.of_a_weight:
        return True
    if clues.role == "data":
        return match.role != "data"
    if clues.layer_type is None or match.layer.kind != "layer" or _is_named(match, clues):
        return False
    return not any(layer.type == clues.layer_type for layer in _kin(match.call))


def _kin(call: Call) -> list[Layer]:
    """The layers under whose names the call's ops may run."""
    around = [scope.layer for scope in call.scope.chain()] if call.scope else []
    return [*around, *call.layer.family()]


def _is_named(match: Match, clues: Clues) -> bool:
    """Whether the log has the name that the user gave the layer, perhaps with a number added."""
    names = {*clues.names, *(re.sub(r"_\d+$", "", name) for name in clues.names)}
    return any(layer.named and layer.name in names for layer in match.layer.family())


def _score(match: Match, agreeing: int, failure: Failure, clues: Clues) -> tuple[int, ...]:
    """Kinds of evidence, the strongest first."""
    layer, runs = match.layer, match.program.runs_of(match.graph)
    forward = clues.role == "activation"
    takes_input = clues.role == "gradient" or "LayoutOptimizer" in (failure.node or "")
    given = failure.layer_input
    inputs = (layout for tensor in match.call.inputs[:1] for layout in batch_layouts(tensor.shape))
    known_batch = any(run.data.batch_size == match.batch_size for run in runs)
    return (
        _is_named(match, clues),
        in_traceback(match.call.span, failure) or in_traceback(layer.span, failure),
        any(each.type == clues.layer_type for each in layer.family()),
        not (forward and match.of_a_weight and not match.layout.how),
        agreeing + known_batch,
        given is not None and any(layout.fit(given) is not None for layout in inputs),
        (match.layout.fold > 1) == ("Tensordot" in (failure.node or "")),
        layer.name in clues.names and not clues.counts_from_one,
        sum(each.name in clues.names for each in _kin(match.call) if each.named),
        layer.type.startswith(clues.op_layers),
        (match.part == _INPUT) == (takes_input and not match.of_a_weight) or match.role == "data",
        any(is_traced(run, failure) for run in runs),
        any(frame.is_in(match.program.path) for frame in failure.own_frames),
        match.call.role != "reshape",
        match.part == _WIDENED,
    )


def _preference(match: Match, clues: Clues) -> tuple[int, ...]:
    """Which of equal matches to put first."""
    return (
        _has_the_number(match, clues),
        len(match.program.findings),
        any(run.graph for run in match.program.runs_of(match.graph)),
        len(match.graph.calls),
        match.of_a_weight,
        -match.call.serial,
        not match.layout.how,
    )


def _has_the_number(match: Match, clues: Clues) -> bool:
    """Numbers in default names go on rising each time that a notebook makes the model again."""
    name = clues.layer_name
    if name is None or match.layer.type != clues.layer_type:
        return False
    number = int(name.removeprefix(stem(name)).lstrip("_").partition("_")[0][:9] or 0)
    peers = [each for each in match.graph.layers if each.type == clues.layer_type]
    peers = [each for each in peers if not each.named]
    return bool(peers) and peers[(number - clues.counts_from_one) % len(peers)] is match.layer
