"""Where the arguments of callbacks and optimizers are written."""

from kerlint.model.component import Component
from kerlint.model.events.api import ApiCall
from kerlint.model.span import Span
from kerlint.rules.context import Context


def calls_by_place(context: Context) -> dict[Span, ApiCall]:
    return {call.span: call for call in context.facts.events_of(ApiCall)}


def argument_span(context: Context, component: Component, *places: str | int) -> Span:
    """The first of these keywords or positions that was given, or else the whole call."""
    call = context.ask(calls_by_place).get(component.span)
    spans = call.spans if call else {}
    return next((spans[place] for place in places if place in spans), component.span)
