"""KL110: a metric that cannot measure this output against these targets."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from kerlint.model.component import Component
from kerlint.model.data import Range
from kerlint.model.events.structure import TrainableSet
from kerlint.model.span import NOWHERE
from kerlint.rules.context import Context, Hit
from kerlint.rules.outputs.encodings import misencoded
from kerlint.rules.outputs.objectives import CROSS_ENTROPIES, Labels, Objective, objectives
from kerlint.rules.outputs.output_activations import RANGES
from kerlint.rules.release import keras_of

_ONE_HOT = ("categorical_accuracy", "top_k_categorical_accuracy")
_SPARSE = ("sparse_categorical_accuracy", "sparse_top_k_categorical_accuracy")
_ACCURACIES = ("accuracy", "binary_accuracy", *_ONE_HOT, *_SPARSE)
_COUNTING = (
    *("precision", "recall"),
    *("true_positives", "true_negatives", "false_positives", "false_negatives"),
)
_THRESHOLDED = (*_COUNTING, "auc")


def check(context: Context) -> Iterator[Hit]:
    found = context.ask(objectives)
    for objective in found:
        compile = objective.compile
        # One list for all the outputs is right if it suits one of them.
        shared = len(objective.graph.outputs) > 1 and _is_flat(compile.metrics)
        metrics: Iterable[object] = compile.metrics_for(objective.index)
        old = keras_of(context, objective.graph).major < 3
        if shared and old and isinstance(compile.metrics, (list, tuple)):
            metrics = compile.metrics
        for metric in metrics:
            if not isinstance(metric, Component) or metric.form in ("custom", "class"):
                continue
            peers = [each for each in found if each.compile is compile] if shared else [objective]
            complete = not shared or len(peers) == len(objective.graph.outputs)
            faults = [_fault(context, peer, metric) for peer in peers]
            if complete and faults[0] and all(faults):
                span = metric.span if metric.span.line else compile.span
                places = [objective.output_place, objective.loss_place]
                yield replace(faults[0], span=span, related=places)


def _is_flat(metrics: object) -> bool:
    if isinstance(metrics, (list, tuple)):
        return not any(isinstance(each, (list, tuple)) for each in metrics)
    return not isinstance(metrics, dict)


def _fault(context: Context, objective: Objective, metric: Component) -> Hit | None:
    """Without its place."""
    if objective.constant or objective.single_class:
        return None
    counts_classes = objective.family == "regression" and metric.kind in _ACCURACIES
    if counts_classes and (hit := _on_regression(context, objective, metric)):
        return hit
    message = _on_classes(objective, metric)
    return Hit(NOWHERE, message) if message else None


def _on_classes(objective: Objective, metric: Component) -> str | None:
    if (metric.kind, metric.form) == ("accuracy", "object") and objective.activation in RANGES:
        return (
            "Accuracy() counts predictions that equal the label exactly, which probabilities and "
            'logits never do, so it stays near 0; write "accuracy", which picks the right kind'
        )
    if objective.family not in CROSS_ENTROPIES:
        return None
    if any(misencoded(objective, labels) for labels in objective.labels):
        return None
    return _wrong_labels(objective, metric) or _wrong_scale(objective, metric)


def _on_regression(context: Context, objective: Objective, metric: Component) -> Hit | None:
    """A squared error on labels of 0 and 1 is a way to classify, as in a least-squares GAN."""
    fitted = [
        labels
        for each in context.ask(objectives)
        if each.graph.layer is objective.graph.layer and each.index == objective.index
        for labels in each.labels
    ]
    if any(_are_classes(labels) for labels in fitted):
        return None
    measured = any(_are_measurements(objective, labels) for labels in fitted)
    plain = metric.kind == "accuracy" and objective.activation in ("linear", "relu")
    if not measured and (not plain or context.ask(_trains_by_turns)):
        return None
    message = (
        f"{metric.name} counts matching classes, but the model is a regression trained with "
        f'{objective.loss.kind}, so the figure means nothing; use "mae"'
    )
    return Hit(NOWHERE, message, assumes=None if measured else "the targets are not class labels")


def _trains_by_turns(context: Context) -> bool:
    """As a GAN does: batch by batch, or with one compiled model frozen inside another."""
    facts = context.facts
    compiled = {each.graph.layer for each in facts.compiles if each.graph}
    return any(run.method == "train_on_batch" for run in facts.runs) or any(
        event.layer in compiled for event in facts.events_of(TrainableSet)
    )


def _are_classes(labels: Labels) -> bool:
    array = labels.array
    if array.encoding in ("one-hot", "multi-label"):
        return True
    if array.encoding == "ids" and not isinstance(array.values, Range):
        return True
    binary = isinstance(array.values, Range) and array.values.low >= -1 and array.values.high <= 1
    return binary and array.encoding not in ("continuous", "pixels")


def _are_measurements(objective: Objective, labels: Labels) -> bool:
    many = labels.reached is not None and labels.reached.high > 1 and objective.units == 1
    return many or labels.array.encoding == "continuous"


def _wrong_labels(objective: Objective, metric: Component) -> str | None:
    name, kind, family, units = metric.name, metric.kind, objective.family, objective.units
    loss = objective.loss.kind
    if family == "sparse" and kind in _THRESHOLDED:
        return (
            f"{name} needs a 0 or 1 for each output unit, but {loss} takes class ids, so the "
            "shapes clash in the first step; use one-hot labels, or drop the metric"
        )
    if family == "sparse" and kind in (*_ONE_HOT, "binary_accuracy"):
        better = f"sparse_{kind}" if kind in _ONE_HOT else "sparse_categorical_accuracy"
        return f"{name} misreads the class ids that {loss} takes; use {better}"
    if family == "categorical" and kind in _SPARSE:
        better = kind.removeprefix("sparse_")
        return f"{name} needs class ids, but {loss} takes one-hot rows, so fit fails; use {better}"
    if family == "binary" and kind in (*_ONE_HOT, *_SPARSE) and units == 1:
        return (
            f"{name} picks the largest of the output's units, and there is only one, so the "
            "figure never changes; use binary_accuracy"
        )
    if (
        family == "categorical"
        and kind == "binary_accuracy"
        and isinstance(units, int)
        and units > 2
    ):
        return (
            f"{name} counts each of the {units:,} units apart, so a model that predicts no class "
            f"scores {1 - 1 / units:.0%}; use categorical_accuracy"
        )
    return None


def _wrong_scale(objective: Objective, metric: Component) -> str | None:
    kind = metric.kind
    if kind == "mean_io_u" and objective.activation in RANGES:
        if metric.option("sparse_y_pred", True) is not True:
            return None
        better = "BinaryIoU" if objective.family == "binary" else "sparse_y_pred=False"
        return (
            f"{metric.name} reads the output as class ids and cuts its values to whole numbers, "
            f"so the figure hardly moves; use {better}"
        )
    if objective.from_logits is not True or objective.activation != "linear":
        return None
    if kind == "auc" and metric.option("from_logits", False) is False:
        edit = "write AUC(from_logits=True)"
    elif kind in _COUNTING and metric.option("thresholds") is metric.option("top_k") is None:
        edit = "pass thresholds=0"
    else:
        return None
    return (
        f"{metric.name} expects probabilities, but the model gives logits, so its thresholds "
        f"fall in the wrong places; {edit}"
    )
