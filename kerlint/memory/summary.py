"""`model.summary()` with memory. The attributes are the fields of the JSON output."""

from __future__ import annotations

from dataclasses import dataclass, replace

from kerlint.memory.estimate import Estimate
from kerlint.memory.sizing import declared_batch_size
from kerlint.memory.workload import Device, Workload
from kerlint.model.facts import Facts
from kerlint.model.graph import Graph
from kerlint.model.training import DEFAULT_BATCH_SIZE
from kerlint.model.unknown import or_none


@dataclass(frozen=True)
class Memory:
    weights: int
    optimizer: int
    activations: int
    peak: int


@dataclass(frozen=True)
class LayerSummary:
    name: str | None
    type: str
    line: int | None
    output_shape: object
    params: int | None
    activation_bytes: int | None


@dataclass(frozen=True)
class Summary:
    name: str | None
    path: str | None
    line: int | None
    complete: bool
    params: int | None
    batch_size: int
    max_batch_size: int | None
    memory: Memory
    layers: tuple[LayerSummary, ...]


def summarize(
    facts: Facts,
    graph: Graph,
    batch_size: int | None = None,
    device_memory: int = 16 * 2**30,
    device: Device = "gpu",
) -> Summary:
    """One of the program's models, as it is trained. The batch is by default the one in `fit`."""
    compiles = [each for each in facts.compiles if each.graph and each.graph.layer is graph.layer]
    workload = Workload(graph, compile=compiles[-1] if compiles else None)
    workload = replace(workload, device=device)
    size = batch_size or declared_batch_size(graph) or DEFAULT_BATCH_SIZE
    estimate: Estimate = workload.estimate(size)
    return Summary(
        or_none(graph.layer.name),
        graph.span.path,
        graph.span.line,
        graph.followed,
        or_none(graph.params),
        size,
        workload.largest_batch(device_memory),
        Memory(estimate.weights, estimate.optimizer, estimate.activations, estimate.peak),
        tuple(
            LayerSummary(or_none(s.layer.name), s.layer.type, s.span.line, None, None, None)
            for s in graph.steps
        ),
    )
