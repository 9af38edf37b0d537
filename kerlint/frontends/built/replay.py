"""The arguments of a `fit` that takes one step on the user's data, in the form that it came in.

Data that cannot be sampled is passed on whole, so that it is Keras that refuses it, in its words.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from types import GeneratorType
from typing import Any

import numpy

from kerlint.frontends.built import arrays, batches
from kerlint.frontends.built.feeds import Data
from kerlint.frontends.built.fitting import Fit
from kerlint.model.unknown import or_none

_ONE_STEP = {
    "epochs": 1,
    "initial_epoch": 0,
    "steps_per_epoch": 1,
    "shuffle": False,
    "verbose": 0,
    "validation_steps": 1,
    "validation_freq": 1,
}
_DROPPED = ("self", "callbacks", "workers", "use_multiprocessing")
_ARRAYS = ("x", "y", "sample_weight")
_REPEATS = 3  # Keras takes two batches from a generator to learn their shapes


def one_step(keras: Any, fit: Fit, limit: float) -> dict[str, Any]:
    """For the method that `fit` calls. Batches are cut to at most `limit` rows."""
    given = {key: value for key, value in fit.arguments.items() if key not in _DROPPED}
    data, held_out = fit.data
    if data.feed.kind == "arrays":
        given |= _training_arrays(given, data, held_out, limit)
    else:
        given["x"] = _source(keras, given.get("x"), data, limit)
    if fit.method == "train_on_batch":
        return {**given, "return_dict": True}
    if data.feed.kind == "arrays":
        given["batch_size"] = _rows(data, limit) or given.get("batch_size")
    if held_out and held_out.feed.kind == "arrays":
        given["validation_batch_size"] = _rows(held_out, limit)
    if held_out and given.get("validation_data") is not None:
        given["validation_data"] = _validation(keras, given["validation_data"], held_out, limit)
    return given | _ONE_STEP


def _rows(data: Data, limit: float) -> int | None:
    size = or_none(data.feed.batch_size)
    return size and int(min(size, limit))


def _training_arrays(
    given: Mapping[str, Any], data: Data, held_out: Data | None, limit: float
) -> dict[str, Any]:
    whole = tuple(map(given.get, _ARRAYS))
    count, chosen = or_none(data.feed.rows) or 0, _chosen(data, limit, given.get("shuffle", True))
    if chosen and (spoilt := _row_with_nan(data)) is not None:
        chosen[0] = spoilt
    split = {}
    if given.get("validation_split") and given.get("validation_data") is None:
        last = _chosen(held_out, limit) if held_out else []
        if not held_out or not chosen or not last:
            return {}
        # Half a row less, as Keras rounds the training rows down.
        split = {"validation_split": (len(last) - 0.5) / (len(chosen) + len(last))}
        chosen += [count + index for index in last]
        count += or_none(held_out.feed.rows) or 0
    sample = _take(whole, chosen, count)
    return {} if sample is whole else dict(zip(_ARRAYS, sample, strict=True)) | split


def _chosen(data: Data, limit: float, shuffled: object = False) -> list[int]:
    """A batch of rows, and a short one if the data ends in one: that leaves the size open."""
    count, rows = or_none(data.feed.rows), _rows(data, limit)
    if not count or not rows:
        return []
    wanted = rows + count % rows
    if not shuffled:
        return list(range(wanted))
    return [int(row) for row in numpy.random.default_rng(0).choice(count, wanted, replace=False)]


def _row_with_nan(data: Data) -> int | None:
    """An epoch is sure to get to it, and one is enough to ruin the weights."""
    for values, is_whole in filter(None, (*data.x, *data.y)):
        if is_whole and values.ndim and not (finite := numpy.isfinite(values)).all():
            return int(finite.reshape(len(values), -1).all(axis=1).argmin())
    return None


def _validation(keras: Any, given: Any, data: Data, limit: float) -> Any:
    if data.feed.kind == "arrays":
        return _take(given, _chosen(data, limit), or_none(data.feed.rows))
    if isinstance(given, (tuple, list)):
        return given and type(given)([_source(keras, given[0], data, limit), *given[1:]])
    return _source(keras, given, data, limit)


def _take(data: Any, rows: list[int], count: int | None) -> Any:
    """These rows of each array in it, if all have `count`; else the very object."""

    def take(array: Any) -> Any:
        if (len(array) if isinstance(array, (list, tuple)) else array.shape[0]) != count:
            raise ValueError("the arrays differ in length")
        if isinstance(array, (list, tuple)):
            return type(array)(array[row] for row in rows)
        if type(array).__module__.startswith("tensorflow"):
            import tensorflow as tf

            return tf.gather(array, rows)
        return getattr(array, "iloc", array)[numpy.array(rows)]

    try:
        return _map_arrays(take, data) if rows else data
    except Exception:  # also for sparse tensors, and whatever else cannot be indexed
        return data


def _map_arrays(change: Callable[[Any], Any], data: Any) -> Any:
    if isinstance(data, Mapping):
        return {key: _map_arrays(change, item) for key, item in data.items()}
    if isinstance(data, (list, tuple)) and not arrays.is_literal(data):
        items = [_map_arrays(change, item) for item in data]
        return getattr(type(data), "_make", type(data))(items)
    return None if data is None else change(data)


def _source(keras: Any, source: Any, data: Data, limit: float) -> Any:
    """One of the same kind that gives the first batch again."""
    batch, size = data.first_batch, or_none(data.feed.batch_size)
    if batch is None:
        is_used_up = data.error is not None and isinstance(source, GeneratorType)
        return _raising(data.error) if is_used_up else source
    if size and limit < size:
        batch = _take(batch, list(range(math.floor(limit))), size)
    if batches.is_dataset(source):
        import tensorflow as tf

        spec = source.element_spec
        return tf.data.Dataset.from_generator(lambda: iter([batch]), output_signature=spec)
    if batches.is_sequence(source):
        methods = {"__len__": lambda self: 1, "__getitem__": lambda self, index: batch}
        return type("FirstBatch", (keras.utils.Sequence,), methods)()
    if batches.is_data_loader(source):
        from torch.utils.data import DataLoader

        return DataLoader([batch], batch_size=None, collate_fn=lambda batch: batch)
    repeated = itertools.repeat(batch, _REPEATS)
    return (each for each in repeated) if isinstance(source, GeneratorType) else repeated


def _raising(error: Any) -> Iterator[Any]:
    yield from ()
    raise error
