"""`model.trainable_variables`, and sums of such lists."""

from __future__ import annotations

from kerlint.model.nodes import Layer
from kerlint.model.records import dataclass
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ...python.runtime import Runtime
from ...python.values.base import AbstractSequence, Elements, Value
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownValue
from ..freezing import Freezing
from ..session import Session


@dataclass(eq=False)
class Variables(Value):
    layers: tuple[Layer, ...]  # all whose trainable weights are in it, and no others

    def attribute(self, vm: Runtime, name: str) -> object:
        self.layers = ()  # `append` and its kin may change it
        return UnknownValue(harmless=True)

    def elements(self, vm: Runtime) -> Elements:
        given = vm.arguments.positional
        paired = len(given) == 2 and given[1] is self  # with their gradients, by `zip`
        vm.service(Session).loose_weights |= not paired
        return AbstractSequence(Variable(self))

    def item(self, vm: Runtime, key: object) -> object:
        self.escape(vm)
        return UnknownValue(harmless=True)

    def binary(self, vm: Runtime, operator: str, other: object, reflected: bool) -> object:
        if operator == "+" and isinstance(other, Variables) and self.layers and other.layers:
            return Variables(tuple(dict.fromkeys(self.layers + other.layers)))
        return vm.unknown("a list of weights", self, other)

    def truth(self, vm: Runtime) -> Maybe[bool]:
        return UNKNOWN

    def is_a(self, name: str) -> Maybe[bool]:
        return UNKNOWN

    def escape(self, vm: Runtime) -> None:
        vm.service(Session).loose_weights = True


class Variable(UnknownValue):
    """Any one of them."""

    __slots__ = ("among",)

    def __init__(self, among: Variables) -> None:
        super().__init__(harmless=True)
        self.among = among


def trainable_layers(vm: Runtime, model: Layer) -> tuple[Layer, ...]:
    """Those of its layers that have weights to train; none if any of that is not known."""
    return unfrozen(model, vm.service(Freezing).frozen(model))


def unfrozen(model: Layer, frozen: Maybe[frozenset[Layer]]) -> tuple[Layer, ...]:
    family = list(model.family())
    if isinstance(frozen, Unknown) or not all(layer.weights_known for layer in family):
        return ()
    trainable = (layer for layer in family if layer not in frozen)
    return tuple(layer for layer in trainable if any(w.trainable for w in layer.weights))


def layers_in(variables: object) -> tuple[Layer, ...]:
    """Of a list of variables, or of pairs of a gradient and a variable; none if not known."""
    if isinstance(variables, ListValue) and isinstance(variables.contents, AbstractSequence):
        like = variables.contents.like
        one = like[1] if isinstance(like, tuple) and len(like) == 2 else like
        variables = one.among if isinstance(one, Variable) else None
    return variables.layers if isinstance(variables, Variables) else ()
