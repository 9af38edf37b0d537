"""KL302: Add, Concatenate and their kin are given shapes that differ."""

from collections.abc import Iterator

from kerlint.model.facts import ShapeFault
from kerlint.model.graph import Graph
from kerlint.model.shape import differ
from kerlint.model.unknown import Unknown
from kerlint.rules.context import Context, Hit
from kerlint.rules.shapes.faults import faults_of, refusal, sources_of
from kerlint.rules.shapes.resizing import model_of, nearest_working_shape


def check(context: Context) -> Iterator[Hit]:
    for fault in faults_of(context, "merge"):
        edit = _edit(fault, model_of(context.facts, fault))
        yield Hit(fault.call.span, f"{refusal(fault)}; {edit}", sources_of(fault))


def _edit(fault: ShapeFault, graph: Graph | None) -> str:
    shapes = [t.shape for t in fault.call.inputs if not isinstance(t.shape, Unknown)]
    if len({len(shape) for shape in shapes}) > 1:
        return "flatten, pool or reshape them to one rank first"
    axes = list(zip(*shapes, strict=True))
    unequal = [any(differ(sizes[0], size) for size in sizes) for sizes in axes]
    if unequal and not any(unequal[:-1]):
        return "give them one width, or project one with Dense or a 1x1 convolution"
    if shape := nearest_working_shape(graph):
        return f"the nearest input size that works is {shape}; or pad or crop one of them"
    return 'give the branches the same strides and padding="same", or pad or crop one of them'
