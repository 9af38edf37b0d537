"""The change that makes the shape of an output agree with its targets, tried on the graph."""

from kerlint.model.nodes import Call
from kerlint.model.shape import Dim, Shape, differ, element_count
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown
from kerlint.model.wording import plural
from kerlint.rules.outputs.comparison import compare
from kerlint.rules.outputs.encodings import class_count
from kerlint.rules.outputs.objectives import CROSS_ENTROPIES, Labels, Objective
from kerlint.rules.shapes.resizing import same_padding
from kerlint.rules.shapes.retrace import Edit, new_layer, retrace
from kerlint.rules.structure.flow import ELEMENTWISE, core, is_dense, upstream
from kerlint.rules.structure.labels import label

_ONE_NUMBER = ((), (1,))


def shape_edit(
    objective: Objective, labels: Labels, target: Shape, predicted: Shape
) -> tuple[Call | None, str]:
    """The call to change, if it is not the last layer, and the change."""
    sparse = objective.family == "sparse"
    id_a_step = sparse and len(target) == 2 and differ(target[1], 1)
    if len(predicted) > 2 and len(target) <= 2 and not id_a_step:
        return remove_axes(objective, _units_for(objective, labels, target))
    if labels.array.encoding == "one-hot" and target[1:-1] == predicted[1:]:
        return None, "the targets look one-hot encoded twice: encode them once"
    if len(predicted) == 2 and len(target) > 2 and 1 not in target[1:]:
        return _keep_axes(objective, labels, target)
    ids = sparse and differ(target[-1], 1)
    if len(predicted) > 2 and any(map(differ, target[1:] if ids else target[1:-1], predicted[1:])):
        if _fits(objective, labels, target, same_padding(objective.graph.calls)):
            return None, 'use padding="same" in every layer'
        return None, "make padding, strides and upsampling restore the targets' size"
    if len(target) > len(predicted) or sparse:
        wanted = predicted[1:-1] if sparse else predicted[1:]
        if not differ(element_count(target[1:]), element_count(wanted)):
            return None, f"reshape the targets to {(-1, *wanted)}"
        if sparse:
            return None, f"pass targets of shape {(None, *wanted)}, an id for each prediction"
        return _keep_axes(objective, labels, target)
    return None, _resized(objective, labels, target, len(predicted))


def dense_tail(objective: Objective) -> tuple[Call | None, list[Call]]:
    """The last call that is not applied to each position alone, and the Dense layers after it."""
    dense = []
    for call in upstream(objective.graph.outputs[objective.index], (*ELEMENTWISE, "affine")):
        if is_dense(call):
            dense.append(call)
        elif call.role not in ELEMENTWISE:
            return call, dense
    return None, dense


def remove_axes(objective: Objective, units: Dim = UNKNOWN) -> tuple[Call | None, str]:
    """For one prediction a sample, of as many units as the targets need."""
    maker, dense = dense_tail(objective)
    output = objective.graph.outputs[objective.index]
    rank = 0 if isinstance(output.shape, Unknown) else len(output.shape)
    pooling = f"GlobalAveragePooling{min(max(rank - 2, 1), 3)}D"
    wrong_width = differ(units, objective.units)
    also = f", and give the last layer {_count(units)}" if wrong_width else ""
    if maker and core(maker.layer).config.get("return_sequences") is True:
        edit = Edit({core(maker.layer): {"return_sequences": False}})
        if _is_flat(objective, edit):
            return maker, f"remove return_sequences=True from {label(maker.layer)}{also}"
    for first in dense[-1:]:
        edge = first.inputs[0], first
        if names := [
            name
            for name in ("Flatten", pooling)
            if _is_flat(objective, Edit(inserted={edge: [new_layer(name)]}))
        ]:
            return first, f"put {' or '.join(names)} before {label(first.layer)}{also}"
    if not _is_flat(objective, Edit(inserted={(output, None): [new_layer(pooling)]})):
        pooling = "Flatten"
    if isinstance(units, int) and units == objective.units and pooling != "Flatten":
        return None, f"end the model with {pooling}"
    return None, f"end the model with {pooling} and {_dense_head(objective, units)}"


def _keep_axes(objective: Objective, labels: Labels, target: Shape) -> tuple[Call | None, str]:
    maker, _ = dense_tail(objective)
    if maker and core(maker.layer).config.get("return_sequences") is False:
        edit = Edit({core(maker.layer): {"return_sequences": True}})
        if _fits(objective, labels, target, edit):
            name = label(maker.layer)
            return maker, f"pass return_sequences=True to {name}, or give one target each"
    values = element_count(target[1:])
    if objective.family in ("categorical", "sparse"):  # a flat softmax would span all positions
        return None, f"make the model predict at each position of {target[1:]}"
    if isinstance(values, int) and values == objective.units:
        return None, f"reshape the output to {target[1:]}, or flatten the targets"
    return None, f"end the model with {_dense_head(objective, values)} and Reshape({target[1:]})"


def _resized(objective: Objective, labels: Labels, target: Shape, rank: int) -> str:
    """Where only the last axis differs."""
    if objective.units == 1 and labels.array.encoding == "one-hot":
        return "the targets are one-hot: use a softmax unit a class, or labels of 0 and 1"
    units = target[-1] if len(target) == rank else 1
    classes = class_count(labels)
    if units == 1 and isinstance(classes, int) and classes > 2:
        return f"for {classes} classes use as many softmax units and the sparse cross-entropy"
    if objective.activation == "softmax" and units == 1:  # on one unit it is always 1
        if objective.family == "binary":
            return 'use one "sigmoid" unit, or sparse_categorical_crossentropy'
        return "give the last layer 1 unit, and remove the softmax"
    last = core(objective.final.scores.layer) if objective.final else None
    if last and last.application:
        head = _dense_head(objective, units)
        return f'give {last.application} include_top=False and pooling="avg", and add {head}'
    for option, noun in (("units", "unit"), ("filters", "filter")):
        edit = Edit({last: {option: units}}) if last and option in last.config else None
        if edit and _fits(objective, labels, target, edit):
            return f"give the last layer {_count(units, noun)}"
    return f"end the model with {_dense_head(objective, units)}"


def _units_for(objective: Objective, labels: Labels, target: Shape) -> Dim:
    if objective.family not in ("categorical", "sparse"):
        return target[1] if len(target) > 1 else 1
    if target[1:] not in _ONE_NUMBER:
        return target[1]
    # Whether a Dense layer has enough units for the ids is for KL104 to say.
    return UNKNOWN if dense_tail(objective)[1] else class_count(labels)


def _dense_head(objective: Objective, units: Dim) -> str:
    activation = "sigmoid" if objective.family == "binary" else "softmax"
    plain = objective.family not in CROSS_ENTROPIES or objective.from_logits is True
    size = units if isinstance(units, int) else "..."
    return f"Dense({size})" if plain else f'Dense({size}, activation="{activation}")'


def _count(units: Dim, noun: str = "unit") -> str:
    return plural(units, noun) if isinstance(units, int) else f"a {noun} for each target"


def _is_flat(objective: Objective, edit: Edit) -> bool:
    shape = _output_after(objective, None, edit)
    return isinstance(shape, Unknown) or (shape is not None and len(shape) == 2)


def _fits(objective: Objective, labels: Labels, target: Shape, edit: Edit) -> bool:
    shape = _output_after(objective, labels, edit)
    if shape is None or isinstance(shape, Unknown):
        return shape is not None
    return compare(target, shape, objective.family, labels.model_input.keras.major) == "fits"


def _output_after(objective: Objective, labels: Labels | None, edit: Edit) -> Maybe[Shape] | None:
    """`None` if Keras refuses the edited model."""
    tried = retrace(objective.graph, labels.model_input.shapes if labels else {}, edit)
    return None if tried.faults else tried.outputs[objective.index]
