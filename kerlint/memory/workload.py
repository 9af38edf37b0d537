"""A model with the way in which it is used, and what a step of that costs."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

from kerlint.layers.cost import COPY, ELEMENTWISE, LINEAR, VIEW
from kerlint.memory.estimate import Estimate, Largest
from kerlint.memory.optimizers import slot_count
from kerlint.memory.sizing import Sizing, item_bytes
from kerlint.memory.timeline import Step, Timeline, Value
from kerlint.model.graph import Graph
from kerlint.model.nodes import Layer
from kerlint.model.shape import Shape, element_count
from kerlint.model.training import Compile, Run
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown, or_none

Device: TypeAlias = Literal["gpu", "cpu"]

_HUGE_BATCH = 2**40


@dataclass(frozen=True)
class Workload:
    graph: Graph
    training: bool = True
    compile: Compile | None = None  # without one, Adam is assumed, though not in the lower bound
    frozen: Maybe[frozenset[Layer]] | None = None  # None: as each layer's `trainable` says
    sample_shapes: tuple[Maybe[Shape], ...] = ()  # of the data, for the inputs' open axes
    device: Device = "gpu"

    @classmethod
    def of(cls, run: Run, device: Device = "gpu") -> Workload | None:
        """`None` if the model is unknown."""
        if run.graph is None:
            return None
        arrays = () if isinstance(run.data.x, Unknown) else run.data.x
        shapes = tuple(UNKNOWN if isinstance(x.shape, Unknown) else x.shape[1:] for x in arrays)
        return cls(run.graph, run.trains, run.compile, run.frozen, shapes, device)

    @cached_property
    def _sizing(self) -> Sizing:
        return Sizing(self.graph, self.sample_shapes)

    def estimate(self, batch_size: int) -> Estimate:
        graph, blocks = self.graph, self._sizing.blocks(batch_size)
        frozen = self.frozen if isinstance(self.frozen, frozenset) else frozenset()
        weights = trained = 0
        learning = set()
        for layer in graph.layers:
            for weight in layer.weights:
                size = (or_none(element_count(weight.shape)) or 0) * item_bytes(weight.dtype)
                weights += size
                on = layer.trainable is True if self.frozen is None else layer not in frozen
                if self.training and weight.trainable and on:
                    trained += size
                    learning.add(layer)
        values = {t: Value(blocks[t].bytes if t in blocks else 0) for t in graph.inputs}
        timeline, steps = Timeline(values.values()), []
        stages = {"affine": LINEAR, "reshape": VIEW, "activation": ELEMENTWISE}
        for call in graph.calls:
            inputs = [values[t] for t in call.inputs if t in values]
            taped = call.layer in learning or any(value.learns for value in inputs)
            outputs = [Value(blocks[t].bytes if t in blocks else 0, taped) for t in call.outputs]
            values.update(zip(call.outputs, outputs, strict=True))
            steps.append(Step(stages.get(call.role, COPY), inputs, outputs, call, taped))
        usage = timeline.run(steps, [values[t] for t in graph.outputs if t in values])
        slots = slot_count(self.compile.optimizer) if self.compile else None
        state = trained * (2 if slots is None else slots)
        made = [(c, blocks[c.output]) for c in graph.calls if c.outputs and c.output in blocks]
        top = max(made, key=lambda pair: pair[1].bytes, default=None)
        return Estimate(
            batch_size,
            peak=round(weights + state + usage.peak),
            lower_bound=round(weights + trained * (slots or 0) + usage.floor),
            weights=weights,
            optimizer=state,
            activations=usage.held.total(),
            largest=Largest(top[0], top[1].shape, top[1].bytes) if top else None,
            outputs={call: block.bytes for call, block in made},
            held={call: size for call, size in usage.held.items() if call},
            omissions=() if len(made) == len(graph.calls) else ("some sizes are unknown",),
        )

    def sample_bytes(self) -> int:
        """What one more sample adds to the peak, once the batch outweighs the weights."""
        batch_size = 2**20
        growth = self.estimate(2 * batch_size).peak - self.estimate(batch_size).peak
        return round(growth / batch_size)

    def largest_batch(self, memory: int) -> int | None:
        """The largest batch whose estimate fits: 0 if none does, `None` if its cost is unknown."""
        high = 1
        while self.estimate(high).peak <= memory:
            high *= 16
            if high > _HUGE_BATCH:
                return None
        return bisect_right(range(1, high), memory, key=lambda size: self.estimate(size).peak)
