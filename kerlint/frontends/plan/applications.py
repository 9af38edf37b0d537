"""Telling which layers come from `keras.applications`, by the names that it gives them."""

from collections import defaultdict
from functools import cache

from kerlint.layers.applications.recording import application_names, recording_of
from kerlint.model.graph import Graph
from kerlint.model.nodes import Call, Layer, Scope

_LEAST_NAMES = 8  # in common; InceptionV3 names only 11 of its layers


def mark_applications(graph: Graph) -> None:
    named: dict[Scope | None, list[Call]] = defaultdict(list)
    for call in graph.calls:
        if call.layer.named:
            named[call.scope].append(call)
    for scope, calls in named.items():
        if len(calls) >= _LEAST_NAMES:
            _mark(scope.layer if scope else graph.layer, calls)


def _mark(model: Layer, calls: list[Call]) -> None:
    names = {str(call.layer.name) for call in calls}
    title = "".join(filter(str.isalnum, str(model.name).lower()))

    def likeness(application: str) -> tuple[bool, float]:
        known = _layer_names(application)
        return title.startswith(application.lower()), len(names & known) / len(names | known)

    application = max(sorted(application_names()), key=likeness)
    pending = [call for call in calls if call.layer.name in _layer_names(application)]
    if len(pending) < _LEAST_NAMES:
        return
    whole = title.startswith(application.lower()[:5]) and len(pending) == len(calls)
    marked = set(model.family()) if whole else set()
    # The layers between those with names have none.
    scope, seen = calls[0].scope, set(pending)
    while pending:
        call = pending.pop()
        marked.update(call.layer.family())
        makers = {tensor.producer for tensor in call.inputs if tensor.producer} - seen
        seen |= makers
        pending += [each for each in makers if each.scope is scope and _may_be_part(each)]
    for layer in marked:
        layer.application = application


def _may_be_part(call: Call) -> bool:
    """The user's own preprocessing may come before, through `input_tensor`."""
    return call.role != "preprocessing"


@cache
def _layer_names(application: str) -> frozenset[str]:
    variants = recording_of(application).variants.values()
    runs = [
        run for v in variants for run in (v["body"], *v["stems"].values(), *v["heads"].values())
    ]
    return frozenset(config["name"] for run in runs for _, config, _ in run if "name" in config)
