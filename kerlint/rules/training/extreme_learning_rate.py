"""KL510: a constant learning rate at which the network does not train."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from kerlint.memory.weights import Weights
from kerlint.model.component import Component
from kerlint.model.events.structure import CallbackMade
from kerlint.model.shape import element_count
from kerlint.model.span import Span
from kerlint.model.training import Compile
from kerlint.model.unknown import Unknown, or_none
from kerlint.rules.context import Context, Hit
from kerlint.rules.release import keras_of
from kerlint.rules.training.arguments import argument_span


class _Rates(NamedTuple):
    usual: float
    too_high: float  # for a deep stack without normalization
    too_high_for_any: float


_ADAPTIVE = dict.fromkeys(("adam", "adamw", "nadam", "rmsprop"), _Rates(0.001, 0.1, 0.5)) | {
    "adamax": _Rates(0.001, 0.5, 5),
    "lion": _Rates(0.0001, 0.1, 0.5),
}
# Their steps grow with the gradient, so clipping or a bounded activation tames them.
_PLAIN = {"sgd": _Rates(0.01, 1, 10), "adagrad": _Rates(0.01, 1, 10)}
_CLIPPING = ("clipnorm", "clipvalue", "global_clipnorm")
_LEAVE_THE_RATE = {"EarlyStopping", "ModelCheckpoint", "TensorBoard", "CSVLogger", "TerminateOnNaN"}
_SCHEDULERS = {"LearningRateScheduler", "ReduceLROnPlateau"}
_FIRST_TO_IGNORE_LR = (2, 11)


def check(context: Context) -> Iterator[Hit]:
    by_place: dict[Span, list[tuple[Compile, Component, float]]] = defaultdict(list)
    for compile in context.facts.compiles:
        optimizer = compile.optimizer
        if isinstance(optimizer, Component) and (rate := _rate(context, compile, optimizer)):
            by_place[optimizer.span].append((compile, optimizer, rate))
    for uses in by_place.values():
        if len({rate for *_, rate in uses}) > 1:  # a search, which is meant to go too far
            continue
        for compile, optimizer, rate in uses:
            rates = (_ADAPTIVE | _PLAIN).get(optimizer.kind)
            effect = rates and _effect(context.thresholds, compile, optimizer, rate, rates)
            if rates and effect and _stays_constant(context, compile, rate < rates.usual):
                yield Hit(
                    argument_span(context, optimizer, "learning_rate", "lr", 0),
                    f"{optimizer.name} is given a learning rate of {rate:g}: {effect}; "
                    f"start from {rates.usual:g}",
                    [(compile.span, "the model is compiled here")],
                )


def _rate(context: Context, compile: Compile, optimizer: Component) -> float | None:
    rate = optimizer.option("learning_rate")
    if rate is None and not keras_of(context, compile.graph).since(*_FIRST_TO_IGNORE_LR):
        rate = optimizer.option("lr")
    return rate if isinstance(rate, (int, float)) and rate > 0 else None


def _effect(
    limits: Mapping[str, float], compile: Compile, optimizer: Component, rate: float, rates: _Rates
) -> str | None:
    graph = compile.graph
    if graph is None or (rate < rates.too_high and rate > limits["lowest"]):
        return None
    if rate <= limits["lowest"]:
        still = "the weights hardly move, and next to nothing is learnt"
        return still if optimizer.kind in _ADAPTIVE else None
    trained = Weights(graph, compile.frozen).trained
    count = sum(or_none(element_count(weight.shape)) or 0 for weight in trained)
    calls = [
        call
        for call in graph.calls
        if call.role in ("affine", "recurrent", "attention")
        and any(trained.intersection(layer.weights) for layer in call.layer.family())
    ]
    if len(calls) < 2 or count < limits["tiny"] or isinstance(compile.frozen, Unknown):
        return None
    hidden = [call for call in graph.calls if calls[0].serial <= call.serial < calls[-1].serial]
    bends = {call.activation for call in hidden if isinstance(call.activation, str)} - {"linear"}
    plain = optimizer.kind in _PLAIN
    if not bends or (plain and ("relu" not in bends or _clips(optimizer))):
        return None
    deep = len(calls) > 2 or (count >= limits["large"] and not plain)
    normalized = any(call.role in ("normalization", "opaque") for call in hidden)
    if rate < rates.too_high_for_any and (normalized or not deep):
        return None
    return (
        f"at {rate / rates.usual:,.0f} times the usual rate, a network of {len(calls)} layers "
        "overshoots, and its loss stalls or diverges"
    )


def _clips(optimizer: Component) -> bool:
    return any(optimizer.option(name) is not None for name in _CLIPPING)


def _stays_constant(context: Context, compile: Compile, low: bool) -> bool:
    facts = context.facts
    runs = [run for run in facts.runs if run.compile is compile]
    if low and not any(run.method == "fit" for run in runs):  # a warm-up may start from it
        return False
    if any(made.callback.name in _SCHEDULERS for made in facts.events_of(CallbackMade)):
        return False
    for run in runs:
        callbacks = (run.callbacks,) if isinstance(run.callbacks, Unknown) else run.callbacks
        if not all(isinstance(c, Component) and c.name in _LEAVE_THE_RATE for c in callbacks):
            return False
    return True
