"""One call of `fit`: its data, options and callbacks."""

from __future__ import annotations

import math
import sys
from collections.abc import Mapping
from dataclasses import field, replace
from types import FrameType
from typing import Any

from kerlint.frontends.built import splits
from kerlint.frontends.built.feeds import Data, Reader
from kerlint.frontends.built.joins import Joins
from kerlint.frontends.built.objects import serialized
from kerlint.frontends.plan.configs import decode
from kerlint.frontends.plan.parts import leaves, map_leaves
from kerlint.model.component import Component
from kerlint.model.data import Feed
from kerlint.model.graph import Graph
from kerlint.model.lazy import lazy
from kerlint.model.records import dataclass
from kerlint.model.shape import Shape
from kerlint.model.span import NOWHERE, Span
from kerlint.model.training import Compile, Method, Run
from kerlint.model.unknown import UNKNOWN, Maybe

_OPTIONS = (
    *("batch_size", "epochs", "initial_epoch", "steps_per_epoch", "shuffle", "class_weight"),
    *("validation_split", "validation_steps", "validation_batch_size", "validation_freq"),
)


@dataclass
class Fit:
    arguments: Mapping[str, Any]  # by the names of `fit`'s parameters
    complete: bool = True  # False if `fit` is yet to be called, with who knows what else
    method: Method = "fit"
    span: Span = NOWHERE
    joins: Joins | None = None  # see `Reader`
    made_at: Mapping[int, Span] = field(default_factory=dict)  # of callbacks, by id

    @lazy
    def data(self) -> tuple[Data, Data | None]:
        """The data to train on, and to validate on."""
        given, reader = self.arguments.get, Reader(self.span, self.complete, self.joins)
        training, validation = (given("x"), given("y")), given("validation_data")
        if validation is None and given("validation_split"):
            training, validation = _split(training, given("validation_split"))
        batch_size = given("batch_size")
        data = reader.read(*training, batch_size, given("steps_per_epoch"))
        if self.method == "train_on_batch" and isinstance(data.feed.x, tuple) and data.feed.x:
            data.feed = replace(data.feed, batch_size=data.feed.x[0].rows or UNKNOWN, batches=1)
        if validation is None:
            return data, None
        x, y, *_ = (
            (*validation, None) if isinstance(validation, (tuple, list)) else (validation, None)
        )
        size = given("validation_batch_size") or batch_size
        return data, reader.read(x, y, size, given("validation_steps"))

    @property
    def callbacks(self) -> list[Any]:
        given = self.arguments.get("callbacks") or ()
        # A callback that is not Keras's may log anything, but kerlint's own logs nothing.
        every = leaves(getattr(given, "callbacks", given))
        return [each for each in every if type(each).__name__ != "LintCallback"]

    def run(self, graph: Graph, compile: Compile | None, data: Data, held_out: Data | None) -> Run:
        outputs = [tensor.shape for tensor in graph.outputs]
        given = {key: self.arguments.get(key) for key in _OPTIONS}
        return Run(
            self.method,
            graph,
            compile,
            *self._feeds(outputs, data, held_out),
            {key: decode(serialized(value)) for key, value in given.items() if value is not None},
            self.complete,
            tuple(map(self._callback, self.callbacks)) if self.complete else UNKNOWN,
            compile.frozen if compile else UNKNOWN,
            self.span,
        )

    def _feeds(
        self, outputs: list[Maybe[Shape]], data: Data, held_out: Data | None
    ) -> tuple[Feed, Feed | None]:
        if held_out is None:
            return data.judged(outputs), None
        feeds, both = (data.judged(outputs), held_out.judged(outputs)), (data, held_out)
        feeds = splits.with_order(feeds, both, self.arguments.get("validation_split"))
        return splits.with_scaling(feeds, both)

    def _callback(self, callback: object) -> Any:
        component = decode(serialized(callback), self.made_at.get(id(callback), self.span))
        return component if isinstance(component, Component) else UNKNOWN


def _split(data: Any, share: Any) -> tuple[Any, Any]:
    """As `validation_split`, which takes the last rows."""

    def rows(array: Any, held_out: bool) -> Any:
        if array is None:
            return None
        cut = math.floor(len(array) * (1.0 - share))
        return getattr(array, "iloc", array)[slice(cut, None) if held_out else slice(cut)]

    try:
        return map_leaves(lambda a: rows(a, False), data), map_leaves(lambda a: rows(a, True), data)
    except (TypeError, ValueError):  # not arrays, so Keras refuses too
        return data, None


def running_fit(model: object) -> Fit | None:
    """The call of `fit` that a callback is in. Keras tells a callback nothing of the data."""
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        if frame.f_code.co_name == "fit" and frame.f_locals.get("self") is model:
            return Fit(dict(frame.f_locals))
        frame = frame.f_back
    return None
