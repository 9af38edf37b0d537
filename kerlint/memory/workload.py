"""A model and how it is run, and what a step of that costs."""

from __future__ import annotations

from dataclasses import replace
from math import inf, isqrt

from kerlint.layers.cost import Block
from kerlint.memory.estimate import Estimate
from kerlint.memory.fusion import fuse
from kerlint.memory.lowering import UNKNOWN_SIZES, LoweredStep
from kerlint.memory.optimizers import ASSUMED, Optimizer, optimizer_of
from kerlint.memory.runtime import DEFAULT_BACKEND, Device, StepRuntime, runtime_of
from kerlint.memory.sizing import Sizing
from kerlint.memory.timeline import Timeline, Usage
from kerlint.memory.weights import Weights
from kerlint.model.data import Array
from kerlint.model.graph import Graph
from kerlint.model.lazy import lazy
from kerlint.model.nodes import Layer, Tensor, Weight
from kerlint.model.records import dataclass
from kerlint.model.shape import Shape
from kerlint.model.training import Compile, Run
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown, or_none

_HUGE_BATCH = 2**40
_TENSOR_COPIES, _WEIGHT_COPIES = 4, 8  # the most that a step needs, with a wide margin
_OP_BY_OP = StepRuntime(obstacle="the lower bound holds with XLA or without")


@dataclass(frozen=True)
class Workload:
    graph: Graph
    training: bool = True
    compile: Compile | None = None  # without one, Adam is assumed, though not in the lower bound
    frozen: Maybe[frozenset[Layer]] | None = None  # None: as each layer's `trainable` says
    sample_shapes: tuple[Maybe[Shape], ...] = ()  # of the data, for the inputs' open axes
    device: Device = "gpu"
    direct: bool = False  # `model(x)`, and not `fit` or its kin
    backend: str = DEFAULT_BACKEND  # unless the program chooses its own
    # Changes that the program does not have, to price them as remedies.
    add_mixed_precision: bool = False
    add_accumulation: bool = False

    @classmethod
    def of(cls, run: Run, device: Device = "gpu") -> Workload | None:
        """`None` if the model is unknown."""
        if run.graph is None:
            return None
        arrays = _in_input_order(run, run.graph)
        shapes = tuple(UNKNOWN if isinstance(x.shape, Unknown) else x.shape[1:] for x in arrays)
        direct = run.method == "call"
        return cls(run.graph, run.trains, run.compile, run.frozen, shapes, device, direct)

    @lazy
    def runtime(self) -> StepRuntime:
        return runtime_of(self.graph, self.compile, self.device, self.direct, self.backend)

    @property
    def replicas(self) -> Maybe[int]:
        return self.compile.replicas if self.compile and not self.direct else 1

    @lazy
    def optimizer(self) -> Optimizer:
        optimizer = optimizer_of(self.compile.optimizer) if self.compile else ASSUMED
        if self.add_accumulation:
            optimizer = optimizer.accumulating()
        if self.replicas != 1:  # the gradients are added up across the devices
            optimizer = replace(optimizer, gathers=True)
        if self.graph.layer.policy == "mixed_float16" or self.add_mixed_precision:
            # Loss scaling checks all gradients first. XLA leaves them in half precision till then.
            width = 0.5 if self.runtime.compiled and not optimizer.gathers else 1
            optimizer = replace(optimizer, gathers=True, gradient_width=width)
        if self.runtime.compiled:
            return optimizer.compiled()
        return optimizer if self.device == "cpu" else replace(optimizer, early=0)

    @lazy
    def weights(self) -> Weights:
        return Weights(self.graph, self.frozen)

    @lazy
    def settled(self) -> bool:
        """Nothing is unknown that could make the step much smaller than its estimate."""
        precise = not any(isinstance(call.layer.policy, Unknown) for call in self.graph.calls)
        trained = self.weights.surely_trained or not self.training
        return self.graph.certain and self.runtime.known and precise and trained

    @lazy
    def _sizing(self) -> Sizing:
        return Sizing(self.graph, self.sample_shapes, self.add_mixed_precision)

    @lazy
    def _slot_bytes(self) -> int:
        return self.optimizer.slots * self.weights.bytes_of(self.weights.trained) * self.training

    def share(self, batch_size: int) -> int:
        """The samples of a batch that one device gets; all, if the devices cannot be counted."""
        return -(-batch_size // (or_none(self.replicas) or 1))

    def estimate(self, batch_size: int) -> Estimate:
        """For one device."""
        blocks = self._sizing.blocks(self.share(batch_size))
        step = self._lower(blocks, self.runtime)
        peak, usage = self._peak(step)
        omissions = step.omissions | ({} if self.weights.known else {UNKNOWN_SIZES: None})
        return Estimate(
            batch_size,
            peak=peak,
            lower_bound=min(self._lower_bound(batch_size), peak),
            weights=sum(self.weights.sizes.values()),
            optimizer=self._slot_bytes,
            activations=usage.held.total(),
            largest=max(step.tensors, key=lambda tensor: tensor.bytes, default=None),
            inputs={t: blocks[t].bytes for t in self.graph.inputs if t in blocks},
            outputs={
                call: sum(blocks[tensor].bytes for tensor in call.outputs)
                for call in self.graph.calls
                if all(tensor in blocks for tensor in call.outputs)
            },
            held={call: size for call, size in usage.held.items() if call},
            omissions=tuple(omissions),
        )

    def peak(self, batch_size: int) -> int:
        """The same as `estimate(batch_size).peak`, in half the time."""
        return self._peak(self._lower(self._sizing.blocks(self.share(batch_size)), self.runtime))[0]

    def _lower(self, blocks: dict[Tensor, Block], runtime: StepRuntime) -> LoweredStep:
        mixed = self.add_mixed_precision
        step = LoweredStep(self.graph, blocks, self.weights, self.training, runtime, mixed)
        step.finish(self.compile)
        if runtime.compiled:
            fuse(step.batch, step.instructions)
        return step

    def _peak(self, step: LoweredStep) -> tuple[int, Usage]:
        usage = Timeline(self.optimizer).run(step.batch, step.instructions)
        peak = usage.peak
        if self.device == "cpu" and self.training:
            # On a CPU either of a layer's two gradients may come first, so take the mean.
            late = Timeline(self.optimizer, lazy=True).run(step.batch, step.instructions)
            peak = (peak + late.peak) / 2
        elif self.device == "gpu" and self.training and not self.direct:
            peak += sum(value.size for value in step.batch)  # the next batch is copied in early
        return round(sum(self.weights.sizes.values()) + self._slot_bytes + peak), usage

    def ceiling(self, batch_size: int) -> float:
        """An upper bound on the peak that is quick to work out."""
        calls = self.graph.calls
        # These keep tensors that are much larger than their inputs and outputs.
        if any(call.role in ("attention", "recurrent") or call.layer.sublayers for call in calls):
            return inf
        tensors = sum(block.bytes for block in self._sizing.blocks(batch_size).values())
        return _TENSOR_COPIES * tensors + _WEIGHT_COPIES * sum(self.weights.sizes.values())

    def _lower_bound(self, batch_size: int) -> int:
        weights = self.weights
        if self.training and not weights.surely_trained:
            return replace(self, training=False)._lower_bound(batch_size)
        samples = 1 if isinstance(self.replicas, Unknown) else self.share(batch_size)
        step = self._lower(self._sizing.blocks(samples), _OP_BY_OP)
        floor = Timeline(self.optimizer).run(step.batch, step.instructions).floor
        if any(isinstance(call.layer.policy, Unknown) for call in self.graph.calls):
            floor /= 2  # it may be half precision
        return round(self.certain_bytes(weights.certain) + floor)

    def certain_bytes(self, chosen: set[Weight]) -> int:
        """What these weights and their optimizer slots add to the lower bound."""
        weights = self.weights
        chosen = chosen & weights.certain
        stateful = self.training and weights.surely_trained and not self.optimizer.assumed
        slots = self.optimizer.slots * weights.bytes_of(chosen & weights.trained) if stateful else 0
        return weights.bytes_of(chosen) + slots

    def sample_bytes(self) -> int:
        """What one more sample adds to the peak, once the batch outweighs the weights."""
        batch_size = 2**20
        growth = self.peak(2 * batch_size) - self.peak(batch_size)
        return round(growth / batch_size)

    def largest_batch(self, memory: int) -> int | None:
        """The largest batch whose estimate fits: 0 if none does, `None` if its cost is unknown."""
        low, high = 1, _HUGE_BATCH
        under, over = map(self.peak, (low, high))
        if under > memory or over <= memory:
            return 0 if under > memory else None
        interpolate = True
        while high - low > 1:
            # The peak is nearly a straight line. Halving, every other time, covers its bends.
            guess = low + (memory - under) * (high - low) // (over - under)
            size = max(guess if interpolate else isqrt(low * min(high, 4 * guess)), low + 1)
            peak = self.peak(size)
            if peak <= memory:
                low, under = size, peak
            else:
                high, over = size, peak
            interpolate = not interpolate
        return low


def _in_input_order(run: Run, graph: Graph) -> list[Array]:
    if isinstance(run.data.x, Unknown):
        return []
    if run.data.x_keys is None:
        return list(run.data.x)
    by_name = dict(zip(run.data.x_keys, run.data.x, strict=False))
    names = graph.input_keys or [tensor.name or "" for tensor in graph.inputs]
    return [by_name.get(name, Array()) for name in names]
