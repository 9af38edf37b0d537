"""KL304: a Reshape changes the number of values."""

from collections.abc import Iterator
from math import prod

from kerlint.model.graph import Graph
from kerlint.model.nodes import Call
from kerlint.model.shape import element_count
from kerlint.model.unknown import UNKNOWN, Unknown
from kerlint.rules.context import Context, Hit
from kerlint.rules.shapes.faults import faults_of, refusal, sources_of
from kerlint.rules.shapes.resizing import model_of
from kerlint.rules.shapes.retrace import Edit, builds
from kerlint.rules.structure.flow import ELEMENTWISE, is_dense, origin
from kerlint.rules.structure.labels import label


def check(context: Context) -> Iterator[Hit]:
    for fault in faults_of(context, "reshape"):
        edits = _edits(fault.call, model_of(context.facts, fault))
        edit = ", or ".join(edits) or "choose sizes whose product is the same"
        yield Hit(fault.call.span, f"{refusal(fault)}; {edit}", sources_of(fault))


def _edits(call: Call, graph: Graph | None) -> Iterator[str]:
    target = call.config.get("target_shape")
    if not isinstance(target, (tuple, list)) or not all(isinstance(n, int) for n in target):
        return
    tensor, wanted = call.inputs[0], prod(target)
    sample = UNKNOWN if isinstance(tensor.shape, Unknown) else tensor.shape[1:]
    maker = origin(tensor, ELEMENTWISE)
    flat = isinstance(sample, tuple) and len(sample) == 1
    resizable = maker and flat and is_dense(maker) and wanted > 0
    if maker and resizable and builds(graph, Edit({maker.layer: {"units": wanted}})):
        yield f"give {label(maker.layer)} {wanted} units"
    found = element_count(sample)
    for axis in reversed(range(len(target))):
        others = prod([*target[:axis], *target[axis + 1 :]])
        if isinstance(found, int) and others > 0 and found % others == 0:
            shape = (*target[:axis], found // others, *target[axis + 1 :])
            if builds(graph, Edit({call.layer: {"target_shape": shape}})):
                yield f"reshape to {shape}"
                return
