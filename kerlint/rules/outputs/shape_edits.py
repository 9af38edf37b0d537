"""The change that makes the shape of an output agree with its targets."""

from kerlint.model.nodes import Call
from kerlint.model.shape import Shape, differ
from kerlint.model.wording import plural
from kerlint.rules.outputs.encodings import class_count
from kerlint.rules.outputs.objectives import Labels, Objective
from kerlint.rules.structure.flow import ELEMENTWISE, core, is_dense, upstream
from kerlint.rules.structure.labels import label


def shape_edit(
    objective: Objective, labels: Labels, target: Shape, predicted: Shape
) -> tuple[Call | None, str]:
    """The call to change, if it is not the last layer, and the change."""
    if len(predicted) > 2 and len(target) <= 2:
        return remove_axes(objective)
    if labels.array.encoding == "one-hot" and target[1:-1] == predicted[1:]:
        return None, "the targets look one-hot encoded twice: encode them once"
    if len(predicted) == 2 and len(target) > 2 and 1 not in target[1:]:
        return _keep_axes(objective, target)
    ids = objective.family == "sparse" and differ(target[-1], 1)
    if len(predicted) > 2 and any(map(differ, target[1:] if ids else target[1:-1], predicted[1:])):
        return None, "make padding, strides and upsampling restore the targets' size"
    if len(target) > len(predicted) or objective.family == "sparse":
        wanted = predicted[1:-1] if objective.family == "sparse" else predicted[1:]
        return None, f"reshape the targets to {(-1, *wanted)}"
    if objective.units == 1 and labels.array.encoding == "one-hot":
        return None, "the targets are one-hot: use a softmax unit a class, or labels of 0 and 1"
    units = target[-1] if len(target) == len(predicted) else 1
    classes = class_count(labels)
    if units == 1 and isinstance(classes, int) and classes > 2:
        return None, f"for {classes} classes use as many softmax units and the sparse cross-entropy"
    if objective.family == "binary" and objective.activation == "softmax" and units == 1:
        return None, 'use one "sigmoid" unit, or sparse_categorical_crossentropy'
    count = plural(units, "unit") if isinstance(units, int) else "as many units"
    return None, f"give the last layer {count}"


def dense_tail(objective: Objective) -> tuple[Call | None, list[Call]]:
    """The last call that is not applied to each position alone, and the Dense layers after it."""
    dense = []
    for call in upstream(objective.graph.outputs[objective.index], (*ELEMENTWISE, "affine")):
        if is_dense(call):
            dense.append(call)
        elif call.role not in ELEMENTWISE:
            return call, dense
    return None, dense


def remove_axes(objective: Objective) -> tuple[Call | None, str]:
    maker, dense = dense_tail(objective)
    if maker and core(maker.layer).config.get("return_sequences") is True:
        return maker, f"remove return_sequences=True from {label(maker.layer)}"
    if dense:
        return dense[-1], f"put Flatten or global pooling before {label(dense[-1].layer)}"
    return None, "end the model with Flatten or global pooling"


def _keep_axes(objective: Objective, target: Shape) -> tuple[Call | None, str]:
    maker, _ = dense_tail(objective)
    if maker and len(target) == 3 and core(maker.layer).config.get("return_sequences") is False:
        return maker, f"pass return_sequences=True to {label(maker.layer)}, or give one target each"
    return None, f"reshape the output to {target[1:]}, or flatten the targets"
