"""Makes a described model's calls in a `GraphBuilder`. Where Keras knows better, Keras wins."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias, cast

from kerlint.frontends.plan.parts import Body, Invocation, Part, Port, leaves, map_leaves
from kerlint.frontends.plan.sizes import fold_sizes
from kerlint.layers.builder import GraphBuilder
from kerlint.layers.ops import resolve_op
from kerlint.layers.registry import layer_specs
from kerlint.model.errors import KerlintError
from kerlint.model.facts import Draft
from kerlint.model.graph import Graph
from kerlint.model.nodes import Call, Gap, Layer, Tensor
from kerlint.model.shape import Shape, differ
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

# Nested models that are each called twice multiply. The largest application makes about 1,100.
MAX_CALLS = 50_000

# What each invocation gave, and what each input stands for. Sizes are plain values, not tensors.
Values: TypeAlias = dict[Invocation | Port, list[object]]


class Assembler:
    def __init__(self, facts: Draft) -> None:
        self.facts = facts
        self.builder = GraphBuilder(facts)
        self.layers: dict[Part, Layer] = {}
        # Outside any layer, where models may have calls in common.
        self._values: Values = {}
        self._invocations = 0

    def graph(self, part: Part, body: Body, declared_input: bool = True) -> Graph:
        """Add a model to the facts."""
        layer = self.layer(part)
        inputs = self.tensors(body.inputs)
        outputs = self.tensors(body.outputs)
        keys = body.input_keys, body.output_keys
        graph = Graph(layer, inputs, outputs, body.style, None, *keys, declared_input)
        self.facts.graphs.append(graph)
        return graph

    def tensors(self, ports: Sequence[Port]) -> list[Tensor]:
        """Make the calls that lead to these ports, outside any layer."""
        return self._evaluate(ports, self._values)

    def layer(self, part: Part) -> Layer:
        if part not in self.layers:
            self.layers[part] = layer = self._make(part)
            layer.named = _is_chosen(layer.name, part.type)
            layer.sublayers += map(self.layer, part.members)
        return self.layers[part]

    def _make(self, part: Part) -> Layer:
        def wrapped(value: object) -> object:
            return self.layer(value) if isinstance(value, Part) else value

        config = {key: map_leaves(wrapped, value) for key, value in part.config.items()}
        spec = layer_specs().get(part.type)
        if part.kind == "layer" and spec:
            return self.builder.layer(part.type, spec.configure((), config), part.span)
        layer = self.builder.composite(part.type, config, part.span)
        if part.kind == "model":
            layer.kind = "model"
        else:
            layer.weights_known = part.type == "Lambda"
        return layer

    def _evaluate(self, ports: Sequence[Port], values: Values) -> list[Tensor]:
        """Depth first, which is the order in which most programs make their calls."""
        pending, open_invocations = [(port, False) for port in reversed(ports)], set()
        while pending:
            port, ready = pending.pop()
            invocation = port.producer
            if port in values or invocation in values:
                continue
            if invocation is None:
                values[port] = [self.builder.input(port.shape, port.dtype, port.name, port.span)]
            elif ready:
                values[invocation] = list(self._run(invocation, values))
            elif invocation in open_invocations:
                raise KerlintError("its layers are connected in a circle")
            else:
                open_invocations.add(invocation)
                pending += [(port, True), *((each, False) for each in reversed(invocation.inputs))]
        found = [_value(port, values) for port in ports]
        return [each if isinstance(each, Tensor) else _unknown_constant() for each in found]

    def _run(self, invocation: Invocation, values: Values) -> Sequence[object]:
        self._invocations += 1
        if self._invocations > MAX_CALLS:
            raise KerlintError(f"the model makes more than the limit of {MAX_CALLS:,} layer calls")

        def actual(leaf: object) -> object:
            if isinstance(leaf, Port):
                return _value(leaf, values)
            return replace(leaf, consumers=[]) if isinstance(leaf, Tensor) else leaf

        positional = cast(list[object], map_leaves(actual, list(invocation.positional)))
        keywords = cast(dict[str, object], map_leaves(actual, dict(invocation.keywords)))
        # A nested model may be given other sizes than those that its own calls were made with.
        as_made = all(_fits(port.shape, _value(port, values)) for port in invocation.inputs)
        real = [port if as_made else Port() for port in invocation.outputs]
        if invocation.part.kind == "op":
            return self._operate(invocation, positional, keywords, real)
        layer = self.layer(invocation.part)
        if layer.kind != "layer":
            return self._enter(invocation, positional, keywords, real)
        return self._agree(
            self.builder.apply(layer, positional, keywords, invocation.span), invocation, real
        )

    def _operate(
        self,
        invocation: Invocation,
        positional: list[object],
        keywords: dict[str, object],
        real: list[Port],
    ) -> Sequence[object]:
        path = invocation.part.type
        keywords = {
            key: v for key, v in (invocation.part.config | keywords).items() if key != "name"
        }
        if path == "keras.ops.get_item":
            whole, key, *_ = [*positional, *keywords.values()]
            positional, keywords = [whole, tuple(key) if isinstance(key, list) else key], {}
        if folded := fold_sizes(path, [*positional, *keywords.values()], real[0]):
            return folded
        if resolved := resolve_op(path, positional, keywords):
            return self._agree(self.builder.operate(*resolved, invocation.span), invocation, real)
        name = path.rpartition(".")[2]
        layer = Layer(name, name, invocation.span, kind="custom")
        reason = f"{path} is not an op that kerlint knows"
        outputs = self._opaque(layer, _tensors([positional, keywords]), invocation, real, reason)
        layer.weights_known = True
        return outputs

    def _enter(
        self,
        invocation: Invocation,
        positional: list[object],
        keywords: dict[str, object],
        real: list[Port],
    ) -> Sequence[Tensor]:
        """Inline a nested model or a custom layer."""
        part, layer = invocation.part, self.layer(invocation.part)
        inputs = _tensors([positional, keywords])
        body = part.body or (part.trace(positional, keywords) if part.trace else _unread(part))
        if isinstance(body, str):
            return self._opaque(layer, inputs, invocation, real, body)
        if layer.built_for is None:
            layer.built_for = tuple(tensor.shape for tensor in inputs)
        training = keywords.get("training")
        mode = training if isinstance(training, bool) else None
        given = _by_name(body, positional) or inputs
        values: Values = {port: [tensor] for port, tensor in zip(body.inputs, given, strict=False)}
        with self.builder.inside(layer, inputs, invocation.span, mode) as scope:
            self.builder.leave(scope, self._evaluate(body.outputs, values))
        _refine(scope.outputs, real)
        return scope.outputs

    def _opaque(
        self,
        layer: Layer,
        inputs: list[Tensor],
        invocation: Invocation,
        real: list[Port],
        reason: str,
    ) -> Sequence[Tensor]:
        known = layer.weights_known
        call = self.builder.opaque(
            inputs, Gap(invocation.span, reason), layer, [UNKNOWN] * len(real)
        )
        layer.weights_known = known
        _refine(call.outputs, real)
        return call.outputs

    def _agree(self, call: Call, invocation: Invocation, real: list[Port]) -> Sequence[Tensor]:
        """Bring what a spec said of a call in line with what Keras did."""
        if invocation.accepted and (call.failed or len(call.outputs) < len(real)):
            self.facts.faults[:] = [fault for fault in self.facts.faults if fault.call is not call]
            reason = f"{call.layer.type} is used in a way that kerlint does not know"
            call.failed, call.role, call.activation = False, "opaque", UNKNOWN
            call.gap = call.gap or Gap(invocation.span, reason)
            call.outputs = tuple(Tensor(UNKNOWN, UNKNOWN, producer=call) for _ in real)
        _refine(call.outputs, real)
        return call.outputs


def _value(port: Port, values: Values) -> object:
    if port in values or port.producer is None:
        return values[port][0]
    results = values[port.producer]
    return results[port.index] if port.index < len(results) else _unknown_constant()


def _unknown_constant() -> Tensor:
    return Tensor(UNKNOWN, UNKNOWN, "constant")


def _tensors(value: object) -> list[Tensor]:
    return [leaf for leaf in leaves(value) if isinstance(leaf, Tensor)]


def _by_name(body: Body, positional: Sequence[object]) -> list[Tensor]:
    """A model with a list of inputs also takes a dict of their names."""
    given = positional[0] if positional else None
    if isinstance(given, Mapping) and all(port.name in given for port in body.inputs):
        return _tensors([given[port.name] for port in body.inputs])
    return []


def _unread(part: Part) -> str:
    return f"the code of {part.type} is not read from a saved model"


def _is_chosen(name: Maybe[str], class_name: str) -> bool:
    """Whether a name is other than one that Keras would make up."""
    made_up = f"(functional|model|{re.escape(class_name.lower())})[0-9]*"
    return isinstance(name, str) and not re.fullmatch(made_up, name.replace("_", ""))


def _fits(shape: Maybe[Shape], value: object) -> bool:
    actual = value.shape if isinstance(value, Tensor) else UNKNOWN
    if isinstance(shape, Unknown) or isinstance(actual, Unknown):
        return True
    return len(shape) == len(actual) and not any(map(differ, shape, actual))


def _refine(tensors: Iterable[Tensor], real: Iterable[Port]) -> None:
    for tensor, port in zip(tensors, real, strict=False):
        if isinstance(tensor.dtype, Unknown):
            tensor.dtype = port.dtype
        if isinstance(port.shape, Unknown):
            continue
        if isinstance(tensor.shape, Unknown) or not _fits(port.shape, tensor):
            tensor.shape = port.shape
        else:
            pairs = zip(tensor.shape, port.shape, strict=True)
            tensor.shape = tuple(own if isinstance(own, int) else dim for own, dim in pairs)
