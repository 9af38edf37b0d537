"""Losses that the program calls itself: in a tape loop, or in a loss function of its own."""

from contextlib import suppress
from dataclasses import replace

from kerlint.model.component import Component
from kerlint.model.data import Array
from kerlint.model.training import Compile, Run
from kerlint.model.unknown import UNKNOWN, Maybe

from ..libraries.arrays.describing import array_of
from ..libraries.arrays.values import ArrayValue
from ..libraries.external import External
from ..python.runtime import Runtime
from ..python.values.base import Arguments, Raised, Value
from ..python.values.classes import Core, Instance
from ..python.values.dicts import DictValue
from ..python.values.functions import Function
from ..python.values.unknowns import UnknownValue
from ..syntax.idioms import computes
from .eager import is_eager, note_results
from .gradients.tapes import is_recording
from .session import builder_of, note_runtime
from .tensors import TensorValue, leaves

_ON_LOGITS = {
    "tensorflow.nn.softmax_cross_entropy_with_logits": "categorical_crossentropy",
    "tensorflow.nn.sparse_softmax_cross_entropy_with_logits": "sparse_categorical_crossentropy",
    "tensorflow.nn.sigmoid_cross_entropy_with_logits": "binary_crossentropy",
}


class Predictions:
    """The results of `model(x)`, to know them again when a loss is called on one."""

    def __init__(self, vm: Runtime) -> None:
        self.runs: dict[int, tuple[object, Run]] = {}
        # What a loss function is tried out on, and the losses that it passes them to.
        self.probe = UnknownValue(), UnknownValue()
        self.probed: list[Component] = []


class OwnLoss(Core):
    """The core of a subclass of `Loss`."""

    def __init__(self, instance: Instance) -> None:
        self._instance = instance

    def call(self, vm: Runtime, arguments: Arguments) -> object:
        call = self._instance.method(vm, "call")
        if call is None or len(arguments.values) != 2:
            return super().call(vm, arguments)
        each = vm.invoke(call, arguments.get(0, "y_true"), arguments.get(1, "y_pred"))
        return loss_of(vm, Arguments((each,))) or vm.unknown("a loss", each)

    def do_get_config(self, vm: Runtime) -> object:
        return DictValue(vm, {key: UnknownValue(harmless=True) for key in ("name", "reduction")})

    def may_have(self, name: str) -> bool:
        return True

    def is_a(self, name: str) -> Maybe[bool]:
        return UNKNOWN


def loss_of(vm: Runtime, arguments: Arguments) -> Value | None:
    """What a loss object gives for data: all that matters of it is what it depends on."""
    given = leaves(vm, arguments.values)
    tensors = [each for each in given if isinstance(each, TensorValue)]
    if builder_of(vm).scope or not all(is_eager(vm, each) for each in tensors):
        return None
    vm.escape(tuple(each for each in given if not isinstance(each, TensorValue)))
    if not tensors:
        return ArrayValue(vm, Array(span=vm.span), tensor=True) if is_recording(vm) else None
    loss = TensorValue(builder_of(vm).pass_on([each.tensor for each in tensors], vm.span))
    note_results(vm, loss, None)
    return loss


def tensorflow_loss(vm: Runtime, name: str) -> Component | None:
    if name not in _ON_LOGITS:
        return None
    return Component(_ON_LOGITS[name], "function", {"from_logits": True}, vm.span)


def underlying_loss(vm: Runtime, loss: object) -> Component | None:
    """The Keras loss that is another name for what `compile` was given."""
    if isinstance(loss, External):
        return tensorflow_loss(vm, loss.name)
    if not isinstance(loss, Function) or len(loss.parameters) != 2 or not loss.is_brief:
        return None
    if computes(loss.site):
        return None
    predictions = vm.service(Predictions)
    predictions.probed.clear()
    with suppress(Raised):
        vm.invoke(loss, *predictions.probe)
    return predictions.probed[0] if len(predictions.probed) == 1 else None


def loss_by_hand(vm: Runtime, loss: Component, arguments: Arguments) -> None:
    """A loss that is called on a model's output binds them as `compile` would."""
    predictions = vm.service(Predictions)
    targets = arguments.keywords.get("labels", arguments.get(0, "y_true"))
    output = arguments.keywords.get("logits", arguments.get(1, "y_pred"))
    if targets is predictions.probe[0] and output is predictions.probe[1]:
        predictions.probed.append(loss)
    known = predictions.runs.get(id(output))
    if known is None or (run := known[1]).graph is None or len(run.graph.outputs) != 1:
        return
    run.compile = Compile(
        run.graph, UNKNOWN, loss, None, {}, run.frozen, span=vm.span, by_hand=True
    )
    note_runtime(vm, run.compile, "keras")
    vm.facts.compiles.append(run.compile)
    if (array := array_of(targets)) is not None:
        run.data = replace(run.data, y=(array,))
