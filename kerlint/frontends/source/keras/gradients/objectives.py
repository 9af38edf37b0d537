"""One step of `fit` or `evaluate`: the program's own losses and metrics, on the real shapes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from kerlint.model.copying import replace
from kerlint.model.data import Array, Trail
from kerlint.model.events.arrays import Broadcast
from kerlint.model.events.gradients import NoGradient
from kerlint.model.events.training import LossTraced
from kerlint.model.graph import Graph
from kerlint.model.nodes import Call, Tensor
from kerlint.model.shape import Shape, differ
from kerlint.model.training import Compile, Run
from kerlint.model.unknown import UNKNOWN, Unknown

from ...libraries.arrays import algebra
from ...libraries.arrays.describing import described
from ...libraries.external import External
from ...python.runtime import Runtime
from ...python.values.base import Raised
from ...python.values.classes import Instance
from ...python.values.dicts import DictValue
from ...python.values.functions import Bound, Function
from ...python.values.lists import ListValue
from ..components import ComponentValue
from ..data.results import result_of
from ..eager import holding
from ..layers import LayerValues
from ..losses import OwnLoss
from ..session import Session
from ..tensors import TensorValue, leaves
from .paths import Paths, has_penalties, is_cut, is_meant
from .tapes import Recording
from .unfit import Role, note_unfit
from .variables import trainable_layers

if TYPE_CHECKING:
    from ..training import Compiled


def follow_objectives(vm: Runtime, run: Run, compiled: Compiled) -> None:
    graph, compile = run.graph, compiled.compile
    if graph is None or compile.own_step or any(call.failed for call in graph.calls):
        return
    ends: list[Tensor] = []  # of the graph, where the losses give it a gradient
    cuts: list[Call] = []
    for index, output in enumerate(graph.outputs):
        loss = _for_output(vm, compiled.loss, graph, index)
        if _is_own(loss):
            reached, cut = _follow_loss(vm, loss, run, compile, index)
            ends += reached
            cuts += filter(None, [cut])
        elif loss is not None and not _only_measures(loss):
            ends.append(output)
    if len(graph.outputs) == 1:
        for metric in filter(_is_function, leaves(vm, compiled.metrics)):
            _trace(vm, metric, "metric", compile, *_operands(vm, run, compile, 0, aligned=False))
    if run.trains and not vm.service(LayerValues).adds_losses:
        for event in _no_gradient(vm, run, graph, compile, ends, cuts):
            vm.emit(replace(event, by_metric=_only_measures(compiled.loss)))


def _is_function(value: object) -> bool:
    scores = isinstance(value, External) and value.name.startswith("sklearn.metrics.")
    return scores or isinstance(value, (Function, Bound))


def _only_measures(loss: object) -> bool:
    """A metric object keeps its sums in variables, and an accuracy compares."""
    if isinstance(loss, External):
        return loss.name.startswith("keras.metrics.") and loss.name.endswith("_accuracy")
    return isinstance(loss, ComponentValue) and loss.section == "metrics"


def _is_own(loss: object) -> bool:
    return _is_function(loss) or (isinstance(loss, Instance) and isinstance(loss.core, OwnLoss))


def _for_output(vm: Runtime, losses: object, graph: Graph, index: int) -> object:
    if isinstance(losses, DictValue):
        return losses.do_get(vm, graph.output_name(index), UNKNOWN)
    if isinstance(losses, (ListValue, tuple)):
        return vm.item(losses, index) if vm.length(losses) == len(graph.outputs) else UNKNOWN
    return losses


def _follow_loss(
    vm: Runtime, loss: object, run: Run, compile: Compile, index: int
) -> tuple[list[Tensor], Call | None]:
    """The tensors that it gives a gradient, and what cuts off the predictions if anything does."""
    assert run.graph is not None
    targets, predicted = _operands(vm, run, compile, index, aligned=_is_function(loss))
    first_event = len(vm.facts.events)
    recording, paths = _trace(vm, loss, "loss", compile, targets, predicted)
    for event in vm.facts.events[first_event:]:
        if isinstance(event, Broadcast):
            event.taped = True
    vm.emit(LossTraced(compile, tuple(recording.calls)))
    # It may also use tensors of the model that it finds around it, as an old VAE's loss does.
    reached = [t for t in paths.live if t.producer and t.producer in run.graph]
    if predicted in paths.live or not recording.complete:
        return [*reached, run.graph.outputs[index]], None
    return reached, paths.cut_off.get(predicted)


def _trace(
    vm: Runtime, function: object, role: Role, compile: Compile, targets: Tensor, predicted: Tensor
) -> tuple[Recording, Paths]:
    recording = Recording()
    result: object = TensorValue(predicted)
    vm.service(Session).has_graphs = True
    recording.start(vm)
    try:
        with suppress(Raised), vm.assumptions_end():
            result = vm.invoke(function, TensorValue(targets), TensorValue(predicted))
    finally:
        recording.stop(vm)
    unfit = note_unfit(vm, function, role, compile, result, recording.calls)
    recording.complete &= not predicted.escaped and not unfit
    paths = recording.paths(vm, result)
    for call in recording.calls:  # Keras uses them, though they are in no model
        vm.escape(tuple(map(TensorValue, call.outputs)))
    return recording, paths


def _operands(
    vm: Runtime, run: Run, compile: Compile, index: int, aligned: bool
) -> tuple[Tensor, Tensor]:
    """One batch of targets and predictions. Keras 3 aligns their ranks only for a loss function."""
    assert run.graph is not None
    feed, outputs = run.data, run.graph.outputs
    given = feed.y if isinstance(feed.y, tuple) and not feed.y_keys else ()
    ordered = len(given) == len(outputs) and not run.graph.output_keys
    rows = feed.batch_size if isinstance(feed.batch_size, int) else None
    targets = algebra.with_rows(given[index], rows) if ordered else Array(span=run.span)
    predicted = algebra.with_rows(described(vm, result_of(vm, outputs[index], (), run)), rows)
    ours, theirs = predicted.shape, targets.shape
    if aligned or compile.keras_major == 2:
        if ours == (rows, 1) and theirs == (rows,):
            theirs = ours
        elif isinstance(ours, Unknown) or isinstance(theirs, Unknown):
            theirs = UNKNOWN
            ours = UNKNOWN if isinstance(ours, Unknown) or _may_be_squeezed(ours[1:]) else ours
        elif len(ours) != len(theirs):
            longer = max(ours, theirs, key=len)
            if compile.keras_major == 2 or not differ(longer[-1], 1):
                ours = theirs = UNKNOWN
    dtype = "float32" if aligned and compile.keras_major > 2 else UNKNOWN
    targets = replace(targets, shape=theirs, dtype=dtype, trail=Trail())
    if compile.keras_major == 2 and predicted.dtype in ("float16", "bfloat16"):
        dtype = predicted.dtype  # Keras 2 leaves the cast to the loss
    predicted = replace(predicted, shape=ours, dtype=dtype, trail=Trail(run.span))
    return holding(vm, targets).tensor, holding(vm, predicted).tensor


def _may_be_squeezed(sample: Shape) -> bool:
    return len(sample) != 1 and not (sample and differ(sample[-1], 1))


def _no_gradient(
    vm: Runtime, run: Run, graph: Graph, compile: Compile, ends: list[Tensor], cuts: list[Call]
) -> Iterator[NoGradient]:
    if set(ends) >= set(graph.outputs) and not any(map(is_cut, graph.calls)):
        return
    paths, layers = Paths(graph.calls, ends), trainable_layers(vm, graph.layer)
    weights = [weight for layer in layers for weight in layer.weights]
    plain = graph.followed and bool(layers) and not has_penalties(graph.layer)
    cut = next(iter(cuts), None) or paths.cut_of(weights)
    if not ends or (plain and paths.weights.isdisjoint(weights)):
        # Where there may be other losses, one that gives no gradient on purpose is a placeholder.
        if plain or (cut and not is_meant(cut)):
            on_tensorflow = compile.keras_major == 2 or compile.backend in (None, "tensorflow")
            yield NoGradient(run.span, cut, compile, raises=plain and on_tensorflow)
    elif graph.followed:
        starved, cut = paths.starved(layers)
        if starved:
            yield NoGradient(run.span, cut, compile, starved)
