"""Which tensors XLA writes to memory, and which it works out inside the kernels that read them.

Products and loops need their operands in memory. What lies between them is fused: it is worked
out from the nearest stored tensors, in the forward pass and once more in the backward pass.
"""

from collections.abc import Sequence
from dataclasses import replace

from kerlint.layers.cost import Stage
from kerlint.memory.timeline import Instruction, StepValue, stored


def fuse(batch: Sequence[StepValue], instructions: Sequence[Instruction]) -> None:
    """Change the instructions and their values, in place, into those of a compiled step."""
    needed = {value for each in instructions if not each.stage.fusible for value in each.inputs}
    held = set(batch)  # kept for the backward pass anyway, so free to read again
    for instruction in instructions:
        stage = instruction.stage
        if stage.fusible:
            stage = instruction.stage = _fused(stage)
        sources = stored(instruction.inputs)
        held.update(instruction.kept_inputs)
        if instruction.taped and stage.keeps_output:
            held.update(instruction.outputs)
        if not stage.fusible:
            continue
        prolonged = sum(source.size for source in sources if source not in held)
        for value in instruction.outputs:
            if value not in needed and value not in held and prolonged <= value.size:
                value.fused_from = sources


def _fused(stage: Stage) -> Stage:
    """The terms of a formula are not kept, but worked out again from its input."""
    return replace(
        stage,
        keeps_input=stage.keeps_input or (stage.kept > 0 and not stage.residual),
        kept=stage.residual,
        forward=0,
        backward=stage.fused_backward,
    )
