"""KL208: the kernel of a hidden layer starts as one constant."""

from collections.abc import Iterator

from kerlint.model.component import Component
from kerlint.model.events.api import ApiCall
from kerlint.model.graph import Graph
from kerlint.model.nodes import Call
from kerlint.rules.context import Context, Hit
from kerlint.rules.structure.flow import ELEMENTWISE, core, downstream, placed_calls, swept
from kerlint.rules.structure.labels import label

_CONSTANTS = {"zeros": 0, "zero": 0, "ones": 1, "one": 1}
_CARRIERS = (*ELEMENTWISE, "pooling", "reshape")


def check(context: Context) -> Iterator[Hit]:
    calls = context.facts.events_of(ApiCall)
    if any(call.name.endswith(("load_weights", "set_weights")) for call in calls):
        return  # the constants may only hold a place
    for graph, call in context.ask(placed_calls):
        layer = core(call.layer)
        config = layer.config
        if call.role not in ("affine", "recurrent") or layer.application:
            continue
        if call.span in context.ask(swept):
            continue
        value = _constant(config.get("kernel_initializer"))
        size = config.get("units", config.get("filters"))
        several = isinstance(size, int) and size > 1
        preset = layer.trainable is not True or config.get("weights") is not None
        if value is not None and several and not preset and _is_hidden(graph, call):
            effect = "its units all start alike, and learn slowly or stay alike"
            if value == 0 and call.activation == "relu":
                effect = "relu passes no gradient and it never learns"
            yield Hit(
                layer.span,
                f"every kernel weight of the hidden {label(call.layer)} starts at {value:g}, so "
                f"{effect}; remove kernel_initializer, or use a random one",
            )


def _constant(initializer: object) -> float | None:
    if isinstance(initializer, str):
        initializer = Component(initializer)
    if not isinstance(initializer, Component):
        return None
    kind = initializer.kind.removesuffix("_initializer")
    value = initializer.option("value", 0) if kind == "constant" else _CONSTANTS.get(kind)
    return value if isinstance(value, (int, float)) else None


def _is_hidden(graph: Graph, call: Call) -> bool:
    """Not so the end of a residual branch, which starts at zero on purpose."""
    after = next((each for each in downstream(graph, call) if each.role not in _CARRIERS), None)
    return after is not None and after.role in ("affine", "recurrent")
