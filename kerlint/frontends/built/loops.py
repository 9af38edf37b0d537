"""Stopping a training loop of the user's own at its first update, which is not carried out."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from typing import Any, NoReturn

from kerlint.frontends.built.patching import wrap
from kerlint.frontends.built.places import Places
from kerlint.frontends.built.steps import StepResult
from kerlint.frontends.built.updates import Update, Updates
from kerlint.model.span import Span

# `optimizer.step()` before any `backward` changes nothing, and loops do it once to warm up.
_IDLE_STEPS = 2
_STOP = "kerlint stops at the first update. NaN gradients: "


class FirstUpdate:
    def __init__(
        self,
        places: Places,
        stop: Callable[[StepResult, list[Update]], NoReturn],
        is_paused: Callable[[], bool],
    ) -> None:
        self.updates = Updates(self._updated)
        self._places, self._stop, self._is_paused = places, stop, is_paused
        self._idle_steps: Counter[int] = Counter()
        self._in_function = False
        self._traced: list[tuple[Span, Update]] = []

    def watch_functions(self, tf: Any) -> None:
        """Let a step in a `tf.function` be traced to its end, and run up to its first update."""
        wrap(tf.__internal__.function.Function, "__call__", self._call_function)

    def _updated(self, update: Update, apply: Callable[[], Any]) -> Any:
        if self._is_paused():
            return apply()
        if update.weights and update.is_empty and hasattr(update.optimizer, "param_groups"):
            self._idle_steps[id(update.optimizer)] += 1
            if self._idle_steps[id(update.optimizer)] <= _IDLE_STEPS:
                return apply()
        span = self._span_in_graph() if self._in_function else self._places.here()
        # Under loss scaling, the first gradients are meant to overflow.
        scaled = "LossScale" in type(update.optimizer).__name__
        gradients = [each for each in update.gradients if each is not None and not scaled]
        if self._in_function and not update.is_empty:
            self._traced.append((span, update))
            _end_graph_here(gradients)
            return getattr(update.optimizer, "iterations", None)
        return self._stop(StepResult(span, spoils_weights=_has_nan(gradients)), [update])

    def _span_in_graph(self) -> Span:
        """What runs is AutoGraph's copy of the code. An op knows the lines of the original."""
        import tensorflow as tf

        stack = getattr(tf.no_op(), "traceback", ())
        frames = [(frame.filename, frame.lineno) for frame in stack]
        return self._places.innermost(frames) or self._places.here()

    def _call_function(self, call: Any, /, *positional: Any, **keywords: Any) -> Any:
        if self._in_function or self._is_paused():
            return call(*positional, **keywords)
        self._in_function = True
        try:
            returned = call(*positional, **keywords)
        except Exception as error:
            self._stop_if_traced(error)
            raise
        finally:
            self._in_function = False
        self._stop_if_traced(None)  # XLA leaves assertions out
        return returned

    def _stop_if_traced(self, error: Exception | None) -> None:
        if not self._traced:
            return
        span, updates = self._traced[0][0], [update for _, update in self._traced]
        if error is not None and _STOP not in str(error):
            self._stop(StepResult(span, error=error), updates)
        self._stop(StepResult(span, spoils_weights=f"{_STOP}] [1]" in str(error)), updates)


def _end_graph_here(gradients: list[Any]) -> None:
    import tensorflow as tf

    found = [tf.math.is_nan(_total(gradient)) for gradient in gradients]
    tf.debugging.Assert(False, [_STOP, tf.cast(tf.reduce_any([False, *found]), tf.int32)])


def _has_nan(gradients: list[Any]) -> bool:
    try:
        return any(math.isnan(_total(gradient)) for gradient in gradients)
    except TypeError:  # they are being traced, and have no values
        return False


def _total(gradient: Any) -> Any:
    """NaN only if an element is."""
    if hasattr(gradient, "sum"):
        return abs(gradient).sum()
    import tensorflow as tf

    return tf.reduce_sum(abs(getattr(gradient, "values", gradient)))
