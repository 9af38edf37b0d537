"""The sizes of a graph's tensors at a batch size."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from kerlint.layers.builder import GraphBuilder
from kerlint.layers.cost import Block
from kerlint.model.graph import Graph
from kerlint.model.nodes import Call, Tensor
from kerlint.model.shape import ITEM_BYTES, Shape
from kerlint.model.unknown import Maybe, Unknown

MOST_ELEMENTS = 2**120  # a larger tensor counts as unknown, so that no sum overflows a float


class Sizing:
    """`sample_shapes`, one for each input and without the batch axis, fill the open axes.

    With `halved`, the results that are float32 are taken as under mixed precision.
    """

    def __init__(
        self, graph: Graph, sample_shapes: Sequence[Maybe[Shape]] = (), halved: bool = False
    ) -> None:
        self.graph, self._halved = graph, halved
        self._twins = _twins(graph, sample_shapes)

    def blocks(self, batch_size: int) -> dict[Tensor, Block]:
        """The tensors whose size is known."""
        blocks: dict[Tensor, Block] = {}
        for tensor in self.graph.inputs:
            shape = self._shape(tensor)
            if shape:
                self._add(blocks, tensor, (batch_size, *shape[1:]))
        declared = declared_batch_size(self.graph)
        batched = set(self.graph.inputs)
        for call in self.graph.calls:
            for tensor in call.inputs:
                if tensor.source != "result" and tensor not in batched:
                    self._add(blocks, tensor, self._shape(tensor))
            follows_batch = not batched.isdisjoint(call.inputs)
            for tensor in call.outputs:
                shape = self._shape(tensor)
                if shape and None in shape:
                    shape = self._fill(shape, call, blocks, batch_size)
                elif shape and declared and follows_batch and isinstance(shape[0], int):
                    shape = (-(-shape[0] * batch_size // declared), *shape[1:])
                self._add(blocks, tensor, shape)
            if follows_batch:
                batched.update(call.outputs)
        return blocks

    def _shape(self, tensor: Tensor) -> Shape | None:
        shape = self._twins.get(tensor, tensor).shape
        return None if isinstance(shape, Unknown) else shape

    def _fill(
        self, shape: Shape, call: Call, blocks: dict[Tensor, Block], batch_size: int
    ) -> Shape | None:
        """One open axis is the batch, or the batch with other axes folded into it."""
        if shape.count(None) > 1:
            return None
        rows = batch_size
        for source in call.inputs:
            source_shape = self._shape(source)
            if source_shape and source_shape.count(None) == 1:
                if source not in blocks:
                    return None
                rows = blocks[source].shape[source_shape.index(None)]
                reshapes = call.layer.type == "reshape"
                if reshapes and (rest := prod(dim for dim in shape if isinstance(dim, int))):
                    rows = blocks[source].count // rest
                break
        return tuple([rows if dim is None else dim for dim in shape])

    def _add(self, blocks: dict[Tensor, Block], tensor: Tensor, shape: Shape | None) -> None:
        sizes = tuple([dim for dim in shape or () if isinstance(dim, int) and dim >= 0])
        if shape is not None and len(sizes) == len(shape) and prod(sizes) < MOST_ELEMENTS:
            dtype = self._twins.get(tensor, tensor).dtype
            halve = self._halved and dtype == "float32" and tensor.source == "result"
            blocks[tensor] = Block(sizes, 2 if halve else item_bytes(dtype))


def item_bytes(dtype: Maybe[str]) -> int:
    return 4 if isinstance(dtype, Unknown) else ITEM_BYTES.get(dtype, 4)


def declared_batch_size(graph: Graph) -> int | None:
    """The batch size that the model's inputs fix, as a stateful RNN's do."""
    for tensor in graph.inputs:
        if isinstance(tensor.shape, tuple) and tensor.shape and isinstance(tensor.shape[0], int):
            return tensor.shape[0] or None
    return None


def _twins(graph: Graph, sample_shapes: Sequence[Maybe[Shape]]) -> dict[Tensor, Tensor]:
    """Each tensor as it is when the model runs on samples of these shapes."""
    if len(sample_shapes) != len(graph.inputs):
        return {}
    shapes = [_merged(t.shape, s) for t, s in zip(graph.inputs, sample_shapes, strict=True)]
    if shapes == [tensor.shape for tensor in graph.inputs]:
        return {}
    builder = GraphBuilder()
    inputs = [builder.input(s, t.dtype) for t, s in zip(graph.inputs, shapes, strict=True)]
    builder.replay(graph, inputs)
    twins = dict(zip(graph.inputs, inputs, strict=True))
    for call, twin in zip(graph.calls, builder.facts.calls, strict=True):
        twins.update(zip(call.outputs, twin.outputs, strict=False))
        for tensor in twin.inputs:  # weights and constants are shared with the original
            tensor.consumers.remove(twin)
    return twins


def _merged(declared: Maybe[Shape], sample: Maybe[Shape]) -> Maybe[Shape]:
    if isinstance(declared, Unknown) or isinstance(sample, Unknown):
        return declared
    if len(declared) != len(sample) + 1:
        return declared
    axes = zip(declared[1:], sample, strict=True)
    return (declared[0], *(b if a is None and isinstance(b, int) else a for a, b in axes))
