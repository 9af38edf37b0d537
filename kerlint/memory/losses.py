"""What the loss and the metrics on one output need, in multiples of that output."""

from kerlint.layers.cost import MASK, Block
from kerlint.model.component import Component
from kerlint.model.records import dataclass
from kerlint.model.training import Compile
from kerlint.model.unknown import Maybe, Unknown

_LABEL_BYTES = 4
_ARGMAX = 1 + MASK

# The temporaries at their highest, while the loss and its gradient are worked out.
_LOSS_ROWS = {
    "mean_squared_error mean_absolute_error dice tversky": 2,
    "mean_squared_logarithmic_error mean_absolute_percentage_error log_cosh poisson": 3,
    "cosine_similarity": 3,
    "hinge squared_hinge categorical_hinge": 3 + MASK,
    "sparse_categorical_crossentropy": 4 + MASK,
    "categorical_crossentropy": 6,
    "huber": 5 + MASK,
    "kl_divergence": 6,
    "binary_crossentropy binary_focal_crossentropy": 6 + MASK,
    "categorical_focal_crossentropy": 7,
}
_LOSSES = {name: factor for names, factor in _LOSS_ROWS.items() for name in names.split()}
_UNPRICED = 2  # as the simplest loss

# By a word in the metric's name, the first that matches. The others are formulas like a loss.
_METRICS = {"binary_io": 9, "auc": 4, "f1": 3, "beta": 3, "accuracy": _ARGMAX, "one_hot": _ARGMAX}
_PLAIN_METRIC = 2


@dataclass(frozen=True)
class LossCost:
    targets: int = 0  # bytes
    temporaries: float = 0
    fused: bool = False  # the loss takes the logits, so the softmax is not differentiated
    guessed: bool = False


def loss_cost(
    compile: Compile | None, index: int, output: Block, activation: Maybe[str], compiled: bool
) -> LossCost | None:
    """`None` for an output that has no loss."""
    if compile is None:
        return LossCost()
    loss = compile.loss_for(index)
    if loss is None:
        return LossCost(guessed=True) if compile.loss is None else None
    kind = "custom" if isinstance(loss, Unknown) else loss.kind
    sparse = kind.startswith("sparse")
    labels = output.count // max(output.shape[-1], 1) if sparse and output.shape else output.count
    factor, fused = _LOSSES.get(kind, _UNPRICED), False
    if isinstance(loss, Component) and kind.endswith("categorical_crossentropy"):
        fused = activation == "softmax"
        if fused or loss.option("from_logits") is True:  # one kernel turns logits into gradients
            smoothing = loss.option("label_smoothing")
            factor = int(isinstance(smoothing, float) and smoothing > 0)
    metrics = max(map(_metric_factor, compile.metrics_for(index)), default=0)
    if metrics and fused and sparse and len(output.shape) > 2:
        metrics += 1  # the logits are still there beside the probabilities
    copies = max(factor, metrics)
    if compiled:  # a formula is fused, but a softmax has to finish before its gradient starts
        copies = (1 if sparse else 2) if kind.endswith("categorical_crossentropy") else 0
    temporaries = copies * output.count * max(output.item, _LABEL_BYTES)
    return LossCost(labels * _LABEL_BYTES, temporaries, fused, guessed=kind not in _LOSSES)


def _metric_factor(metric: Maybe[Component]) -> float:
    if isinstance(metric, Unknown):
        return 0
    return next((size for word, size in _METRICS.items() if word in metric.kind), _PLAIN_METRIC)
