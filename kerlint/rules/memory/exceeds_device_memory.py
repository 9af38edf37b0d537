"""KL402: a step cannot fit in the device's memory."""

from collections.abc import Iterator

from kerlint.catalogue import load_catalogue
from kerlint.memory import Estimate, Workload
from kerlint.memory.weights import used_by
from kerlint.model.span import Span
from kerlint.model.training import Run
from kerlint.model.unknown import Unknown
from kerlint.model.wording import format_bytes, format_shape
from kerlint.rules.context import Context, Hit
from kerlint.rules.memory.flattening import oversized_layers
from kerlint.rules.structure.labels import label


def check(context: Context) -> Iterator[Hit]:
    if context.facts.distributed:  # the batch, or the model, is split over several devices
        return
    memory = context.machine.device_memory
    reported = set()
    # A loop repeats one step many times.
    steps = {(run.span, Workload.of(run), _batch_size(run)): run for run in context.facts.runs}
    for (_, workload, batch_size), run in steps.items():
        if workload is None or any(call.failed for call in workload.graph.calls):
            continue
        if run.method != "call" and run.compile and run.compile.own_step:
            continue  # it may split the batch, or never run the whole model
        if workload.ceiling(batch_size) <= memory:
            continue
        estimate = workload.estimate(batch_size)
        excess = estimate.lower_bound - memory
        if excess <= 0 or excess <= _flattened_bytes(context, workload):
            continue
        smallest = workload.estimate(1)
        if smallest.lower_bound <= memory:
            if not _has_own_rule(run, context):
                yield _batch_too_large(run, workload, estimate, memory)
        elif workload.graph.layer not in reported:
            reported.add(workload.graph.layer)
            yield _model_too_large(run, workload, smallest, memory)


def _batch_size(run: Run) -> int:
    """A batch of unknown size has at least one sample."""
    size = run.data.batch_size
    return size if isinstance(size, int) and size > 0 else 1


def _has_own_rule(run: Run, context: Context) -> bool:
    """Whether the batch is larger than its author thinks, as KL403 and KL404 report."""
    arrays = () if isinstance(run.data.x, Unknown) else run.data.x
    if run.data.kind != "arrays":
        return any(array.join and array.join.parts != run.data.batch_size for array in arrays)
    by_steps = run.option("batch_size") is None or context.target.tensorflow1
    return run.method == "fit" and run.option("steps_per_epoch") is not None and by_steps


def _flattened_bytes(context: Context, workload: Workload) -> int:
    """The part of the lower bound that KL401 reports."""
    found = oversized_layers(context.facts, load_catalogue()["KL401"].thresholds)
    weights = {weight for each in found for weight in each.dense.layer.weights}
    return workload.certain_bytes(weights)


def _batch_too_large(run: Run, workload: Workload, estimate: Estimate, memory: int) -> Hit:
    rows = f"{estimate.batch_size:,}"
    fitting = workload.largest_batch(memory)
    hedge = "at most" if estimate.at_least else "about"
    fits = (
        f"the largest batch that fits is {hedge} {fitting:,}" if fitting else "even 1 may not fit"
    )
    if run.method == "call":
        subject, span = f"calling the model on {rows} rows at once", run.span
        edit = "feed it in batches" if run.trains else "use predict(), which works in batches"
        fits = f"{edit}: {fits}"
    else:
        subject = f"{_step(run)} on a batch of {rows}"
        span = run.data.batch_span if run.data.batch_span.line else run.span
    largest, related = _largest_tensor(estimate)
    if span.line != run.span.line or span.cell != run.span.cell:
        related.insert(0, (run.span, f"{run.method} runs on that batch"))
    message = f"{subject} {_needs(estimate, memory)}{largest}; {fits}"
    return Hit(span, message, related, estimate.lower_bound)


def _model_too_large(run: Run, workload: Workload, estimate: Estimate, memory: int) -> Hit:
    weights = workload.weights
    resident = workload.certain_bytes(weights.certain)
    if 2 * resident < estimate.lower_bound:
        cause, related = _largest_tensor(estimate)
        edit = "use smaller inputs, or shrink them earlier in the model"
    else:
        call = max(workload.graph.calls, key=lambda call: weights.bytes_of(set(used_by(call))))
        own = set(used_by(call))
        state = " and their optimizer slots" * (workload.certain_bytes(own) > weights.bytes_of(own))
        size = format_bytes(workload.certain_bytes(own))
        cause = f": the weights of {label(call.layer)}{state} take {size}"
        related, edit = [(call.layer.span, "the largest layer")], "make the model smaller"
    needs = _needs(estimate, memory)
    message = f"{_step(run)} on a single sample {needs}{cause}; no batch fits, so {edit}"
    return Hit(run.span, message, related, estimate.lower_bound)


def _step(run: Run) -> str:
    return "a training step" if run.trains else "inference"


def _needs(estimate: Estimate, memory: int) -> str:
    least = format_bytes(estimate.lower_bound)
    return f"needs at least {least}, and the device has {format_bytes(memory)}"


def _largest_tensor(estimate: Estimate) -> tuple[str, list[tuple[Span, str]]]:
    largest = estimate.largest
    if largest is None:
        return "", []
    layer = largest.call.layer
    tensor = f"{format_bytes(largest.bytes)} of shape {format_shape(largest.shape)}"
    return f": {label(layer)} makes {tensor}", [(layer.span, "this makes the largest tensor")]
