"""A model's graph, with its inputs and outputs nested as the program has them."""

from collections.abc import Sequence

from kerlint.model.events.api import Package
from kerlint.model.graph import Graph, Style
from kerlint.model.nodes import Layer, Scope, Tensor
from kerlint.model.origin import ALWAYS, Branch
from kerlint.model.records import dataclass
from kerlint.model.unknown import UNKNOWN, Unknown

from ..python.runtime import Runtime
from ..python.values.base import Value
from ..python.values.constants import is_scalar
from ..python.values.dicts import DictValue
from ..python.values.lists import ListValue
from ..python.values.unknowns import UnknownValue
from .layers import LayerValues, value_of
from .session import builder_of, target_of
from .tensors import TensorValue, as_tensor, leaves, map_leaves, wrap


@dataclass(eq=False)
class Wiring:
    graph: Graph
    inputs: object
    outputs: object
    branch: Branch = ALWAYS  # where it was wired

    @property
    def is_flat(self) -> bool:
        """The graph alone tells how its outputs are nested."""
        outputs = self.outputs
        parts = outputs.parts() if isinstance(outputs, ListValue) else outputs
        if isinstance(outputs, (ListValue, tuple)) and isinstance(parts, tuple):
            return all(isinstance(each, TensorValue) for each in parts)
        return isinstance(outputs, TensorValue) or self.graph.output_keys is not None

    def expect(self, vm: Runtime, given: object) -> object:
        """An unknown argument is taken to have the shape that the model declares."""
        graph = self.graph
        if not isinstance(given, UnknownValue) or len(graph.inputs) != 1:
            return given
        shape = graph.inputs[0].shape if graph.declared_input else UNKNOWN
        return TensorValue(as_tensor(vm, given, shape))

    def replay(self, vm: Runtime, given: object) -> object:
        """Call the model on other tensors."""
        graph = self.graph
        if isinstance(given, DictValue):
            names = graph.input_keys or [each.name or "" for each in graph.inputs]
            given = tuple(given.do_get(vm, name, UnknownValue()) for name in names)
        inputs = [as_tensor(vm, each) for each in leaves(vm, given) if each is not None]
        if len(inputs) == 1 and isinstance(inputs[0].shape, Unknown):
            inputs *= len(graph.inputs)  # it stands in for all of them
        if len(inputs) != len(graph.inputs):
            return vm.unknown(f"a call of {graph.layer.name} with other inputs than it has", given)
        vm.spend(3 * len(graph.calls))
        outputs = iter(builder_of(vm).replay(graph, inputs))
        result = map_leaves(vm, self.outputs, lambda leaf: leaf and TensorValue(next(outputs)))
        is_single = isinstance(result, ListValue) and vm.length(result) == 1
        return vm.item(result, 0) if is_single else result

    def layers(self, vm: Runtime, package: Package) -> tuple[Value, ...]:
        """As `model.layers`, each knowing its `input` and `output`."""
        values: dict[Value, None] = {}
        major = target_of(vm).behind(package).major
        for node in self.graph.listed:
            ends: list[Sequence[Tensor]]
            if isinstance(node, Tensor):
                layer, ends = Layer("InputLayer", node.name or UNKNOWN, node.span), [[node], [node]]
            elif node.layer.kind == "op" and (major > 2 or node.layer.application):
                continue  # Keras 2 makes a layer of each op
            else:
                layer, ends = node.layer, [node.inputs, node.outputs]
            values[value_of(vm, layer)] = None
            value = vm.service(LayerValues).values[layer]
            given, result = (wrap(vm, each, package, listed=False) for each in ends)
            value.note_use(vm, given, result)
        return tuple(values)


def wire(
    vm: Runtime, model: Layer, style: Style, inputs: object, outputs: object, declared: bool
) -> Wiring:
    sources, results = _tensors(vm, inputs), _tensors(vm, outputs)
    scope = (None if style == "functional" else scope_of(vm, model, outputs)) or builder_of(
        vm
    ).scope
    graph = Graph(model, sources, results, style, scope, _keys(inputs), _keys(outputs), declared)
    unknown = [tensor for tensor in sources if tensor.producer and tensor.producer.gap]
    if unknown and (needed := graph.missing_inputs):  # those may be what the unknown ones are
        unused = [tensor for tensor in unknown if not tensor.consumers]
        if len(unused) == len(needed) == 1:
            sources = [needed[0] if tensor is unused[0] else tensor for tensor in sources]
        else:  # their order is not known, and with those that are left over no data is paired
            sources += needed
        graph = Graph(model, sources, results, style, scope, None, _keys(outputs), False)
    vm.spend(len(graph.calls) // 4)
    return Wiring(graph, inputs, outputs, vm.facts.branch)


def scope_of(vm: Runtime, model: Layer, outputs: object) -> Scope | None:
    """The call of the model that gave these outputs."""
    last = next((tensor.producer for tensor in _tensors(vm, outputs)), None)
    scopes = last.scope.chain() if last and last.scope else []
    return next((scope for scope in scopes if scope.layer is model), None)


def _tensors(vm: Runtime, nested: object) -> list[Tensor]:
    return [each.tensor for each in leaves(vm, nested) if isinstance(each, TensorValue)]


def _keys(nested: object) -> Sequence[str] | None:
    if not isinstance(nested, DictValue):
        return None
    entries = nested.entries.known
    flat = all(is_scalar(key) and isinstance(v, TensorValue) for key, v in entries.items())
    return [str(key) for key in entries] if flat else None
