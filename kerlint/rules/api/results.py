"""For KL605: the result of a model's method is taken for something that it is not."""

from collections.abc import Iterator

from kerlint.model.component import Component
from kerlint.model.events.results import ResultMistaken, ScoresTaken
from kerlint.model.training import Run
from kerlint.model.wording import plural
from kerlint.rules.context import Context, Hit
from kerlint.rules.release import keras_of
from kerlint.rules.training.logs import logs_of

_OF_A_DICT = (None, "keys", "items")


def mistaken_results(context: Context) -> Iterator[Hit]:
    firsts: dict[object, Hit] = {}
    for event in context.facts.events_of(ResultMistaken):
        if context.admits(hit := _mistaken(event)):
            firsts.setdefault(event.made_at, hit)
    for taken in context.facts.events_of(ScoresTaken):
        if (miscount := _miscounted(context, taken)) and context.admits(miscount):
            firsts.setdefault(taken.run.span, miscount)
    yield from firsts.values()


def _mistaken(event: ResultMistaken) -> Hit:
    lacks = f"which has no {event.member}" if event.member else "which cannot be indexed"
    if event.result == "a dict":
        fact, edit = "this is the history's dict already", "leave out .history"
    elif event.member in _OF_A_DICT:
        fact, edit = "fit gives a History", "its logs are in .history"
    else:
        fact = f"{event.method} changes the model in place and gives {event.result}"
        edit = f"call {event.member} on the model itself"
    return Hit(
        event.span,
        f"{fact}, {lacks}, so this raises; {edit}",
        [(event.made_at, f"it comes from this {event.method}")],
        branches=event.branches,
    )


def _miscounted(context: Context, taken: ScoresTaken) -> Hit | None:
    run = taken.run
    if (names := _scores(context, run)) is None:
        return None
    if len(names) == 1:
        fact, edit = "the loss alone, as a number", "add metrics to compile, or use it as it is"
    elif taken.count > len(names) or (taken.exactly and taken.count != len(names)):
        fact = f"{len(names)} values ({', '.join(names)})"
        edit = "take one for the loss and one for each metric, or pass return_dict=True"
    else:
        return None
    use = f"unpacking {plural(taken.count, 'value')}" if taken.exactly else "this index"
    assert run.compile
    return Hit(
        taken.span,
        f"{run.method} gives {fact}, so {use} raises; {edit}",
        [(run.compile.span, "the metrics are chosen here")],
        branches=(run.branch, taken.branch),
    )


def _scores(context: Context, run: Run) -> list[str] | None:
    """Their names. Several outputs, and nested models that are compiled too, add to them."""
    logs, graph = logs_of(run, keras_of(context, run.graph)), run.graph
    if logs is None or graph is None or not logs.closed or len(graph.outputs) != 1:
        return None
    nested = set(graph.layer.family()) - {graph.layer}
    if any(each.graph and each.graph.layer in nested for each in context.facts.compiles):
        return None
    names = [entry.name for entry in logs.entries]
    # A metric of the user's own may give a dict of several.
    own = any(isinstance(e.metric, Component) and e.metric.form == "custom" for e in logs.entries)
    plain = run.option("return_dict", False) is False and len(set(names)) == len(names)
    return names if plain and not own else None
