"""`model.summary()` with memory. The attributes are the fields of the JSON output."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

from kerlint.memory.profile import Profile, Row
from kerlint.memory.runtime import Device
from kerlint.model.facts import Facts
from kerlint.model.graph import Graph
from kerlint.model.shape import Shape
from kerlint.model.unknown import Maybe, Unknown, or_none

OutputShape: TypeAlias = tuple[int | None, ...] | None


@dataclass(frozen=True)
class Memory:
    """The bytes of one training step. What is unknown is `None`."""

    weights: int | None
    optimizer: int | None
    activations: int | None  # the batch, and what waits for the backward pass
    peak: int | None


@dataclass(frozen=True)
class LayerSummary:
    """One layer, however often it is called. A nested model counts as one."""

    name: str | None
    type: str
    line: int | None
    output_shape: OutputShape | tuple[OutputShape, ...]  # one for each output, if it has several
    params: int | None
    activation_bytes: int | None  # its output or, if more, all it keeps for the backward pass


@dataclass(frozen=True)
class Summary:
    """A model's layers, and what a training step costs at one batch size."""

    name: str | None
    path: str | None
    line: int | None
    complete: bool  # every call from its inputs to its outputs is known
    params: int | None
    batch_size: int
    max_batch_size: int | None  # 0 if no batch fits the device
    memory: Memory
    layers: tuple[LayerSummary, ...]
    lower_bound: int  # the bytes that a step needs however it is compiled
    at_least: bool  # a part is unknown or has no cost rule


def summarize(
    facts: Facts,
    graph: Graph,
    batch_size: int | None = None,
    device_memory: int = 16 * 2**30,
    device: Device = "gpu",
) -> Summary:
    """One of the program's models, as it is trained. The batch is by default the one in `fit`."""
    return summary_of(Profile(facts, graph, batch_size, device_memory, device))


def summary_of(profile: Profile) -> Summary:
    graph, estimate = profile.graph, profile.estimate
    counted = isinstance(graph.params, int)
    return Summary(
        name=or_none(graph.layer.name),
        path=graph.span.path,
        line=graph.span.line,
        complete=graph.followed,
        params=or_none(graph.params),
        batch_size=estimate.batch_size,
        max_batch_size=profile.largest_batch if profile.sized else None,
        memory=Memory(
            weights=estimate.weights if counted else None,
            optimizer=estimate.optimizer if counted else None,
            activations=estimate.activations if profile.sized else None,
            peak=estimate.peak if profile.sized else None,
        ),
        layers=tuple(map(_layer_summary, profile.rows)),
        lower_bound=estimate.lower_bound,
        at_least=estimate.at_least,
    )


def _layer_summary(row: Row) -> LayerSummary:
    shapes = tuple(map(_plain, row.shapes))
    return LayerSummary(
        name=or_none(row.name),
        type=row.type,
        line=row.span.line,
        output_shape=shapes[0] if len(shapes) == 1 else shapes,
        params=or_none(row.params),
        activation_bytes=or_none(row.activations),
    )


def _plain(shape: Maybe[Shape]) -> OutputShape:
    if isinstance(shape, Unknown):
        return None
    return tuple(dim if isinstance(dim, int) else None for dim in shape)
