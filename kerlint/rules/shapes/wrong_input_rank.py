"""KL303: a layer is given a tensor with the wrong number of axes."""

from collections.abc import Iterator

from kerlint.model.facts import ShapeFault
from kerlint.model.nodes import Call
from kerlint.model.unknown import Unknown
from kerlint.model.wording import plural
from kerlint.rules.context import Context, Hit
from kerlint.rules.shapes.faults import faults_of, refusal, sources_of
from kerlint.rules.shapes.model_inputs import model_inputs
from kerlint.rules.shapes.resizing import model_of, sole_input, works_with
from kerlint.rules.shapes.retrace import Edit, retrace
from kerlint.rules.structure.flow import ELEMENTWISE, core, is_dense, upstream
from kerlint.rules.structure.labels import label


def check(context: Context) -> Iterator[Hit]:
    for fault in faults_of(context, "rank"):
        call, maker = fault.call, _rank_maker(fault.call)
        expected, found = fault.numbers.get("expected"), fault.numbers.get("found")
        missing = expected - found if isinstance(expected, int) and isinstance(found, int) else 0
        if maker and missing == 1 and _needs_sequences(context, fault, maker):
            yield Hit(
                maker.span,
                f"{label(maker.layer)} returns only its last step, but {refusal(fault)}; "
                "pass return_sequences=True here",
                [(call.span, "this needs a sequence")],
            )
        else:
            edit = _edit(fault, maker, missing) if maker else _input_edit(context, fault, missing)
            yield Hit(call.span, f"{refusal(fault)}; {edit}", sources_of(fault))


def _needs_sequences(context: Context, fault: ShapeFault, maker: Call) -> bool:
    """Whether `return_sequences=True` mends it. Later layers of the stack may need the same."""
    layer, graph = core(maker.layer), model_of(context.facts, fault)
    if layer.config.get("return_sequences") is not False:
        return False
    left = retrace(graph, {}, Edit({layer: {"return_sequences": True}})).faults if graph else []
    return all(each.kind == "rank" for each in left)


def _rank_maker(call: Call) -> Call | None:
    """The call that gave the input its rank; `None` for the model's own input."""
    calls = upstream(call.inputs[0], (*ELEMENTWISE, "affine")) if call.inputs else ()
    return next((c for c in calls if c.role not in ELEMENTWISE and not is_dense(c)), None)


def _input_edit(context: Context, fault: ShapeFault, missing: int) -> str:
    """For a rank that is wrong from the model's input on."""
    graph = model_of(context.facts, fault)
    tensor = sole_input(graph)
    if graph is None or tensor is None or isinstance(tensor.shape, Unknown) or not missing:
        return "reshape its input"
    shape = tensor.shape
    for model_input in context.ask(model_inputs):
        data = model_input.given[tensor].shape if tensor in model_input.given else None
        of_that_rank = isinstance(data, tuple) and len(data) == len(shape) + missing
        if isinstance(data, tuple) and of_that_rank and works_with(graph, (None, *data[1:])):
            return f"declare the input as {data[1:]}, the shape of one sample of the data"
    wanted = shape[1 - missing :] if missing < 0 else (*shape[1:], *(1,) * missing)
    if not works_with(graph, (None, *wanted)):
        return f"give each sample {plural(len(wanted), 'axis', 'axes')}"
    if missing < 0 and graph.declared_input:
        return f"an input shape leaves out the batch axis: declare {wanted}"
    if missing < 0:
        return "reshape the data"
    if graph.declared_input:
        return f"declare the input as {wanted}, and reshape the data to match"
    return f"reshape the data to {(-1, *wanted)}"


def _edit(fault: ShapeFault, maker: Call, missing: int) -> str:
    if not missing:
        return "reshape its input"
    if missing > 0 and fault.numbers["found"] == 2:
        return f"{label(maker.layer)} has removed the other axes: move it later, or add a Reshape"
    if missing > 0:
        return "add the axis with Reshape, or use the layer for one axis fewer"
    wrap = ", or wrap the layer in TimeDistributed" if missing == -1 else ""
    return f"merge axes with Reshape{wrap}"
