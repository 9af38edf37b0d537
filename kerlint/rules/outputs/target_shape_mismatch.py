"""KL109: the shapes of output and targets clash, or broadcast without a word."""

from collections.abc import Iterator, Sequence

from kerlint.model.component import Component
from kerlint.model.data import Array
from kerlint.model.events.arrays import Broadcast
from kerlint.model.nodes import Call
from kerlint.model.shape import Shape, differ
from kerlint.model.training import Run
from kerlint.model.unknown import UNKNOWN, Unknown
from kerlint.model.wording import plural
from kerlint.rules.context import Context, Hit
from kerlint.rules.outputs.comparison import compare
from kerlint.rules.outputs.encodings import class_count, known_classes, lack_class_axis, misencoded
from kerlint.rules.outputs.objectives import CROSS_ENTROPIES, Labels, Objective, objectives
from kerlint.rules.outputs.output_activations import softmax_size
from kerlint.rules.outputs.shape_edits import dense_tail, remove_axes, shape_edit
from kerlint.rules.shapes.model_inputs import ModelInput, model_inputs


def check(context: Context) -> Iterator[Hit]:
    for objective in context.ask(objectives):
        if objective.family == "other":
            continue
        hit = context.first(each.blame(_mismatch(objective, each)) for each in objective.labels)
        if hit := hit or _spare_units(objective) or _unflattened(objective, context.facts.runs):
            yield hit
    for model_input in context.ask(model_inputs):
        if model_input.run.method == "fit" and (message := _miscounted(model_input)):
            yield Hit(
                model_input.run.span, message, [(model_input.graph.span, "the model is made here")]
            )
    yield from map(_broadcast, context.facts.events_of(Broadcast))


def _broadcast(event: Broadcast) -> Hit:
    effect = (
        "the loss is wrong and the model learns the mean" if event.taped else "the result is wrong"
    )
    return Hit(
        event.span,
        f"`{event.operator}` on predictions of shape {event.predicted} and an array of shape "
        f"{event.other} broadcasts to {event.result}, pairing each value with every other, so "
        f"{effect}; give the two one shape first, with reshape or squeeze",
        [
            (event.predicted_span, "the predictions are made here"),
            (event.other_span, "the array comes from here"),
        ],
    )


def _mismatch(objective: Objective, labels: Labels) -> Hit | None:
    major = labels.model_input.keras.major
    target, predicted, units = labels.array.shape, labels.predicted, objective.units
    one_hot = labels.marks_classes
    if isinstance(target, Unknown) and one_hot and objective.family != "sparse":
        rank = len(predicted) if isinstance(predicted, tuple) else 2
        target = (*(UNKNOWN,) * (rank - 1), labels.array.classes)
    if isinstance(target, Unknown) or not target:
        return None
    explained = _explained_elsewhere(objective, labels)
    if isinstance(predicted, Unknown):
        # The rank is unknown, so only the last axes can be compared.
        if explained or objective.family == "sparse" or len(target) > 2:
            return None
        if not isinstance(units, int) or (units == 1 and not one_hot):
            return None
        predicted = (None, units)
    elif explained and not (len(predicted) > 2 and len(target) <= 2 and _per_sample(labels)):
        return None
    # One-hot rows of unknown width have at least two classes.
    wide = one_hot and isinstance(target[-1], Unknown)
    wide = wide and (units == 1 or len(target) > len(predicted))
    outcome = compare((*target[:-1], 2) if wide else target, predicted, objective.family, major)
    if outcome == "fits":
        return _unaligned(objective, labels, major)
    if _other_data_fits(objective, labels, target, len(predicted)):
        return None
    shown = predicted if isinstance(labels.predicted, tuple) else (UNKNOWN, units)
    effect = labels.model_input.failure
    lenient = objective.family == "regression" and len(target) == 1 and len(predicted) == 2
    if outcome == "broadcasts" or (lenient and labels.model_input.feed.batch_size in (1, units)):
        effect = f"{objective.loss.kind} silently broadcasts them and compares the wrong values"
    fact = f"the output has shape {shown} and {labels.subject} {target}, so {effect}"
    if not labels.model_input.trains and any(each.model_input.trains for each in objective.labels):
        edit = "prepare them as the training targets"
        return Hit(labels.model_input.run.span, f"{fact}; {edit}", [objective.output_place])
    call, edit = shape_edit(objective, labels, target, predicted)
    return Hit(call.span if call else objective.units_span, f"{fact}; {edit}", labels.places)


def _other_data_fits(objective: Objective, labels: Labels, target: Shape, rank: int) -> bool:
    """Data that is not known need not have the declared shape, where Keras takes others too."""
    model_input, inputs = labels.model_input, objective.graph.inputs
    if len(inputs) != 1 or isinstance(inputs[0].shape, Unknown):
        return False
    positions = target[1:] if len(target) == rank - 1 else target[1:-1]
    supposed = (None, *positions, *inputs[0].shape[-1:])
    data = model_input.given.get(inputs[0], Array()).shape
    if isinstance(data, tuple) and (len(data) != len(supposed) or any(map(differ, data, supposed))):
        return False
    outputs = model_input.outputs_on(inputs[0], supposed) if positions else None
    shape = outputs[objective.index] if outputs else UNKNOWN
    major = model_input.keras.major
    return isinstance(shape, tuple) and compare(target, shape, objective.family, major) == "fits"


def _unaligned(objective: Objective, labels: Labels, major: int) -> Hit | None:
    """The loss functions of Keras 2, unlike its loss objects, leave a last axis of 1 as it is."""
    target, predicted, loss = labels.array.shape, labels.predicted, objective.loss
    bare = objective.compile.by_hand and loss.form == "function" and major < 3
    if not bare or objective.family != "regression" or isinstance(predicted, Unknown):
        return None
    if isinstance(target, Unknown) or len(target) != 1 or target == (1,) or predicted[1:] != (1,):
        return None
    message = (
        f"{loss.name} is called on targets of shape {target} and predictions of shape {predicted}, "
        "and broadcasts each against every other, so the model learns the mean; reshape the "
        "targets to (-1, 1)"
    )
    return Hit(objective.compile.span, message, labels.places)


def _explained_elsewhere(objective: Objective, labels: Labels) -> bool:
    """Whether the last axes differ by a fault of the loss, which has its own rule."""
    if objective.single_class or misencoded(objective, labels):
        return True
    if objective.family == "binary" and objective.final:
        size = softmax_size(objective.final.call)
        if isinstance(size, int) and size > 2 and lack_class_axis(objective, labels):
            return True
    return objective.constant or objective.loss.option("axis", -1) != -1


def _per_sample(labels: Labels) -> bool:
    shape = labels.array.shape
    one_number = isinstance(shape, tuple) and shape[1:] in ((), (1,))
    return one_number or labels.array.encoding == "one-hot"


def _unflattened(objective: Objective, runs: Sequence[Run]) -> Hit | None:
    """Dense on a shrunken feature map suits neither one label an image nor one a pixel."""
    graph = objective.graph
    if objective.family not in CROSS_ENTROPIES or not graph.followed or not graph.inputs:
        return None
    shape, image = graph.outputs[objective.index].shape, graph.inputs[0].shape
    if isinstance(shape, Unknown) or isinstance(image, Unknown) or not len(shape) == len(image) > 2:
        return None
    unseen = all(isinstance(labels.array.shape, Unknown) for labels in objective.labels)
    maker, dense = dense_tail(objective)
    # Frames and patches do get labels of their own, but not through a stack of plain Dense layers.
    fitted = any(run.method == "fit" and run.compile is objective.compile for run in runs)
    stacked = fitted and len(dense) > 1 and all(call.layer.type == "Dense" for call in dense)
    if objective.family == "binary" and not stacked:
        return None
    if len(shape) == 3 and not (stacked and maker and _shortens(maker)):
        return None
    if not unseen or not dense or not all(map(differ, shape[1:-1], image[1:-1])):
        return None
    message = (
        f"the output has shape {shape}, one prediction for each position of a feature map, which "
        f"fits no label for a whole sample; {remove_axes(objective)[1]}"
    )
    return Hit(dense[-1].span, message, [objective.loss_place], assumes="each sample has one label")


def _shortens(call: Call) -> bool:
    return call.layer.type in ("Conv1D", "MaxPooling1D", "AveragePooling1D")


def _spare_units(objective: Objective) -> Hit | None:
    """One spare unit may be a background or padding class."""
    units, classes = objective.units, known_classes(objective)
    if objective.family != "sparse" or not isinstance(units, int) or not classes:
        return None
    sure = all(
        isinstance(class_count(labels), int)
        and isinstance(labels.array.classes, int)
        and labels.array.classes == classes
        and _per_sample(labels)
        and not misencoded(objective, labels)
        for labels in objective.labels
    )
    whole = any(_shows_every_class(labels.model_input, units) for labels in objective.labels)
    if not sure or not whole or classes < 2 or units <= classes + 1:
        return None
    message = (
        f"the output has {units:,} units for {classes:,} classes, so {units - classes:,} of them "
        f"are trained only never to be chosen; give the last layer {classes:,} units"
    )
    return Hit(objective.units_span, message, objective.labels[0].places, level="warning")


def _shows_every_class(model_input: ModelInput, units: int) -> bool:
    """Not so one batch, or a handful of rows."""
    rows = model_input.feed.rows
    few = model_input.feed.kind == "arrays" and (isinstance(rows, Unknown) or rows < units)
    return model_input.run.method == "fit" and not few


def _miscounted(model_input: ModelInput) -> str | None:
    """Too many or too few arrays of targets, or rows in them."""
    feed, compile, outputs = (
        model_input.feed,
        model_input.run.compile,
        len(model_input.graph.outputs),
    )
    if isinstance(feed.y, Unknown) or compile is None or compile.own_step or model_input.refused:
        return None
    if isinstance(feed.x, tuple) and (array := model_input.unpaired_targets):
        return (
            f"{model_input.subject} has {feed.x[0].rows:,} samples and {array.rows:,} targets, "
            "so fit fails; split and reshape the two alike, "
            "and check the order of what a split returns"
        )
    losses = [compile.loss_for(index) for index in range(outputs)]
    if not all(isinstance(loss, Component) and loss.form != "custom" for loss in losses):
        return None
    # Keras 2 shares one array among all the outputs, and ignores those after a sole output's.
    lenient = model_input.keras.major < 3 and feed.y and 1 in (outputs, len(feed.y))
    if not feed.y and model_input.keras.major < 3 and feed is model_input.run.validation:
        return None  # it validates on no loss at all
    if (
        len(feed.y) == outputs
        or feed.y_keys is not None
        or lenient
        or not model_input.graph.followed
    ):
        return None
    return (
        f"the model has {plural(outputs, 'output')} with a loss, but {model_input.subject} has "
        f"{plural(len(feed.y), 'array')} of targets, so fit fails; pass one for each output"
    )
