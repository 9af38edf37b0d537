"""KL305: data does not fit the input of the model."""

from collections.abc import Iterator
from dataclasses import replace

from kerlint.model.unknown import Unknown
from kerlint.model.wording import plural
from kerlint.rules.context import Context, Hit
from kerlint.rules.data.scaler_widths import other_widths
from kerlint.rules.shapes.declarations import misdeclared
from kerlint.rules.shapes.faults import faults_of, refusal, sources_of
from kerlint.rules.shapes.initial_states import wrong_states
from kerlint.rules.shapes.input_edits import input_edit
from kerlint.rules.shapes.model_inputs import ModelInput, checks_sizes, input_names, model_inputs
from kerlint.rules.structure.cuts import overwritten_inputs


def check(context: Context) -> Iterator[Hit]:
    for fault in faults_of(context, "weights"):
        yield Hit(
            fault.call.span,
            f"{refusal(fault)}; give it the size that it was built for, or make a new one",
            sources_of(fault),
        )
    yield from wrong_states(context)
    # A model that Keras refuses, or that starts in the wrong place, has a finding of its own.
    broken = {graph for graph, _, _ in context.ask(overwritten_inputs)}
    broken.update(
        graph
        for graph in context.facts.graphs
        if graph.missing_inputs or any(call.failed for call in graph.calls)
    )
    # `fit`, `evaluate` and `predict` on data of one shape need one edit.
    firsts: dict[object, Hit] = {}
    for model_input in context.ask(model_inputs):
        if model_input.graph not in broken:
            hits = (*_wrong_inputs(model_input), *_wrong_shapes(model_input))
            for cause, hit in hits or misdeclared(context, model_input):
                if context.admits(hit := replace(hit, fails_at=[model_input.run.span])):
                    firsts.setdefault((model_input.graph.layer, cause), hit)
    yield from firsts.values()
    yield from other_widths(context)


def _wrong_inputs(model_input: ModelInput) -> Iterator[tuple[object, Hit]]:
    graph, feed, run, major = (
        model_input.graph,
        model_input.feed,
        model_input.run,
        model_input.keras.major,
    )
    if isinstance(feed.x, Unknown) or not feed.x or (run.compile and run.compile.own_step):
        return
    if not checks_sizes(graph, major) or not graph.declared_input or not graph.followed:
        return
    # An input that was not followed may be a list of several.
    if any(tensor.source != "input" for tensor in graph.inputs):
        return
    wanted, related = len(graph.inputs), [(graph.span, "the model is made here")]
    if feed.x_keys is None and len(feed.x) != wanted:
        message = (
            f"the model has {plural(wanted, 'input')}, but {model_input.subject} has "
            f"{plural(len(feed.x), 'array')}, so {model_input.failure}; "
            "pass one array for each input"
        )
        yield len(feed.x), Hit(run.span, message, related)
    # Early releases of Keras 2 take the values of a dict in order when the keys are wrong.
    elif feed.x_keys is not None and wanted > 1 and (major > 2 or len(feed.x) < wanted):
        missing = [name for name in input_names(graph) if name not in feed.x_keys]
        if missing and None not in missing:
            message = (
                f"{model_input.subject} has the keys {list(feed.x_keys)} and none for the input "
                f"'{missing[0]}', so {model_input.failure}; "
                "key the arrays by the names of the inputs"
            )
            yield feed.x_keys, Hit(run.span, message, related)


def _wrong_shapes(model_input: ModelInput) -> Iterator[tuple[object, Hit]]:
    for tensor in model_input.refused:
        array = model_input.given[tensor]
        found, wanted = array.shape, tensor.shape
        if isinstance(found, Unknown) or isinstance(wanted, Unknown):
            continue
        which = f"the input '{tensor.name}'" if len(model_input.graph.inputs) > 1 else "the model"
        if file := model_input.graph.layer.config.get("file"):
            which += f" in {file}"
        shapes = f"{model_input.subject} has shape {found} and {which} takes {wanted}"
        hit = Hit(
            model_input.run.span,
            f"{shapes}, so {model_input.failure}; {input_edit(model_input, tensor, found, wanted)}",
            [(tensor.span, "the input is declared here"), (array.span, "the data comes from here")],
        )
        yield (tensor, found[1:]), hit
