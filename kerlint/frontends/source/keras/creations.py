"""Variables, and noticing weights that a `call` would make anew each time."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias

from kerlint.model.events.structure import MadeInCall
from kerlint.model.events.training import UntrackedVariable
from kerlint.model.nodes import Layer, Tensor, Weight
from kerlint.model.shape import Shape
from kerlint.model.span import Span
from kerlint.model.unknown import Maybe

from ..libraries.arrays.arguments import dtype_of
from ..python.runtime import Runtime
from ..syntax.idioms import is_guarded
from .layers import LayerValue, LayerValues
from .session import Session
from .tensors import TensorValue

if TYPE_CHECKING:
    from ..python.values.base import Arguments

_Made: TypeAlias = tuple[object, Layer | None, Span]  # a layer or a variable, and where


class Creations:
    """Variables, and the layers in `Registry.made`, with whether an `if` stands around each."""

    def __init__(self, vm: Runtime) -> None:
        self._vm, self._layers = vm, vm.service(LayerValues).made
        self.variables: list[tuple[TensorValue, Span]] = []
        # Each `tf.Variable`, with where it was made if it is meant to be trained.
        self.of_tensorflow: dict[object, Span | None] = {}
        self.conditional: set[object] = set()
        self.accounted: set[object] = set()  # made in a `build`, or already reported

    def note(self, vm: Runtime, made: object) -> None:
        function = vm.frame.function
        if function and function.name != "call" and function.is_decorated:
            self.accounted.add(made)  # the decorator may be a cache
        in_call = function is not None and function.name == "call"
        if not in_call or is_guarded(vm.site):
            self.conditional.add(made)

    def mark(self) -> tuple[int, int]:
        return len(self._layers), len(self.variables)

    def since(self, mark: tuple[int, int]) -> list[_Made]:
        """Each layer or variable that was made, and is not yet accounted for."""
        if mark == self.mark():
            return []
        made: list[_Made] = [
            (each, each.layer, each.layer.span) for each in self._layers[mark[0] :]
        ]
        made += [(variable, None, span) for variable, span in self.variables[mark[1] :]]
        return [entry for entry in made if entry[0] not in self.accounted]

    def note_untracked(self, owner: Layer, variable: TensorValue) -> None:
        """Unless the program updates it by hand, which shows only once it has been followed."""
        vm, tensor, span = self._vm, variable.tensor, self.of_tensorflow[variable]

        def report() -> None:
            by_hand = tensor.weight in vm.service(Session).assigned
            if span and tensor.consumers and not by_hand:
                vm.emit(UntrackedVariable(owner, span))

        if span:
            self.of_tensorflow[variable] = None
            vm.at_end.append(report)

    def watch(self, owner: LayerValue, call: object, arguments: Arguments) -> object:
        """Run a layer's `call`, and note the weights that it would make anew each time."""
        before = self.mark()
        result = self._vm.call(call, arguments)
        if fresh := self.since(before):
            self._report(owner, fresh)
        return result

    def _report(self, owner: LayerValue, fresh: list[_Made]) -> None:
        vm = self._vm
        kept = {id(each) for each in owner.held(vm)}
        nested = {sub for _, layer, _ in fresh if layer for sub in list(layer.family())[1:]}
        owned = {w for _, layer, _ in fresh if layer for sub in layer.family() for w in sub.weights}
        for value, layer, span in fresh:
            self.accounted.add(value)
            if layer is not None:
                matters = layer not in nested and any(sub.weights for sub in layer.family())
            else:
                matters = isinstance(value, TensorValue) and value.tensor.weight not in owned
            if matters and not (id(value) in kept and value in self.conditional):
                vm.emit(MadeInCall(owner.layer, layer, span))


def make_variable(
    vm: Runtime, shape: Maybe[Shape], name: str, trainable: object, dtype: object
) -> TensorValue:
    kind = dtype_of(dtype, "float32")
    weight = Weight(name, shape, trainable is not False, kind)
    variable = TensorValue(Tensor(shape, kind, "weight", weight=weight, branch=vm.facts.branch))
    creations = vm.service(Creations)
    creations.variables.append((variable, vm.span))
    creations.note(vm, variable)
    return variable
