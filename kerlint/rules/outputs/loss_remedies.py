"""Swapping the cross-entropy for one-hot rows with that for class ids."""

from kerlint.model.changes import Remedy, Substitute, unsafe
from kerlint.model.component import Component
from kerlint.rules.outputs.encodings import misencoded
from kerlint.rules.outputs.objectives import Objective

_PAIRS = {
    "categorical_crossentropy": "sparse_categorical_crossentropy",
    "CategoricalCrossentropy": "SparseCategoricalCrossentropy",
}
_OTHER = _PAIRS | {sparse: dense for dense, sparse in _PAIRS.items()}
_TAKEN_BY_BOTH = {"from_logits", "reduction", "name"}


def other_encoding(objective: Objective) -> Remedy | None:
    """Only if all the targets call for it, and the metrics take either kind."""
    loss, metrics = objective.loss, objective.compile.metrics_for(objective.index)
    if loss.name not in _OTHER or not loss.config_known or loss.config.keys() - _TAKEN_BY_BOTH:
        return None
    if not all(misencoded(objective, labels) for labels in objective.labels):
        return None
    if not all(
        isinstance(each, Component) and each.name in ("acc", "accuracy") for each in metrics
    ):
        return None
    return unsafe(
        f"use {_OTHER[loss.name]}", Substitute(objective.loss_span, loss.name, _OTHER[loss.name])
    )
