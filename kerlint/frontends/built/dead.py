"""Calls that hang off a functional model and reach none of its outputs.

The rest of a model that was cut short looks the same, and Keras keeps no sign of a model that is
gone. So a branch is left out whenever it may have been part of one.
"""

from __future__ import annotations

import gc
from collections.abc import Iterable
from typing import Any

import numpy

from kerlint.frontends.built.dialect import Dialect
from kerlint.frontends.plan.parts import leaves


def loose_ends(dialect: Dialect, model: Any, known_models: Iterable[Any] | None) -> list[Any]:
    """The last tensors of the dead branches. `known_models`: all there ever were, if known."""
    ends = None if dialect.is_sequential(model) else dialect.ends(model)
    if ends is None:
        return []
    inside = _upstream(dialect, list(leaves(ends[1])))
    if not _branches(dialect, inside, [model]):
        return []
    if known_models is not None:
        return _branches(dialect, inside, known_models)
    outputs = {id(tensor) for tensor in leaves(ends[1])}
    others = [each for each in gc.get_objects() if issubclass(type(each), dialect.keras.Model)]
    before_outputs = {key: tensor for key, tensor in inside.items() if key not in outputs}
    return [
        tensor
        for tensor in _branches(dialect, before_outputs, others)
        if not _may_be_cut_off(dialect, tensor, inside)
    ]


def _inputs(dialect: Dialect, node: Any) -> list[Any]:
    _, positional, keywords, _ = dialect.application(node)
    return [leaf for leaf in leaves([positional, keywords]) if dialect.is_symbolic(leaf)]


def _upstream(dialect: Dialect, tensors: list[Any], stop: Iterable[int] = ()) -> dict[int, Any]:
    found: dict[int, Any] = {}
    while tensors:
        tensor = tensors.pop()
        if id(tensor) not in found and id(tensor) not in stop:
            found[id(tensor)] = tensor
            if made := dialect.producer(tensor):
                tensors += _inputs(dialect, made[0])
    return found


def _branches(dialect: Dialect, starts: dict[int, Any], models: Iterable[Any]) -> list[Any]:
    """Where the calls end that follow these tensors, through layers that are in no model."""
    owned = {id(layer) for model in models for layer in _family(dialect, model)}
    seen, pending, ends = dict(starts), list(starts.values()), {}
    while pending:
        tensor = pending.pop()
        for node in dialect.nodes_after(tensor):
            operation, _, _, outputs = dialect.application(node)
            if id(operation) in owned or not any(t is tensor for t in _inputs(dialect, node)):
                continue
            fresh = [each for each in outputs if id(each) not in seen]
            seen.update({id(each): each for each in fresh})
            pending += fresh
            if fresh and dialect.op(operation) is None:
                ends[id(fresh[0])] = fresh[0]
    inner = _upstream(dialect, [t for end in ends.values() for t in _before(dialect, end)], starts)
    return [tensor for key, tensor in ends.items() if key not in inner]


def _family(dialect: Dialect, model: Any) -> list[Any]:
    try:
        return dialect.family(model)
    except AttributeError:  # its constructor raised
        return []


def _before(dialect: Dialect, tensor: Any) -> list[Any]:
    made = dialect.producer(tensor)
    return _inputs(dialect, made[0]) if made else []


def _may_be_cut_off(dialect: Dialect, end: Any, inside: dict[int, Any]) -> bool:
    branch = _upstream(dialect, [end], inside).values()
    if any(dialect.producer(tensor) is None for tensor in branch):
        return True  # it has an input of its own
    last = dialect.maker(end)
    activation = getattr(getattr(last, "activation", last), "__name__", type(last).__name__)
    if activation.lower() in ("softmax", "sigmoid"):
        return True
    return any(_is_trained(dialect.maker(tensor)) for tensor in branch)


def _is_trained(layer: Any) -> bool:
    bias = getattr(layer, "bias", None)
    starts_at_zero = type(getattr(layer, "bias_initializer", None)).__name__ == "Zeros"
    return starts_at_zero and bias is not None and bool(numpy.any(bias.numpy()))
