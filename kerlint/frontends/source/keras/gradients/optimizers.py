"""Updates by an optimizer, which serves only the weights that it was first given."""

from kerlint.model.component import Component
from kerlint.model.events.training import OptimizerReused
from kerlint.model.graph import Graph
from kerlint.model.nodes import Layer
from kerlint.model.origin import Branch
from kerlint.model.records import dataclass
from kerlint.model.span import Span
from kerlint.model.training import Loop

from ...python.heap import MISSING
from ...python.runtime import Runtime
from ...python.values.base import Arguments, Value
from ...python.values.unknowns import UnknownValue
from ..session import Session
from .tapes import GradientTape, Tapes
from .variables import layers_in

METHODS = ("apply_gradients", "apply", "minimize", "build")


@dataclass(eq=False)
class _Built(Value):
    layers: frozenset[Layer]
    span: Span
    branch: Branch

    def merge(self, vm: Runtime, other: object) -> object:
        same = isinstance(other, _Built) and other.layers == self.layers
        return self if same or other is None else UnknownValue()


class Optimizers:
    def __init__(self, vm: Runtime) -> None:
        # For each that checks its weights: `None`, then a `_Built`, or unknown.
        self.state = vm.heap.lasting_store()
        self.loops: dict[Component, tuple[Loop, ...]] = {}  # around the place where it was made

    def add(self, vm: Runtime, optimizer: Component) -> None:
        self.state[optimizer], self.loops[optimizer] = None, vm.loops


def call_method(vm: Runtime, optimizer: Component | None, name: str, given: Arguments) -> object:
    """`None` stands for an optimizer that is not known."""
    gradients = variables = next(iter(given.values), None)
    if name in ("apply", "minimize"):
        variables = given.get(1, "trainable_variables" if name == "apply" else "var_list")
    if name == "minimize" and isinstance(tape := given.get(None, "tape"), GradientTape):
        gradients = tape.do_gradient(vm, gradients, variables)
    tensors = vm.tensors_under(gradients)
    sources = [t for call in Graph(Layer("", ""), (), tensors).calls for t in call.inputs]
    for tensor in (*tensors, *sources):
        vm.facts.events += vm.service(Tapes).faults.pop(tensor, ())
    if optimizer:
        note_update(vm, optimizer, layers_in(variables))
    return UnknownValue(harmless=True)


def note_update(vm: Runtime, optimizer: Component, layers: tuple[Layer, ...]) -> None:
    """No layers stand for weights that are not known."""
    optimizers = vm.service(Optimizers)
    built = optimizers.state.get(optimizer, MISSING)
    if built is None:
        state = _Built(frozenset(layers), vm.span, vm.facts.branch) if layers else UnknownValue()
        vm.heap.write(optimizers.state, optimizer, state)
        if renewed := _made_each_round(vm, optimizers.loops[optimizer], layers):
            vm.emit(OptimizerReused(optimizer, renewed, vm.span, vm.span))
    elif isinstance(built, _Built):
        branch = vm.facts.branch
        new = tuple(e for e in layers if e not in built.layers and branch.implies(e.branch))
        # In a loop, an arm that has run in one round may be one that runs only once.
        once = built.span == vm.span and any(loop.branch is not branch for loop in vm.loops[-1:])
        # Two separate conditions may never both hold.
        both_run = branch.implies(built.branch) or built.branch.implies(branch)
        if new and both_run and not once:
            vm.emit(OptimizerReused(optimizer, new, vm.span, built.span))


def _made_each_round(
    vm: Runtime, around: tuple[Loop, ...], layers: tuple[Layer, ...]
) -> tuple[Layer, ...]:
    """A loop that is not unrolled shows only one round, and so one set of layers."""
    repeating = {loop for loop in vm.loops if loop not in around and loop.surely_repeats}
    repeating = {loop for loop in repeating if loop.branch is vm.facts.branch}
    made_in = vm.service(Session).loops_around
    return tuple(each for each in layers if not repeating.isdisjoint(made_in.get(each, ())))
