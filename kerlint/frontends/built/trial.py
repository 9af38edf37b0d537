"""One real step of `fit`, after which the model is put back as it was."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import numpy

from kerlint.frontends.built import replay
from kerlint.frontends.built.dialect import Dialect, dialect_of
from kerlint.frontends.built.errors import underlying
from kerlint.frontends.built.fitting import Fit
from kerlint.frontends.built.places import Places
from kerlint.frontends.built.steps import TURNED_OFF, UNFILLED, StepResult, has_unfilled_weights
from kerlint.frontends.built.untouched import untouched
from kerlint.frontends.built.updates import Update, Updates
from kerlint.memory import Workload
from kerlint.model.facts import Facts
from kerlint.model.unknown import or_none
from kerlint.model.wording import format_bytes, plural

_FEW_ROWS = (32, 8, 2)  # the first of these that fits is tried
_MARGIN = 2  # over the estimate, which a compiler can exceed
_START_HOOKS = ("on_train_begin", "on_epoch_begin", "on_train_batch_begin")


def try_step(model: Any, fit: Fit, facts: Facts, places: Places, memory: int | None) -> StepResult:
    """`facts` are those of this `fit`. The step may take `memory` bytes; None turns it off."""
    if memory is None:
        return StepResult(fit.span, skipped=TURNED_OFF)
    dialect, given = dialect_of(model), fit.arguments.get
    batch_size = or_none(fit.data[0].feed.batch_size)
    sizes = [min(rows, batch_size or rows) for rows in _FEW_ROWS]
    rows = next((rows for rows in sizes if _bytes_for(facts, rows) <= memory), None)
    if rows is None:
        return StepResult(fit.span, skipped=_too_large(facts, sizes[-1], memory))
    if has_unfilled_weights(dialect, [model]):
        return StepResult(fit.span, skipped=UNFILLED)
    if given("epochs", 1) == given("initial_epoch", 0):
        return StepResult(fit.span, skipped="this fit runs no epoch")
    if not fit.joins and any(data and not data.is_at_hand for data in fit.data):
        return StepResult(fit.span, skipped="its data cannot be read without being used up")

    result = _attempt(dialect, model, fit, rows, [])
    callbacks = [each for each in fit.callbacks if _is_users(dialect, each, places)]
    is_cut = any(data and (or_none(data.feed.batch_size) or 0) > rows for data in fit.data)
    if not result.is_faulty or not (is_cut or callbacks):
        return result
    # The code may count on a whole batch, or on something that a callback sets.
    if batch_size and _bytes_for(facts, batch_size) > memory:
        reason = f"it fails on {plural(rows, 'row')}, and {_too_large(facts, batch_size, memory)}"
        return StepResult(fit.span, skipped=reason)
    return _attempt(dialect, model, fit, math.inf, callbacks)


def _bytes_for(facts: Facts, rows: int) -> int:
    (run,) = facts.runs
    whole = Workload.of(run, "cpu")
    if whole is None:
        return 0
    # A GAN, say, has no graph but those of the models in it.
    family = set() if whole.graph.followed else set(whole.graph.layer.family())
    inner = [Workload(graph, device="cpu") for graph in facts.graphs if graph.layer in family]
    return _MARGIN * max(workload.estimate(rows).peak for workload in (whole, *inner))


def _too_large(facts: Facts, rows: int, memory: int) -> str:
    needed = format_bytes(_bytes_for(facts, rows))
    return f"{plural(rows, 'row')} may need {needed}, with {format_bytes(memory)} to be had"


def _is_users(dialect: Dialect, callback: Any, places: Places) -> bool:
    codes = (getattr(getattr(callback, hook, None), "__code__", None) for hook in _START_HOOKS)
    return isinstance(callback, dialect.keras.callbacks.LambdaCallback) or any(
        code and places.is_own(code.co_filename) for code in codes
    )


def _attempt(
    dialect: Dialect, model: Any, fit: Fit, limit: float, callbacks: list[Any]
) -> StepResult:
    arguments = replay.one_step(dialect.keras, fit, limit)
    updates: list[Update] = []
    monitor = _monitor(dialect.keras, callbacks)
    if fit.method == "fit":
        arguments["callbacks"] = [monitor]

    def note(update: Update, apply: Callable[[], Any]) -> Any:
        updates.append(update)
        return apply()

    result = StepResult(fit.span)
    with _rolled_back(dialect, model), Updates(note).watching(dialect):
        if dialect.backend == "torch":
            model.jit_compile = False  # compiling takes minutes, and gives the same result
        was_finite = _is_finite(dialect, model)
        try:
            returned = getattr(dialect.keras.Model, fit.method)(model, **arguments)
        except Exception as error:
            result = replace(result, error=underlying(error), validating=monitor.validating)
        else:
            logs = monitor.logs if fit.method == "fit" else returned
            if not logs and not updates:
                return replace(result, skipped="its data gives no batch")
            result = replace(result, loss=_loss_in(logs))
            result = replace(result, spoils_weights=was_finite and not _is_finite(dialect, model))
        return result.with_updates(dialect, [model], updates)


def _monitor(keras: Any, callbacks: list[Any]) -> Any:
    """Notes how far `fit` gets, and runs what the callbacks do before the first step."""

    def start(monitor: Any, hook: str, *positional: Any) -> None:
        for callback in callbacks:
            with suppress(Exception):  # it may not expect a fit of one step
                callback.set_params(monitor.params)
                callback.set_model(monitor.model)
                getattr(callback, hook)(*positional)

    class Monitor(keras.callbacks.Callback):  # type: ignore[misc]
        logs, validating = None, False

        def on_train_begin(self, logs: Any = None) -> None:
            start(self, "on_train_begin", {})

        def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
            start(self, "on_epoch_begin", epoch, {})

        def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
            start(self, "on_train_batch_begin", batch, {})

        def on_test_begin(self, logs: Any = None) -> None:
            self.validating = True

        def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
            self.logs = logs

    return Monitor()


@contextmanager
def _rolled_back(dialect: Dialect, model: Any) -> Iterator[None]:
    """Variables get their values back, and those that the step makes are forgotten."""
    optimizers = dialect.optimizers(model)
    variables = dialect.variables(model, optimizers)
    values = [numpy.array(variable.numpy()) for variable in variables]
    try:
        with untouched(dialect, [model], optimizers):
            yield
    finally:
        for variable, value in zip(variables, values, strict=True):
            variable.assign(value)


def _is_finite(dialect: Dialect, model: Any) -> bool:
    owned = (each for layer in dialect.family(model) for each in dialect.own_variables(layer))
    return all(numpy.isfinite(weight.numpy()).all() for weight, trainable in owned if trainable)


def _loss_in(logs: Any) -> float | None:
    try:
        return float(numpy.mean(logs["loss"]))
    except (KeyError, TypeError, ValueError, RuntimeError):  # its own step logs what it likes
        return None
