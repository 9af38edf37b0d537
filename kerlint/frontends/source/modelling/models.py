"""Functional and subclassed models, and what Sequential shares with them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from kerlint.frontends.source import limits
from kerlint.frontends.source.heap import MISSING
from kerlint.frontends.source.modelling import training
from kerlint.frontends.source.modelling.api import noted_method
from kerlint.frontends.source.modelling.components import ComponentValue
from kerlint.frontends.source.modelling.convert import plain
from kerlint.frontends.source.modelling.creations import Creations
from kerlint.frontends.source.modelling.custom import Extensible
from kerlint.frontends.source.modelling.freezing import Freezing
from kerlint.frontends.source.modelling.layers import (
    Registry,
    as_inputs,
    is_concrete,
    layer_value,
    note_misplaced,
    value_of,
)
from kerlint.frontends.source.modelling.tensors import (
    TensorValue,
    as_tensor,
    leaves,
    map_leaves,
    wrap,
)
from kerlint.frontends.source.values.base import Arguments, Handler, Raised, Value
from kerlint.frontends.source.values.classes import Instance
from kerlint.frontends.source.values.constants import is_scalar
from kerlint.frontends.source.values.dicts import DictValue
from kerlint.frontends.source.values.lists import ListValue
from kerlint.frontends.source.values.lost import Lost
from kerlint.model.component import Component
from kerlint.model.events.api import Package
from kerlint.model.events.structure import ModelMade
from kerlint.model.graph import Graph, Style
from kerlint.model.nodes import Gap, Layer, Tensor
from kerlint.model.shape import Shape, as_shape
from kerlint.model.training import Compile
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter


TOO_LONG = "following it takes too many steps"
_NOTED = (
    "summary", "save", "save_weights", "load_weights", "set_weights", "to_json", "to_yaml",
    "export", "reset_states", "get_output_at", "get_input_at",
)  # fmt: skip


@dataclass(eq=False)
class Wiring:
    """A model's graph, with its inputs and outputs nested as the program has them."""

    graph: Graph
    inputs: object
    outputs: object


class Models:
    """The models of a run that are not yet among its facts."""

    def __init__(self, vm: Interpreter) -> None:
        self.open: list[ModelValue] = []
        self.order: dict[Layer, int] = {}


class ModelValue(Extensible):
    style: Style = "subclassed"

    def __init__(
        self, vm: Interpreter, layer: Layer, package: Package, instance: Instance | None = None
    ) -> None:
        super().__init__(vm, layer, instance)
        layer.kind = "model"
        self.package = package
        self.wired: Wiring | None = None
        self.waiting: list[Compile] = []  # for the graph, which the data will decide
        self.state["compiled"] = None
        vm.service(Creations).note(vm, self)

    def announce(self, vm: Interpreter) -> ModelValue:
        models = vm.service(Models)
        models.open.append(self)
        models.order[self.layer] = len(models.order)
        vm.emit(ModelMade(self.layer, vm.loops))
        return self

    def wiring(self, vm: Interpreter) -> Wiring | None:
        return self.wired

    def graph(self, vm: Interpreter) -> Graph | None:
        wiring = self.wiring(vm)
        return wiring.graph if wiring else None

    @property
    def has_forward_pass(self) -> bool:
        """A subclass without `call` only trains the models that it holds."""
        return self.wired is not None or self.own_method("call") is not None

    def initialize(self, vm: Interpreter, arguments: Arguments) -> None:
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
            lost = vm.unknown_call("arguments of Model that are not known", arguments, True)
            self.connect(vm, Lost(), lost)
        self.configure(vm, Arguments((), keywords, arguments.complete))

    def connect(self, vm: Interpreter, inputs: object, outputs: object) -> None:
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

    def wire(self, vm: Interpreter, inputs: object, outputs: object, declared: bool) -> Wiring:
        sources, results = (_tensors(vm, each) for each in (inputs, outputs))
        scope = vm.builder.scope
        if self.style != "functional" and results and (last := results[0].producer) and last.scope:
            scope = next((s for s in last.scope.chain() if s.layer is self.layer), scope)
        graph = Graph(
            self.layer, sources, results, self.style, scope, _keys(inputs), _keys(outputs), declared
        )
        if any(tensor.producer and tensor.producer.gap for tensor in sources):
            graph = _with_unknown_inputs(graph)
        vm.spend(len(graph.calls) // 4)
        if self.style == "functional":
            self.layer.sublayers = list(dict.fromkeys(step.layer for step in graph.steps))
            self.layer.built_for = tuple(tensor.shape for tensor in sources)
        self.wired = Wiring(graph, inputs, outputs)
        for waiting in self.waiting:
            waiting.graph = graph
        self.waiting.clear()
        return self.wired

    def build_for(self, vm: Interpreter, shapes: object) -> Wiring | None:
        """Give a model that declares no input the nested `Input` tensors of its data."""
        if self.wiring(vm) is None and self.has_forward_pass:
            call = self.own_method("call")
            extra = (
                [name for name in call.parameters[2:] if name not in call.defaults] if call else []
            )
            others = [unknown_input(vm) for name in extra if name != "training"]
            self.apply(vm, Arguments((shapes, *others)))
        return self.wiring(vm)

    def finish(self, vm: Interpreter) -> None:
        """The program is through with it: put its graph among the facts."""
        try:
            graph = wiring.graph if (wiring := self.build_for(vm, unknown_input(vm))) else None
        except (limits.Exhausted, RecursionError, Raised):
            vm.facts.abandoned[self.layer.span] = Gap(self.layer.span, TOO_LONG)
            return
        if graph is not None:
            vm.service(Freezing).settle(self.layer)
            vm.facts.graphs.append(graph)

    def call(self, vm: Interpreter, arguments: Arguments) -> object:
        given = leaves(vm, arguments.positional[:1])
        if is_concrete(vm, given):
            return training.run(vm, self, "call", arguments)
        result = super().call(vm, arguments)
        if vm.builder.scope is None and not any(getattr(each, "package", None) for each in given):
            training.note_unknown_call(vm, self, arguments, result)
        return result

    def apply(self, vm: Interpreter, arguments: Arguments) -> object:
        wiring = self.wiring(vm)
        if arguments.positional:
            first = _expected(vm, arguments.positional[0], wiring)
            others = arguments.positional[1:]
            if (
                wiring is None
            ):  # whatever else its first call gets is an input, and no gap of its own
                others = tuple(as_inputs(vm, v) if type(v) is Lost else v for v in others)
            arguments = Arguments((first, *others), arguments.keywords, arguments.complete)
        result = super().apply(vm, arguments)
        if self.wiring(vm) is None and self.has_forward_pass:
            made = _tensors(vm, result)
            scopes = (
                made[0].producer.scope.chain()
                if made and made[0].producer and made[0].producer.scope
                else []
            )
            scope = next((each for each in scopes if each.layer is self.layer), None)
            if scope is not None:
                self.wire(vm, wrap(vm, scope.inputs, None, False), result, declared=False)
        return result

    def forward(self, vm: Interpreter, arguments: Arguments) -> object:
        wiring = self.wired
        if wiring is None or self.style != "functional":
            return super().forward(vm, arguments)
        graph, given = wiring.graph, arguments.get(0, "inputs")
        if isinstance(given, DictValue):
            names: Sequence[object] = graph.input_keys or [each.name or "" for each in graph.inputs]
            given = tuple(given.do_get(vm, name, Lost()) for name in names)
        inputs = [as_tensor(vm, each) for each in leaves(vm, given) if each is not None]
        if len(inputs) == 1 and len(graph.inputs) > 1 and isinstance(inputs[0].shape, Unknown):
            inputs *= len(graph.inputs)  # it stands in for all of them
        if len(inputs) != len(graph.inputs):
            return vm.lost(f"a call of {self.layer.name} with other inputs than it has", given)
        vm.spend(3 * len(graph.calls))
        outputs = iter(vm.builder.replay(graph, inputs))
        result = map_leaves(vm, wiring.outputs, lambda leaf: leaf and TensorValue(next(outputs)))
        return (
            vm.item(result, 0)
            if isinstance(result, ListValue) and vm.length(result) == 1
            else result
        )

    def declared_inputs(self, vm: Interpreter) -> list[tuple[Maybe[Shape], Maybe[str]]]:
        graph = self.graph(vm)
        inputs = graph.inputs if graph and graph.declared_input else ()
        return [(tensor.shape, tensor.dtype) for tensor in inputs]

    def attribute(self, vm: Interpreter, name: str) -> object:
        if name in training.METHODS:
            return Handler(lambda vm, arguments: training.method(vm, self, name, arguments))
        if name in _NOTED:
            return noted_method(f"keras.Model.{name}", self.package)
        return MISSING if name == "compiled" else super().attribute(vm, name)

    def assign_attribute(self, vm: Interpreter, name: str, value: object) -> None:
        if name in ("optimizer", "loss", "outputs"):
            vm.heap.write(self.state, "compiled", UNKNOWN)
        elif name in training.OWN_STEPS and (record := training.in_force(self)):
            record.own_step = True
        super().assign_attribute(vm, name, value)

    def is_a(self, name: str) -> Maybe[bool]:
        if name == "keras.Sequential":
            return self.style == "sequential"
        return name == "keras.Model" or super().is_a(name)

    def taint(self, vm: Interpreter) -> None:
        vm.heap.write(self.state, "compiled", UNKNOWN)
        super().taint(vm)

    def _end(self, vm: Interpreter, outputs: bool, listed: bool) -> object:
        wiring = self.wiring(vm)
        if wiring is None:
            return vm.lost("a model that has no input yet")
        nested = wiring.outputs if outputs else wiring.inputs
        if isinstance(nested, DictValue) and not listed:
            return nested
        graph = wiring.graph
        return wrap(vm, graph.outputs if outputs else graph.inputs, self.package, listed)

    def get_optimizer(self, vm: Interpreter) -> object:
        record = training.in_force(self)
        if record is None or not isinstance(record.optimizer, Component):
            return Lost(harmless=True)
        return ComponentValue(record.optimizer, "optimizers", self.package)

    def get_input(self, vm: Interpreter) -> object:
        return self._end(vm, outputs=False, listed=False)

    def get_inputs(self, vm: Interpreter) -> object:
        return self._end(vm, outputs=False, listed=True)

    def get_output(self, vm: Interpreter) -> object:
        return self._end(vm, outputs=True, listed=False)

    def get_outputs(self, vm: Interpreter) -> object:
        return self._end(vm, outputs=True, listed=True)

    def get_layers(self, vm: Interpreter) -> object:
        graph = self.graph(vm)
        if self.style != "functional" or graph is None:
            self.track_sublayers(vm)
            return ListValue(vm, tuple(value_of(vm, layer) for layer in self.layer.sublayers))
        if not graph.followed:
            return vm.lost("the layers of a model that is not followed")
        if "layers" not in self.state:
            self.state["layers"] = tuple(dict.fromkeys(self._listed(vm, graph)))
        vm.spend(len(graph.steps) // 20)
        return ListValue(vm, vm.elements(self.state["layers"]))

    def _listed(self, vm: Interpreter, graph: Graph) -> list[Value]:
        values: list[Value] = []
        for node in graph.listed:
            if isinstance(node, Tensor):
                layer = Layer("InputLayer", node.name or UNKNOWN, node.span)
                inputs = outputs = (node,)
            elif node.layer.kind == "op" and (vm.target.major > 2 or node.layer.application):
                continue  # Keras 2 makes a layer of each op
            else:
                layer, inputs, outputs = node.layer, node.inputs, node.outputs  # type: ignore[assignment]
            values.append(value_of(vm, layer))
            value = vm.service(Registry).values[layer]
            ends = (wrap(vm, each, self.package, listed=False) for each in (inputs, outputs))
            value.first_use = value.first_use or (next(ends), next(ends))
        return values

    def do_get_layer(self, vm: Interpreter, name: object = None, index: object = None) -> object:
        layers = self.get_layers(vm)
        if name is None:
            return vm.item(layers, index)
        listed = vm.elements(layers)
        for each in listed if isinstance(listed, tuple) and isinstance(name, str) else ():
            # Keras numbers unnamed layers through the whole process, so those names are not sure.
            core = layer_value(each)
            if core and core.layer.name == name and (core.layer.named or core.layer.application):
                return each
        return vm.lost("get_layer() with a name that is not known")

    def do_build(self, vm: Interpreter, *shapes: object, **named: object) -> None:
        shape = plain(vm, next(iter((*shapes, *named.values())), None))
        in_own_build = vm.frame.receiver is self.instance
        if not in_own_build and isinstance(shape, tuple | list) and all(map(_is_size, shape)):
            self.build_for(vm, TensorValue(vm.builder.input(as_shape(shape), span=vm.span)))


class LoadedModel(ModelValue):
    """The result of `load_model`: surely a Keras model, but nothing else is known."""

    def forward(self, vm: Interpreter, arguments: Arguments) -> object:
        return vm.unknown_call("a model that is loaded from a file", arguments, harmless=True)

    def get_layers(self, vm: Interpreter) -> object:
        return vm.lost("a model that is loaded from a file")

    def _end(self, vm: Interpreter, outputs: bool, listed: bool) -> object:
        return self.get_layers(vm)

    def is_a(self, name: str) -> Maybe[bool]:
        return UNKNOWN


def unknown_input(vm: Interpreter) -> TensorValue:
    return TensorValue(Tensor(UNKNOWN, UNKNOWN, "input", doubt=vm.builder.doubt))


def _is_size(value: object) -> bool:
    return value is None or isinstance(value, int | Unknown)


def _expected(vm: Interpreter, given: object, wiring: Wiring | None) -> object:
    """An unknown argument is taken to have the shape that the model declares."""
    if not isinstance(given, Lost) or wiring is None or len(wiring.graph.inputs) != 1:
        return given
    shape = wiring.graph.inputs[0].shape if wiring.graph.declared_input else UNKNOWN
    return TensorValue(as_tensor(vm, given, shape))


def _with_unknown_inputs(graph: Graph) -> Graph:
    """An unknown value in `inputs` may be any of the `Input` tensors that the outputs need."""
    needed = graph.missing_inputs
    if not needed:
        return graph
    known = [t for t in graph.inputs if not (t.producer and t.producer.gap) or t.consumers]
    return Graph(
        graph.layer, [*known, *needed], graph.outputs, graph.style, graph.scope,
        output_keys=graph.output_keys, declared_input=False,
    )  # fmt: skip


def _tensors(vm: Interpreter, nested: object) -> list[Tensor]:
    return [each.tensor for each in leaves(vm, nested) if isinstance(each, TensorValue)]


def _keys(nested: object) -> Sequence[str] | None:
    if not isinstance(nested, DictValue):
        return None
    entries = nested.entries.known
    flat = all(is_scalar(key) and isinstance(v, TensorValue) for key, v in entries.items())
    return [str(key) for key in entries] if flat else None
