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
_LEFT_OUT = "this fit goes without it"


def check(context: Context) -> Iterator[Hit]:
    if context.facts.complete:
        yield from _callbacks(context)
        yield from _sources(context)


def _callbacks(context: Context) -> Iterator[Hit]:
    made, runs = context.facts.events_of(CallbackMade), context.facts.runs
    # A line that runs several times is at fault only if none of its callbacks is used.
    used = {each.callback.span for each in made if each.escaped}
    for run in runs:
        given = () if isinstance(run.callbacks, Unknown) else run.callbacks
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
                [(fit.span, _LEFT_OUT)],
            )


def _follows(fit: Run, made: Span) -> bool:
    """Whether the `fit` comes later in the code that makes the callback, or in code it calls."""
    return any(
        place.path == made.path
        and place.caller == made.caller
        and (place.cell or 0, place.line or 0) > (made.cell or 0, made.line or 0)
        for place in (fit.span, *fit.span.callers)
    )


def _sources(context: Context) -> Iterator[Hit]:
    for source in context.facts.events_of(UnusedSource):
        if source.for_validation:
            steps = ", with validation_steps" if source.kind == "generator" else ""
            yield Hit(
                source.span,
                f"the {source.kind} {source.name} is never used, so fit validates nothing and "
                "logs no val_loss for a callback to watch; "
                f"pass validation_data={source.name}{steps}",
                [(source.fit, _LEFT_OUT)],
            )
