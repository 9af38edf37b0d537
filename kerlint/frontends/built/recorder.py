"""Watches a script build its models. The hooks stay for the life of the process."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from kerlint.frontends.built.dead import loose_ends
from kerlint.frontends.built.dialect import Dialect, is_keras_class
from kerlint.frontends.built.fitting import Fit
from kerlint.frontends.built.joins import Joins
from kerlint.frontends.built.patching import wrap
from kerlint.frontends.built.places import Places
from kerlint.frontends.built.reading import Reading
from kerlint.frontends.built.untouched import untouched
from kerlint.frontends.plan.parts import leaves
from kerlint.model.span import NOWHERE, Span
from kerlint.model.training import Method


class Recorder:
    """`stop` is called at the first `fit`. Weights are filled up to `filled_elements` in all."""

    def __init__(
        self,
        dialect: Dialect,
        places: Places,
        stop: Callable[[Recorder, Any, Fit], NoReturn],
        is_paused: Callable[[], bool],
        filled_elements: int,
    ) -> None:
        self.dialect = dialect
        self.models: list[Any] = []
        self._places, self._stop, self._is_paused = places, stop, is_paused
        self._spans: dict[int, Span] = {}
        self._compiled_at: dict[int, Span] = {}
        self._kept: list[object] = []  # so that no id is used twice
        self._refusal: tuple[BaseException, Any, Any, Any, Span] | None = None
        self._fillable = filled_elements

    @property
    def made(self) -> int:
        """How many layers, calls and callbacks it has seen."""
        return len(self._kept)

    @property
    def whole_models(self) -> list[Any]:
        return [model for model in self.models if self._is_whole(model)]

    def install(self) -> None:
        keras = self.dialect.keras
        with self.dialect.checked():
            for cls in (keras.layers.Layer, self.dialect.node_class, keras.callbacks.Callback):
                wrap(cls, "__init__", self._made)
            wrap(keras.layers.Layer, "__call__", self._called)
            wrap(keras.Model, "compile", self._compiled)
            wrap(keras.Model, "fit", self._trainer("fit"))
            wrap(keras.Model, "train_on_batch", self._trainer("train_on_batch"))
            self.dialect.withhold_weights(self._is_spared)

    def read(self, trained: Any, fit: Fit | None, error: BaseException | None) -> Reading:
        """Of every model so far. `error` is what ended the script, if anything did."""
        dialect, whole = self.dialect, self.whole_models
        models = [model for model in whole if model is trained or self._has_graph(model)]
        if trained is not None and all(model is not trained for model in models):
            models.append(trained)
        with dialect.checked(), untouched(dialect, whole):
            reading = Reading(dialect, lambda thing: self._spans.get(id(thing), NOWHERE))
            # Short of `fit`, the model that a branch is meant for may not have been made yet.
            ends = [end for m in models for end in loose_ends(dialect, m, whole)] if fit else []
            for model in models:
                compiled_at = self._compiled_at.get(id(model), NOWHERE)
                reading.add_model(model, fit if model is trained else None, compiled_at)
            held = self._held_by_script()
            for end, tensor in zip(ends, reading.add_calls(ends), strict=True):
                tensor.escaped = id(end) in held
            if self._refusal and self._refusal[0] in _causes(error):
                reading.add_refusal(*self._refusal[1:])
            return reading.finish()

    def _is_whole(self, model: Any) -> bool:
        """A model's constructor may have raised."""
        with suppress(AttributeError):
            self.dialect.ends(model)
            return bool(self.dialect.sublayers(model)) or not is_keras_class(type(model))
        return False

    def _has_graph(self, model: Any) -> bool:
        if self.dialect.is_sequential(model) or self.dialect.ends(model):
            return True
        return self.dialect.built_shapes(model) is not None and id(model) in self._compiled_at

    def _held_by_script(self) -> set[int]:
        """What variables still refer to, and the rest of the script may use."""
        scopes = [frame.f_locals for frame in self._places.frames()]
        values = [value for scope in scopes for value in scope.values()]
        values += [item for value in values for item in _items(value)]
        return set(map(id, values))

    def _made(self, construct: Any, thing: Any, /, *positional: Any, **keywords: Any) -> None:
        construct(thing, *positional, **keywords)
        if id(thing) not in self._spans:
            self._spans[id(thing)] = self._outside_constructor(thing)
            self._kept.append(thing)
            if self.dialect.is_model(thing) and not self.dialect.is_making_inner_model():
                self.models.append(thing)

    def _outside_constructor(self, thing: object) -> Span:
        """Past the `super().__init__()` of the user's own classes."""
        span = self._places.here()
        for frame in self._places.frames():
            own = frame.f_code.co_name == "__init__" and frame.f_locals.get("self") is thing
            if not own or span.caller is None:
                break
            span = span.caller
        return span

    def _called(self, call: Any, layer: Any, /, *positional: Any, **keywords: Any) -> Any:
        try:
            return call(layer, *positional, **keywords)
        except Exception as error:
            if any(map(self.dialect.is_symbolic, leaves(positional))):
                inner = self._refusal and self._refusal[0] in _causes(error)
                if not inner:
                    self._refusal = error, layer, positional, keywords, self._refused_at(layer)
            raise

    def _refused_at(self, layer: Any) -> Span:
        listed = (m for m in self.models if self.dialect.is_sequential(m) and self._is_whole(m))
        in_sequential = any(each is layer for m in listed for each in self.dialect.sublayers(m))
        return self._spans.get(id(layer), NOWHERE) if in_sequential else self._places.here()

    def _compiled(self, compile: Any, model: Any, /, *positional: Any, **keywords: Any) -> Any:
        self._compiled_at[id(model)] = self._places.here()
        return compile(model, *positional, **keywords)

    def _trainer(self, method: Method) -> Callable[..., Any]:
        def train(original: Any, model: Any, /, *positional: Any, **keywords: Any) -> Any:
            if self._is_paused():
                return original(model, *positional, **keywords)
            given = inspect.signature(original).bind(model, *positional, **keywords).arguments
            joins = Joins(self._places.here)
            return self._stop(
                self, model, Fit(given, True, method, self._places.here(), joins, self._spans)
            )

        return train

    def _is_spared(self, elements: int) -> bool:
        if elements > max(2**16, self._fillable) and not self._is_paused():
            return True
        self._fillable -= elements
        return False


def _causes(error: BaseException | None) -> list[BaseException]:
    """Keras raises a new error, with more in its message, for each layer on the way out."""
    chain: list[BaseException] = []
    while error is not None and error not in chain:
        chain.append(error)
        error = error.__context__
    return chain


def _items(value: object) -> list[object]:
    if type(value) in (list, tuple, dict):
        held: Any = value
        return list(held.values() if isinstance(held, dict) else held)[:1000]
    own = type(value).__module__ == "__main__"
    return list(getattr(value, "__dict__", {}).values()) if own else []
