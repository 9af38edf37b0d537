"""Peeking at the first batches of a source, without changing what the caller will get from it."""

from __future__ import annotations

import copy
import random
from collections.abc import Iterator
from typing import Any

import numpy

_COPIED_BYTES = 2**24  # a larger array of a Sequence is made read-only instead
_CLONED_BYTES = 2**28  # of the tensors in a pipeline
_KEEP_ROWS = ("_Prefetch", "Cache", "_Repeat", "_Shuffle", "_Take", "_Skip", "_Options")
# A generator may draw on a one-shot iterator, and random layers keep their seeds in variables.
_LASTING_OPS = ("GeneratorDataset", "AssignVariableOp", "AssignAddVariableOp", "RngReadAndSkip")


def is_dataset(source: object) -> bool:
    return any(cls.__name__ == "DatasetV2" for cls in type(source).__mro__)


def is_sequence(source: object) -> bool:
    return any(
        cls.__name__ in ("PyDataset", "Sequence") and "keras" in cls.__module__
        for cls in type(source).__mro__
    )


def is_data_loader(source: object) -> bool:
    return any(
        cls.__name__ == "DataLoader" and cls.__module__.startswith("torch.")
        for cls in type(source).__mro__
    )


def stages(dataset: Any) -> list[Any]:
    """The transformations of a Dataset, last first."""
    found = [dataset]
    for stage in found:
        found += stage._inputs()
    return found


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


def spare_dataset(dataset: Any) -> Any:
    """One that gives the same elements and shares no state; None if there can be none."""
    every = stages(dataset)
    graphs = [wrapper.function.graph for stage in every for wrapper in stage._functions()]
    ops = {op.type for graph in graphs for op in graph.get_operations()}
    # A cache file would be left half written.
    files = [stage._filename.numpy() for stage in every if type(stage).__name__ == "CacheDataset"]
    if any(files) or not ops.isdisjoint(_LASTING_OPS):
        return None
    if not any("Shuffle" in type(stage).__name__ for stage in every):
        return dataset
    held = [tensor for stage in every for tensor in getattr(stage, "_tensors", ())]
    if sum(tensor.shape.num_elements() * tensor.dtype.size for tensor in held) > _CLONED_BYTES:
        return None
    return _with_own_seeds(dataset)


def _with_own_seeds(dataset: Any) -> Any:
    """Each pass over a shuffle moves its seed on, so the pipeline is made again from its graph."""
    import tensorflow as tf
    from tensorflow.python.data.ops.dataset_ops import _VariantDataset

    ignore = tf.data.experimental.ExternalStatePolicy.IGNORE
    text = dataset._as_serialized_graph(strip_device_assignment=True, external_state_policy=ignore)
    graph = tf.compat.v1.GraphDef.FromString(text.numpy())
    for node in [node for node in graph.node if node.op == "ShuffleDatasetV3"]:
        node.input[-1] = graph.node.add(name=f"{node.name}_seeds", op="DummySeedGenerator").name
    variant = tf.raw_ops.DatasetFromGraph(graph_def=graph.SerializeToString())
    return _VariantDataset(variant, dataset.element_spec)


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
    if isinstance(value, (random.Random, numpy.random.Generator, numpy.random.RandomState)):
        return copy.deepcopy(value)
    if is_sequence(value) and depth:
        return spare_sequence(value, depth - 1)
    if isinstance(value, Iterator):
        return None  # a batch that needs it fails, and stays unknown
    return copy.copy(value) if isinstance(value, (list, dict, set)) else value
