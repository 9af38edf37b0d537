"""KL508: pixels are scaled twice, or are scaled for training and not afterwards."""

from collections.abc import Iterator, Sequence
from math import prod

from kerlint.model.data import Array, Scaling
from kerlint.model.scaling import shrinks_pixels
from kerlint.model.training import Run
from kerlint.model.unknown import Unknown
from kerlint.rules.context import Context, Hit
from kerlint.rules.training.pixels import Entrance, entrance, fed_inputs

_SCALING_LAYERS = ("Rescaling", "Normalization")


def check(context: Context) -> Iterator[Hit]:
    facts = context.facts
    for run in facts.runs:
        if run.graph is not None and not any(call.layer.weights for call in run.graph.calls):
            continue  # a step of a pipeline, which shows in the data that is trained on
        for array, tensor in fed_inputs(run.graph, run.data):
            way_in = entrance(run.graph, tensor) if run.graph and tensor else Entrance((), None)
            yield from _twice(array, way_in)
    for graph in facts.graphs:
        for tensor in graph.inputs:
            yield from _twice(Array(), entrance(graph, tensor))
    yield from _forgotten_later(facts.runs)


def _twice(array: Array, way_in: Entrance) -> Iterator[Hit]:
    steps = (*array.scalings, *way_in.scalings)
    if not steps or not _from_raw(steps[0], array):
        return
    first, then = steps[0], way_in.then
    scaled = f"pixels are scaled by {_quoted(first)}"
    if len(steps) > 1 and _expects_raw(second := steps[1]):
        message = (
            f"{scaled} and again by {_quoted(second)}, which expects 0 to 255{_spread(steps[:2])}: "
            "the model sees almost one colour; remove one of the two"
        )
        yield Hit(first.span, message, [(second.span, "they are scaled again here")])
    elif len(steps) == 1 and then and then.layer.application and then.layer.type in _SCALING_LAYERS:
        name = then.layer.application
        message = (
            f"{scaled}, but {name} expects 0 to 255 and scales them itself, so it sees almost "
            f"black images; remove {_quoted(first)}"
        )
        yield Hit(first.span, message, [(then.layer.span, f"{name} is made here")])


def _from_raw(step: Scaling, array: Array) -> bool:
    """It takes pixels to about one."""
    by_name = step.how in ("MinMaxScaler", "StandardScaler") and array.encoding == "pixels"
    return by_name or shrinks_pixels(step.factor) or (_expects_raw(step) and step.factor != 1)


def _expects_raw(step: Scaling) -> bool:
    return shrinks_pixels(step.factor) or step.how.endswith("preprocess_input")


def _spread(steps: Sequence[Scaling]) -> str:
    factors = [step.factor for step in steps if not isinstance(step.factor, Unknown)]
    known = len(factors) == len(steps)
    return f", so black and white end up {255 * prod(factors):.2g} apart" if known else ""


def _quoted(step: Scaling) -> str:
    return f"'{step.how}'" if step.how[0] in "/*" else step.how


def _forgotten_later(runs: Sequence[Run]) -> Iterator[Hit]:
    trained: dict[object, tuple[Scaling, Run] | None] = {}
    for run in runs:
        model = run.graph.layer if run.graph else run
        images = run.data.x if isinstance(run.data.x, tuple) and len(run.data.x) == 1 else None
        if run.trains:
            scaled = images and images[0].scalings and images[0].encoding == "pixels"
            alike = model not in trained or trained[model] is not None
            trained[model] = (images[0].scalings[0], run) if images and scaled and alike else None
        feed = run.validation if run.trains else run.data
        known = trained.get(model)
        if known is None or feed is None or isinstance(feed.x, Unknown) or len(feed.x) != 1:
            continue
        step, array = known[0], feed.x[0]
        if array.raw_pixels and _from_raw(step, images[0] if images else array):
            use = (
                "validated"
                if run.trains
                else "evaluated"
                if run.method == "evaluate"
                else "asked to predict"
            )
            message = (
                f"the model is trained on pixels scaled by {_quoted(step)}, and {use} on pixels "
                "from 0 to 255, so its results there mean little; scale these in the same way"
            )
            related = [
                (step.span, "the training pixels are scaled here"),
                (array.span, "these are not"),
            ]
            yield Hit(
                run.option_spans.get("validation_data", run.span) if run.trains else run.span,
                message,
                related,
            )
