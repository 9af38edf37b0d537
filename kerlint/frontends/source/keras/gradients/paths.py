"""The ways by which a gradient goes back through calls."""

from collections.abc import Iterable, Sequence

from kerlint.model.nodes import Call, Layer, Tensor, Weight

_ON_PURPOSE = frozenset({"stop_gradient", "zeros_like", "ones_like"})
_CUTS = _ON_PURPOSE | {
    "numpy", "numpy_function", "Variable", "round", "floor", "ceil", "floor_divide", "argmax",
    "argmin", "argsort", "categorical", "count_nonzero", "equal", "not_equal", "less",
    "less_equal", "greater", "greater_equal", "a metric",
}  # fmt: skip


def is_cut(call: Call) -> bool:
    """It has no gradient."""
    if call.layer.kind != "op":
        return False
    if call.layer.type == "cast":
        return str(call.arguments.get("dtype")).startswith(("int", "uint", "bool"))
    return call.layer.type in _CUTS


def is_meant(cut: Call) -> bool:
    return cut.layer.type in _ON_PURPOSE


class Paths:
    """From the `ends` back through `calls`. What could not be followed passes a gradient on."""

    def __init__(self, calls: Sequence[Call], ends: Iterable[Tensor]) -> None:
        self.live = set(ends)  # the tensors that may get a gradient
        self.calls: list[Call] = []  # those that it passes, the last first
        self.cut_off: dict[Tensor, Call] = {}  # by the nearest cut after each
        self._stopped: dict[Weight, Call] = {}
        for call in reversed(calls):
            feeds = call.gap is not None or not self.live.isdisjoint(call.outputs)
            if feeds and not is_cut(call):
                self.live.update(call.inputs)
                self.calls.append(call)
            elif cut := self._cut_after(call, feeds):
                self.cut_off |= {t: cut for t in call.inputs if t not in self.cut_off}
                self._stopped |= dict.fromkeys(weights_used(call), cut)
        self.weights = {weight for call in self.calls for weight in weights_used(call)}
        self.weights.update(tensor.weight for tensor in self.live if tensor.weight)

    def _cut_after(self, call: Call, feeds: bool) -> Call | None:
        later = next((self.cut_off[t] for t in call.outputs if t in self.cut_off), None)
        return call if is_cut(call) and (feeds or later) else later

    def cut_of(self, weights: Iterable[Weight]) -> Call | None:
        """What keeps the gradient from these weights, if a cut does."""
        cuts = [self._stopped[each] for each in weights if each in self._stopped]
        return max(cuts, key=lambda cut: cut.serial, default=None)

    def starved(self, layers: Iterable[Layer]) -> tuple[dict[Layer, tuple[str, ...]], Call | None]:
        """The weights that a cut inside a model leaves without a gradient by mistake."""
        lost = {
            weight: cut
            for weight, cut in self._stopped.items()
            if weight.trainable and weight not in self.weights and cut.scope and not is_meant(cut)
        }
        names = {each: tuple(w.name for w in each.weights if w in lost) for each in layers}
        names = {layer: listed for layer, listed in names.items() if listed}
        return names, self.cut_of(w for layer in names for w in layer.weights if w in lost)


def weights_used(call: Call) -> list[Weight]:
    own = [weight for layer in call.layer.family() for weight in layer.weights]
    return own + [tensor.weight for tensor in call.inputs if tensor.weight]


def has_penalties(model: Layer) -> bool:
    """A regularizer gives its weights a gradient, whatever the loss does."""
    return any(
        value is not None and (name.endswith("regularizer") or name in ("l1", "l2"))
        for layer in model.family()
        for name, value in layer.config.items()
    )
