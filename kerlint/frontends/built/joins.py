"""Seeing a generator join its items along the first axis, which makes a batch their sum."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy

from kerlint.frontends.built.patching import around, patched
from kerlint.model.data import Array, Feed, Join
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN, Unknown


class Joins:
    def __init__(self, here: Callable[[], Span]) -> None:
        self._here = here
        self._made: dict[tuple[int, ...], Join] = {}  # by the shape of the result
        self._parts: dict[int, int] = {}  # of the arrays that joins gave, by id

    def watch(self, elements: Iterable[Any]) -> Iterator[Any]:
        """The same elements. The joins are recorded that go into the first."""
        self._made.clear()
        iterator = iter(elements)
        with ExitStack() as stack:
            for name in ("concatenate", "vstack", "append"):
                stack.enter_context(patched(numpy, name, around(getattr(numpy, name), self._join)))
            first = [element for _, element in zip(range(1), iterator, strict=False)]
        yield from first
        yield from iterator

    def marked(self, feed: Feed, source: Any) -> Feed:
        """Only a join of as many items as the source's batch size shows that it miscounts."""
        frame = getattr(source, "gi_frame", None)
        names = frame.f_locals if frame else getattr(source, "__dict__", {})
        counts = {value for value in names.values() if isinstance(value, int)}
        meant = {v for name, v in names.items() if "batch" in name and isinstance(v, int)}

        def mark(array: Array) -> Array:
            joins = [join for shape, join in self._made.items() if shape[0] == array.rows]
            if not joins or array.rows in counts or joins[0].parts not in (meant or counts):
                return array
            return replace(array, join=replace(joins[0], meant=joins[0].parts))

        return feed if isinstance(feed.x, Unknown) else replace(feed, x=tuple(map(mark, feed.x)))

    def _join(self, join: Any, *positional: Any, **keywords: Any) -> Any:
        result = join(*positional, **keywords)
        items = positional[:2] if join.__name__ == "append" else next(iter(positional), ())
        if isinstance(result, numpy.ndarray) and isinstance(items, list | tuple):
            stacked = [item for item in items if numpy.ndim(item) == result.ndim and len(item)]
            if sum(map(len, stacked)) == len(result):
                parts = sum(self._parts.pop(id(item), 1) for item in stacked)
                self._parts[id(result)] = parts
                each = len(result) // parts if parts and not len(result) % parts else UNKNOWN
                self._made[result.shape] = Join(parts, each, self._here())
        return result
