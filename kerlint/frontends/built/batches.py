"""Peeking at the first batches of a source, without changing what the caller will get from it."""

from __future__ import annotations

import copy
import random
from collections.abc import Iterator
from typing import Any

import numpy

_COPIED_BYTES = 2**24


def is_dataset(source: object) -> bool:
    return any(cls.__name__ == "DatasetV2" for cls in type(source).__mro__)


def is_sequence(source: object) -> bool:
    return any(
        cls.__name__ in ("PyDataset", "Sequence") and "keras" in cls.__module__
        for cls in type(source).__mro__
    )


def stages(dataset: Any) -> list[Any]:
    """The transformations of a Dataset, last first."""
    found = [dataset]
    for stage in found:
        found += stage._inputs()
    return found


def stage_names(dataset: Any) -> set[str]:
    return {type(stage).__name__.lstrip("_").removesuffix("Dataset") for stage in stages(dataset)}


def declared_batch(dataset: Any) -> int | None:
    """The size in the last `batch`, unless a later stage may regroup the rows."""
    import tensorflow as tf

    for stage in stages(dataset):
        if "Batch" in type(stage).__name__:
            size = tf.get_static_value(getattr(stage, "_batch_size", None))
            return None if size is None else int(size)
        if not type(stage).__name__.startswith(_KEEP_ROWS):
            break
    return None


_KEEP_ROWS = ("_Prefetch", "Cache", "_Repeat", "_Shuffle", "_Take", "_Skip", "_Options")


def spare_dataset(dataset: Any) -> Any:
    """One that gives the same elements and shares no state; None if there can be none."""
    import tensorflow as tf
    from tensorflow.python.data.ops.dataset_ops import _VariantDataset

    for stage in stages(dataset):
        # A generator may draw on a one-shot iterator, and a cache file would be left half written.
        graphs = [wrapper.function.graph for wrapper in stage._functions()]
        if any(op.type == "GeneratorDataset" for graph in graphs for op in graph.get_operations()):
            return None
        if type(stage).__name__ == "CacheDataset" and stage._filename.numpy():
            return None
    if stage_names(dataset).isdisjoint(("Shuffle", "Random")):
        return dataset
    # Each pass over a shuffle moves its seed on, so the pipeline is made again from its graph.
    graph = dataset._as_serialized_graph(
        strip_device_assignment=True,
        external_state_policy=tf.data.experimental.ExternalStatePolicy.IGNORE,
    )
    return _VariantDataset(tf.raw_ops.DatasetFromGraph(graph_def=graph), dataset.element_spec)


def spare_sequence(sequence: Any, depth: int = 2) -> Any:
    """A copy whose batches can be read without effect on the original. Raises if none can be."""
    spare = copy.copy(sequence)
    vars(spare).update({key: _spare(value, depth) for key, value in vars(sequence).items()})
    return spare


def _spare(value: Any, depth: int) -> Any:
    if isinstance(value, numpy.ndarray):
        if value.nbytes <= _COPIED_BYTES:
            return value.copy()
        view = value.view()
        view.flags.writeable = False
        return view
    if isinstance(value, random.Random | numpy.random.Generator | numpy.random.RandomState):
        return copy.deepcopy(value)
    if is_sequence(value) and depth:
        return spare_sequence(value, depth - 1)
    if isinstance(value, Iterator):
        return None  # a batch that needs it fails, and stays unknown
    return copy.copy(value) if isinstance(value, list | dict | set) else value
