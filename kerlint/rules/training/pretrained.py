"""For KL508: pixels reach pretrained weights on another scale than those were trained on."""

from collections.abc import Iterator

from kerlint.layers.applications.pixels import InputRange, input_range
from kerlint.model.data import Array, Scaling
from kerlint.model.facts import Facts
from kerlint.model.graph import Graph
from kerlint.model.nodes import Call, Layer, Tensor
from kerlint.model.scaling import keeps_scale, shrinks_pixels
from kerlint.model.unknown import Unknown
from kerlint.rules.context import Hit
from kerlint.rules.training.pixels import entrance, fed_inputs


def unsuited_to_weights(facts: Facts) -> Iterator[Hit]:
    firsts: dict[object, Hit] = {}
    # What a trained model is given later is judged by what it was trained on. A bare call of an
    # application is mostly made to see the shape of its features.
    trained = {run.graph for run in facts.runs if run.trains}
    runs = [r for r in facts.runs if r.trains or (r.graph not in trained and r.method != "call")]
    fed = [(run.graph, *each) for run in runs for each in fed_inputs(run.graph, run.data)]
    fed += [(graph, Array(), tensor) for graph in facts.graphs for tensor in graph.inputs]
    for graph, array, tensor in fed:
        if graph and tensor and (hit := _hit(facts, graph, array, tensor)):
            firsts.setdefault(hit.related[0][0], hit)  # one for each application
    yield from firsts.values()


def _hit(facts: Facts, graph: Graph, array: Array, tensor: Tensor) -> Hit | None:
    way_in = entrance(graph, tensor)
    model = _application(facts, way_in.then)
    if model is None or model.config.get("weights") != "imagenet":
        return None
    wanted = input_range(model.type, model.config)
    steps = (*array.scalings, *way_in.scalings)
    if isinstance(wanted, Unknown) or wanted.rescales_itself or len(steps) > 1:
        return None
    if steps:
        given, span = _result(steps[0], wanted), steps[0].span
    else:
        raw = array.raw_pixels and _is_untouched(graph, tensor, way_in.then)
        given, span = "are from 0 to 255" if raw else None, model.span
    if given is None:
        return None
    edit = "replace this with" if steps else "call"
    return Hit(
        span,
        f"the pixels {given}, but the weights of {model.type} were trained on {wanted.low:.4g} to "
        f"{wanted.high:.4g}, so it finds poorer features; {edit} the preprocess_input of "
        f"{model.type}'s own module",
        [(model.span, f"{model.type} is made here"), (array.span, "the pixels come from here")],
    )


def _application(facts: Facts, call: Call | None) -> Layer | None:
    """The model of `keras.applications` that the call is a part of."""
    if call is None or call.layer.application is None:
        return None
    models = (graph.layer for graph in facts.graphs if graph.layer.application)
    return next((model for model in models if call.layer in model.sublayers), None)


def _result(step: Scaling, wanted: InputRange) -> str | None:
    """What the step gives, if that is far from what is wanted. 0 to 1 does for -1 to 1."""
    if step.how.endswith("preprocess_input"):
        given = input_range(step.how)
        if isinstance(given, Unknown) or given == wanted:
            return None
        return f"are from {given.low:.4g} to {given.high:.4g} after {step.how}"
    tiny = shrinks_pixels(step.factor) and wanted.high > 100
    return f"are scaled down by '{step.how}'" if tiny else None


def _is_untouched(graph: Graph, tensor: Tensor, first: Call | None) -> bool:
    """No mean is taken off by hand on the way, which `entrance` would pass over."""
    while (call := graph.consumers(tensor)[0]) is not first:
        if not keeps_scale(call):
            return False
        tensor = call.output
    return True
