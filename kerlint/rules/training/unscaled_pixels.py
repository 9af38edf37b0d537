"""KL511: raw pixels go into a stack that neither rescales nor normalises them."""

from collections.abc import Iterator

from kerlint.rules.context import Context, Hit
from kerlint.rules.training.pixels import entrance, fed_inputs


def check(context: Context) -> Iterator[Hit]:
    for run in context.facts.runs:
        graph = run.graph
        if not run.trains or graph is None or not graph.followed:
            continue
        if any(call.role == "normalization" or call.layer.application for call in graph.calls):
            continue
        for array, tensor in fed_inputs(graph, run.data):
            way_in = entrance(graph, tensor) if tensor and array.raw_pixels else None
            if (
                way_in
                and not way_in.scalings
                and way_in.then
                and way_in.then.role in ("affine", "recurrent")
            ):
                layer = way_in.then.layer
                yield Hit(
                    layer.span if layer.span.line else run.span,
                    f"{layer.type} is trained on pixels from 0 to 255, and its initial weights are "
                    "made for values near 1, so training starts with huge activations and is slow "
                    "or stalls; put Rescaling(1 / 255) before it",
                    [
                        (array.span, "the pixels come from here"),
                        (run.span, "they are trained on here"),
                    ],
                )
