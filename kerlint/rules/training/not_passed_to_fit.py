"""KL503: a callback, or a source of validation batches, is made and then left out of `fit`."""

from collections.abc import Iterator

from kerlint.model.component import Component
from kerlint.model.events.pipelines import UnusedSource
from kerlint.model.events.structure import CallbackMade
from kerlint.model.span import Span
from kerlint.model.training import Run
from kerlint.model.unknown import Unknown
from kerlint.rules.context import Context, Hit

_LOST = {
    "EarlyStopping": "training never stops early",
    "ModelCheckpoint": "it saves nothing",
    "ReduceLROnPlateau": "it never lowers the rate",
    "LearningRateScheduler": "the schedule is not followed",
    "TensorBoard": "it writes no logs",
    "CSVLogger": "it writes no log",
}
_BUILT_IN = {"History", "ProgbarLogger", "BaseLogger", "Callback", "CallbackList"}


def check(context: Context) -> Iterator[Hit]:
    if context.facts.complete:
        yield from _callbacks(context)
        yield from _sources(context)


def _callbacks(context: Context) -> Iterator[Hit]:
    made, runs = context.facts.events_of(CallbackMade), context.facts.runs
    # A line that runs several times is at fault only if none of its callbacks is used.
    used = {each.callback.span for each in made if each.escaped}
    for run in runs:
        given = (run.callbacks,) if isinstance(run.callbacks, Unknown) else run.callbacks
        if any(isinstance(each, Unknown) for each in given):  # it may be any of them
            return
        used.update(each.span for each in given if isinstance(each, Component))
    for callback in (each.callback for each in made):
        if callback.span in used or callback.name in _BUILT_IN:
            continue
        fit = next((r for r in runs if r.method == "fit" and _follows(r, callback.span)), None)
        if fit and fit.options_known:
            edit = "add it to callbacks" if fit.callbacks else "pass it in callbacks=[...]"
            yield Hit(
                callback.span,
                f"{callback.name} is made and never given to fit, so "
                f"{_LOST.get(callback.name, 'it never runs')}; {edit}, or delete it",
                [(fit.span, "this fit goes without it")],
            )


def _follows(fit: Run, made: Span) -> bool:
    """Whether one piece of code makes the callback and later fits, itself or through calls."""
    return any(
        first.path == then.path == made.path
        and first.caller == then.caller
        and (first.cell or 0, first.line or 0) <= (then.cell or 0, then.line or 0)
        for first in (made, *made.callers)
        for then in (fit.span, *fit.span.callers)
    )


def _sources(context: Context) -> Iterator[Hit]:
    for source in context.facts.events_of(UnusedSource):
        if source.for_validation:
            steps = ", with validation_steps" if source.kind == "generator" else ""
            yield Hit(
                source.fit,
                f"the {source.kind} {source.name} is never used, so this fit validates nothing and "
                "logs no val_loss for a callback to watch; "
                f"pass validation_data={source.name}{steps}",
                [(source.span, "its batches come from here")],
            )
