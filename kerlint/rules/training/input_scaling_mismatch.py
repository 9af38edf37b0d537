"""KL508: pixels are scaled twice, or differently in training and afterwards."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import prod
from typing import TypeAlias

from kerlint.model.data import Array, Feed, Scaling
from kerlint.model.facts import Facts
from kerlint.model.scaling import shrinks_pixels
from kerlint.model.span import Span
from kerlint.model.training import Run
from kerlint.model.unknown import Unknown
from kerlint.rules.context import Context, Hit
from kerlint.rules.training.pixels import Entrance, entrance, fed_inputs
from kerlint.rules.training.pretrained import unsuited_to_weights

_SCALING_LAYERS = ("Rescaling", "Normalization")
# A finding, and the scaling step whose removal would mend it from afar.
_Traced: TypeAlias = tuple[Hit, Span | None]


def check(context: Context) -> Iterator[Hit]:
    yield from _once_a_step(_scaled_twice(context.facts))
    yield from _once_a_step(_inconsistent(context.facts.runs))
    yield from unsuited_to_weights(context.facts)


def _once_a_step(found: Iterable[_Traced]) -> Iterator[Hit]:
    """Findings at several places that one edit mends become one, at that edit."""
    by_step: dict[Span | None, list[Hit]] = {}
    for hit, step in found:
        by_step.setdefault(step, []).append(hit)
    for step, hits in by_step.items():
        places = dict.fromkeys(hit.span for hit in hits)
        if step and step.line and len(places) > 1:
            related = [(place, "these pixels pass through it") for place in places]
            yield replace(hits[0], span=step, related=related)
        else:
            yield from hits


def _scaled_twice(facts: Facts) -> Iterator[_Traced]:
    for run in facts.runs:
        if run.graph is not None and not any(call.layer.weights for call in run.graph.calls):
            continue  # a step of a pipeline, which shows in the data that is trained on
        for array, tensor in fed_inputs(run.graph, run.data):
            way_in = entrance(run.graph, tensor) if run.graph and tensor else Entrance((), None)
            yield from _twice(array, way_in)
    for graph in facts.graphs:
        for tensor in graph.inputs:
            yield from _twice(Array(), entrance(graph, tensor))


def _twice(array: Array, way_in: Entrance) -> Iterator[_Traced]:
    steps = (*array.scalings, *way_in.scalings)
    if not steps or not _from_raw(steps[0], array):
        return
    if steps[0].factor == 1 and len(steps) > 1 and not steps[1].how.endswith("preprocess_input"):
        return  # centred pixels may well be scaled afterwards
    first, then = steps[0], way_in.then
    scaled = f"pixels are scaled by {_quoted(first)}"
    if len(steps) > 1 and _expects_raw(second := steps[1]):
        effect = f"{_spread(steps[:2])}: the model sees almost one colour"
        if first.factor == 1:  # it only takes the mean off
            effect = ": the model sees shifted colours"
        message = (
            f"{scaled} and again by {_quoted(second)}, which expects 0 to 255{effect}; "
            "remove one of the two"
        )
        if len(array.scalings) > 1:
            here, other, text = second.span, first.span, "they were scaled here already"
        else:
            here, other, text = first.span, second.span, "the model scales them again here"
        yield Hit(here, message, [(other, text)]), other
    elif len(steps) == 1 and then and then.layer.application and then.layer.type in _SCALING_LAYERS:
        name = then.layer.application
        message = (
            f"{scaled}, but {name} expects 0 to 255 and scales them itself, so it sees almost "
            f"black images; remove {_quoted(first)}"
        )
        yield Hit(first.span, message, [(then.layer.span, f"{name} is made here")]), None


def _from_raw(step: Scaling, array: Array) -> bool:
    """It takes pixels to about one."""
    by_name = step.how in ("MinMaxScaler", "StandardScaler") and array.encoding == "pixels"
    return by_name or shrinks_pixels(step.factor) or _expects_raw(step)


def _expects_raw(step: Scaling) -> bool:
    return shrinks_pixels(step.factor) or step.how.endswith("preprocess_input")


def _spread(steps: Sequence[Scaling]) -> str:
    factors = [step.factor for step in steps if not isinstance(step.factor, Unknown)]
    known = len(factors) == len(steps)
    return f", so black and white end up {255 * prod(factors):.2g} apart" if known else ""


def _quoted(step: Scaling) -> str:
    return f"'{step.how}'" if step.how[0] in "/*" else step.how


def _images(feed: Feed | None) -> Array | None:
    arrays = feed.x if feed and isinstance(feed.x, tuple) else ()
    return arrays[0] if len(arrays) == 1 and arrays[0].encoding == "pixels" else None


def _inconsistent(runs: Sequence[Run]) -> Iterator[_Traced]:
    trained: dict[object, list[Array | None]] = {}
    for run in runs:
        model = run.graph and (run.graph.layer.original or run.graph.layer)
        seen = trained.setdefault(model or run, [])
        if run.trains:
            seen.append(_images(run.data))
        held_out = _images(run.validation if run.trains else run.data)
        known = [each for each in seen if each]
        if held_out is None or not known or len(known) < len(seen):
            continue
        forgotten = held_out.raw_pixels and all(map(_is_scaled, known))
        if forgotten or (_is_scaled(held_out) and all(each.raw_pixels for each in known)):
            step = None if forgotten else held_out.scalings[0].span
            yield _mismatch(run, known[-1], held_out), step


def _is_scaled(array: Array) -> bool:
    return len(array.scalings) == 1 and _from_raw(array.scalings[0], array)


def _mismatch(run: Run, trained: Array, held_out: Array) -> Hit:
    def words(array: Array) -> str:
        return "from 0 to 255" if array.raw_pixels else f"scaled by {_quoted(array.scalings[0])}"

    scaled, raw = (held_out, trained) if trained.raw_pixels else (trained, held_out)
    use = {"fit": "validated", "evaluate": "evaluated"}.get(run.method, "asked to predict")
    return Hit(
        run.option_spans.get("validation_data", run.span),
        f"the model is trained on pixels {words(trained)} and {use} on pixels {words(held_out)}, "
        "so its results there mean little; scale both in the same way",
        [(scaled.scalings[0].span, "these pixels are scaled"), (raw.span, "these are not")],
    )
