"""Trying a model on other input shapes, or with an edit. It is a copy that is tried."""

from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from itertools import count

from kerlint.layers.builder import GraphBuilder
from kerlint.layers.registry import layer_specs
from kerlint.model.facts import ShapeFault
from kerlint.model.graph import Graph
from kerlint.model.nodes import Call, Layer, Tensor, map_tensors, tensors_in
from kerlint.model.records import dataclass
from kerlint.model.shape import Shape
from kerlint.model.unknown import UNKNOWN, Maybe


@dataclass(frozen=True)
class Edit:
    """A change to the source of a model, after which its layers are built anew."""

    options: Mapping[Layer, Mapping[str, object]] = field(default_factory=dict)
    # Layers to put between a tensor and a call that takes it; `None` stands for the model's end.
    inserted: Mapping[tuple[Tensor, Call | None], Sequence[Layer]] = field(default_factory=dict)


@dataclass(frozen=True)
class Retrace:
    outputs: list[Maybe[Shape]]
    faults: list[ShapeFault]


def retrace(
    graph: Graph, shapes: Mapping[Tensor, Maybe[Shape]], edit: Edit | None = None
) -> Retrace:
    """`shapes` replace those of some inputs. Without an edit, the layers keep their weights."""
    builder = GraphBuilder()
    inputs = [builder.input(shapes.get(each, each.shape), each.dtype) for each in graph.inputs]
    outputs = builder.replay(_Copier(edit).graph(graph), inputs)
    return Retrace([tensor.shape for tensor in outputs], list(builder.facts.faults))


def builds(graph: Graph | None, edit: Edit) -> bool:
    """Whether Keras accepts the edited model. Calls that are in no model give nothing to try."""
    return graph is None or not retrace(graph, {}, edit).faults


def new_layer(class_name: str, *arguments: object) -> Layer:
    return GraphBuilder().layer(class_name, layer_specs()[class_name].configure(arguments, {}))


class _Copier:
    """A replay builds layers and adds to the consumers of constants, so it gets its own."""

    def __init__(self, edit: Edit | None) -> None:
        self._rebuild, self._edit = edit is not None, edit or Edit()
        self._tensors: dict[Tensor, Tensor] = {}
        self._layers: dict[Layer, Layer] = {}
        self._serials = count()

    def graph(self, graph: Graph) -> Graph:
        inputs = [self._tensor(each) for each in graph.inputs]
        for call in graph.calls:
            self._call(call)
        outputs = [self._arriving(each, None) for each in graph.outputs]
        return Graph(graph.layer, inputs, outputs, scope=graph.scope)

    def _call(self, call: Call) -> None:
        arguments = {
            name: map_tensors(lambda tensor: self._arriving(tensor, call), value)
            for name, value in call.arguments.items()
        }
        if call.layer in self._edit.options:  # or a second call would repeat its old result
            self._layers.pop(call.layer, None)
        copy = replace(call, layer=self._layer(call.layer), arguments=arguments)
        copy.inputs, copy.serial = tuple(tensors_in(arguments)), next(self._serials)
        copy.outputs = tuple(replace(each, producer=copy, consumers=[]) for each in call.outputs)
        for old, new in zip(call.outputs, copy.outputs, strict=True):
            self._tensors.setdefault(old, new)  # a model may start at one output of a call

    def _arriving(self, tensor: Tensor, taker: Call | None) -> Tensor:
        copy = self._tensor(tensor)
        for layer in self._edit.inserted.get((tensor, taker), ()):
            arguments: dict[str, object] = {"inputs": copy}
            call = Call(self._layer(layer), arguments, (copy,), tensor.span, next(self._serials))
            copy = Tensor(UNKNOWN, producer=call)
            call.outputs = (copy,)
        return copy

    def _tensor(self, tensor: Tensor) -> Tensor:
        if tensor not in self._tensors:
            self._tensors[tensor] = replace(tensor, producer=None, consumers=[])
        return self._tensors[tensor]

    def _layer(self, layer: Layer) -> Layer:
        if layer not in self._layers:
            self._layers[layer] = copy = replace(layer)
            config = {**layer.config, **self._edit.options.get(layer, {})}
            copy.config = {name: self._option(value) for name, value in config.items()}
            copy.sublayers = [self._layer(each) for each in layer.sublayers]
            if self._rebuild:
                copy.built_for, copy.weights = None, []
        return self._layers[layer]

    def _option(self, value: object) -> object:
        if isinstance(value, list):
            return [self._option(each) for each in value]
        return self._layer(value) if isinstance(value, Layer) else value
