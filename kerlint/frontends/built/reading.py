"""The facts of live models."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from kerlint.frontends.built.dead import loose_ends
from kerlint.frontends.built.dialect import Dialect, dialect_of
from kerlint.frontends.built.fitting import Fit
from kerlint.frontends.built.inspector import Inspector
from kerlint.frontends.built.objects import serialized
from kerlint.frontends.built.untouched import untouched
from kerlint.frontends.built.variables import unknown_to_optimizer, untracked
from kerlint.frontends.built.weights import settle_weights
from kerlint.frontends.plan.applications import mark_applications
from kerlint.frontends.plan.assembler import Assembler
from kerlint.frontends.plan.parts import Body, Invocation, Part, Port, chain, keys_of, ports_in
from kerlint.frontends.plan.training import read_compile
from kerlint.model.component import Component
from kerlint.model.data import Array, Feed
from kerlint.model.events.training import OptimizerReused
from kerlint.model.facts import Draft, Facts
from kerlint.model.graph import Graph
from kerlint.model.nodes import Layer, Tensor
from kerlint.model.shape import as_shape
from kerlint.model.span import NOWHERE, Span
from kerlint.model.unknown import Unknown


def read_model(model: object, fit: Fit | None = None) -> Facts:
    """Of one model, which is the first graph. The model and its data are left as they were."""
    return reading_of(model, fit).facts


def reading_of(model: object, fit: Fit | None) -> Reading:
    dialect = dialect_of(model)
    with dialect.checked(), untouched(dialect, [model]):
        reading = Reading(dialect)
        ends = loose_ends(dialect, model, None)
        if not reading.add_model(model, fit).followed:
            # A GAN, say, has no `call` that leads to the models in it.
            for inner in filter(dialect.is_model, dialect.sublayers(model)):
                if dialect.ends(inner) and not reading.has_called(inner):
                    reading.add_model(inner)
        reading.add_calls(ends)
        return reading.finish()


class Reading:
    """Tracing changes layers, so use this inside `untouched`."""

    facts: Facts  # once it is finished

    def __init__(self, dialect: Dialect, span_of: Callable[[object], Span] = lambda _: NOWHERE):
        self._dialect = dialect
        self._inspector = Inspector(dialect, span_of)
        self._assembler = Assembler(Draft("built"))
        self._later: list[Callable[[], None]] = []
        self._layers: dict[int, Layer | None] = {}  # by the id of the live layer

    def add_model(self, model: Any, fit: Fit | None = None, compiled_at: Span = NOWHERE) -> Graph:
        data, held_out = fit.data if fit else (None, None)
        own_step = self._dialect.has_own_step(model, inside_fit=bool(fit and fit.complete))
        # Its own `train_step` may give `call` anything.
        graph = self._graph(model, data.feed if data and not own_step else Feed())
        facts = self._assembler.facts

        def add_training() -> None:
            compile = None
            if settings := self._dialect.compile_settings(model):
                major = self._dialect.major
                compile = read_compile(graph, serialized(settings), compiled_at, major)
                compile.own_step = own_step
                compile.backend = self._dialect.backend
                compile.replicas = self._dialect.replicas(model)
                facts.compiles.append(compile)
                if fit:  # a model that only predicts may have any optimizer
                    new = unknown_to_optimizer(self._dialect, model, self.layer_of)
                    optimizer = compile.optimizer
                    if new and not own_step and isinstance(optimizer, Component):
                        facts.events.append(OptimizerReused(optimizer, new, fit.span, fit.span))
            if fit and data:
                facts.runs.append(fit.run(graph, compile, data, held_out))

        self._later.append(add_training)
        return graph

    def has_called(self, layer: Any) -> bool:
        return self._assembler.layer(self._inspector.part(layer)).built_for is not None

    def add_calls(self, tensors: Sequence[Any]) -> list[Tensor]:
        """The calls that lead to symbolic tensors which are in no model."""
        return self._assembler.tensors(self._inspector.ports(list(tensors)))

    def add_refusal(
        self, layer: Any, positional: Any, keywords: Mapping[str, Any], at: Span
    ) -> None:
        """A call at which Keras raised."""
        port = self._inspector.refused(layer, positional, keywords)
        assert port.producer
        port.producer.span = at
        self._assembler.tensors([port])[0].escaped = True

    def layer_of(self, live: Any) -> Layer | None:
        return self._layers.get(id(live))

    def finish(self) -> Reading:
        settle_weights(self._inspector, self._assembler)
        mark_applications(self._assembler.facts)
        made = self._assembler.layers
        self._layers = {id(live): made.get(part) for part, live in self._inspector.layers.items()}
        # Which layers are frozen is known only now that all have been found.
        for add in self._later:
            add()
        for part, live in self._inspector.layers.items():
            if part in made:
                self._assembler.facts.events += untracked(self._dialect, live, made[part])
        self.facts = self._assembler.facts.frozen()
        return self

    def _graph(self, model: Any, feed: Feed) -> Graph:
        part = self._inspector.part(model)
        body = part.body
        if body and (body.style == "functional" or not isinstance(body.inputs[0].shape, Unknown)):
            return self._assembler.graph(part, body)
        given = _ports_for(feed, part.span) or self._ports_as_built(model, part.span)
        inputs = list(ports_in(given))
        if body and len(inputs) == 1:
            body = chain(inputs[0], part.members, accepted=False)
        elif body is None:
            body = self._traced(part, given, inputs)
        return self._assembler.graph(part, body, declared_input=False)

    def _ports_as_built(self, model: Any, span: Span) -> object:
        def ports(shapes: Any) -> object:
            if isinstance(shapes, dict):
                return {key: ports(shape) for key, shape in shapes.items()}
            if shapes and isinstance(shapes[0], (list, tuple, dict)):
                return list(map(ports, shapes))
            return Port(as_shape(shapes and (None, *shapes[1:])), "float32", span=span)

        return ports(serialized(self._dialect.built_shapes(model)))

    def _traced(self, part: Part, given: object, inputs: list[Port]) -> Body:
        assert part.trace
        stand_ins = [Tensor(port.shape, port.dtype) for port in inputs]
        body = part.trace([_nested_like(given, stand_ins)], {})
        if isinstance(body, str):
            reason = body
            whole = replace(part, kind="custom", members=[], trace=lambda *_: reason)
            body = Body(inputs, [Invocation(whole, inputs, span=part.span).output()])
        for own, port in zip(body.inputs, inputs, strict=True):
            own.name, own.span = port.name, port.span
        return replace(body, style="subclassed", input_keys=keys_of(given))


def _nested_like(given: object, items: Sequence[object]) -> object:
    if keys := keys_of(given):
        return dict(zip(keys, items, strict=True))
    return items[0] if isinstance(given, Port) else list(items)


def _ports_for(feed: Feed, span: Span) -> object:
    """Inputs for the data, nested as it is; None if it is not known."""

    def port(array: Array) -> Port:
        shape = array.shape if isinstance(array.shape, Unknown) else (None, *array.shape[1:])
        return Port(shape, "float32" if array.dtype == "float64" else array.dtype, span=span)

    if isinstance(feed.x, Unknown) or not feed.x:
        return None
    ports = list(map(port, feed.x))
    if feed.x_keys:
        return dict(zip(feed.x_keys, ports, strict=True))
    return ports if ports[1:] else ports[0]
