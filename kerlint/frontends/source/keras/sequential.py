"""Sequential models, which grow layer by layer and may learn their input shape late."""

from __future__ import annotations

from functools import partial

from kerlint.model.nodes import Gap
from kerlint.model.records import dataclass
from kerlint.model.span import Span
from kerlint.model.training import skipped_rounds
from kerlint.model.unknown import Maybe

from ..python.runtime import Runtime
from ..python.values.base import AbstractSequence, Arguments, Value
from ..python.values.lists import ListValue
from ..python.values.unknowns import Either, UnknownValue
from .api import noted_method
from .layers import layer_value, note_misplaced
from .models import ModelValue
from .session import builder_of, target_of
from .tensors import TensorValue, as_tensor, wrap
from .wiring import Wiring


@dataclass(eq=False)
class Fork:
    """The layers that each arm of an unknown condition added."""

    arms: tuple[list[Stack], list[Stack]]


@dataclass(eq=False)
class Stack(Value):
    """The layers so far. It never changes, so that a condition's arms can share its start."""

    below: Stack | None = None
    top: object = None  # a layer, a `Fork`, or a `Gap` for layers that are not known
    span: Span | None = None
    input: Value | None = None  # with `output`, if the first layer declares a shape
    output: object = None
    height: int = 0

    def plus(self, top: object, span: Span | None, output: object) -> Stack:
        return Stack(self, top, span, self.input, output, self.height + 1)

    def above(self, base: Stack | None) -> list[Stack]:
        entries: list[Stack] = []
        stack: Stack | None = self
        while stack is not None and stack is not base:
            entries.append(stack)
            stack = stack.below
        return [entry for entry in reversed(entries) if entry.top is not None]

    def merge(self, vm: Runtime, other: object) -> object:
        if not isinstance(other, Stack):
            return NotImplemented
        base, theirs = self, other
        while base is not theirs:
            if base.height < theirs.height:
                base, theirs = theirs, base
            base = base.below or theirs
        merged = base.plus(Fork((self.above(base), other.above(base))), vm.span, None)
        merged.input = self.input if self.input is other.input else None
        merged.output = vm.merge(self.output, other.output) if merged.input else None
        return merged

    def repeated(self, vm: Runtime, before: object, rounds: Maybe[float]) -> object:
        return self.lose(vm, skipped_rounds(vm.loops, vm.span))

    def lose(self, vm: Runtime, gap: Gap) -> Stack:
        return self.plus(
            gap, gap.span, _through(vm, gap, None, self.output) if self.input else None
        )


_EMPTY = Stack()


class Sequential(ModelValue):
    style = "sequential"
    _wired_for: Stack | None = None

    @property
    def stack(self) -> Stack:
        stack = self.state.setdefault("<stack>", _EMPTY)
        assert isinstance(stack, Stack)
        return stack

    def _set(self, vm: Runtime, stack: Stack) -> None:
        vm.heap.write(self.state, "<stack>", stack)

    @property
    def has_forward_pass(self) -> bool:
        return any(self.stack.above(None))

    def initialize(self, vm: Runtime, arguments: Arguments) -> None:
        keywords = {name: v for name, v in arguments.keywords.items() if name != "layers"}
        if len(arguments.positional) > 1 and isinstance(arguments.positional[1], str):
            keywords["name"] = arguments.positional[1]
        self.configure(vm, Arguments((), keywords))
        layers = next(iter(arguments.positional), arguments.keywords.get("layers"))
        if layers is None and arguments.starred:
            layers = UnknownValue()
        if layers is None:
            return
        listed = (layers,) if layer_value(layers) else vm.elements(layers)
        if isinstance(listed, AbstractSequence):
            self.do_add(
                vm, vm.unknown("a list of layers whose contents are not known", listed.like)
            )
        for layer in () if isinstance(listed, AbstractSequence) else listed:
            self.do_add(vm, layer)

    def attribute(self, vm: Runtime, name: str) -> object:
        found = super().attribute(vm, name)
        return noted_method("keras.Model.add", self.package, found) if name == "add" else found

    def do_add(self, vm: Runtime, layer: object, *more: object, **options: object) -> None:
        stack, core = self.stack, layer_value(layer)
        note_misplaced(vm, layer, "Sequential", expects="layer")
        if isinstance(layer, TensorValue) and layer.tensor.source == "input":
            if not stack.height:
                self._set(vm, Stack(stack, None, None, layer, layer, 1))
            return
        if core and not stack.height and (declared := core.declared_inputs(vm)):
            inputs = [builder_of(vm).input(*each, span=core.layer.span) for each in declared]
            start = wrap(vm, inputs, self.package, listed=False)
            stack = Stack(stack, None, None, start, start, 1)
        if core is None or core.layer.type != "InputLayer":
            if core is None and not isinstance(layer, Either):
                unknown = vm.unknown("a layer that kerlint does not know", layer)
                layer = unknown.gap
            span = core.layer.span if core and core.layer.kind != "model" else vm.span
            stack = stack.plus(
                layer, span, _through(vm, layer, span, stack.output) if stack.input else None
            )
            if core:
                self.layer.sublayers.append(core.layer)
        self._set(vm, stack)

    def do_pop(self, vm: Runtime, rebuild: object = True) -> None:
        stack = self.stack
        vm.escape(stack.output)
        if (core := layer_value(stack.top)) and stack.below:
            self.layer.sublayers = [each for each in self.layer.sublayers if each is not core.layer]
            self._set(vm, stack.below)
        else:
            self._set(vm, stack.lose(vm, Gap(vm.span, "pop() of a layer that is not known")))

    def wiring(self, vm: Runtime) -> Wiring | None:
        stack = self.stack
        if self._wired_for is not stack:
            if self.wired:  # it was built, and has been changed since
                vm.escape(self.wired.outputs)
            self._wired_for, self.wired = stack, None
            if stack.input and stack.output is not stack.input:
                output = stack.output
                if not isinstance(output, ListValue):
                    output = TensorValue(as_tensor(vm, output))
                self.wire(vm, stack.input, output, declared=self._binds_input(vm))
        return self.wired

    def _binds_input(self, vm: Runtime) -> bool:
        """Keras 3 ignores the `input_length` of an Embedding."""
        first = next(iter(self.layer.sublayers), None)
        hinted = first is not None and first.config.get("input_length") is not None
        return not (hinted and target_of(vm).behind(self.package).major > 2)

    def forward(self, vm: Runtime, arguments: Arguments) -> object:
        entries = self.stack.above(None)
        if not self.stack.input and target_of(vm).behind(self.package).major == 2:
            # With no declared input, Keras 2 runs a layer that is listed twice only the first time.
            firsts = {id(entry.top): entry for entry in reversed(entries)}
            entries = [entry for entry in entries if firsts[id(entry.top)] is entry]
        return _through_all(vm, entries, arguments.get(0, "inputs"))

    def get_layers(self, vm: Runtime) -> object:
        tops = tuple(entry.top for entry in self.stack.above(None))
        if any(isinstance(top, (Fork, Gap)) for top in tops):
            return vm.unknown("the layers of a model that is not followed")
        return ListValue(vm, tops)

    def get_output(self, vm: Runtime) -> object:
        return self.stack.output if self.stack.input else super().get_output(vm)

    def taint(self, vm: Runtime) -> None:
        if self.state["compiled"] is None:  # whoever has it may be there to finish it
            self._set(vm, self.stack.lose(vm, Gap(vm.span, "code that may add layers to it")))
        super().taint(vm)


def _through_all(vm: Runtime, entries: list[Stack], value: object) -> object:
    for entry in entries:
        value = _through(vm, entry.top, entry.span, value)
    return value


def _through(vm: Runtime, top: object, span: Span | None, value: object) -> object:
    if isinstance(top, Gap):
        return TensorValue(as_tensor(vm, UnknownValue(top, vm.tensors_under(value))))
    if isinstance(top, Fork):
        return vm.either(*(partial(_through_all, vm, arm, value) for arm in top.arms))
    with vm.at(span):
        return vm.invoke(top, value)
