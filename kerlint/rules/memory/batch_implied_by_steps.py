"""KL403: with arrays, `steps_per_epoch` decides the size of the batch."""

from collections.abc import Iterator

from kerlint.memory import Workload
from kerlint.model.training import DEFAULT_BATCH_SIZE, Run
from kerlint.model.wording import format_bytes
from kerlint.rules.context import Context, Hit
from kerlint.rules.memory.batches import price


def check(context: Context) -> Iterator[Hit]:
    for run in context.facts.runs:
        steps = run.option("steps_per_epoch")
        if run.method != "fit" or run.data.kind != "arrays" or not isinstance(steps, int):
            continue
        # TensorFlow 1 ignores `batch_size` beside `steps_per_epoch`.
        if steps < 1 or (run.option("batch_size") is not None and not context.target.tensorflow1):
            continue
        rows = run.data.rows
        if isinstance(rows, int):
            yield from filter(None, [_known(context, run, steps, rows)])
        elif not _is_meant(context, run):
            yield _unknown(run, steps)


def _is_meant(context: Context, run: Run) -> bool:
    """Rows divided by a batch size give that batch back, except on TensorFlow 1."""
    return run.data.steps_divided and not context.target.tensorflow1


def _hit(run: Run, steps: int, effect: str, cost: int | None) -> Hit:
    given = run.option("batch_size") is not None
    edit = "remove steps_per_epoch" + (
        "" if given else f" and pass batch_size={DEFAULT_BATCH_SIZE}"
    )
    span = run.option_spans.get("steps_per_epoch", run.span)
    # In a call of several lines, the call's own line is the one that a traceback names.
    related = [] if span.line == run.span.line else [(span, "steps_per_epoch is given here")]
    return Hit(run.span, f"steps_per_epoch={steps:,} {effect}; {edit}", related, cost)


def _known(context: Context, run: Run, steps: int, rows: int) -> Hit | None:
    batch = rows if context.target.tensorflow1 else -(-rows // steps)
    cost = price(run, max(batch, 1))
    too_large = cost is not None and cost.lower_bound > context.machine.device_memory
    if (batch <= context.thresholds["modest_batch"] or _is_meant(context, run)) and not too_large:
        return None
    priced = f" ({cost.tensors}, {cost.step} a step)" if cost else ""
    if context.target.tensorflow1:
        effect = f"makes TensorFlow 1 feed all {rows:,} rows as one batch{priced}"
    else:
        effect = f"on {rows:,} rows makes the batch {batch:,}{priced}"
        if batch < rows:
            whole = price(run, rows)
            effect += f", and all {rows:,} rows on TensorFlow 1" + (
                f" ({whole.tensors})" if whole else ""
            )
    return _hit(run, steps, effect, cost.bytes if cost else None)


def _unknown(run: Run, steps: int) -> Hit:
    share = "all the rows" if steps == 1 else f"rows / {steps:,}, and all the rows on TensorFlow 1"
    effect = f"with arrays makes the batch {share}"
    workload, one = Workload.of(run), price(run, 1)
    sample = workload.sample_bytes() if workload and one else 0
    if one and sample:
        effect += f"; each sample costs about {format_bytes(sample)} to train ({one.tensors})"
    return _hit(run, steps, effect, sample or None)
