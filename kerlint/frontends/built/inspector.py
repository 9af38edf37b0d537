"""Describes live layers and symbolic tensors as parts, invocations and ports."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, cast

from kerlint.frontends.built.dialect import Dialect, is_keras_class
from kerlint.frontends.built.objects import dtype_of, serialized, shape_of
from kerlint.frontends.built.tracing import trace
from kerlint.frontends.plan import configs
from kerlint.frontends.plan.parts import (
    Body,
    Invocation,
    Part,
    Port,
    chain,
    keys_of,
    leaves,
    map_leaves,
)
from kerlint.layers.registry import layer_specs
from kerlint.model.nodes import Tensor, Weight
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN

# A subclass that defines none of these is still the layer that it extends.
_BEHAVIOUR = ("call", "__call__", "build")


class Inspector:
    def __init__(self, dialect: Dialect, span_of: Callable[[object], Span]) -> None:
        self.dialect = dialect
        self.span_of = span_of  # of a layer, where it was made; of a node, where it was called
        self.layers: dict[Part, Any] = {}
        # By id, as tensors and variables cannot be hashed. Each entry keeps its object alive.
        self._parts: dict[int, Part] = {}
        self._ports: dict[int, tuple[Port, Any]] = {}
        self._invocations: dict[int, tuple[Invocation, Any]] = {}
        self._weights: dict[int, tuple[Weight, Any]] = {}
        self._unconnected: list[tuple[Invocation, Any, Any]] = []

    def part(self, layer: Any) -> Part:
        if id(layer) not in self._parts:
            part = Part(type(layer).__name__, "custom", span=self.span_of(layer))
            self._parts[id(layer)], self.layers[part] = part, layer
            self._describe(part, layer)
        return self._parts[id(layer)]

    def weight(self, variable: Any, trainable: bool = True) -> Weight:
        if id(variable) not in self._weights:
            name = self.dialect.name_of(variable)
            weight = Weight(name, shape_of(variable), trainable, dtype_of(variable))
            self._weights[id(variable)] = weight, variable
        return self._weights[id(variable)][0]

    def body(self, inputs: Any, outputs: Any) -> Body:
        """What lies between symbolic tensors."""
        ends = self.ports(inputs), self.ports(outputs)
        return Body(*ends, "functional", keys_of(inputs), keys_of(outputs))

    def ports(self, tensors: Any) -> list[Port]:
        ports = [self._port(leaf) for leaf in leaves(tensors) if self.dialect.is_symbolic(leaf)]
        self._connect()
        return ports

    def refused(self, layer: Any, positional: Sequence[Any], keywords: Mapping[str, Any]) -> Port:
        """The result of a call at which Keras raised."""
        part = self.part(layer)
        invocation = Invocation(part, span=part.span, accepted=False)
        self._unconnected.append((invocation, positional, keywords))
        self._connect()
        return invocation.output()

    def _describe(self, part: Part, layer: Any) -> None:
        policy = getattr(layer.dtype_policy, "source_name", layer.dtype_policy.name)
        part.config = {"name": layer.name, "trainable": bool(layer.trainable), "dtype": policy}
        base = _keras_class(layer)
        if self.dialect.is_model(layer):
            part.kind, part.members = "model", list(map(self.part, self.dialect.sublayers(layer)))
            part.body = self._graph(layer, part) if base else None
        elif base and base.__name__ in layer_specs() and base.__name__ != "Lambda":
            config = self._config(layer, base, part.span)
            if config is not None:
                part.type, part.kind, part.config = base.__name__, "layer", config | part.config
        if part.kind != "layer" and part.body is None:
            part.trace = partial(trace, self, layer)

    def _graph(self, model: Any, part: Part) -> Body | None:
        ends = self.dialect.ends(model)
        body = self.body(*ends) if ends else None
        if not self.dialect.is_sequential(model):
            return body
        if body is None:
            return chain(Port(dtype="float32", span=part.span), part.members, bool(model.built))
        # Keras makes these calls itself, again at each `add`.
        body.style, port = "sequential", body.outputs[0]
        while port.producer and port.producer.inputs:
            port.producer.span = port.producer.part.span
            port = port.producer.inputs[0]
        return body

    def _config(self, layer: Any, base: Any, span: Span) -> dict[str, object] | None:
        try:
            settings = base.get_config(layer)
        except Exception:  # it holds a layer of the user's that has no config
            return None
        config = configs.layer_config(serialized(settings), span)
        for key in set(configs.WRAPPED) & set(config):
            held = getattr(layer, key, None)
            if self.dialect.is_layer(held):
                config[key] = self.part(held)
            elif isinstance(held, (list, tuple)):
                config[key] = list(map(self.part, held))
            elif key == "layer":  # Keras 3's Bidirectional keeps only its two copies
                config[key] = self.part(layer.forward_layer)
            elif inspect.isfunction(held) and not configs.is_keras_module(held.__module__):
                config[key] = UNKNOWN
        return config

    def _port(self, tensor: Any) -> Port:
        if id(tensor) not in self._ports:
            if made := self.dialect.producer(tensor):
                port = self._invocation(made[0]).output(made[1])
            else:
                maker = self.dialect.maker(tensor)
                name, span = getattr(maker, "name", None), self.span_of(maker)
                port = Port(shape_of(tensor), dtype_of(tensor), name=name, span=span)
            self._ports[id(tensor)] = port, tensor
        return self._ports[id(tensor)][0]

    def _invocation(self, node: Any) -> Invocation:
        if id(node) not in self._invocations:
            operation, positional, keywords, outputs = self.dialect.application(node)
            span = self.span_of(node)
            if op := self.dialect.op(operation):
                part = Part(op[0], "op", cast(dict[str, object], self._arguments(op[1])), span)
            else:
                part = self.part(operation)
            invocation = Invocation(part, span=span)
            self._invocations[id(node)] = invocation, node
            for index, tensor in enumerate(outputs):
                port = invocation.output(index)
                port.shape, port.dtype = shape_of(tensor), dtype_of(tensor)
            self._unconnected.append((invocation, positional, keywords))
        return self._invocations[id(node)][0]

    def _connect(self) -> None:
        """A loop, since a model may be deeper than Python's stack."""
        while self._unconnected:
            invocation, positional, keywords = self._unconnected.pop()
            invocation.positional = cast(list[object], self._arguments(list(positional)))
            invocation.keywords = cast(dict[str, object], self._arguments(dict(keywords)))

    def _arguments(self, value: object) -> object:
        def convert(leaf: Any) -> object:
            if self.dialect.is_symbolic(leaf):
                return self._port(leaf)
            if self.dialect.is_variable(leaf):
                weight = self.weight(leaf, bool(leaf.trainable))
                return Tensor(weight.shape, weight.dtype, "weight", weight=weight)
            return serialized(leaf)

        return configs.decode(map_leaves(convert, value))


def _keras_class(layer: Any) -> type | None:
    """The class of Keras's own that decides what a layer does, if one does."""
    for cls in type(layer).__mro__:
        if is_keras_class(cls):
            return cls
        if any(name in vars(cls) for name in _BEHAVIOUR):
            break
    return None
