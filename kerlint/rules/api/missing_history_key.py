"""KL607: a key is read from the history of a `fit` that does not log it."""

from collections.abc import Iterator

from kerlint.model.changes import Remedy, Substitute
from kerlint.model.component import Component
from kerlint.model.events.training import HistoryRead, LogsLeftAlone
from kerlint.model.records import dataclass
from kerlint.model.target import Target
from kerlint.model.training import Run
from kerlint.rules.context import Context, Hit
from kerlint.rules.training.logs import Entry, Logs, logs_of, oldest_target

_SCHEDULERS = ("ReduceLROnPlateau", "LearningRateScheduler")
_LOG_NOTHING = ("EarlyStopping", "ModelCheckpoint", "TensorBoard", "CSVLogger", "TerminateOnNaN")
_RATES = ("lr", "learning_rate")


@dataclass(frozen=True)
class MissingKey:
    read: HistoryRead
    reason: str  # completes "but"
    edit: str
    meant: str | None = None  # the right key, where there is exactly one
    is_slip: bool = False  # the key is no other spelling of it, and only looks much the same


def check(context: Context) -> Iterator[Hit]:
    found = list(missing_keys(context))
    for missing in found:
        read = missing.read
        yield Hit(
            read.span,
            f"{'the logs are' if read.in_callback else 'the history is'} asked for '{read.key}', "
            f"but {missing.reason}, so this raises {read.error}; {missing.edit}",
            [(read.run.span, "it comes from this fit")],
            remedy=_remedy(context, missing, found),
            branches=read.branches,
        )


def _remedy(context: Context, missing: MissingKey, found: list[MissingKey]) -> Remedy | None:
    """Not if the same line also reads a history that has the key."""
    read, failing = missing.read, {each.read for each in found}
    reads = context.facts.events_of(HistoryRead)
    same_place = (each for each in reads if (each.span, each.key) == (read.span, read.key))
    if missing.meant is None or not failing.issuperset(same_place):
        return None
    # A helper in another file may serve fits that this program knows nothing of.
    sure = not missing.is_slip and read.span.path == read.run.span.path
    change = Substitute(read.span, read.key, missing.meant, shared=True)
    return Remedy(f"write '{missing.meant}'", (change,), sure)


def missing_keys(context: Context) -> Iterator[MissingKey]:
    passive = [event.callback for event in context.facts.events_of(LogsLeftAlone)]
    for read in context.facts.events_of(HistoryRead):
        run = read.run
        callbacks = run.callbacks if isinstance(run.callbacks, tuple) else [None]
        names = [
            each.name if isinstance(each, Component) and each.form == "object" else ""
            for each in callbacks
            if not any(each is other for other in passive)
        ]
        if not set(names) <= {*_SCHEDULERS, *_LOG_NOTHING}:
            continue
        keras = oldest_target(context, run.graph)
        logs = logs_of(run, keras)
        if logs is None and read.key == "val_loss" and run.compile and not run.compile.own_step:
            logs = Logs((Entry("loss"),), closed=False)  # whatever the metrics are
        if logs is None or logs.find(read.key):
            continue
        if (
            missing := _rate(read, logs, keras, names)
            if read.key in _RATES
            else _metric(read, logs)
        ):
            yield missing


def _rate(read: HistoryRead, logs: Logs, keras: Target, callbacks: list[str]) -> MissingKey | None:
    right = "learning_rate" if keras.major > 2 else "lr"
    if not set(callbacks).isdisjoint(_SCHEDULERS):
        if read.key == right:
            return None
        return MissingKey(read, f"Keras {keras.major} logs '{right}'", f"write '{right}'", right)
    if not logs.closed or "TensorBoard" in callbacks:
        return None
    reason = f"only {' or '.join(_SCHEDULERS)} logs the rate, and fit has neither"
    return MissingKey(read, reason, f"pass one, and read '{right}'")


def _metric(read: HistoryRead, logs: Logs) -> MissingKey | None:
    base, validated = read.key.removeprefix("val_"), _may_validate(read.run)
    if logs.find(base):
        if validated:
            return None
        edit = "pass validation_data or validation_split to fit"
        return MissingKey(read, "that fit has no validation data", edit)
    entries = logs.alike(base)
    # Layers that are not followed may log more, though hardly another spelling of a metric.
    if not logs.closed and not any(entry.metric for entry in entries) and "acc" not in base:
        return None
    prefix = "val_" if read.key.startswith("val") else ""
    names = dict.fromkeys(f"'{prefix * validated}{entry}'" for entry in logs.entries)
    reason = f"fit logs only {', '.join(names)}"
    if len(entries) == 1 and entries[0].is_certain and (validated or not prefix):
        meant = f"{prefix}{entries[0]}"
        return MissingKey(read, reason, f"write '{meant}'", meant, not logs.spelt_as(base))
    return MissingKey(read, reason, "read one of those, or add the metric to compile")


def _may_validate(run: Run) -> bool:
    return run.validation is not None or run.option("validation_split") not in (None, 0)
