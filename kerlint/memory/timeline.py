"""Follows the life of each buffer through the forward and the backward pass."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from kerlint.layers.cost import Placement, Stage
from kerlint.memory.optimizers import Optimizer
from kerlint.model.nodes import Call


@dataclass(eq=False, slots=True)
class Value:
    size: int
    learns: bool = False  # it depends on a weight that is trained, so it gets a gradient
    slices: int = 1  # that gradient is worked out in this many parts, one after another


@dataclass(eq=False, slots=True)
class Step:
    """A stage with the values that it reads and writes."""

    stage: Stage
    inputs: Sequence[Value]
    outputs: Sequence[Value]
    call: Call | None  # None for a loss
    taped: bool = False
    trained: Sequence[int] = ()  # the weights that can be updated once it is differentiated


@dataclass(frozen=True)
class Usage:
    """Bytes besides the weights and the optimizer's slots."""

    peak: float
    floor: float
    held: Counter[Call | None]  # when the forward pass ends, by the call that made them


@dataclass(eq=False, slots=True)
class _Buffer:
    size: float
    maker: Call | None
    users: int = 1


class Timeline:
    """Counts references, as TensorFlow's executor does.

    If `lazy`, a kernel for a weight's gradient runs only when nothing else is left to do.
    """

    def __init__(self, optimizer: Optimizer, lazy: bool = False) -> None:
        self._optimizer, self._lazy = optimizer, lazy
        self._in_use = self._peak = self._floor = self._certain_bytes = 0.0
        self._buffers: dict[Value, _Buffer] = {}
        self._gradients: dict[Value, _Buffer] = {}
        self._kept: dict[Step, list[_Buffer]] = {}
        self._certain: set[_Buffer] = set()
        self._postponed: list[tuple[Step, list[_Buffer]]] = []

    def run(self, batch: Iterable[Value], steps: Sequence[Step]) -> Usage:
        readers = Counter(value for step in steps for value in step.inputs)
        for value in batch:  # the caller holds it throughout
            self._buffers[value] = _Buffer(value.size, None, 1 + readers[value])
            self._in_use += value.size
        held = set(self._buffers.values())
        self._bound(held, ())
        trained = [size for step in steps for size in step.trained]
        self._in_use += self._optimizer.early * sum(trained)
        for step in steps:
            self._forward(step, readers)
        held.update(*self._kept.values())
        by_call: Counter[Call | None] = Counter()
        for buffer in held:
            by_call[buffer.maker] += round(buffer.size)
        for step in reversed(steps):
            if step.taped:
                self._backward(step)
        for step, operands in reversed(self._postponed):
            self._train(step)
            self._release(operands)
        if self._optimizer.gathers:
            self._reach(self._optimizer.working * max(trained, default=0))
        return Usage(self._peak, self._floor, by_call)

    def _forward(self, step: Step, readers: Counter[Value]) -> None:
        stage = step.stage
        sources = [self._buffers[value] for value in step.inputs]
        kept = [self._share(buffer) for buffer in sources if step.taped and stage.keeps_input]
        made = [self._place(stage.result, v.size, sources, step.call) for v in step.outputs]
        for value, buffer in zip(step.outputs, made, strict=True):
            self._buffers[value] = buffer
            buffer.users += readers[value]
        inner = [self._allocate(stage.inner.bytes, step.call)] if stage.inner else []
        if stage.certain:
            self._bound([*kept, *inner] if step.taped else (), [*sources, *made, *inner])
        if step.taped:
            kept += map(self._share, [*inner, *made] if stage.keeps_output else inner)
            self._kept[step] = [*kept, self._allocate(stage.kept, step.call)]
        self._reach(stage.forward)
        self._release([*sources, *made, *inner])

    def _backward(self, step: Step) -> None:
        stage = step.stage
        given = [self._gradients.pop(value) for value in step.outputs if value in self._gradients]
        operands = [*given, *self._kept.pop(step)]
        apart = stage.weights == "apart" and bool(step.trained)
        if apart and self._lazy:
            self._postponed.append((step, [self._share(buffer) for buffer in operands]))
        elif apart:
            self._train(step)
        learning = [value for value in step.inputs if value.learns]
        reusable = given if stage.gradient == "same" else operands
        made = [self._place(stage.gradient, v.size // v.slices, reusable, None) for v in learning]
        self._reach(stage.backward if learning or not apart else 0)
        self._release(operands)
        if not apart:
            self._train(step)
        for value, gradient in zip(learning, made, strict=True):
            self._accumulate(value, gradient)

    def _train(self, step: Step) -> None:
        """Work out the gradients of a step's weights, and update them."""
        if not step.trained:
            return
        self._reach(max(step.trained) + step.stage.weight_scratch)
        if self._optimizer.gathers:
            self._in_use += sum(step.trained)
        else:
            self._reach(self._optimizer.working * max(step.trained))
            self._in_use -= self._optimizer.early * sum(step.trained)

    def _accumulate(self, value: Value, gradient: _Buffer) -> None:
        if value in self._gradients:
            parts = [self._gradients[value], gradient]
            gradient = self._place("over", value.size // value.slices, parts, None)
            self._release(parts)
        self._gradients[value] = gradient

    def _bound(self, kept: Iterable[_Buffer], working: Iterable[_Buffer]) -> None:
        """Raise the floor: `working` exist together now, and `kept` until the backward pass."""
        fresh = set(kept) - self._certain
        self._certain |= fresh
        self._certain_bytes += sum(buffer.size for buffer in fresh)
        passing = sum(buffer.size for buffer in set(working) - self._certain)
        self._floor = max(self._floor, self._certain_bytes + passing)

    def _place(
        self, placement: Placement, size: int, sources: Sequence[_Buffer], maker: Call | None
    ) -> _Buffer:
        if placement != "new":
            for source in sources:
                if source.size == size and (placement == "same" or source.users == 1):
                    return self._share(source)
        return self._allocate(size, maker)

    def _allocate(self, size: float, maker: Call | None) -> _Buffer:
        self._in_use += size
        self._reach(0)
        return _Buffer(size, maker)

    def _share(self, buffer: _Buffer) -> _Buffer:
        buffer.users += 1
        return buffer

    def _release(self, buffers: Iterable[_Buffer]) -> None:
        for buffer in buffers:
            buffer.users -= 1
            if not buffer.users:
                self._in_use -= buffer.size

    def _reach(self, temporaries: float) -> None:
        self._peak = max(self._peak, self._in_use + temporaries)
