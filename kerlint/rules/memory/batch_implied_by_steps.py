"""KL403: with arrays, `steps_per_epoch` decides the size of the batch."""

from collections.abc import Iterator
from dataclasses import replace

from kerlint.memory import Workload
from kerlint.model.target import Target
from kerlint.model.training import DEFAULT_BATCH_SIZE, Run
from kerlint.model.wording import format_bytes
from kerlint.rules.context import Context, Hit
from kerlint.rules.memory.batches import price
from kerlint.rules.release import keras_of


def check(context: Context) -> Iterator[Hit]:
    for run in context.facts.runs:
        steps = run.option("steps_per_epoch")
        if run.method != "fit" or run.data.kind != "arrays" or not isinstance(steps, int):
            continue
        keras = keras_of(context, run.graph)
        # TensorFlow 1 ignores `batch_size` beside `steps_per_epoch`.
        if steps < 1 or (run.option("batch_size") is not None and not keras.tensorflow1):
            continue
        rows = run.data.rows
        if isinstance(rows, int):
            yield from filter(None, [_known(context, keras, run, steps, rows)])
        elif not _is_meant(keras, run):
            yield _unknown(keras, run, steps)


def _feeder_of_all_rows(keras: Target) -> str | None:
    """The library that takes the whole array at each step, if the program runs on one."""
    if keras.tensorflow1:
        return "TensorFlow 1"
    return "Keras before 2.4" if keras.standalone else None


def _is_meant(keras: Target, run: Run) -> bool:
    """Rows divided by a batch size give that batch back, where the rows are divided at all."""
    return run.data.steps_divided and not _feeder_of_all_rows(keras)


def _hit(keras: Target, run: Run, steps: int, effect: str, cost: int | None) -> Hit:
    edit = "remove steps_per_epoch"
    if _feeder_of_all_rows(keras) and "validation_steps" in run.options:  # alone, it raises there
        edit += " and validation_steps"
    if run.option("batch_size") is None:
        edit += f" and pass batch_size={DEFAULT_BATCH_SIZE}"
    span = run.option_spans.get("steps_per_epoch", run.span)
    # In a call of several lines, the call's own line is the one that a traceback names.
    related = [] if span.line == run.span.line else [(span, "steps_per_epoch is given here")]
    return Hit(run.span, f"steps_per_epoch={steps:,} {effect}; {edit}", related, cost)


def _known(context: Context, keras: Target, run: Run, steps: int, rows: int) -> Hit | None:
    feeder = _feeder_of_all_rows(keras)
    batch = rows if feeder else -(-rows // steps)
    cost = price(run, max(batch, 1))
    too_large = cost is not None and cost.lower_bound > context.machine.device_memory
    if (batch <= context.thresholds["modest_batch"] or _is_meant(keras, run)) and not too_large:
        return None
    priced = f" ({cost.tensors}, {cost.step} a step)" if cost else ""
    if feeder:
        effect = f"makes {feeder} feed all {rows:,} rows as one batch{priced}"
    else:
        effect = f"on {rows:,} rows makes the batch {batch:,}{priced}"
        if batch < rows:
            whole = price(run, rows)
            effect += f", and all {rows:,} rows on TensorFlow 1" + (
                f" ({whole.tensors})" if whole else ""
            )
    return _hit(keras, run, steps, effect, cost.bytes if cost else None)


def _unknown(keras: Target, run: Run, steps: int) -> Hit:
    share = f"rows / {steps:,}, and all the rows on TensorFlow 1"
    if steps == 1 or keras.standalone:
        share = "all the rows"
    effect = f"with arrays makes the batch {share}"
    workload, one = Workload.of(run), price(run, 1)
    sample = workload.sample_bytes() if workload and one else 0
    if one and sample:
        effect += f"; each sample costs about {format_bytes(sample)} to train ({one.tensors})"
    hit = _hit(keras, run, steps, effect, sample or None)
    return replace(hit, assumes="the data is a large array")
