"""Builds graphs call by call. Every front end goes through it, so all see a model alike."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache

from kerlint.layers.registry import layer_specs, spec_of
from kerlint.layers.signature import bind
from kerlint.layers.spec import Refused, Spec, Untraceable
from kerlint.model.copying import replace
from kerlint.model.facts import Draft, ShapeFault
from kerlint.model.graph import Graph
from kerlint.model.nodes import Call, Gap, Layer, Role, Scope, Tensor, map_tensors, tensors_in
from kerlint.model.origin import ALWAYS, Branch
from kerlint.model.shape import Shape, either
from kerlint.model.span import NOWHERE, Span
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown, agreed


class GraphBuilder:
    def __init__(self, facts: Draft | None = None) -> None:
        self.facts = facts or Draft()
        self.scope: Scope | None = None
        # Keras's global settings. A front end may put a mapping of its own here.
        self.settings: dict[str, object] = {"policy": "float32", "data_format": "channels_last"}
        self._built_in: dict[Layer, Branch] = {}  # for those that only one arm has built
        self._names: Counter[str] = Counter()

    @property
    def policy(self) -> Maybe[str]:
        return self._setting("policy")

    @property
    def data_format(self) -> Maybe[str]:
        return self._setting("data_format")

    def _setting(self, name: str) -> Maybe[str]:
        value = self.settings[name]
        return value if isinstance(value, str) else UNKNOWN

    def fresh_name(self, class_name: str) -> str:
        """The name that Keras gives when the user gives none: conv2d, conv2d_1..."""
        stem = _snake_case(class_name)
        number = self._names[stem]
        self._names[stem] += 1
        return f"{stem}_{number}" if number else stem

    def reset_names(self) -> None:
        self._names.clear()

    def input(
        self,
        shape: Maybe[Shape],
        dtype: Maybe[str] = "float32",
        name: str | None = None,
        span: Span = NOWHERE,
    ) -> Tensor:
        name = name or self.fresh_name("InputLayer")
        return Tensor(shape, dtype, "input", span=span, name=name, branch=self.facts.branch)

    def layer(self, class_name: str, config: Mapping[str, object], span: Span = NOWHERE) -> Layer:
        """A layer from the result of `Spec.configure`, or a custom one if there is no spec.

        `name`, `trainable` and `dtype` (a policy's name) are read from the config.
        """
        spec = layer_specs().get(class_name)
        layer = self.composite(spec.type if spec else class_name, config, span)
        if spec:
            layer.kind = "layer"
            layer.sublayers = [value for value in config.values() if type(value) is Layer]
            if config.get("data_format", "") is None:
                layer.config["data_format"] = self.data_format
        return layer

    def composite(
        self, class_name: str, config: Mapping[str, object], span: Span = NOWHERE
    ) -> Layer:
        """A custom layer, whose body the front end follows inside `inside`."""
        self.facts.layers_made += 1
        name, trainable, policy = config.get("name"), config.get("trainable"), config.get("dtype")
        if policy is None:
            policy = self.policy
        return Layer(
            class_name,
            name if isinstance(name, (str, Unknown)) else self.fresh_name(class_name),
            span,
            dict(config),
            kind="custom",
            named=name is not None,
            trainable=trainable if isinstance(trainable, (bool, Unknown)) else True,
            policy=policy if isinstance(policy, str) else UNKNOWN,
            branch=self.facts.branch,
        )

    def apply(
        self,
        layer: Layer,
        positional: Sequence[object],
        keywords: Mapping[str, object] | None = None,
        span: Span = NOWHERE,
    ) -> Call:
        """Call a layer as Python would: `apply(attention, [x, x], {"training": False})`."""
        spec = spec_of(layer)
        signature = spec.call_signature if spec else "inputs, second=None, third=None"
        return self.call(layer, bind(signature, positional, keywords or {}), span)

    def operate(self, op: str, arguments: Mapping[str, object], span: Span = NOWHERE) -> Call:
        """Apply an op, as `kerlint.layers.ops.resolve_op` gave it."""
        return self.call(Layer(op, op, span, kind="op", policy=self.policy), arguments, span)

    def call(self, layer: Layer, arguments: Mapping[str, object], span: Span = NOWHERE) -> Call:
        call = self._record(layer, arguments, span)
        spec = spec_of(layer)
        try:
            if spec is None:
                raise Untraceable(f"{layer.type} is not a layer that kerlint knows")
            if not call.inputs and layer.kind != "op":
                raise Untraceable(f"{layer.type} is not called on a tensor")
            earlier = self._unbuild(layer) if self._built_in or self.facts.branch.outer else None
            self._infer(spec, call)
            if earlier not in (None, layer.built_for):
                _forget_sizes(layer)
        except Refused as refusal:
            call.failed, layer.weights_known = True, layer.built_for is not None
            self.refuse(call, refusal)
            self._produce(call, [UNKNOWN], UNKNOWN)
        except Untraceable as reason:
            self._lose(call, Gap(span, str(reason)), [UNKNOWN])
        return call

    def _unbuild(self, layer: Layer) -> tuple[Maybe[Shape], ...] | None:
        """Undo a build in an arm that need not have run, and give the shapes that it was for."""
        earlier = layer.built_for
        if earlier is not None and self.facts.branch.implies(self._built_in.get(layer, ALWAYS)):
            return None
        if layer.kind != "op" and not layer.branch.implies(self.facts.branch):
            self._built_in[layer] = self.facts.branch
        else:
            self._built_in.pop(layer, None)
        for each in layer.family() if earlier is not None else ():
            each.built_for = None
        return earlier

    def refuse(self, call: Call, refusal: Refused) -> None:
        # The arm of an unknown condition may be meant for other shapes than these.
        if not call.conditional:
            self.facts.faults.append(
                ShapeFault(refusal.kind, call, refusal.detail, refusal.numbers)
            )

    def opaque(
        self,
        inputs: Sequence[Tensor],
        gap: Gap,
        layer: Layer | None = None,
        shapes: Sequence[Maybe[Shape]] = (UNKNOWN,),
    ) -> Call:
        """A step that could not be followed, though its output shapes may be known."""
        layer = layer or Layer("unknown", UNKNOWN, gap.span, kind="custom")
        call = self._record(layer, {"inputs": list(inputs)}, gap.span)
        self._lose(call, gap, shapes)
        return call

    def choose(self, first: Tensor, second: Tensor, span: Span = NOWHERE) -> Tensor:
        """A tensor that is one of two, by a condition that is unknown."""
        shape, dtype = either(first.shape, second.shape), agreed(first.dtype, second.dtype)
        return self._link("choice", [first, second], shape, dtype, span)

    def pass_on(
        self,
        inputs: Sequence[Tensor],
        span: Span,
        shape: Maybe[Shape] = UNKNOWN,
        dtype: Maybe[str] = UNKNOWN,
    ) -> Tensor:
        """A tensor that depends on the inputs, with a gradient for each."""
        return self._link("reshape", list(inputs), shape, dtype, span)

    def sink(self, name: str, tensor: Tensor, span: Span) -> None:
        """A use of a tensor whose result goes on outside the graph."""
        call = self._record(Layer(name, name, span, kind="op"), {"inputs": tensor}, span)
        self._produce(call, [UNKNOWN], UNKNOWN)
        call.output.escaped = True

    @contextmanager
    def inside(
        self,
        layer: Layer,
        inputs: Sequence[Tensor],
        span: Span = NOWHERE,
        training: Maybe[bool] | None = None,
    ) -> Iterator[Scope]:
        """Calls made in the block belong to a nested model or custom layer. End with `leave`."""
        outer = self.scope
        self.scope = scope = Scope(layer, span, outer, tuple(inputs), training=training)
        try:
            yield scope
        finally:
            self.scope = outer

    def leave(self, scope: Scope, outputs: object) -> object:
        """Name the scope's outputs, nested in any way, and return them for use outside."""

        def own(tensor: Tensor) -> Tensor:
            made_in = tensor.producer.scope if tensor.producer else None
            if made_in is not None and scope in made_in.chain():
                return tensor
            # Without a call of its own, a layer that passes its input on would be lost.
            return self._link("reshape", [tensor], tensor.shape, tensor.dtype, scope.span)

        result = map_tensors(own, outputs)
        scope.outputs = tuple(tensors_in(result))
        return result

    def replay(self, graph: Graph, inputs: Sequence[Tensor]) -> list[Tensor]:
        """Make a model's calls again on other inputs, in the current scope; gives its outputs."""
        copies = dict(zip(graph.inputs, inputs, strict=False))
        home = self.scope
        scopes: dict[Scope | None, Scope | None] = {None: home, graph.scope: home}

        def copy_of(tensor: Tensor) -> Tensor:
            return copies.get(tensor, tensor)

        def scope_for(original: Scope | None) -> Scope | None:
            if original is not None and original not in scopes:
                scopes[original] = replace(original, parent=scope_for(original.parent))
            return scopes[original]

        try:
            for call in graph.calls:
                self.scope = scope_for(call.scope)
                arguments = {key: map_tensors(copy_of, v) for key, v in call.arguments.items()}
                outputs = self._repeat(call, arguments)
                copies.update(zip(call.outputs, outputs, strict=False))
        finally:
            self.scope = home
        for scope in scopes.values():
            if scope is not None and scope is not home:
                scope.inputs = tuple(map(copy_of, scope.inputs))
                scope.outputs = tuple(map(copy_of, scope.outputs))
        return [copy_of(tensor) for tensor in graph.outputs]

    def _repeat(self, call: Call, arguments: dict[str, object]) -> Sequence[Tensor]:
        inputs = tensors_in(arguments)
        if call.gap:
            shapes = [tensor.shape for tensor in call.outputs]
            return self.opaque(inputs, call.gap, call.layer, shapes).outputs
        if call.role == "choice":
            return [self.choose(inputs[0], inputs[1], call.span)]
        if call.layer.type == _PASS_ON:
            return [self._link("reshape", inputs, inputs[0].shape, inputs[0].dtype, call.span)]
        outer = self.facts.branch
        self.facts.branch = Branch(outer) if call.conditional else outer
        try:
            if _is_same_case(call, inputs):
                return self._copy(call, arguments).outputs
            again = self.call(call.layer, arguments, call.span)
        finally:
            self.facts.branch = outer
        return again.outputs * len(call.outputs) if again.failed else again.outputs

    def _copy(self, call: Call, arguments: dict[str, object]) -> Call:
        copy = self._record(call.layer, arguments, call.span)
        copy.role, copy.activation = call.role, call.activation
        copy.activation_axis = call.activation_axis
        self._produce(copy, [tensor.shape for tensor in call.outputs], call.output.dtype)
        return copy

    def _record(self, layer: Layer, arguments: Mapping[str, object], span: Span) -> Call:
        arguments, calls = dict(arguments), self.facts.calls
        call = Call(layer, arguments, tuple(tensors_in(arguments)), span, len(calls), self.scope)
        call.branch = branch = self.facts.branch
        for tensor in call.inputs:
            tensor.consumers.append(call)
            if tensor.branch is not branch and not tensor.branch.implies(branch):
                call.conditional = True
        calls.append(call)
        return call

    def _infer(self, spec: Spec, call: Call) -> None:
        call.role = spec.role_of(call)
        call.activation = spec.activation(call)
        call.activation_axis = spec.activation_axis(call)
        shapes = spec.output_shapes(call)
        spec.build(call)
        self._produce(call, shapes, spec.output_dtype(call))

    def _produce(self, call: Call, shapes: Sequence[Maybe[Shape]], dtype: Maybe[str]) -> None:
        branch = self.facts.branch
        if call.conditional:
            branch = min((each.branch for each in call.inputs), key=lambda branch: branch.depth)
        outputs = []
        for shape in shapes:
            outputs.append(Tensor(shape, dtype, "result", call, call.span, branch=branch))
        call.outputs = tuple(outputs)

    def _lose(self, call: Call, gap: Gap, shapes: Sequence[Maybe[Shape]]) -> None:
        call.role, call.activation, call.gap = "opaque", UNKNOWN, gap
        call.layer.weights_known &= call.layer.built_for is not None
        self._produce(call, shapes, UNKNOWN)

    def _link(
        self, role: Role, inputs: list[Tensor], shape: Maybe[Shape], dtype: Maybe[str], span: Span
    ) -> Tensor:
        """A call of the builder's own, which computes nothing."""
        name = "choice" if role == "choice" else _PASS_ON
        call = self._record(Layer(name, name, span, kind="op"), {"inputs": inputs}, span)
        call.role = role
        self._produce(call, [shape], dtype)
        return call.output


_PASS_ON = "pass_on"


def _forget_sizes(layer: Layer) -> None:
    """It was built for other shapes in another arm, and the graphs of both arms share it."""
    for each in layer.family():
        each.built_for = each.built_for and (UNKNOWN,) * len(each.built_for)
        for weight in each.weights:
            weight.shape = UNKNOWN


def _is_same_case(call: Call, inputs: Sequence[Tensor]) -> bool:
    """Called on these tensors, the layer would do just what it did on its own."""
    if call.failed or call.layer.built_for is None or not call.outputs:
        return False
    for new, old in zip(inputs, call.inputs, strict=True):
        if new.shape != old.shape or new.dtype != old.dtype or new.source != old.source:
            return False
    return True


@lru_cache(maxsize=1024)
def _snake_case(class_name: str) -> str:
    stem = re.sub(r"(.)([A-Z][a-z]+)", r"\1_\2", class_name)
    return re.sub(r"([a-z])([A-Z])", r"\1_\2", stem).lower()
