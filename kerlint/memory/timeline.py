"""Follows the life of each buffer through the forward and the backward pass."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from kerlint.layers.cost import Placement, Stage
from kerlint.model.nodes import Call


@dataclass(eq=False)
class Value:
    size: int
    learns: bool = False  # it depends on a weight that is trained, so it gets a gradient


@dataclass(eq=False)
class Step:
    """A stage with the values that it reads and writes."""

    stage: Stage
    inputs: Sequence[Value]
    outputs: Sequence[Value]
    call: Call | None  # None in a loss or a metric
    taped: bool = False
    update: int = 0  # the gradients of its weights, and the temporaries of their update


@dataclass(eq=False)
class _Buffer:
    size: float
    maker: Call | None
    users: int = 0


@dataclass
class Usage:
    """Bytes besides the weights and the optimizer's state."""

    peak: float = 0
    floor: float = 0
    held: Counter[Call | None] = field(default_factory=Counter)


class Timeline:
    """Counts references, as TensorFlow's executor does."""

    def __init__(self, batch: Iterable[Value]) -> None:
        self._usage = Usage()
        self._in_use = 0.0
        self._buffers = {value: self._allocate(value.size, None) for value in batch}
        self._batch = set(self._buffers.values())
        self._kept: dict[Step, list[_Buffer]] = {}
        self._gradients: dict[Value, _Buffer] = {}
        self._waiting: set[_Buffer] = set(self._batch)
        self._certain: set[_Buffer] = set(self._batch)
        self._certain_bytes = self._in_use

    def run(self, steps: Sequence[Step], results: Sequence[Value]) -> Usage:
        readers = Counter([*(value for step in steps for value in step.inputs), *results])
        for value, buffer in self._buffers.items():
            buffer.users += readers[value]
        for step in steps:
            self._forward(step, readers)
        self._waiting.update(self._buffers[value] for value in results if value in self._buffers)
        for buffer in self._waiting:
            self._usage.held[buffer.maker] += round(buffer.size)
        for step in reversed(steps):
            if step.taped:
                self._backward(step)
        self._usage.floor = max(self._usage.floor, self._certain_bytes)
        return self._usage

    def _forward(self, step: Step, readers: Counter[Value]) -> None:
        stage = step.stage
        sources = [self._buffers[value] for value in step.inputs if value in self._buffers]
        kept = [self._share(buffer) for buffer in sources if step.taped and stage.keeps_input]
        made = [self._place(stage.result, v.size, sources, step.call) for v in step.outputs]
        for value, buffer in zip(step.outputs, made, strict=True):
            self._buffers[value] = buffer
            buffer.users += readers[value]
        inner = self._allocate(stage.inner.bytes if stage.inner else 0, step.call)
        if stage.certain:
            self._bound(kept + [inner] * step.taped, [*sources, *made, inner])
        if step.taped:
            kept += [self._share(buffer) for buffer in made if stage.keeps_output]
            kept += [self._share(inner), self._allocate(stage.kept, step.call)]
            self._kept[step] = kept
            self._waiting.update(kept)
        self._reach(stage.forward)
        self._release([*sources, *made, inner])

    def _backward(self, step: Step) -> None:
        stage = step.stage
        given = [self._gradients.pop(value) for value in step.outputs if value in self._gradients]
        learning = [value for value in step.inputs if value.learns]
        made = []
        for value in learning:
            made.append(self._place(stage.gradient, value.size, given, None))
        self._reach(stage.backward)
        self._release([*given, *self._kept.pop(step)])
        self._reach(step.update)
        for value, gradient in zip(learning, made, strict=True):
            if earlier := self._gradients.get(value):
                parts = [earlier, gradient]
                gradient = self._place("over", value.size, parts, None)
                self._release(parts)
            self._gradients[value] = gradient

    def _bound(self, kept: Iterable[_Buffer], working: Iterable[_Buffer]) -> None:
        at_once = sum(buffer.size for buffer in set(working) - self._certain)
        self._usage.floor = max(self._usage.floor, self._certain_bytes + at_once)
        fresh = set(kept) - self._certain
        self._certain |= fresh
        self._certain_bytes += sum(buffer.size for buffer in fresh)

    def _place(
        self, placement: Placement, size: int, sources: Sequence[_Buffer], maker: Call | None
    ) -> _Buffer:
        if placement == "same" and sources:
            return self._share(sources[0])
        if placement == "over":
            for source in sources:
                if source.users == 1 and source.size == size:
                    return self._share(source)
        return self._allocate(size, maker)

    def _allocate(self, size: float, maker: Call | None) -> _Buffer:
        self._in_use += size
        self._reach(0)
        return _Buffer(size, maker, users=1)

    def _share(self, buffer: _Buffer) -> _Buffer:
        buffer.users += 1
        return buffer

    def _release(self, buffers: Iterable[_Buffer]) -> None:
        for buffer in buffers:
            buffer.users -= 1
            if not buffer.users:
                self._in_use -= buffer.size

    def _reach(self, temporaries: float) -> None:
        self._usage.peak = max(self._usage.peak, self._in_use + temporaries)
