"""A model that is the same as another and shares nothing with it, as one loaded from a file is."""

from collections.abc import Collection

from kerlint.model.copying import replace
from kerlint.model.facts import Draft
from kerlint.model.graph import Graph
from kerlint.model.nodes import Layer, Scope, Tensor, Weight, map_tensors, tensors_in


class Copier:
    """The copies are made in the current branch, and are trainable unless among `frozen`."""

    def __init__(self, facts: Draft, frozen: Collection[Layer]) -> None:
        self._facts, self._frozen = facts, frozen
        self._layers: dict[Layer, Layer] = {}
        self._weights: dict[Weight, Weight] = {}
        self._tensors: dict[Tensor, Tensor] = {}
        self._scopes: dict[Scope, Scope] = {}

    def graph(self, graph: Graph) -> Graph:
        inputs = list(map(self._tensor, graph.inputs))
        for call in graph.calls:
            arguments = {key: map_tensors(self._tensor, v) for key, v in call.arguments.items()}
            copy = replace(call, layer=self._layer(call.layer), arguments=arguments)
            copy.inputs, copy.scope = tuple(tensors_in(arguments)), self._scope(call.scope)
            copy.serial, copy.branch = len(self._facts.calls), self._facts.branch
            copy.outputs = tuple(map(self._tensor, call.outputs))
            for tensor in copy.inputs:
                tensor.consumers.append(copy)
            for tensor in copy.outputs:
                tensor.producer = copy
            self._facts.calls.append(copy)
        for tensor in inputs:
            tensor.source = "input"
        outputs, scope = list(map(self._tensor, graph.outputs)), self._scope(graph.scope)
        keys = graph.input_keys, graph.output_keys
        model = self._layer(graph.layer)
        return Graph(model, inputs, outputs, graph.style, scope, *keys, graph.declared_input)

    def _tensor(self, tensor: Tensor) -> Tensor:
        if tensor not in self._tensors:
            weight = tensor.weight and self._weight(tensor.weight)
            copy = replace(tensor, producer=None, consumers=[], weight=weight)
            copy.branch, copy.escaped = self._facts.branch, True  # no layer of it is a stray
            self._tensors[tensor] = copy
        return self._tensors[tensor]

    def _weight(self, weight: Weight) -> Weight:
        return self._weights.setdefault(weight, replace(weight))

    def _layer(self, layer: Layer) -> Layer:
        if layer not in self._layers:
            self._layers[layer] = copy = replace(layer, original=layer.original or layer)
            copy.config = {name: self._option(value) for name, value in layer.config.items()}
            copy.sublayers = list(map(self._layer, layer.sublayers))
            copy.weights = list(map(self._weight, layer.weights))
            copy.trainable, copy.branch = layer not in self._frozen, self._facts.branch
        return self._layers[layer]

    def _option(self, value: object) -> object:
        if isinstance(value, list):
            return list(map(self._option, value))
        return self._layer(value) if isinstance(value, Layer) else value

    def _scope(self, scope: Scope | None) -> Scope | None:
        if scope is not None and scope not in self._scopes:
            inputs, outputs = (tuple(map(self._tensor, e)) for e in (scope.inputs, scope.outputs))
            layer, parent = self._layer(scope.layer), self._scope(scope.parent)
            self._scopes[scope] = Scope(layer, scope.span, parent, inputs, outputs, scope.training)
        return scope and self._scopes[scope]
