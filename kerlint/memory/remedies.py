"""Changes that make a step smaller, each priced as the changed program would be."""

from collections.abc import Iterator
from dataclasses import replace

from kerlint.layers.cost_recurrent import suits_cudnn
from kerlint.memory.workload import Workload
from kerlint.model.records import dataclass

_WORTHWHILE = 0.9  # a change that still does not fit must cut the peak to this share


@dataclass(frozen=True)
class Remedy:
    change: str  # "mixed precision"
    edit: str  # what to write
    peak: int
    largest_batch: int | None = None  # where the change alone is not enough


def remedies(workload: Workload, batch_size: int, memory: int) -> Iterator[Remedy]:
    """For a training step that does not fit in `memory`. Each change is priced by itself."""
    if largest := workload.largest_batch(memory):
        yield Remedy(f"a batch of {largest:,}", f"batch_size={largest}", workload.peak(largest))
    peak = workload.peak(batch_size)
    for change, edit, changed in (*_mixed_precision(workload), *_frozen_base(workload)):
        less = changed.peak(batch_size)
        if less <= max(memory, _WORTHWHILE * peak):
            largest = changed.largest_batch(memory) if less > memory else None
            yield Remedy(change, edit, less, largest)
    yield from _accumulation(workload, batch_size, memory)


def _mixed_precision(workload: Workload) -> Iterator[tuple[str, str, Workload]]:
    layers = workload.graph.layers
    if workload.device == "cpu" or any(layer.policy != "float32" for layer in layers):
        return
    if workload.runtime.backend == "jax" and any(
        layer.type == "LSTM" and suits_cudnn(layer) for layer in layers
    ):
        return  # JAX raises for cuDNN's LSTM in half precision
    edit = 'keras.mixed_precision.set_global_policy("mixed_float16")'
    yield "mixed precision", edit, replace(workload, add_mixed_precision=True)


def _frozen_base(workload: Workload) -> Iterator[tuple[str, str, Workload]]:
    """Only an application is worth freezing, as only it comes trained."""
    applications = [layer for layer in workload.graph.layers if layer.application]
    base = {part for layer in applications for part in layer.family()}
    frozen = replace(workload, frozen=workload.weights.frozen | base)
    if applications and frozen.weights.trained:
        yield "a frozen base", f"trainable = False on {applications[0].application}", frozen


def _accumulation(workload: Workload, batch_size: int, memory: int) -> Iterator[Remedy]:
    """The same batch for each update, in the fewest parts that fit."""
    old = workload.compile is not None and workload.compile.keras_major < 3
    if old or workload.optimizer.accumulates:
        return
    accumulating = replace(workload, add_accumulation=True)
    if largest := accumulating.largest_batch(memory):
        parts = -(-batch_size // largest)
        part = -(-batch_size // parts)
        edit = f"batch_size={part}, and gradient_accumulation_steps={parts} in the optimizer"
        yield Remedy(f"accumulating {parts:,} batches of {part:,}", edit, accumulating.peak(part))
