"""The calls that Keras refuses, by kind."""

from kerlint.model.facts import FaultKind, ShapeFault
from kerlint.model.nodes import Call
from kerlint.model.span import Span
from kerlint.rules.context import Context
from kerlint.rules.structure.flow import ancestors, is_unsure
from kerlint.rules.structure.labels import label


def faults_of(context: Context, kind: FaultKind) -> list[ShapeFault]:
    """The first at each place: a loop or a nested model repeats its fault."""
    firsts: dict[object, ShapeFault] = {}
    for fault in context.facts.faults:
        if fault.kind == kind:
            span = fault.call.span
            firsts.setdefault((span, span.origin) if span.column else fault.call.layer, fault)
    return [fault for fault in firsts.values() if not _on_constants(fault.call)]


def _on_constants(call: Call) -> bool:
    """In a layer that nobody calls, those may be mere defaults, such as `shapes=None`."""
    calls = (call, *ancestors(call.inputs))
    sources = {tensor.source for each in calls for tensor in each.inputs}
    return sources <= {"result", "constant"} and not any(map(is_unsure, calls))


def refusal(fault: ShapeFault) -> str:
    return f"{label(fault.call.layer)} {fault.detail}"


def sources_of(fault: ShapeFault) -> list[tuple[Span, str]]:
    """Where the tensors that the call got were made."""
    return [
        (tensor.span, f"this gives {tensor.shape}")
        for tensor in fault.call.inputs
        if tensor.span != fault.call.span
    ]
