"""For KL305: a recurrent layer is given or asked for other states than it has."""

from collections.abc import Iterator

from kerlint.model.events.results import StatesUnpacked
from kerlint.model.nodes import Call, Tensor
from kerlint.model.wording import plural
from kerlint.rules.context import Context, Hit
from kerlint.rules.release import keras_of
from kerlint.rules.structure.flow import core
from kerlint.rules.structure.labels import label

_STATES = {"LSTM": 2, "GRU": 1, "SimpleRNN": 1}


def wrong_states(context: Context) -> Iterator[Hit]:
    yield from map(_wrongly_unpacked, context.facts.events_of(StatesUnpacked))
    for call in context.facts.calls:
        given = call.arguments.get("initial_state")
        if given is None or call.failed or call.conditional or core(call.layer).type not in _STATES:
            continue
        states = list(given) if isinstance(given, (list, tuple)) else [given]
        # One that was not followed may be a list of several.
        sized = [s for s in states if isinstance(s, Tensor) and isinstance(s.shape, tuple)]
        if len(sized) == len(states) > 0 and (fault := _fault(context, call, sized)):
            sources = [(state.span, f"this gives {state.shape}") for state in sized]
            yield Hit(call.span, f"{label(call.layer)} {fault}", sources)


def _wrongly_unpacked(event: StatesUnpacked) -> Hit:
    call, states = event.call, len(event.call.outputs) - 1
    gives = f"its output and {plural(states, 'state')}" if states else "only its output"
    edit = f"unpack {states + 1}" if states else "give it return_state=True"
    return Hit(
        call.span,
        f"{label(call.layer)} gives {gives}, so unpacking {event.count} values raises; {edit}",
    )


def _fault(context: Context, call: Call, states: list[Tensor]) -> str | None:
    kind, both_ways = core(call.layer).type, call.layer.type == "Bidirectional"
    wanted = _STATES[kind] * (1 + both_ways)
    # The GRU of Keras 3 takes the first state of several, and ignores the rest.
    lenient = kind == "GRU" and len(states) > wanted and keras_of(context, None).major > 2
    if len(states) != wanted and not lenient:
        edit = "[h, c]" if kind == "LSTM" else "the hidden state alone"
        return (
            f"has {plural(wanted, 'state')}, and initial_state gives {len(states)}, so the call "
            f"fails; pass {edit}{' for each direction, in one list' * both_ways}"
        )
    wrong = next(
        (s for s in states[:wanted] if isinstance(s.shape, tuple) and len(s.shape) != 2), None
    )
    if wrong is None or lenient:
        return None
    return (
        f"gets an initial state of shape {wrong.shape}, and needs (batch, units), so the call "
        "fails; pass a state that return_state=True gives, not a sequence"
    )
