"""Turns the calls of a graph into the steps of a timeline, by the costs that their specs state."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from kerlint.layers.cost import COPY, GUESS, IN_PLACE, Block, Sizes, Stage
from kerlint.layers.cost_ops import op_costs
from kerlint.layers.registry import spec_of
from kerlint.layers.spec import Refused, Untraceable
from kerlint.memory.estimate import Largest
from kerlint.memory.objectives import objective_of
from kerlint.memory.outline import running_order
from kerlint.memory.timeline import Step, Value
from kerlint.memory.weights import Weights, used_by
from kerlint.model.graph import Graph
from kerlint.model.nodes import Call, Tensor, Weight
from kerlint.model.training import Compile
from kerlint.model.unknown import UNKNOWN, Unknown

UNKNOWN_SIZES = "some sizes are unknown"


class Tape:
    def __init__(
        self,
        graph: Graph,
        blocks: Mapping[Tensor, Block],
        weights: Weights,
        training: bool,
        cpu: bool,
    ) -> None:
        self._graph, self._blocks, self._weights = graph, blocks, weights
        self._training, self._cpu = training, cpu
        self._values = {tensor: Value(self._bytes(tensor)) for tensor in graph.inputs}
        self._last_steps: dict[Tensor, Step] = {}
        self._used: set[Weight] = set()
        self.batch = list(self._values.values())
        self.steps: list[Step] = []
        self.tensors: list[Largest] = []
        self.omissions: dict[str, None] = {}
        for call in running_order(graph):
            self._record(call)

    def finish(self, compile: Compile | None) -> None:
        """Hold the outputs for the caller or, in training, pass them to their losses."""
        for index, tensor in enumerate(self._graph.outputs):
            if tensor not in self._values or tensor not in self._blocks:
                continue
            output = self._values[tensor]
            if not self._training:
                self.steps.append(Step(COPY, [output], [], None))
                continue
            activation = tensor.producer.activation if tensor.producer else UNKNOWN
            objective = objective_of(compile, index, self._blocks[tensor], activation)
            if objective is None:
                continue
            if objective.guessed:
                self.omissions["the loss has no cost rule"] = None
            if objective.fused and tensor in self._last_steps:
                self._last_steps[tensor].stage = IN_PLACE
            self.batch.append(Value(objective.targets))
            stage = Stage(keeps_input=True, gradient="over", forward=objective.temporaries)
            self.steps.append(Step(stage, [output], [], None, output.learns))

    def _record(self, call: Call) -> None:
        sources = [self._values[t] for t in dict.fromkeys(call.inputs) if t in self._values]
        trained = [w for w in used_by(call) if self._training and w in self._weights.trained]
        flows = any(value.learns for value in sources) and _is_differentiable(call)
        stages = self._stages(call, bool(trained), flows)
        # A shared weight is updated after its first use, which the backward pass reaches last.
        updated = [self._weights.sizes[weight] for weight in trained if weight not in self._used]
        self._used.update(trained)
        entry = next((index for index, stage in enumerate(stages) if stage.weights), 0)
        if trained and str(call.layer.policy).startswith("mixed_"):
            halves = sum(self._weights.sizes[weight] for weight in trained) / 2
            stages[entry] = replace(stages[entry], kept=stages[entry].kept + halves)
        slices = self._slices(call)
        output_sizes = [self._bytes(tensor) for tensor in call.outputs]
        for index, stage in enumerate(stages):
            flows = flows or (bool(trained) and index == entry)
            sizes = output_sizes
            if index + 1 < len(stages):
                sizes = [output_sizes[0] if stage.size is None else stage.size]
            results = [Value(size, flows, slices) for size in sizes]
            if slices > 1:
                stage = replace(
                    stage, forward=stage.forward / slices, backward=stage.backward / slices
                )
            mine = updated if index == entry else ()
            self.steps.append(Step(stage, sources, results, call, flows, mine))
            sources = results
        self._values.update(zip(call.outputs, sources, strict=True))
        self._last_steps.update(dict.fromkeys(call.outputs, self.steps[-1]))
        made = [self._blocks.get(tensor) for tensor in call.outputs]
        made += [stage.inner for stage in stages]
        self.tensors += [Largest(call, block.shape, block.bytes) for block in made if block]

    def _stages(self, call: Call, learns: bool, flows: bool) -> list[Stage]:
        if call.gap:
            self.omissions["part of the model could not be followed"] = None
            return [COPY]
        operands = [tensor for tensor in call.inputs if tensor.source != "constant"]
        if not all(tensor in self._blocks for tensor in (*operands, *call.outputs)):
            self.omissions[UNKNOWN_SIZES] = None
            return [COPY]
        sizes = Sizes(
            tuple(self._blocks[tensor] for tensor in call.inputs if tensor in self._blocks),
            tuple(self._blocks[tensor] for tensor in call.outputs),
            training=self._training and _in_training_mode(call),
            learns=learns,
            taped=learns or flows,
            cpu=self._cpu,
        )
        stages = _costs(call, sizes)
        if any(stage.guessed for stage in stages):
            self.omissions[f"{call.layer.type} has no cost rule"] = None
        return [replace(stage, certain=False) for stage in stages] if call.conditional else stages

    def _slices(self, call: Call) -> int:
        """A model in a `TimeDistributed` is run, and differentiated, one step at a time."""
        for scope in call.scope.chain() if call.scope else ():
            wrapped = scope.layer.type == "TimeDistributed" and scope.inputs
            if wrapped and call.output not in scope.outputs:
                block = self._blocks.get(scope.inputs[0])
                return max(block.shape[1], 1) if block and len(block.shape) > 1 else 1
        return 1

    def _bytes(self, tensor: Tensor) -> int:
        return self._blocks[tensor].bytes if tensor in self._blocks else 0


def _costs(call: Call, sizes: Sizes) -> list[Stage]:
    if not sizes.outputs:
        return [COPY]
    if call.layer.kind == "op":
        return op_costs(call, sizes)
    spec = spec_of(call.layer)
    if spec is None or not sizes.inputs:
        return [GUESS]
    casts = []
    dtype = call.inputs[0].dtype
    if isinstance(dtype, str) and "float" in dtype and sizes.input.item > sizes.output.item:
        narrowed = Block(sizes.input.shape, sizes.output.item)  # as under mixed precision
        if len(sizes.inputs) == 1:
            casts, sizes = [Stage(size=narrowed.bytes)], replace(sizes, inputs=(narrowed,))
    try:
        return [*casts, *spec.costs(call, sizes)]
    except (Refused, Untraceable):
        return [GUESS]


def _is_differentiable(call: Call) -> bool:
    if call.layer.type == "stop_gradient":
        return False
    return any(isinstance(t.dtype, Unknown) or "float" in t.dtype for t in call.outputs)


def _in_training_mode(call: Call) -> bool:
    """The innermost `training` argument decides."""
    scopes = reversed(call.scope.chain()) if call.scope else []
    given = [call.arguments.get("training"), *(scope.training for scope in scopes)]
    return next((mode for mode in given if isinstance(mode, bool)), True)
