"""Seeing a generator join its items along the first axis, which makes a batch their sum."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy

from kerlint.frontends.built.patching import around, patched
from kerlint.model.data import Feed, Join
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN, Unknown


class Joins:
    def __init__(self, here: Callable[[], Span]) -> None:
        self._here = here
        self._made: dict[tuple[int, ...], Join] = {}  # by the shape of the result
        self._parts: dict[
            tuple[int, int], int
        ] = {}  # of the arrays that joins gave, by id and rows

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
        """With the join, if any, that gave its first input its rows."""
        if isinstance(feed.x, Unknown) or not feed.x:
            return feed
        first, *others = feed.x
        join = next((join for shape, join in self._made.items() if shape[0] == first.rows), None)
        if join is None or first.rows in _integers_in(source):  # then the author has counted rows
            return feed
        return replace(feed, x=(replace(first, join=join), *others))

    def _join(self, join: Any, *positional: Any, **keywords: Any) -> Any:
        result = join(*positional, **keywords)
        items = positional[:2] if join.__name__ == "append" else next(iter(positional), ())
        if isinstance(result, numpy.ndarray) and isinstance(items, (list, tuple)):
            stacked = [item for item in items if numpy.ndim(item) == result.ndim and len(item)]
            if sum(map(len, stacked)) == len(result):
                parts = sum(self._parts.pop((id(item), len(item)), 1) for item in stacked)
                self._parts[id(result), len(result)] = parts
                each = len(result) // parts if parts and not len(result) % parts else UNKNOWN
                self._made[result.shape] = Join(parts, each, self._here())
        return result


def _integers_in(source: Any) -> list[int]:
    """Those that a generator or a Sequence holds, itself or in one of its objects."""
    frame = getattr(source, "gi_frame", None)
    own = dict(frame.f_locals if frame else getattr(source, "__dict__", {}))
    if frame:
        own |= {
            name: frame.f_globals.get(name) for name in frame.f_code.co_names if name not in own
        }
    held = (
        value if type(value) is dict else getattr(value, "__dict__", {}) for value in own.values()
    )
    return [value for names in (own, *held) for value in names.values() if type(value) is int]
