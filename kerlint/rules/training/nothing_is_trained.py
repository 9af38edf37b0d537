"""KL512: a `fit` that has no epoch to run, or no weight to change."""

from collections.abc import Iterator

from kerlint.model.component import Component
from kerlint.model.events.structure import TrainableSet
from kerlint.model.training import Run
from kerlint.model.unknown import Unknown
from kerlint.rules.context import Context, Hit


def check(context: Context) -> Iterator[Hit]:
    for run in context.facts.runs:
        if run.method == "fit" and (hit := _no_epoch(run) or _all_frozen(context, run)):
            yield hit


def _no_epoch(run: Run) -> Hit | None:
    first, end = run.option("initial_epoch", 0), run.option("epochs", 1)
    if not isinstance(first, int) or not isinstance(end, int) or end > first:
        return None
    span = run.option_spans.get("epochs", run.span)
    if first <= 0:
        return Hit(span, f"epochs is {end}, so fit returns at once and trains nothing; raise it")
    return Hit(
        span,
        f"epochs={end} is the number of the last epoch, not a count, and initial_epoch is {first}, "
        f"so fit returns at once and trains nothing; pass epochs={first + max(end, 1)}",
    )


def _all_frozen(context: Context, run: Run) -> Hit | None:
    """Flags that changed since `compile` are left to KL504."""
    graph, compile, frozen = run.graph, run.compile, run.frozen
    if graph is None or compile is None or compile.own_step or not graph.certain:
        return None
    if isinstance(frozen, Unknown) or isinstance(compile.frozen, Unknown):
        return None
    callbacks = run.callbacks if isinstance(run.callbacks, tuple) else [None]
    if not all(isinstance(each, Component) and each.form == "object" for each in callbacks):
        return None  # one of the program's own may thaw the layers
    weighted = {layer for layer in graph.layers if any(w.trainable for w in layer.weights)}
    known = all(layer.weights_known for layer in graph.layers)
    if not known or not weighted or not weighted <= frozen & compile.frozen:
        return None
    related = [
        (event.span, "frozen here")
        for event in context.facts.events_of(TrainableSet)
        if event.value is False and event.layer in graph.layers
    ]
    return Hit(
        run.span,
        f"each of the model's layers with weights is frozen ({len(weighted)} in all), so fit "
        "changes nothing; leave the layers that are to learn trainable",
        related[-1:],
    )
