"""KL402: a step cannot fit in the device's memory."""

from collections.abc import Iterator
from dataclasses import replace

from kerlint.catalogue import load_catalogue
from kerlint.memory import Estimate, Workload
from kerlint.memory.weights import used_by
from kerlint.model.finding import Severity
from kerlint.model.span import Span
from kerlint.model.training import Run
from kerlint.model.unknown import Unknown
from kerlint.model.wording import format_bytes, format_shape
from kerlint.rules.context import Context, Hit
from kerlint.rules.memory.flattening import oversized_layers
from kerlint.rules.structure.labels import label


def check(context: Context) -> Iterator[Hit]:
    memory = context.machine.device_memory
    reported = set()
    # A loop repeats one step many times.
    steps = {(run.span, Workload.of(run), _batch_size(run)): run for run in context.facts.runs}
    for (_, workload, batch_size), run in steps.items():
        if workload is None or not _can_judge(context, run, workload):
            continue
        if workload.ceiling(batch_size) <= memory:
            continue
        estimate = workload.estimate(batch_size)
        if not _exceeds(context, workload, estimate):
            continue
        smallest = workload.estimate(1)
        if not _exceeds(context, workload, smallest):
            if not _has_own_rule(run, context):
                hit = _batch_too_large(run, workload, estimate, memory)
                yield replace(hit, fails_at=[run.span])
        elif workload.graph.layer not in reported:
            hit = replace(_model_too_large(run, workload, smallest, memory), fails_at=[run.span])
            if context.admits(hit):
                reported.add(workload.graph.layer)
                yield hit


def _can_judge(context: Context, run: Run, workload: Workload) -> bool:
    if any(call.failed for call in workload.graph.calls):
        return False
    if context.facts.rematerializes and run.trains:
        return False
    if run.method != "call" and run.compile and run.compile.own_step:
        return False  # it may split the batch, or never run the whole model
    if isinstance(workload.replicas, Unknown):
        return False
    # A strategy that is not known to be data-parallel may split the model itself.
    return workload.replicas > 1 or not context.facts.distributed


def _exceeds(context: Context, workload: Workload, estimate: Estimate) -> bool:
    """Surely, or by so much that the estimate's error does not matter. KL401's part is left out."""
    memory = context.machine.device_memory
    found = oversized_layers(context.facts, load_catalogue()["KL401"].thresholds)
    flattened = {weight for each in found for weight in each.dense.layer.weights}
    if estimate.lower_bound - workload.certain_bytes(flattened) > memory:
        return True
    if not workload.settled:
        return False
    weights, optimizer = workload.weights, workload.optimizer
    copies = 1 + (optimizer.slots + optimizer.working + optimizer.copies) * workload.training
    peak = estimate.peak - copies * weights.bytes_of(flattened & weights.certain)
    if optimizer.assumed:
        peak -= estimate.optimizer
    return peak > context.thresholds["estimate_ratio"] * memory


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
    message = f"{subject} {_needs(workload, estimate, memory)}{largest}; {fits}"
    return _hit(span, message, related, estimate, memory)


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
    needs = _needs(workload, estimate, memory)
    message = f"{_step(run)} on a single sample {needs}{cause}; no batch fits, so {edit}"
    return _hit(run.span, message, related, estimate, memory)


def _hit(
    span: Span, message: str, related: list[tuple[Span, str]], estimate: Estimate, memory: int
) -> Hit:
    """An estimate gives no more than a warning, whatever level the rule is set to."""
    level: Severity | None = None if estimate.lower_bound > memory else "warning"
    return Hit(span, message, related, estimate.peak, level)


def _step(run: Run) -> str:
    return "a training step" if run.trains else "inference"


def _needs(workload: Workload, estimate: Estimate, memory: int) -> str:
    """The size is always the estimate, as in `summary` and `oom`."""
    size, room = format_bytes(estimate.peak), format_bytes(memory)
    each = "" if workload.replicas == 1 else f" on each of {workload.replicas} devices"
    if estimate.lower_bound > memory:
        return f"needs about {size}{each}, and cannot fit in the device's {room}"
    basis = f"by kerlint's estimate for {workload.runtime.backend_name}"
    return f"needs about {size}{each} {basis}, and the device has {room}"


def _largest_tensor(estimate: Estimate) -> tuple[str, list[tuple[Span, str]]]:
    largest = estimate.largest
    if largest is None:
        return "", []
    layer = largest.call.layer
    tensor = f"{format_bytes(largest.bytes)} of shape {format_shape(largest.shape)}"
    return f": {label(layer)} makes {tensor}", [(layer.span, "this makes the largest tensor")]
