"""Telling which layers come from `keras.applications`, by the names that it gives them."""

from collections import defaultdict
from functools import cache

from kerlint.layers.applications.recording import application_names, recording_of
from kerlint.model.facts import Draft
from kerlint.model.nodes import Call, Layer, Scope

_LEAST_NAMES = 8  # in common; InceptionV3 names only 11 of its layers


def mark_applications(facts: Draft) -> None:
    by_scope: dict[Scope | None, list[Call]] = defaultdict(list)
    for call in facts.calls:
        by_scope[call.scope].append(call)
    used = {call for graph in facts.graphs for call in graph.calls}
    for scope, calls in by_scope.items():
        models = [scope.layer] if scope else [graph.layer for graph in facts.graphs]
        while found := _best_match(calls, models):
            application, landmarks = found
            _mark_up_to(landmarks, application)
            _mark_cut_off([call for call in calls if call not in used], application)
            for model in models:
                _mark_if_whole(model, application)


def _best_match(calls: list[Call], models: list[Layer]) -> tuple[str, list[Call]] | None:
    named = [call for call in calls if call.layer.named and not call.layer.application]
    if len(named) < _LEAST_NAMES:
        return None
    names = {_name(call.layer) for call in named}

    def likeness(application: str) -> tuple[bool, float, bool]:
        known = _widths(application).keys()
        titled = any(_title(model).startswith(application.lower()) for model in models)
        common = len(names & known)
        return titled and common >= _LEAST_NAMES, common / len(names | known), titled

    best = max(sorted(application_names()), key=likeness)
    # A head of the user's own may also be called "fc1" or "predictions", but has another width.
    widths = _widths(best)
    landmarks = [c for c in named if widths.get(_name(c.layer), 0) == c.config.get("units")]
    return (best, landmarks) if len(landmarks) >= _LEAST_NAMES else None


def _mark_up_to(landmarks: list[Call], application: str) -> None:
    """Many layers between them have no name. Preprocessing before them is the user's own."""
    pending, seen = list(landmarks), set(landmarks)
    while pending:
        call = pending.pop()
        call.layer.application = application
        for maker in (tensor.producer for tensor in call.inputs):
            if maker and maker not in seen and maker.role != "preprocessing":
                seen.add(maker)
                pending += [maker] if maker.scope is call.scope else []


def _mark_cut_off(unused: list[Call], application: str) -> None:
    rest: set[Call | None] = set()
    for call in unused:
        if _name(call.layer) in _widths(application) or any(
            t.producer in rest for t in call.inputs
        ):
            rest.add(call)
            call.layer.application = application


def _mark_if_whole(model: Layer, application: str) -> None:
    inside = any(layer.application == application for layer in model.sublayers)
    if inside and _title(model).startswith(application.lower()[:5]):
        weighted = [layer for layer in model.sublayers if layer.weights]
        if all(layer.application or _name(layer) in _widths(application) for layer in weighted):
            model.type = application
            for layer in model.family():
                layer.application = application


def _name(layer: Layer) -> str:
    """Keras 2 has slashes and capitals in some."""
    return str(layer.name).lower().replace("/", "_")


def _title(model: Layer) -> str:
    return "".join(filter(str.isalnum, str(model.name).lower()))


@cache
def _widths(application: str) -> dict[object, object]:
    """The names of its layers, each with the number of units if it is a Dense."""
    runs = [
        run
        for variant in recording_of(application).variants.values()
        for run in (variant["body"], *variant["stems"].values(), *variant["heads"].values())
    ]
    configs = (config for run in runs for _, config, _ in run if config.get("name"))
    return {config["name"].lower(): config.get("units") for config in configs}
