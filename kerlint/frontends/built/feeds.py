"""What a model is given to train on: arrays, a Dataset, a Sequence, a DataLoader or a generator."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy

from kerlint.frontends.built import arrays, batches, columns
from kerlint.frontends.built.folders import class_folders
from kerlint.frontends.built.joins import Joins
from kerlint.model.columns import ClassFolders, Column, Lineage
from kerlint.model.data import Array, Feed
from kerlint.model.records import dataclass
from kerlint.model.shape import Shape
from kerlint.model.span import Span
from kerlint.model.training import array_batch_size
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

# Batches are read until one of these is reached.
_PEEKED_ROWS = 1024
_PEEKED_SECONDS = 2.0


@dataclass
class Data:
    """A feed, with the values that it was read from. Labels are judged once the model is known."""

    feed: Feed
    x: Sequence[Any] = ()  # for each array: some values and whether they are all, or None
    y: Sequence[Any] = ()
    first_batch: Any = None  # as its source gave it
    error: Exception | None = None  # that it gave instead
    folders: ClassFolders | None = None

    @property
    def is_at_hand(self) -> bool:
        """A step can be taken on it without going back to its source."""
        return self.feed.kind == "arrays" or self.first_batch is not None

    def judged(self, outputs: Sequence[Maybe[Shape]]) -> Feed:
        def judge(given: Maybe[tuple[Array, ...]], samples: Any, shapes: Any) -> Any:
            if isinstance(given, Unknown) or len(given) != len(samples):
                return given
            return tuple(
                arrays.with_values(array, sample[0], sample[1], shape) if sample else array
                for array, sample, shape in zip(given, samples, shapes, strict=True)
            )

        targets = outputs if len(outputs) == len(self.y) else [UNKNOWN] * len(self.y)
        x = judge(self.feed.x, self.x, [None] * len(self.x))
        return self._related(replace(self.feed, x=x, y=judge(self.feed.y, self.y, targets)))

    def _related(self, feed: Feed) -> Feed:
        """With where a single target comes from: class folders, or a column of the features."""
        x, y = feed.x, feed.y
        if isinstance(x, Unknown) or isinstance(y, Unknown) or len(x) != len(self.x):
            return feed
        lineage = Lineage(object(), object())
        x, y = (tuple(replace(each, lineage=lineage) for each in side) for side in (x, y))
        if len(y) == len(self.y) == 1 and self.y[0] and 0 < self.y[0][0].ndim <= 2:
            if self.folders and y[0].encoding != "continuous":
                y = (replace(y[0], columns=(Column(origin=self.folders),)),)
            x = tuple(
                columns.with_copy_marked(array, sample[0], y[0], self.y[0][0]) if sample else array
                for array, sample in zip(x, self.x, strict=True)
            )
        return replace(feed, x=x, y=y)


@dataclass(frozen=True)
class Reader:
    span: Span
    complete: bool  # whether a `y` that is not given means that there are no targets
    # Given only when the data is kerlint's to use up, and so a generator may be advanced.
    joins: Joins | None = None

    def read(self, x: Any, y: Any, batch_size: object, steps: object) -> Data:
        feed = Feed(span=self.span, batch_span=self.span)
        if batches.is_dataset(x):
            return self._dataset(replace(feed, kind="dataset"), x)
        if batches.is_sequence(x):
            return self._sequence(replace(feed, kind="sequence"), x)
        if batches.is_data_loader(x):  # like a Sequence, it starts again for each epoch
            return self._data_loader(replace(feed, kind="sequence"), x)
        if isinstance(x, Iterator):
            feed = replace(feed, kind="generator")
            return self._peek(feed, x, x) if self.joins else Data(feed)
        data = self._element(feed, (x, y))
        first = data.feed.x if x is not None else data.feed.y
        rows = first[0].rows if isinstance(first, tuple) and first else UNKNOWN
        if not isinstance(rows, int):
            size = batch_size if isinstance(batch_size, int) else UNKNOWN
            return Data(replace(feed, batch_size=size))
        size = array_batch_size(rows, batch_size, steps)
        data.feed = replace(
            data.feed,
            kind="arrays",
            x=UNKNOWN if x is None else data.feed.x,
            y=UNKNOWN if y is None and not self.complete else data.feed.y,
            batch_size=size,
            batches=UNKNOWN if isinstance(size, Unknown) else math.ceil(rows / size),
        )
        return data

    def _element(self, feed: Feed, element: Any, values: bool = True) -> Data:
        x, y, *_ = (*element, None, None) if isinstance(element, tuple) else (element, None)
        (inputs, x_keys), (targets, y_keys) = arrays.split(x), arrays.split(y)
        inputs, targets = list(map(_as_array, inputs)), list(map(_as_array, targets))
        feed = replace(
            feed,
            x=tuple(arrays.outline(each, self.span) for each in inputs),
            y=tuple(arrays.outline(each, self.span) for each in targets),
            x_keys=x_keys,
            y_keys=y_keys,
        )
        if not values:
            return Data(feed)
        return Data(feed, list(map(arrays.numbers, inputs)), list(map(arrays.numbers, targets)))

    def _dataset(self, feed: Feed, dataset: Any) -> Data:
        count = int(dataset.cardinality())
        special: dict[int, Maybe[float]] = {-1: math.inf, -2: UNKNOWN}
        feed = replace(feed, batches=special.get(count, count))
        feed = self._element(feed, dataset.element_spec, values=False).feed
        with suppress(Exception):  # a pipeline that cannot be copied, or holds too much to be
            feed = replace(feed, batch_size=batches.declared_batch(dataset) or UNKNOWN)
            source = dataset if self.joins else batches.spare_dataset(dataset)
            if source is not None:
                return self._peek(feed, source, dataset)
        return Data(feed)

    def _sequence(self, feed: Feed, sequence: Any) -> Data:
        with suppress(Exception):  # an endless one has no length
            feed = replace(feed, batches=len(sequence))

        def items() -> Iterator[Any]:
            source = sequence if self.joins else batches.spare_sequence(sequence)
            for index in range(feed.batches if isinstance(feed.batches, int) else 1):
                yield source[index]

        return self._peek(feed, items(), sequence)

    def _data_loader(self, feed: Feed, loader: Any) -> Data:
        with suppress(TypeError):  # a stream has no length
            feed = replace(feed, batches=len(loader))
        feed = replace(feed, batch_size=loader.batch_size or UNKNOWN)
        return self._peek(feed, loader, loader) if self.joins else Data(feed)

    def _peek(self, feed: Feed, elements: Iterable[Any], source: Any) -> Data:
        """The shapes are the first batch's, and the values those of all that are read."""
        read: list[Data] = []
        whole, rows, size, deadline = False, 0, 0, time.monotonic() + _PEEKED_SECONDS
        first_batch = error = None
        try:
            for element in self.joins.watch(elements) if self.joins else elements:
                first_batch = first_batch if read else element
                element = tuple(element) if isinstance(element, list) and element else element
                read.append(data := self._element(feed, element))
                first = _first(data.feed)
                if self.joins and len(read) == 1:
                    data.feed = self.joins.marked(data.feed, source)
                rows += max(1, first.rows) if isinstance(first.rows, int) else 1
                size += sum(sample[0].size for sample in (*data.x, *data.y) if sample)
                late = time.monotonic() > deadline
                if rows >= _PEEKED_ROWS or size >= arrays.MAX_ELEMENTS // 2 or late:
                    break
            else:
                whole = feed.batches != math.inf and not isinstance(feed.batches, Unknown)
        except Exception as raised:  # a trial step, or `fit` itself, will show it
            error = raised
        if not read:
            return Data(feed, first_batch=first_batch, error=error)
        rows_in_first = _first(read[0].feed).rows
        batch_size = rows_in_first if isinstance(rows_in_first, int) else UNKNOWN
        x, y = _pooled([each.x for each in read], whole), _pooled([each.y for each in read], whole)
        feed = replace(read[0].feed, batch_size=batch_size)
        return Data(feed, x, y, first_batch, folders=class_folders(source, self.span))


def _first(feed: Feed) -> Array:
    return feed.x[0] if isinstance(feed.x, tuple) and feed.x else Array()


def _as_array(data: Any) -> Any:
    with suppress(ValueError):  # rows of different lengths
        return numpy.asarray(data) if isinstance(data, (list, tuple)) else data
    return None


def _pooled(batches: list[Sequence[Any]], whole: bool) -> list[Any]:
    """For each array, the values of all batches that have the first one's shape."""
    pooled: list[Any] = []
    for samples in zip(*batches, strict=False):
        if not all(samples) or not samples[0][0].ndim:
            pooled.append(None)
            continue
        alike = [values for values, _ in samples if values.shape[1:] == samples[0][0].shape[1:]]
        complete = whole and len(alike) == len(samples) and all(each[1] for each in samples)
        pooled.append((numpy.concatenate(alike) if alike[1:] else alike[0], complete))
    return pooled
