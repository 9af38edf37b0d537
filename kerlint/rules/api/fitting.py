"""For KL605: arguments of `compile` and `fit` that do not suit the model or the data."""

from collections.abc import Iterator

from kerlint.model.changes import Remedy, Rewrite, unsafe
from kerlint.model.component import Component
from kerlint.model.data import Array
from kerlint.model.events.members import ListGiven
from kerlint.model.graph import Graph
from kerlint.model.nodes import Tensor
from kerlint.model.shape import Shape
from kerlint.model.span import Span
from kerlint.model.training import Compile, Run
from kerlint.model.unknown import Maybe
from kerlint.model.wording import plural
from kerlint.rules.api.wording import shown
from kerlint.rules.context import Context, Hit
from kerlint.rules.release import keras_of
from kerlint.rules.training.arguments import calls_by_place
from kerlint.rules.training.logs import is_own_function

_FIRST_STRICT = (2, 4)  # earlier releases made arrays of lists, and ignored odd class weights
_WITH_LOSS = ("fit", "evaluate", "train_on_batch", "test_on_batch")


def unsuitable_arguments(context: Context) -> Iterator[Hit]:
    facts = context.facts
    for run in facts.runs:
        yield from _class_weights(context, run)
    for event in facts.events_of(ListGiven):
        if keras_of(context, event.run.graph).since(*_FIRST_STRICT):
            yield from _python_list(event)
    steps = {run.compile: run for run in reversed(facts.runs) if run.method in _WITH_LOSS}
    idle = {run.compile for run in facts.runs} - steps.keys()  # Keras checks at the first step
    for compile in facts.compiles:
        step = steps.get(compile)
        graph = step.graph if step else compile.graph
        if graph and compile not in idle and not (compile.own_step or compile.by_hand):
            yield from _for_each_output(context, compile, graph, step)


def _python_list(event: ListGiven) -> Iterator[Hit]:
    run, name = event.run, event.argument
    share, fact = run.option("validation_split"), f"{name} is a Python list"
    effect = f"so fit raises; pass np.array({name})"
    if isinstance(share, float) and share > 0 and "validation_data" not in run.option_spans:
        yield Hit(
            run.option_spans.get("validation_split", run.span),
            f"validation_split={shown(share)} only cuts arrays, and {fact}, {effect}",
        )
    elif event.beside_array and run.graph:
        message = f"{fact} and {'y' if name == 'x' else 'x'} an array, {effect}"
        yield Hit(run.option_spans.get(name, run.span), message)


def _class_weights(context: Context, run: Run) -> Iterator[Hit]:
    weights = run.options.get("class_weight")
    keras, at = keras_of(context, run.graph), run.option_spans.get("class_weight")
    if not keras.since(*_FIRST_STRICT):
        return
    # The other lists and names in the source of Keras 3 are among the `wrong_values`.
    unjudged = keras.major == 2 or weights == "auto" or context.facts.origin != "source"
    if isinstance(weights, (list, str)) and weights and unjudged:
        yield Hit(
            at or run.span,
            f"class_weight is {shown(weights)}, and {run.method} needs a dict from class id to "
            "weight, so it raises; pass such a dict",
        )
    elif isinstance(weights, (Array, Tensor)) and _is_flat(weights.shape):
        yield Hit(
            at or run.span,
            f"class_weight is an array, and {run.method} needs a dict from class id to weight, so "
            "it raises; pass dict(enumerate(...)) of it",
            [(weights.span, "the array is made here")],
            remedy=unsafe("make it a dict", Rewrite(at, "dict(enumerate({it}))")) if at else None,
        )


def _is_flat(shape: Maybe[Shape]) -> bool:
    return isinstance(shape, tuple) and len(shape) == 1


def _for_each_output(
    context: Context, compile: Compile, graph: Graph, step: Run | None
) -> Iterator[Hit]:
    count, major = len(graph.outputs), keras_of(context, graph).major
    if not graph.certain or graph.output_keys is not None or graph.style == "sequential":
        return
    arguments = {"loss": compile.loss, "metrics": compile.metrics}
    arguments |= {name: compile.options.get(name) for name in ("weighted_metrics", "loss_weights")}
    call = context.ask(calls_by_place).get(compile.span)
    for name, given in arguments.items() if count > 1 else ():
        if fault := _miscounted(name, given, count, major) or _misnamed(name, given, graph):
            span = call.spans.get(name, compile.span) if call else compile.span
            related = [(graph.span, "the model is made here")]
            remedy = (
                _for_all(span, given, graph) if name == "metrics" and span != compile.span else None
            )
            yield Hit(span, fault, related, remedy=remedy, fails_at=[step.span] if step else [])


def _for_all(at: Span, metrics: object, graph: Graph) -> Remedy | None:
    """As Keras 2 did with a flat list. An object has state, so outputs cannot share one."""
    if not isinstance(metrics, list) or not all(
        isinstance(each, Component)
        and (each.form in ("string", "function") or is_own_function(each))
        for each in metrics
    ):
        return None
    change = Rewrite(at, f"[{{it}}] * {len(graph.outputs)}", by_value=True)
    own_model = at.caller is None or at.caller in graph.span.callers
    return Remedy("give the metrics to each output", (change,), own_model)


def _miscounted(name: str, given: object, count: int, major: int) -> str | None:
    if not isinstance(given, (list, tuple)) or len(given) in (0, count) or name == "loss_weights":
        return None
    if name == "loss":  # one loss serves every output, and Keras 2 ignores those that are left over
        wrong, edit = len(given) > 1 and (major > 2 or len(given) < count), "one loss"
    else:  # Keras 2 gives a flat list to every output
        wrong = major > 2 or all(isinstance(each, (list, tuple)) for each in given)
        edit = "one list of metrics"
    fact = f"{name} has {plural(len(given), 'entry', 'entries')} and the model {count} outputs"
    return f"{fact}, so the first step raises; give {edit} for each output" if wrong else None


def _misnamed(name: str, given: object, graph: Graph) -> str | None:
    """Keras numbers the layers that have no name through the whole process."""
    calls = [graph.producer(output) for output in graph.outputs]
    layers = {graph.step_of(call).layer: None for call in calls if call}
    names = [layer.name for layer in layers if layer.named and isinstance(layer.name, str)]
    if not isinstance(given, dict) or len(names) < len(calls) or graph.style != "functional":
        return None
    stray = next((key for key in given if key not in names), None)
    if stray is None:
        return None
    return (
        f"{name} has the key {stray!r}, and the outputs are named {', '.join(map(repr, names))}, "
        "so the first step raises; use those names"
    )
