"""What a first training step showed, and the events that this comes to."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from kerlint.frontends.built import errors
from kerlint.frontends.built.dialect import Dialect
from kerlint.frontends.built.gradient_paths import cut_off_layers, only_cut
from kerlint.frontends.built.places import Places
from kerlint.frontends.built.updates import Update
from kerlint.model.events.gradients import NoGradient
from kerlint.model.events.trial import StepNotFinite, StepRaised
from kerlint.model.facts import Event, Facts
from kerlint.model.nodes import Layer
from kerlint.model.records import dataclass
from kerlint.model.span import Span

TURNED_OFF = "no-step is set"
UNFILLED = "the weights are too large to be filled"


@dataclass(frozen=True)
class StepResult:
    span: Span  # of the `fit`, or of the update in a loop
    skipped: str | None = None  # why nothing was computed
    error: BaseException | None = None
    validating: bool = False  # when it raised
    loss: float | None = None
    spoils_weights: bool = False  # the update makes them NaN
    empty_update: Update | None = None  # one with no gradient at all
    # Of the live layers whose weights an optimizer was given.
    with_gradient: Sequence[Any] = ()
    without_gradient: Sequence[tuple[Any, list[str]]] = ()  # with the weights' names

    @property
    def is_faulty(self) -> bool:
        return bool(self.error or self.empty_update) or not self._is_finite

    @property
    def _is_finite(self) -> bool:
        return not self.spoils_weights and math.isfinite(self.loss or 0)

    def with_updates(
        self, dialect: Dialect, models: Iterable[Any], updates: list[Update]
    ) -> StepResult:
        pairs = [
            pair for each in updates for pair in zip(each.weights, each.gradients, strict=True)
        ]
        given = {id(weight) for weight, _ in pairs}
        reached = {id(weight) for weight, gradient in pairs if gradient is not None}
        with_gradient, without_gradient = [], []
        for layer in {id(each): each for m in models for each in dialect.family(m)}.values():
            # An optimizer may be given the backend's variable, and not the one around it.
            weights = [(w, {id(w), id(dialect.native(w))}) for w, _ in dialect.own_variables(layer)]
            if any(ids & reached for _, ids in weights):
                with_gradient.append(layer)
            if missed := [w for w, ids in weights if ids & given and not ids & reached]:
                without_gradient.append((layer, list(map(dialect.name_of, missed))))
        empty = (each for each in updates if each.weights and each.is_empty)
        return replace(
            self,
            # Of several optimizers, one may sit a step out, unless Keras refuses that.
            empty_update=next((each for each in empty if each.refused or not reached), None),
            with_gradient=with_gradient,
            without_gradient=without_gradient,
        )

    @property
    def obstacle(self) -> str | None:
        """Why the step says nothing of the script, if it does not."""
        if self.error and errors.is_machine_limit(self.error):
            return f"this machine cannot run it: {errors.reason_of(self.error)}"
        return self.skipped

    def added_to(
        self, facts: Facts, layer_of: Callable[[Any], Layer | None], places: Places
    ) -> Facts:
        if self.obstacle:
            return facts
        events = (*self._gradient_events(facts, layer_of), *self._failures(places))
        return replace(facts, events=(*facts.events, *events))

    def _gradient_events(
        self, facts: Facts, layer_of: Callable[[Any], Layer | None]
    ) -> Iterator[Event]:
        missed: Mapping[Layer, list[str]] = {
            layer: names for live, names in self.without_gradient if (layer := layer_of(live))
        }
        compile = facts.runs[0].compile if facts.runs else None
        if self.empty_update or (self.error and errors.is_missing_gradient(self.error)):
            raises = not self.empty_update or self.empty_update.refused
            yield NoGradient(self.span, only_cut(facts, missed), compile, raises=raises)
            return
        reached = set(filter(None, map(layer_of, self.with_gradient)))
        for cut, layers in cut_off_layers(facts, missed, reached).items():
            weights = {layer: tuple(missed[layer]) for layer in layers}
            yield NoGradient(self.span, cut, compile, weights)

    def _failures(self, places: Places) -> Iterator[Event]:
        if self.error:
            span = places.raised_at(self.error) or places.quoted_in(self.error) or self.span
            if _line_of(span) in map(_line_of, (self.span, *self.span.callers)):
                span = self.span
            yield StepRaised(span, self.span, errors.reason_of(self.error), self.validating)
        elif not self._is_finite:
            yield StepNotFinite(self.span, self.loss)


def _line_of(span: Span) -> tuple[object, ...]:
    return span.path, span.cell, span.line


def has_unfilled_weights(dialect: Dialect, models: Iterable[Any]) -> bool:
    variables = (each for m in models for each in dialect.variables(m, dialect.optimizers(m)))
    return any(map(dialect.is_unfilled, variables))
