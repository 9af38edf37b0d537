"""Which layers are trainable, as the program goes on."""

from kerlint.model.events.structure import TrainableSet
from kerlint.model.nodes import Layer
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ..python.runtime import Runtime

_FORGOTTEN = "forgotten"


class Freezing:
    def __init__(self, vm: Runtime) -> None:
        self._vm = vm
        self._flags = vm.heap.lasting_store(**{_FORGOTTEN: False})

    def is_trainable(self, layer: Layer) -> Maybe[bool]:
        flag = self._flags.get(layer, layer.trainable)
        return flag if isinstance(flag, bool) else UNKNOWN

    def set(self, layer: Layer, value: Maybe[bool]) -> None:
        vm, facts = self._vm, self._vm.facts
        for each in layer.family():
            vm.spend(1)
            if not each.branch.implies(vm.facts.branch):  # the other arm keeps the flag it has
                self._flags.setdefault(each, each.trainable)
            vm.heap.write(self._flags, each, value)
        vm.emit(TrainableSet(layer, value, vm.span, len(facts.compiles), len(facts.runs), vm.loops))

    def forget(self) -> None:
        """The flag of some unknown layer was set."""
        self._vm.heap.write(self._flags, _FORGOTTEN, True)

    def frozen(self, model: Layer) -> Maybe[frozenset[Layer]]:
        if self._flags[_FORGOTTEN] is not False:
            return UNKNOWN
        frozen: set[Layer] = set()
        for layer in model.family():
            flag = self.is_trainable(layer)
            if isinstance(flag, Unknown):
                return UNKNOWN
            if not flag:  # one that was made frozen holds back the layers that it later got
                frozen.update([layer] if layer in self._flags else layer.family())
        return frozenset(frozen)

    def settle(self, model: Layer) -> None:
        """Leave the flags on the layers, once the program is through with them."""
        frozen = self.frozen(model)
        for layer in model.family():
            if not isinstance(frozen, Unknown):
                layer.trainable = layer not in frozen
            elif self.is_trainable(layer) is not False:
                layer.trainable = UNKNOWN
