"""How a program trains one of its models, and each layer's part in the cost."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from kerlint.memory.lowering import UNKNOWN_SIZES
from kerlint.memory.outline import Node, Outline
from kerlint.memory.remedies import Remedy, remedies
from kerlint.memory.runtime import DEFAULT_BACKEND, Device
from kerlint.memory.sizing import declared_batch_size
from kerlint.memory.workload import Workload
from kerlint.model.facts import Facts
from kerlint.model.graph import Graph
from kerlint.model.lazy import lazy
from kerlint.model.nodes import Layer, Tensor
from kerlint.model.records import dataclass
from kerlint.model.shape import Shape
from kerlint.model.span import Span
from kerlint.model.training import DEFAULT_BATCH_SIZE
from kerlint.model.unknown import UNKNOWN, Maybe, or_none
from kerlint.model.wording import plural


@dataclass(frozen=True)
class Row:
    name: Maybe[str]
    type: str
    span: Span
    shapes: tuple[Maybe[Shape], ...]
    params: Maybe[int]
    activations: Maybe[int]  # bytes
    bytes: int = 0  # its weights, their optimizer slots, and the activations that are its own


class Profile:
    """Of several `fit` calls, the costliest stands for the model."""

    def __init__(
        self,
        facts: Facts,
        graph: Graph,
        batch_size: int | None,
        device_memory: int,
        device: Device,
        backend: str = DEFAULT_BACKEND,
    ) -> None:
        self.graph, self.device_memory = graph, device_memory
        trainings = [(replace(w, backend=backend), n) for w, n in _trainings(facts, graph, device)]
        costs = [
            (workload, workload.estimate(batch_size or declared_batch_size(graph) or size))
            for workload, size in trainings
        ]
        self.workload, self.estimate = max(costs, key=lambda pair: pair[1].peak)
        self.sized = graph.certain and UNKNOWN_SIZES not in self.estimate.omissions

    @lazy
    def outline(self) -> Outline:
        return Outline(self.graph)

    @lazy
    def largest_batch(self) -> int | None:
        return self.workload.largest_batch(self.device_memory)

    @lazy
    def inference_peak(self) -> int:
        return replace(self.workload, training=False).peak(self.estimate.batch_size)

    @lazy
    def remedies(self) -> list[Remedy]:
        """Empty if the step fits, or if its size is not known."""
        if not self.sized or self.estimate.peak <= self.device_memory:
            return []
        return list(remedies(self.workload, self.estimate.batch_size, self.device_memory))

    @lazy
    def _uses(self) -> dict[Layer | Tensor, list[Node]]:
        uses: dict[Layer | Tensor, list[Node]] = {}
        for node in self.outline.nodes:
            if not isinstance(node, Tensor):
                uses.setdefault(node.layer, []).append(node)
            elif self.graph.style == "functional":
                uses[node] = [node]
        return uses

    @lazy
    def rows(self) -> list[Row]:
        """As in `model.layers`: a shared layer comes once, and a Sequential lists no input."""
        return [self.row_of(nodes) for nodes in self._uses.values()]

    @lazy
    def folded_rows(self) -> list[Row]:
        """As `rows`, but the layers that were taken from an application share one row."""
        if self.graph.layer.application:
            return self.rows
        groups: dict[object, list[Node]] = {}
        for key, nodes in self._uses.items():
            part_of = isinstance(key, Layer) and key.kind != "model" and key.application
            groups.setdefault(part_of or key, []).extend(nodes)
        return [
            self._application_row(key, nodes) if isinstance(key, str) else self.row_of(nodes)
            for key, nodes in groups.items()
        ]

    def _application_row(self, name: str, nodes: Sequence[Node]) -> Row:
        layers = list({node.layer: None for node in nodes if not isinstance(node, Tensor)})
        whole = Layer(plural(len(layers), "layer"), name, nodes[0].span, sublayers=layers)
        return self._layer_row(whole, nodes[::-1])

    def row_of(self, nodes: Sequence[Node]) -> Row:
        """For an input, or for calls of one layer."""
        first, estimate = nodes[0], self.estimate
        if isinstance(first, Tensor):
            size = estimate.inputs.get(first, UNKNOWN)
            name = first.name or UNKNOWN
            return Row(name, "InputLayer", first.span, (first.shape,), 0, size, or_none(size) or 0)
        return self._layer_row(first.layer, nodes)

    def _layer_row(self, layer: Layer, nodes: Sequence[Node]) -> Row:
        estimate, weights, first = self.estimate, self.workload.weights, nodes[0]
        calls = [call for node in nodes for call in self.outline.calls[node]]
        activations: Maybe[int] = UNKNOWN
        held = sum(estimate.held.get(call, 0) for call in calls)
        if all(call in estimate.outputs for call in calls):
            activations = max(held, *(estimate.outputs[call] for call in calls))
        own = {weight for part in layer.family() for weight in part.weights} & weights.sizes.keys()
        slots = self.workload.optimizer.slots * weights.bytes_of(own & weights.trained)
        shapes = () if isinstance(first, Tensor) else tuple(t.shape for t in first.outputs)
        only_views = all(call.role == "reshape" for call in calls)
        cost = (
            weights.bytes_of(own) + slots + (held if only_views else or_none(activations) or held)
        )
        return Row(layer.name, layer.type, layer.span, shapes, layer.params, activations, cost)


def main_graphs(facts: Facts) -> list[Graph]:
    """The models that are trained, else those that are compiled, else those inside no other."""
    trained = {run.graph.layer for run in facts.runs if run.graph and run.trains}
    compiled = {compile.graph.layer for compile in facts.compiles if compile.graph}
    nested = {layer for graph in facts.graphs for layer in graph.layers[1:]}
    outermost = {graph.layer for graph in facts.graphs} - nested
    for chosen in (trained, compiled, outermost):
        # A loop may make the same model many times.
        alike = {(g.span, g.params): g for g in reversed(facts.graphs) if g.layer in chosen}
        if alike:
            return [graph for graph in facts.graphs if graph in alike.values()]
    return []


def _trainings(facts: Facts, graph: Graph, device: Device) -> list[tuple[Workload, int]]:
    """Each way in which the model is trained, with its batch size. There is always one."""
    runs = [run for run in facts.runs if run.graph and run.graph.layer is graph.layer]
    trainings = {}
    for run in runs:
        if run.trains and (workload := Workload.of(run, device)):
            given = (run.data.batch_size, run.option("batch_size"), DEFAULT_BATCH_SIZE)
            size = next(size for size in given if isinstance(size, int) and size > 0)
            trainings[run.span, size] = replace(workload, graph=graph), size
    if trainings:
        return list(trainings.values())
    plain = Workload(graph, device=device)
    if runs and (used := Workload.of(runs[0])):
        plain = replace(plain, sample_shapes=used.sample_shapes)
    for compile in facts.compiles:
        if compile.graph and compile.graph.layer is graph.layer:
            plain = replace(plain, compile=compile, frozen=compile.frozen)
    return [(plain, DEFAULT_BATCH_SIZE)]
