"""KL608: the backend that runs is not the one that the code is written for."""

from collections.abc import Iterator

from kerlint.model.events.api import ApiCall
from kerlint.model.events.backends import BackendSetLate
from kerlint.model.events.training import LossTraced
from kerlint.model.nodes import Call
from kerlint.rules.api.ops import successor_of
from kerlint.rules.context import Context, Hit
from kerlint.rules.release import keras_of

_NAMES = {"jax": "JAX", "torch": "PyTorch"}


def check(context: Context) -> Iterator[Hit]:
    facts = context.facts
    if keras_of(context, None).major < 3:
        return
    if any(call.name.endswith(".set_backend") for call in facts.events_of(ApiCall)):
        return
    for event in facts.events_of(BackendSetLate):
        yield Hit(
            event.span,
            f"KERAS_BACKEND is set to '{event.wanted}' after {event.imported} is imported, when "
            f"Keras has picked {repr(event.chosen) if event.chosen else 'its default'} already, so "
            "this has no effect; move it above the import",
            [(event.import_span, "Keras reads it here")],
        )
    if backend := _NAMES.get(str(facts.backend)):
        yield from _tensorflow_on(context, backend)


def _tensorflow_on(context: Context, backend: str) -> Iterator[Hit]:
    """A model without weights is a step of a pipeline, which tf.data runs on any backend."""
    facts = context.facts
    graphs = [g for g in facts.graphs if any(layer.weights for layer in g.layers)]
    graphs = [graph for graph in graphs if keras_of(context, graph).major > 2]
    for run in facts.runs:
        if run.taped and run.graph and any(run.graph.layer is graph.layer for graph in graphs):
            yield Hit(
                run.span,
                f"the model runs on {backend}, which a tf.GradientTape cannot record, so it gets "
                f"no gradient; train with fit or {backend}'s own gradients, or set KERAS_BACKEND "
                "to 'tensorflow'",
                spelling="tape",
            )
    calls = [call for graph in graphs for call in graph.calls if call.scope]
    calls += [call for loss in facts.events_of(LossTraced) for call in loss.calls]
    for call in filter(_is_tensorflow_op, calls):
        path = str(call.config["function"])
        successor = successor_of(path, keras_of(context, None))
        yield Hit(
            call.span,
            f"tf{path.removeprefix('tensorflow')} is given a tensor of {backend}, so training "
            f"fails; use {successor or 'keras.ops'}",
            spelling=path,
        )


def _is_tensorflow_op(call: Call) -> bool:
    on_data = any(tensor.source != "constant" for tensor in call.inputs)
    return on_data and str(call.config.get("function")).startswith("tensorflow.")
