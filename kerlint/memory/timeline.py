"""Follows the life of each buffer through the forward and the backward pass."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

from kerlint.layers.cost import Placement, Stage
from kerlint.memory.optimizers import Optimizer
from kerlint.model.nodes import Call
from kerlint.model.records import dataclass


@dataclass(eq=False, slots=True)
class StepValue:
    size: int
    learns: bool = False  # it depends on a weight that is trained, so it gets a gradient
    slices: int = 1  # that gradient is worked out in this many parts, one after another
    # If XLA fuses it into its readers it has no buffer, and they read these values in its place.
    fused_from: Sequence[StepValue] | None = None


def stored(values: Sequence[StepValue]) -> Sequence[StepValue]:
    """The values, with each fused one replaced by the stored values that it is made from."""
    if all(value.fused_from is None for value in values):
        return values
    parts = ([value] if value.fused_from is None else value.fused_from for value in values)
    return list(dict.fromkeys(chain.from_iterable(parts)))


@dataclass(eq=False, slots=True)
class Instruction:
    """A stage with the values that it reads and writes."""

    stage: Stage
    inputs: Sequence[StepValue]
    outputs: Sequence[StepValue]
    call: Call | None  # None for a loss
    taped: bool = False
    trained: Sequence[int] = ()  # bytes of each weight that is updated after its backward pass
    weight_copies: float = 0  # bytes of cast or transposed weights, kept for that pass

    @property
    def kept_inputs(self) -> Sequence[StepValue]:
        """The stored values that wait for its backward pass."""
        if not (self.taped and self.stage.keeps_input):
            return ()
        constant = [value for value in self.inputs if not value.learns]
        one_gradient = self.stage.bilinear and len(constant) == len(self.inputs) - 1 > 0
        return stored(constant if one_gradient else self.inputs)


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
    """Counts references, as TensorFlow's executor does, and XLA's buffer assignment.

    If `lazy`, a kernel for a weight's gradient runs only when nothing else is left to do.
    """

    def __init__(self, optimizer: Optimizer, lazy: bool = False) -> None:
        self._optimizer, self._lazy = optimizer, lazy
        self._in_use = self._peak = self._floor = self._certain_bytes = 0.0
        self._buffers: dict[StepValue, _Buffer] = {}
        self._gradients: dict[StepValue, _Buffer] = {}
        self._kept: dict[Instruction, list[_Buffer]] = {}
        self._copies: dict[Instruction, _Buffer] = {}  # of weights, so not among the activations
        self._forks: set[StepValue] = set()  # those with several readers
        self._certain: set[_Buffer] = set()
        self._postponed: list[tuple[Instruction, list[_Buffer]]] = []

    def run(self, batch: Iterable[StepValue], instructions: Sequence[Instruction]) -> Usage:
        readers = Counter(value for each in instructions for value in stored(each.inputs))
        uses = Counter(value for each in instructions for value in each.inputs)
        self._forks = {value for value, count in uses.items() if count > 1}
        for value in batch:  # the caller holds it throughout
            self._buffers[value] = _Buffer(value.size, None, 1 + readers[value])
            self._in_use += value.size
        held = set(self._buffers.values())
        self._bound(held, ())
        trained = [size for instruction in instructions for size in instruction.trained]
        self._in_use += self._optimizer.early * sum(trained)
        for instruction in instructions:
            self._forward(instruction, readers)
        held.update(*self._kept.values())
        by_call: Counter[Call | None] = Counter()
        for buffer in held:
            by_call[buffer.maker] += round(buffer.size)
        for instruction in reversed(instructions):
            if instruction.taped:
                self._backward(instruction)
        for instruction, operands in reversed(self._postponed):
            self._train(instruction)
            self._release(operands)
        if self._optimizer.gathers:
            update = self._optimizer.working * max(trained, default=0)
            self._reach(update + self._optimizer.copies * sum(trained))
        return Usage(self._peak, self._floor, by_call)

    def _forward(self, instruction: Instruction, readers: Counter[StepValue]) -> None:
        stage, taped = instruction.stage, instruction.taped
        sources = [self._buffers[value] for value in stored(instruction.inputs)]
        outputs = [value for value in instruction.outputs if value.fused_from is None]
        kept = [self._share(self._buffers[value]) for value in instruction.kept_inputs]
        made = [self._place(stage.result, v.size, sources, instruction.call) for v in outputs]
        for value, buffer in zip(outputs, made, strict=True):
            self._buffers[value] = buffer
            buffer.users += readers[value]
        inner = [self._allocate(stage.inner.bytes, instruction.call)] if stage.inner else []
        if stage.certain:
            self._bound([*kept, *inner] if taped else (), [*sources, *made, *inner])
        if taped:
            kept += map(self._share, [*inner, *made] if stage.keeps_output else inner)
            self._kept[instruction] = [*kept, self._allocate(stage.kept, instruction.call)]
            self._copies[instruction] = self._allocate(instruction.weight_copies, None)
        self._reach(stage.forward)
        self._release([*sources, *made, *inner])

    def _backward(self, instruction: Instruction) -> None:
        stage = instruction.stage
        given = [self._gradients.pop(v) for v in instruction.outputs if v in self._gradients]
        operands = [*given, *self._kept.pop(instruction), self._copies.pop(instruction)]
        apart = stage.weights == "apart" and bool(instruction.trained)
        if apart and self._lazy:
            self._postponed.append((instruction, [self._share(buffer) for buffer in operands]))
        elif apart:
            self._train(instruction)
        learning = [value for value in instruction.inputs if value.learns]
        made = [self._gradient(value, stage, given, operands) for value in learning]
        self._reach(stage.backward if learning or not apart else 0)
        self._release(operands)
        if not apart:
            self._train(instruction)
        for value, gradient in zip(learning, made, strict=True):
            self._accumulate(value, gradient)

    def _gradient(
        self, value: StepValue, stage: Stage, given: Sequence[_Buffer], operands: Sequence[_Buffer]
    ) -> _Buffer:
        size = value.size // value.slices
        if value.fused_from is not None and given and given[0].size < size:
            return self._share(given[0])  # the gradient is fused too, so it needs no buffer
        if stage.gradient == "slice" and given and value in self._forks:
            return self._share(given[0])  # until the gradient from its other reader comes
        reusable = given if stage.gradient == "same" else operands
        return self._place(stage.gradient, size, reusable, None)

    def _train(self, instruction: Instruction) -> None:
        """Work out the gradients of an instruction's weights, and update them."""
        if not instruction.trained:
            return
        self._reach(max(instruction.trained) + instruction.stage.weight_scratch)
        if self._optimizer.gathers:
            self._in_use += self._optimizer.gradient_width * sum(instruction.trained)
        else:
            self._reach(self._optimizer.working * max(instruction.trained))
            self._in_use -= self._optimizer.early * sum(instruction.trained)

    def _accumulate(self, value: StepValue, gradient: _Buffer) -> None:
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
