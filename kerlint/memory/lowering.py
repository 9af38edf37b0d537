"""Turns the calls of a graph into instructions, by the costs that their specs state."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from kerlint.layers.cost import COPY, GUESS, IN_PLACE, Block, Sizes, Stage
from kerlint.layers.cost_ops import op_costs
from kerlint.layers.cost_slices import slicing
from kerlint.layers.registry import spec_of
from kerlint.layers.spec import Refused, Untraceable
from kerlint.memory.estimate import Largest
from kerlint.memory.losses import loss_cost
from kerlint.memory.outline import running_order
from kerlint.memory.runtime import StepRuntime
from kerlint.memory.timeline import Instruction, StepValue
from kerlint.memory.weights import Weights, used_by
from kerlint.model.graph import Graph
from kerlint.model.nodes import Call, Tensor, Weight
from kerlint.model.training import Compile
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

UNKNOWN_SIZES = "some sizes are unknown"


class LoweredStep:
    def __init__(
        self,
        graph: Graph,
        blocks: Mapping[Tensor, Block],
        weights: Weights,
        training: bool,
        runtime: StepRuntime,
        mixed: bool,
    ) -> None:
        self._graph, self._blocks, self._weights = graph, blocks, weights
        self._training, self._runtime, self._mixed = training, runtime, mixed
        self._values = {tensor: StepValue(self._bytes(tensor)) for tensor in graph.inputs}
        self._makers: dict[Tensor, Instruction] = {}
        self._used: set[Weight] = set()
        self.batch = list(self._values.values())
        self.instructions: list[Instruction] = []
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
                self.instructions.append(Instruction(Stage(), [output], [], None))
                continue
            activation = _visible_activation(tensor)
            block, compiled = self._blocks[tensor], self._runtime.compiled
            loss = loss_cost(compile, index, block, activation, compiled)
            if loss is None:
                continue
            if loss.guessed:
                self.omissions["the loss has no cost rule"] = None
            if loss.fused and tensor in self._makers:
                self._makers[tensor].stage = IN_PLACE
            self.batch.append(StepValue(loss.targets))
            stage = Stage(keeps_input=True, gradient="over", forward=loss.temporaries)
            self.instructions.append(Instruction(stage, [output], [], None, output.learns))

    def _record(self, call: Call) -> None:
        sources = [self._values[t] for t in dict.fromkeys(call.inputs) if t in self._values]
        trained = [w for w in used_by(call) if self._training and w in self._weights.trained]
        flows = any(value.learns for value in sources) and _is_differentiable(call)
        stages = self._stages(call, bool(trained), flows)
        # A shared weight is updated after its first use, which the backward pass reaches last.
        updated = [self._weights.sizes[weight] for weight in trained if weight not in self._used]
        self._used.update(trained)
        entry = next((index for index, stage in enumerate(stages) if stage.weights), 0)
        copies = self._weight_copies(call, stages[entry], trained)
        slices = self._slices(call)
        self._cut_into_slices(call, sources)
        output_sizes = [self._bytes(tensor) for tensor in call.outputs]
        for index, stage in enumerate(stages):
            flows = flows or (bool(trained) and index == entry)
            sizes = output_sizes
            if index + 1 < len(stages):
                sizes = [output_sizes[0] if stage.size is None else stage.size]
            results = [StepValue(size, flows, slices) for size in sizes]
            if slices > 1:
                stage = replace(
                    stage, forward=stage.forward / slices, backward=stage.backward / slices
                )
            instruction = Instruction(stage, sources, results, call, flows)
            if index == entry:
                instruction.trained, instruction.weight_copies = updated, copies
            self.instructions.append(instruction)
            sources = results
        self._values.update(zip(call.outputs, sources, strict=True))
        self._makers.update(dict.fromkeys(call.outputs, self.instructions[-1]))
        made = [self._blocks.get(tensor) for tensor in call.outputs]
        made += [stage.inner for stage in stages]
        self.tensors += [Largest(call, block.shape, block.bytes) for block in made if block]

    def _weight_copies(self, call: Call, stage: Stage, trained: Sequence[Weight]) -> float:
        """The bytes of weights that are cast or transposed, and kept so for the backward pass."""
        if self._runtime.compiled and stage.fusible:
            return 0
        if self._mixed or str(call.layer.policy).startswith("mixed_"):
            return self._weights.bytes_of(set(trained)) / 2
        transposed = self._runtime.compiled and "conv" in call.layer.type.lower()  # for cuDNN
        return self._weights.bytes_of(set(trained)) * transposed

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
            cpu=self._runtime.device == "cpu",
            compiled=self._runtime.compiled,
            backend=self._runtime.backend,
        )
        stages = _costs(call, sizes)
        if any(stage.guessed for stage in stages):
            self.omissions[f"{call.layer.type} has no cost rule"] = None
        return [replace(stage, certain=False) for stage in stages] if call.conditional else stages

    def _cut_into_slices(self, call: Call, sources: list[StepValue]) -> None:
        """Where a `TimeDistributed` around a model cuts up its input, add what that costs."""
        scope = call.scope
        if not scope or scope.layer.type != "TimeDistributed" or self._runtime.compiled:
            return
        if sources and sources[0].learns and call.inputs[0] in scope.inputs:
            block = self._blocks.get(call.inputs[0])
            stage = slicing(call.inputs[0], block, self._runtime.device == "cpu") if block else COPY
            sliced = StepValue(sources[0].size, learns=True)
            self.instructions.append(Instruction(stage, sources[:1], [sliced], call, taped=True))
            sources[0] = sliced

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
            casts, sizes = [replace(COPY, size=narrowed.bytes)], replace(sizes, inputs=(narrowed,))
    try:
        return [*casts, *spec.costs(call, sizes)]
    except (Refused, Untraceable):
        return [GUESS]


def _visible_activation(output: Tensor) -> Maybe[str]:
    """The activation that the loss sees. `TimeDistributed` hides it by stacking its slices."""
    call = output.producer
    return UNKNOWN if call is None or call.layer.type == "TimeDistributed" else call.activation


def _is_differentiable(call: Call) -> bool:
    if call.layer.type == "stop_gradient":
        return False
    return any(isinstance(t.dtype, Unknown) or "float" in t.dtype for t in call.outputs)


def _in_training_mode(call: Call) -> bool:
    """The innermost `training` argument decides."""
    scopes = reversed(call.scope.chain()) if call.scope else []
    given = [call.arguments.get("training"), *(scope.training for scope in scopes)]
    return next((mode for mode in given if isinstance(mode, bool)), True)
