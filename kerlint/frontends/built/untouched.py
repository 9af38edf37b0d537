"""Putting back whatever looking at a model or its data has changed."""

from __future__ import annotations

import logging
import random
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy

from kerlint.frontends.built.dialect import Dialect
from kerlint.frontends.built.patching import patched

# Deep enough for a layer's attributes, its tracker's, and the sets in a dict of that.
_DEPTH = 4
# Objects of Keras's and TensorFlow's that keep a part of a layer's state.
_HELPERS = ("Tracker", "ListWrapper", "ObjectIdentitySet", "RandomGenerator")


@contextmanager
def untouched(
    dialect: Dialect, models: Iterable[Any], others: Iterable[Any] = ()
) -> Iterator[None]:
    """Layers, `others`, the counters of names and the random generators end up as they began."""
    snapshot = _Snapshot()
    layers = [layer for model in models for layer in dialect.family(model)]
    for root in (*map(vars, (*layers, *others)), *dialect.global_state()):
        snapshot.keep(root, _DEPTH)
    silenced = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(), _same_random_numbers():
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(silenced)
        snapshot.restore()


@contextmanager
def _same_random_numbers() -> Iterator[None]:
    """The libraries' own generators, and those in the variables of the script or notebook."""
    with ExitStack() as undo:
        undo.callback(numpy.random.set_state, numpy.random.get_state())
        for value in (random._inst, *vars(sys.modules["__main__"]).values()):
            if type(value) is random.Random:
                undo.callback(value.setstate, value.getstate())
            elif type(value) is numpy.random.RandomState:
                undo.callback(value.set_state, value.get_state(legacy=False))
            elif type(value) is numpy.random.Generator:
                undo.callback(setattr, value.bit_generator, "state", value.bit_generator.state)
        if torch := sys.modules.get("torch"):
            undo.callback(torch.set_rng_state, torch.get_rng_state())
        eager = sys.modules.get("tensorflow.python.eager.context")
        if eager and eager.global_seed() is not None:
            # TensorFlow keeps a stream for each seed that it has drawn, so these must be others.
            undo.enter_context(patched(eager.context(), "_rng", random.Random()))
        yield


class _Snapshot:
    """The contents of containers. They are refilled in place, past any subclass's tracking."""

    def __init__(self) -> None:
        self._contents: dict[int, tuple[Any, Any]] = {}

    def keep(self, value: Any, depth: int) -> None:
        if not depth or id(value) in self._contents:
            return
        kind = type(value)
        if issubclass(kind, random.Random) and not issubclass(kind, random.SystemRandom):
            self._contents[id(value)] = value, value.getstate()
        elif issubclass(kind, dict | list | set):
            content = _content(value)
            self._contents[id(value)] = value, content
            for item in content.values() if isinstance(content, dict) else content:
                self.keep(item, depth - 1)
        elif kind.__name__ == "_DictWrapper":  # TensorFlow's proxy around a tracked dict
            self.keep(value.__wrapped__, depth)
        if kind.__name__ in _HELPERS or "keras.src.initializers" in kind.__module__:
            self.keep(vars(value), depth)

    def restore(self) -> None:
        for value, content in self._contents.values():
            if isinstance(value, random.Random):
                value.setstate(content)
            elif isinstance(value, list):
                list.__setitem__(value, slice(None), content)
            elif isinstance(value, set):
                set.clear(value)
                set.update(value, content)
            else:
                _refill(value, content)


def _content(value: Any) -> Any:
    if isinstance(value, dict):
        return dict(dict.items(value))
    return list.copy(value) if isinstance(value, list) else set.copy(value)


def _refill(value: dict[Any, Any], content: dict[Any, Any]) -> None:
    # An OrderedDict keeps its keys twice, so only its own methods may change it.
    methods: Any = type(value) if type(value).__module__ == "collections" else dict
    for key in dict.keys(value) - content.keys():
        methods.__delitem__(value, key)
    for key, item in content.items():
        methods.__setitem__(value, key, item)
