"""Putting back whatever looking at a model or its data has changed."""

from __future__ import annotations

import logging
import random
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy

from kerlint.frontends.built.dialect import Dialect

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
    snapshot.keep(random._inst, 1)
    numpy_state, silenced = numpy.random.get_state(), logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(silenced)
        numpy.random.set_state(numpy_state)
        snapshot.restore()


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
