"""What to change for a method of a model that Keras dropped."""

from kerlint.model.changes import (
    NameArgument,
    Remedy,
    RenameAttribute,
    Rewrite,
    RewriteStatement,
    safe,
)
from kerlint.model.events.api import ApiCall
from kerlint.model.training import Run
from kerlint.rules.context import Context
from kerlint.rules.structure.flow import width

# The parameters after the generator, as far as all releases had them in this order.
_TOOK_GENERATORS = {
    "fit_generator": "steps_per_epoch epochs verbose callbacks validation_data validation_steps",
    "evaluate_generator": "steps",
    "predict_generator": "steps",
}
_MOST_LIKELY = "{it}.argmax(axis=-1)"
_OVER_HALF = '({it} > 0.5).astype("int32")'
_EITHER = '(lambda p: p.argmax(axis=-1) if p.shape[-1] > 1 else (p > 0.5).astype("int32"))({it})'
_RESET_EACH = """\
for {layer} in {owner}.layers:
    if getattr({layer}, "stateful", False):
        {layer}.reset_state()"""


def method_remedy(context: Context, call: ApiCall, method: str) -> Remedy | None:
    if method in _TOOK_GENERATORS:
        return _without_generator(call, method)
    if method == "predict_proba":  # as in scikit-learn
        return safe(
            "call predict", RenameAttribute(call.span, method, "predict", others_have_it=True)
        )
    if method == "predict_classes":
        predict = RenameAttribute(call.span, method, "predict")
        classes = Rewrite(call.span, _classes(context.ask(_runs).get(call.span, [])))
        return safe("call predict, and pick the classes", predict, classes)
    if method == "reset_states" and not context.ask(_has_nested_state):
        return safe(
            "reset each stateful layer", RewriteStatement(call.span, _RESET_EACH, (call.span,))
        )
    return None


def _without_generator(call: ApiCall, method: str) -> Remedy | None:
    """`fit` has other parameters in the places after the first, so those get their names."""
    new, names = method.removesuffix("_generator"), _TOOK_GENERATORS[method].split()
    places = {key: key for key in ("generator",) if key in call.keywords}
    positions = range(1, len(call.positional))
    if len(positions) > len(names) or not {*places, *positions} <= call.spans.keys():
        return None
    changes = (
        RenameAttribute(call.span, method, new),
        *(NameArgument(call.spans[key], key, "x") for key in places),
        *(NameArgument(call.spans[index], None, names[index - 1]) for index in positions),
    )
    return Remedy(f"call {new}", changes, safe=call.complete)


def _classes(runs: list[Run]) -> str:
    """The short forms are for a model that no caller can swap for another."""
    widths = set()
    for run in runs:
        graph, caller = run.graph, run.span.caller
        own = graph and len(graph.outputs) == 1 and (not caller or caller in graph.span.callers)
        units = width(graph.outputs[0]) if graph and own else None
        widths.add(min(units, 2) if isinstance(units, int) else None)
    return _OVER_HALF if widths == {1} else _MOST_LIKELY if widths == {2} else _EITHER


def _runs(context: Context) -> dict[object, list[Run]]:
    runs: dict[object, list[Run]] = {}
    for run in context.facts.runs:
        runs.setdefault(run.span, []).append(run)
    return runs


def _has_nested_state(context: Context) -> bool:
    return any(
        call.config.get("stateful") is True and graph.step_of(call) is not call
        for graph in context.facts.graphs
        for call in graph.calls
    )
