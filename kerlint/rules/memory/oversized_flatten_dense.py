"""KL401: a flattened grid of features gives a Dense layer most of the model's weights."""

from collections.abc import Iterator
from math import prod

from kerlint.memory.optimizers import ASSUMED, optimizer_of
from kerlint.memory.weights import weight_bytes
from kerlint.model.facts import Facts
from kerlint.model.nodes import Call
from kerlint.model.unknown import Unknown
from kerlint.model.wording import format_bytes
from kerlint.rules.context import Context, Hit
from kerlint.rules.memory.flattening import Oversized, oversized_layers
from kerlint.rules.structure.labels import label


def check(context: Context) -> Iterator[Hit]:
    for found in oversized_layers(context.facts, context.thresholds):
        dense, flatten = found.dense, found.flatten
        size, purpose = _price(context.facts, found)
        share = "" if found.share is None else f", {min(found.share, 0.99):.0%} of the model"
        name = "reshape" if flatten.layer.kind == "op" else flatten.layer.type
        message = (
            f"{name} feeds {found.values:,} values into {label(dense.layer)}: "
            f"{_rounded(found.weights)} weights{share}, about {format_bytes(size)} {purpose}; "
            f"{_edit(found)}"
        )
        grid = " x ".join(f"{side:,}" for side in found.grid)
        yield Hit(dense.layer.span, message, [(flatten.layer.span, f"flattens {grid}")], size)


def _rounded(count: int) -> str:
    return f"{count / 1e9:,.1f} billion" if count >= 1e9 else f"{count / 1e6:.1f}M"


def _price(facts: Facts, found: Oversized) -> tuple[int, str]:
    """The weights, their optimizer slots, and what their update needs."""
    layer = found.dense.layer
    size = sum(map(weight_bytes, layer.weights))
    compiles = [each for each in facts.compiles if each.graph and layer in each.graph.layers]
    trainers = [c for c in compiles if isinstance(c.frozen, Unknown) or layer not in c.frozen]
    if layer.trainable is False and not trainers:
        return size, "even while frozen"
    optimizer = optimizer_of(trainers[-1].optimizer) if trainers else ASSUMED
    return size * (1 + optimizer.slots + optimizer.working), f"to train with {optimizer.name}"


def _edit(found: Oversized) -> str:
    rank = len(found.grid) - 1
    flattened = prod(found.grid) // prod(found.grid[: _kept_axes(found.flatten)])
    each = found.weights // found.values  # the weights that one value costs

    def leaving(count: int) -> str:
        return f"would leave {found.weights - (flattened - count) * each:,}"

    maker = _last_filter(found.flatten)
    if maker is None:
        return "put convolutions and pooling before it, or use fewer units"
    # Global pooling forgets where things are, which a model that draws a grid must know.
    draws = any(isinstance(t.shape, tuple) and len(t.shape) > 3 for t in found.graph.outputs)
    if draws or _kept_axes(found.flatten) or rank > 3:
        halved = rank - _kept_axes(found.flatten)
        return f"one more pooling by 2 before it {leaving(flattened // 2**halved)}"
    first = maker.config.get("data_format") == "channels_first"
    return f"GlobalAveragePooling{rank}D {leaving(found.grid[0 if first else -1])}"


def _kept_axes(flatten: Call) -> int:
    """How many, such as time, come before the flattened one."""
    shape = flatten.output.shape
    return 0 if isinstance(shape, Unknown) else len(shape) - 2


def _last_filter(flatten: Call) -> Call | None:
    """The call that made the grid's channels; `None` if they are the raw data's."""
    call = flatten.inputs[0].producer
    while (
        call and call.inputs and call.role in ("reshape", "dropout", "preprocessing", "activation")
    ):
        call = call.inputs[0].producer
    return call
