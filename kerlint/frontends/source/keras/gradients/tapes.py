"""`tf.GradientTape`: the calls that it records, and what their gradients come to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from kerlint.model.events.gradients import NoGradient, TapeSpent
from kerlint.model.events.training import TrainedInInferenceMode
from kerlint.model.facts import Event
from kerlint.model.nodes import Call, Layer, Scope, Tensor
from kerlint.model.records import dataclass
from kerlint.model.span import Span

from ...libraries.arrays.pairing import Gradients
from ...python.heap import MISSING
from ...python.runtime import Runtime
from ...python.values.base import Value
from ...python.values.unknowns import UnknownValue
from ..freezing import Freezing
from ..session import Session, builder_of
from .paths import Paths, weights_used
from .variables import layers_in


class Tapes:
    def __init__(self, vm: Runtime) -> None:
        self.open: list[Recording] = []
        # What is wrong with each result of `gradient`. It matters once an optimizer is given it.
        self.faults: dict[Tensor, list[Event]] = {}


def is_recording(vm: Runtime) -> bool:
    return bool(vm.service(Tapes).open) and builder_of(vm).scope is None


class Recording:
    """The calls that are made from `start` to `stop`, any number of times over."""

    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.complete = True  # no code ran meanwhile that was not followed
        self._lost: set[Tensor] = set()
        self._start = self._unfollowed = 0

    def start(self, vm: Runtime) -> None:
        self._start, self._unfollowed = len(vm.facts.calls), vm.unfollowed
        vm.service(Tapes).open.append(self)

    def stop(self, vm: Runtime) -> None:
        self.catch_up(vm)
        vm.service(Tapes).open.remove(self)

    def catch_up(self, vm: Runtime) -> None:
        self.calls += vm.facts.calls[self._start :]
        self._start = len(vm.facts.calls)
        self.complete &= vm.unfollowed == self._unfollowed
        self._lost.update(t for c in self.calls for t in (*c.inputs, *c.outputs) if t.escaped)

    def paths(self, vm: Runtime, loss: object) -> Paths:
        """A result that nothing is seen to use may have gone into the loss in an unseen way."""
        vm.spend(len(self.calls))
        unused = [
            call.output
            for call in self.calls
            if call.scope is None and len(call.outputs) == 1 and not call.output.consumers
        ]
        return Paths(self.calls, [*vm.tensors_under(loss), *self._lost, *unused])


@contextmanager
def unrecorded(vm: Runtime) -> Iterator[None]:
    """For the calls that kerlint makes to learn a model's shapes."""
    recordings = list(vm.service(Tapes).open)
    for each in recordings:
        each.stop(vm)
    try:
        yield
    finally:
        for each in recordings:
            each.start(vm)


@dataclass(eq=False)
class _Spent(Value):
    span: Span

    def merge(self, vm: Runtime, other: object) -> object:
        return self if isinstance(other, _Spent) else None


class GradientTape(Value):
    def __init__(self, vm: Runtime, persistent: bool) -> None:
        self._recording = Recording()
        self._entered, self._persistent = False, persistent
        self._state = vm.heap.store(spent=None)  # where it gave its one gradient

    def enter(self, vm: Runtime) -> object:
        vm.service(Gradients).tapes += 1
        self._recording.start(vm)
        self._entered = True
        self.taint(vm)
        return self

    def exit(self, vm: Runtime) -> None:
        vm.service(Gradients).tapes -= 1
        self._recording.stop(vm)

    def attribute(self, vm: Runtime, name: str) -> object:
        found = super().attribute(vm, name)
        if found is MISSING:  # `reset`, say
            self.taint(vm)
        return UnknownValue(harmless=True) if found is MISSING else found

    def taint(self, vm: Runtime) -> None:
        vm.heap.write(self._state, "spent", None)

    def do_watch(self, vm: Runtime, tensor: object) -> None:
        return None

    def do_gradient(self, vm: Runtime, target: object, sources: object) -> object:
        tapes, layers = vm.service(Tapes), layers_in(sources)
        if isinstance(first := self._state["spent"], _Spent):
            vm.emit(TapeSpent(vm.span, first.span))
        elif self._entered and not self._persistent:
            vm.heap.write(self._state, "spent", _Spent(vm.span))
        if self._recording in tapes.open:
            self._recording.catch_up(vm)
        faults = list(self._faults(vm, target, layers)) if layers and self._entered else []
        by_hand = (tensor.weight for tensor in vm.tensors_under(sources))
        vm.service(Session).assigned.update(filter(None, by_hand))
        if tapes.open or not layers:  # a gradient penalty, say, which depends on the weights too
            return vm.unknown_call("a gradient", vm.arguments, harmless=True)
        if not faults:
            return UnknownValue(harmless=True)
        mark = Tensor(UnknownValue(), source="constant", branch=vm.facts.branch)
        tapes.faults[mark] = faults
        return UnknownValue(tensors=(mark,), harmless=True)

    def _shows_forward_pass(self, vm: Runtime, layer: Layer) -> bool:
        """On the tape or off it. If there is none to see, it is made in some unseen way."""
        if any(weights_used(call) for call in self._recording.calls):
            return True
        return any(run.graph and layer in run.graph.layers for run in vm.facts.runs)

    def _faults(self, vm: Runtime, loss: object, layers: Sequence[Layer]) -> Iterator[Event]:
        paths = self._recording.paths(vm, loss)
        weights = [weight for layer in layers for weight in layer.weights]
        if self._recording.complete and not vm.service(Session).loose_weights:
            starved, cut = paths.starved(layers)
            if paths.weights.isdisjoint(weights) and self._shows_forward_pass(vm, layers[0]):
                yield NoGradient(vm.span, paths.cut_of(weights), raises=True)
            elif starved:
                yield NoGradient(vm.span, cut, weights=starved)
        yield from _in_inference_mode(vm, self._recording.calls, paths, set(layers))


def _in_inference_mode(
    vm: Runtime, calls: Sequence[Call], paths: Paths, trained: set[Layer]
) -> Iterator[Event]:
    told = {s.layer for c in calls if c.scope for s in c.scope.chain() if s.training is not None}
    idle: dict[Scope | Call, list[Layer]] = {}
    for call in reversed(paths.calls):
        if not _acts_in_training(call) or call.arguments.get("training") is not None:
            continue
        around = call.scope.chain() if call.scope else []
        # A frozen backbone, or another network in the same loss, is meant to stay as it is.
        models = [scope.layer for scope in around if scope.layer.kind == "model"]
        owner = models[-1] if models else around[0].layer if around else call.layer
        untold = told.isdisjoint(scope.layer for scope in around)
        thawed = vm.service(Freezing).is_trainable(call.layer) is True
        if untold and thawed and not trained.isdisjoint(owner.family()):
            idle.setdefault(around[0] if around else call, []).append(call.layer)
    for first, layers in idle.items():
        yield TrainedInInferenceMode(first.layer, tuple(layers), first.span)


def _acts_in_training(call: Call) -> bool:
    if call.layer.kind != "layer" or call.conditional:
        return False
    drops = "Dropout" in call.layer.type and isinstance(call.config.get("rate"), float)
    return call.layer.type == "BatchNormalization" or (drops and call.config["rate"] != 0)
