"""Functional and subclassed models, and what Sequential shares with them."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from kerlint.model.component import Component
from kerlint.model.events.api import Package
from kerlint.model.events.structure import ModelMade
from kerlint.model.graph import Graph, Style
from kerlint.model.nodes import Gap, Layer, Tensor
from kerlint.model.shape import Shape, as_shape
from kerlint.model.span import Span
from kerlint.model.training import Compile
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ..libraries.arrays.describing import described
from ..python import limits
from ..python.heap import MISSING
from ..python.runtime import Runtime
from ..python.values.base import Arguments, Handler, Raised, Value
from ..python.values.classes import Instance
from ..python.values.dicts import DictValue
from ..python.values.lists import ListValue
from ..python.values.unknowns import UnknownValue, narrowed
from . import members, readiness, training
from .api import noted_method
from .components import ComponentValue
from .convert import plain
from .creations import Creations
from .custom import Extensible
from .eager import as_array, as_eager, note_results
from .freezing import Freezing
from .gradients.paths import has_penalties
from .gradients.tapes import is_recording, unrecorded
from .layers import LayerValues, as_inputs, is_concrete, layer_value, note_misplaced, value_of
from .losses import Predictions, loss_of
from .returns import NoResult
from .saving import files, weights
from .session import Session, builder_of, is_keras3, on_tensorflow
from .tensors import TensorValue, as_tensor, leaves, map_leaves, package_of, wrap
from .wiring import Wiring, scope_of, wire

_NOTED = (
    "summary", "save", "save_weights", "load_weights", "set_weights", "to_json", "to_yaml",
    "export", "reset_states", "get_output_at", "get_input_at",
)  # fmt: skip
_ON_FILES = ("save", "save_weights", "export", "load_weights")


class Models:
    """The models of a run that are not yet among its facts."""

    def __init__(self, vm: Runtime) -> None:
        self.open: list[ModelValue] = []
        self.order: dict[Layer, int] = {}

    def add(self, model: ModelValue) -> None:
        self.open.append(model)
        self.order[model.layer] = len(self.order)


class ModelValue(Extensible):
    style: Style = "subclassed"
    was_loaded = False
    escaped = False  # code that is not followed has had it
    may_be_built = False  # in any arm of a condition
    is_surely_subclassed = False  # `Model.__init__` was seen to get no inputs and outputs

    def __init__(
        self, vm: Runtime, layer: Layer, package: Package, instance: Instance | None = None
    ) -> None:
        super().__init__(vm, layer, instance)
        layer.kind = "model"
        self.package = package
        self.replicas = vm.service(Session).settings["replicas"]
        self.wired: Wiring | None = None
        self.waiting: list[Compile] = []  # for the graph, which the data will decide
        self._layers: tuple[Value, ...] = ()
        self.state["compiled"] = None
        vm.service(Creations).note(vm, self)

    def announce(self, vm: Runtime) -> ModelValue:
        vm.spend(limits.MODEL_STEPS)
        vm.service(Models).add(self)
        vm.emit(ModelMade(self.layer, vm.loops))
        return self

    def wiring(self, vm: Runtime) -> Wiring | None:
        return self.wired

    def graph(self, vm: Runtime) -> Graph | None:
        wiring = self.wiring(vm)
        return wiring.graph if wiring else None

    @property
    def has_forward_pass(self) -> bool:
        """A subclass without `call` only trains the models that it holds."""
        return self.wired is not None or self.own_method("call") is not None

    @property
    def has_own_steps(self) -> bool:
        return any(map(self.overrides, (*training.OWN_STEPS, "predict_step", *training.METHODS)))

    @property
    def has_only_keras_methods(self) -> bool:
        """Beside those that its class is seen to define."""
        return self.instance is None or self.extends_only("keras.Model", "keras.Sequential")

    def compiled(self) -> training.Compiled | None:
        compiled = narrowed(self.state["compiled"])
        return compiled if isinstance(compiled, training.Compiled) else None

    def initialize(self, vm: Runtime, arguments: Arguments) -> None:
        keywords = dict(arguments.keywords)
        inputs = keywords.pop("inputs", keywords.pop("input", MISSING))
        outputs = keywords.pop("outputs", keywords.pop("output", MISSING))
        positional = list(arguments.positional)
        if len(positional) + (inputs is not MISSING) + (outputs is not MISSING) >= 2:
            inputs = positional.pop(0) if inputs is MISSING else inputs
            outputs = positional.pop(0) if outputs is MISSING else outputs
            keywords |= dict(zip(["name"], positional, strict=False))
            self.connect(vm, inputs, outputs)
        elif self.instance is None:
            unknown = vm.unknown_call("arguments of Model that are not known", arguments, True)
            self.connect(vm, UnknownValue(), unknown)
        else:
            self.is_surely_subclassed = arguments.complete and not arguments.made_up
        self.configure(vm, Arguments((), keywords, arguments.complete))

    def connect(self, vm: Runtime, inputs: object, outputs: object) -> None:
        """Make it a functional model."""

        def end(role: str, leaf: object) -> object:
            if leaf is None and isinstance(outputs, DictValue):
                return None
            note_misplaced(vm, leaf, f"Model({role}=)", expects="tensor")
            return TensorValue(as_tensor(vm, leaf), getattr(leaf, "package", None))

        inputs = map_leaves(vm, inputs, partial(end, "inputs"))
        outputs = map_leaves(vm, outputs, partial(end, "outputs"))
        self.style = "functional"
        self.wire(vm, inputs, outputs, declared=True)

    def wire(self, vm: Runtime, inputs: object, outputs: object, declared: bool) -> Wiring:
        self.wired = wire(vm, self.layer, self.style, inputs, outputs, declared)
        graph = self.wired.graph
        if self.style == "functional":
            self.layer.sublayers = list(dict.fromkeys(step.layer for step in graph.steps))
            self.layer.built_for = tuple(tensor.shape for tensor in graph.inputs)
        for waiting in self.waiting:
            waiting.graph = graph
        self.waiting.clear()
        return self.wired

    def forget_other_arms(self, vm: Runtime) -> None:
        """Shapes that it took from data in an arm that need not have run do not bind it."""
        wiring = self.wiring(vm)
        if (
            wiring
            and not wiring.graph.declared_input
            and not vm.facts.branch.implies(wiring.branch)
        ):
            vm.escape(wiring.outputs)
            self.wired = None

    def build_for(self, vm: Runtime, shapes: object) -> Wiring | None:
        """Give a model that declares no input the nested `Input` tensors of its data."""
        self.may_be_built = True
        if self.wiring(vm) is None and self.has_forward_pass:
            call = self.own_method("call")
            required = set(call.parameters[2:]) - {*call.defaults, "training"} if call else ()
            others = [unknown_input(vm) for _ in required]
            self.apply(vm, Arguments((shapes, *others)))
        return self.wiring(vm)

    def finish(self, vm: Runtime) -> None:
        """The program is through with it: put its graph among the facts."""
        try:
            graph = wiring.graph if (wiring := self.build_for(vm, unknown_input(vm))) else None
        except (limits.Exhausted, RecursionError, Raised):
            vm.facts.abandoned.append(too_long(self.layer.span))
            return
        if graph is not None:
            vm.service(Freezing).settle(self.layer)
            vm.facts.graphs.append(graph)

    def call(self, vm: Runtime, arguments: Arguments) -> object:
        given = leaves(vm, arguments.positional[:1])
        if builder_of(vm).scope or package_of(given):
            return super().call(vm, arguments)
        if is_recording(vm):
            return self._call_recorded(vm, arguments)
        if not is_concrete(vm, given):
            return super().call(vm, arguments)
        self.note_positional(vm, arguments)
        return training.run(vm, self, "call", arguments)

    def _call_recorded(self, vm: Runtime, arguments: Arguments) -> object:
        """Under a tape: a run for the rules on data, and calls for the way to the loss."""
        first, others = arguments.positional[:1], arguments.positional[1:]
        data = tuple(map_leaves(vm, each, partial(as_array, vm)) for each in first)
        if is_concrete(vm, leaves(vm, data)):
            with unrecorded(vm):
                arrays = training.run(
                    vm, self, "call", replace(arguments, positional=data + others)
                )
            record = vm.facts.runs[-1]
            if not self.joins_tape(vm, arguments):
                return arrays
            # Data that does not fit has a finding as a run, and needs none for each layer.
            fits = all(isinstance(described(vm, e).shape, tuple) for e in leaves(vm, arrays))
            first = (map_leaves(vm, first[0], partial(as_eager, vm, sized=fits)),)
            result = super().call(vm, replace(arguments, positional=first + others))
        else:
            result = super().call(vm, arguments)
            record = training.note_unknown_call(vm, self, arguments)
        note_results(vm, result, record.span)
        vm.service(Predictions).runs[id(result)] = (result, record)
        return result

    def apply(self, vm: Runtime, arguments: Arguments) -> object:
        wiring, given = self.wiring(vm), arguments.positional
        self.may_be_built = True
        if wiring is None:  # all that its first call gets is an input, and no gap of its own
            given = tuple(
                as_inputs(vm, each) if type(each) is UnknownValue else each for each in given
            )
        elif given:
            given = (wiring.expect(vm, given[0]), *given[1:])
        result = super().apply(vm, Arguments(given, arguments.keywords, arguments.complete))
        unwired = self.wiring(vm) is None and self.has_forward_pass
        if unwired and (scope := scope_of(vm, self.layer, result)):
            self.wire(vm, wrap(vm, scope.inputs, None, False), result, declared=False)
        return result

    def forward(self, vm: Runtime, arguments: Arguments) -> object:
        if self.wired is None or self.style != "functional":
            return super().forward(vm, arguments)
        return self.wired.replay(vm, arguments.get(0, "inputs"))

    def declared_inputs(self, vm: Runtime) -> list[tuple[Maybe[Shape], Maybe[str]]]:
        graph = self.graph(vm)
        inputs = graph.inputs if graph and graph.declared_input else ()
        return [(tensor.shape, tensor.dtype) for tensor in inputs]

    def attribute(self, vm: Runtime, name: str) -> object:
        if name in training.METHODS:
            return Handler(lambda vm, arguments: training.method(vm, self, name, arguments))
        if name in _NOTED:
            method = Handler(partial(self._use_file, name)) if name in _ON_FILES else None
            return noted_method(f"keras.Model.{name}", self.package, method)
        if name in ("input", "output") and name not in self.state:
            readiness.note_uncalled(vm, self, name)
        found = MISSING if name == "compiled" else super().attribute(vm, name)
        if found is MISSING or (type(found) is UnknownValue and name not in self.state):
            members.note_method(vm, self, name)
        return found

    def _use_file(self, name: str, vm: Runtime, arguments: Arguments) -> object:
        if name == "load_weights":
            weights.load(vm, self, arguments)
        elif name == "export":
            files.export(vm, arguments.get(0, "filepath"))
        else:
            files.save(vm, self, arguments, whole=name == "save")
        return NoResult(vm, name) if vm.site.is_kept else UnknownValue(harmless=True)

    def assign_attribute(self, vm: Runtime, name: str, value: object) -> None:
        if name in ("optimizer", "loss", "outputs"):
            vm.heap.write(self.state, "compiled", UNKNOWN)
        elif name == "run_eagerly":
            vm.service(Session).is_eager = True
        elif name in training.OWN_STEPS and (record := training.in_force(self)):
            record.own_step = True
        elif name == "trainable" and value is self.get_trainable(vm) and self._skips_repeats(vm):
            return
        super().assign_attribute(vm, name, value)

    def _skips_repeats(self, vm: Runtime) -> bool:
        """Keras 3 on TensorFlow ignores an assignment of the value that an attribute has."""
        known = isinstance(self.get_trainable(vm), bool)
        return known and is_keras3(vm, self.package) and on_tensorflow(vm)

    def is_a(self, name: str) -> Maybe[bool]:
        if name == "keras.Sequential":
            return self.style == "sequential"
        return name == "keras.Model" or super().is_a(name)

    def escape(self, vm: Runtime) -> None:
        self.escaped = True
        super().escape(vm)

    def taint(self, vm: Runtime) -> None:
        vm.heap.write(self.state, "compiled", UNKNOWN)
        vm.heap.write(self.state, "<tainted>", True)
        super().taint(vm)

    def _end(self, vm: Runtime, outputs: bool, listed: bool) -> object:
        wiring = self.wiring(vm)
        if wiring is None:
            return vm.unknown("a model that has no input yet")
        nested = wiring.outputs if outputs else wiring.inputs
        if isinstance(nested, DictValue) and not listed:
            return nested
        graph = wiring.graph
        return wrap(vm, graph.outputs if outputs else graph.inputs, self.package, listed)

    def get_optimizer(self, vm: Runtime) -> object:
        record = training.in_force(self)
        if record is None or not isinstance(record.optimizer, Component):
            unknown = UnknownValue(harmless=True)
            unknown.member = (self, "optimizer")
            return unknown
        return ComponentValue(record.optimizer, "optimizers", self.package)

    def get_compiled_loss(self, vm: Runtime) -> object:
        def compute(vm: Runtime, arguments: Arguments) -> object:
            plain = not (has_penalties(self.layer) or vm.service(LayerValues).adds_losses)
            loss = loss_of(vm, arguments) if plain else None
            return loss or vm.unknown_call("the loss of compile", arguments, harmless=True)

        return Handler(compute)

    get_compute_loss = get_compiled_loss

    def do_add_metric(self, vm: Runtime, *values: object, **options: object) -> None:
        super().do_add_metric(vm, *values, **options)
        if record := training.in_force(self):
            record.own_step = True

    def get_input(self, vm: Runtime) -> object:
        return self._end(vm, outputs=False, listed=False)

    def get_inputs(self, vm: Runtime) -> object:
        return self._end(vm, outputs=False, listed=True)

    def get_output(self, vm: Runtime) -> object:
        return self._end(vm, outputs=True, listed=False)

    def get_outputs(self, vm: Runtime) -> object:
        return self._end(vm, outputs=True, listed=True)

    def get_layers(self, vm: Runtime) -> object:
        if self.style != "functional" or self.wired is None:
            self.track_sublayers(vm)
            return ListValue(vm, tuple(value_of(vm, layer) for layer in self.layer.sublayers))
        if not self.wired.graph.followed:
            return vm.unknown("the layers of a model that is not followed")
        self._layers = self._layers or self.wired.layers(vm, self.package)
        vm.spend(len(self._layers) // 20)
        return ListValue(vm, self._layers)

    def _lists_every_layer(self) -> bool:
        return self.style != "subclassed" and "<tainted>" not in self.state

    def do_get_layer(self, vm: Runtime, name: object = None, index: object = None) -> object:
        layers = self.get_layers(vm)
        if name is None:
            return vm.item(layers, index)
        listed = vm.elements(layers)
        for each in listed if isinstance(listed, tuple) and isinstance(name, str) else ():
            # Keras numbers unnamed layers through the whole process, so those names are not sure.
            core = layer_value(each)
            if core and core.layer.name == name and (core.layer.named or core.layer.application):
                return each
        if isinstance(listed, tuple) and isinstance(name, str) and self._lists_every_layer():
            cores = list(map(layer_value, listed))
            if None not in cores:
                members.note_missing_layer(vm, self, name, [each.layer for each in cores if each])
        return vm.unknown("get_layer() with a name that is not known")

    def do_build(self, vm: Runtime, *shapes: object, **named: object) -> None:
        shape = plain(vm, next(iter((*shapes, *named.values())), None))
        self.may_be_built = True
        in_own_build = vm.frame.receiver is self.instance
        if not in_own_build and isinstance(shape, (tuple, list)) and all(map(_is_size, shape)):
            self.build_for(vm, TensorValue(builder_of(vm).input(as_shape(shape), span=vm.span)))


def too_long(span: Span) -> Gap:
    return Gap(span, "following it takes too many steps", by_limit=True)


def unknown_input(vm: Runtime) -> TensorValue:
    return TensorValue(Tensor(UNKNOWN, UNKNOWN, "input", branch=vm.facts.branch))


def _is_size(value: object) -> bool:
    return value is None or isinstance(value, (int, Unknown))
