"""Input shapes that are taken from the data in a wrong way, whatever its sizes are."""

from collections.abc import Iterator

from kerlint.model.data import Array
from kerlint.model.events.api import ApiCall
from kerlint.model.events.feeding import WholeShapeDeclared
from kerlint.model.nodes import Tensor
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN, Unknown
from kerlint.rules.context import Context, Hit
from kerlint.rules.shapes.input_edits import ADD_AXIS, can_declare
from kerlint.rules.shapes.model_inputs import ModelInput, checks_sizes

_KEYWORDS = ("input_shape", "shape", "input_dim")
_COUNTED = "the input is declared with the number of samples, shape[0]"


def misdeclared(context: Context, model_input: ModelInput) -> Iterator[tuple[object, Hit]]:
    places = [(model_input.run.span, "the data reaches the model here")]
    for tensor in model_input.graph.inputs:
        # A shape of unknown rank declares no input of its own, and stays with the first layer.
        spans = (tensor.span, *(each.layer.span for each in tensor.consumers[:1]))
        call = next(filter(None, map(context.ask(_declarations).get, spans)), None)
        array = model_input.given.get(tensor)
        if call is None:
            continue
        if _is_whole_shape(context, model_input, call):
            edit = _leave_out(model_input, tensor)
            yield tensor, Hit(call.span, f"{_COUNTED}, so {model_input.failure}; {edit}", places)
        elif array is not None and (fault := _fault(model_input, tensor, array, call)):
            fact, assumes, edit = fault
            message = f"{fact}, so {model_input.failure}; {edit}"
            yield tensor, Hit(call.span, message, places, assumes=assumes)


def _declarations(context: Context) -> dict[Span, ApiCall]:
    calls = context.facts.events_of(ApiCall)
    return {call.span: call for call in calls if _declared(call) is not None}


def _declared(call: ApiCall) -> object:
    if call.name.endswith(".Embedding"):  # its `input_dim` counts ids
        return None
    given = [call.keywords.get(name) for name in _KEYWORDS]
    given += call.positional[:1] if call.name.endswith(".Input") else ()
    return next((each for each in given if each is not None), None)


def _is_whole_shape(context: Context, model_input: ModelInput, call: ApiCall) -> bool:
    own_step = model_input.run.compile is not None and model_input.run.compile.own_step
    return not own_step and any(
        event.fit == model_input.run.span and event.span in call.spans.values()
        for event in context.facts.events_of(WholeShapeDeclared)
    )


def _fault(
    model_input: ModelInput, tensor: Tensor, array: Array, call: ApiCall
) -> tuple[str, str | None, str] | None:
    """The fact, what it assumes, and the edit."""
    found, wanted, declared = array.shape, tensor.shape, _declared(call)
    if isinstance(found, Unknown) or isinstance(wanted, Unknown) or not found:
        return None
    first = declared[0] if isinstance(declared, (tuple, list)) and declared else declared
    if isinstance(first, Unknown) and first is not UNKNOWN and first is array.rows:
        if len(found) != len(wanted):
            return _COUNTED, None, _leave_out(model_input, tensor)
        if model_input.feed.y == (array,):  # an autoencoder of a square matrix, such as a graph's
            return None
        if len(found) == 2 or checks_sizes(model_input.graph, model_input.keras.major):
            return _COUNTED, "the next axis is not just as long", _leave_out(model_input, tensor)
    elif len(found) == 2 and found[1] != 1 and wanted[1:] == (1, UNKNOWN):
        fact = (
            f"the input is declared as one step of features, but {model_input.subject} has two axes"
        )
        return fact, "there are several features", "add the axis of steps with x[:, None]"
    return None


def _leave_out(model_input: ModelInput, tensor: Tensor) -> str:
    found = model_input.given[tensor].shape if tensor in model_input.given else UNKNOWN
    edit = "an input shape leaves that out"
    if isinstance(found, Unknown) or can_declare(model_input, tensor, found[1:]):
        return f"{edit}: use shape[1:]"
    if can_declare(model_input, tensor, (*found[1:], 1)):
        return f"{edit}: use (*shape[1:], 1), and {ADD_AXIS}"
    return edit
