"""Shapes of ops that pick parts of a tensor."""

from itertools import islice

from kerlint.layers.ops.arguments import (
    OpArguments,
    Unsure,
    integer,
    known_shape,
    product,
    require,
    shape_of,
    spliced,
    summed,
)
from kerlint.layers.ops.combining import broadcast_all
from kerlint.model.data import Array
from kerlint.model.nodes import Tensor
from kerlint.model.shape import Dim, Shape, as_dim, broadcast
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown


def sliced_size(dim: Dim, part: slice) -> Dim:
    bounds = (part.start, part.stop, part.step)
    if not all(bound is None or isinstance(bound, int) for bound in bounds) or part.step == 0:
        return UNKNOWN
    if not isinstance(dim, int):
        return None if dim is None else UNKNOWN
    start, stop, step = part.indices(max(dim, 0))
    return max(0, -((start - stop) // step))


def get_item(given: OpArguments) -> Shape:
    """NumPy's indexing, for arrays and tensors alike.

    An unknown part of the key may be a number, a slice, `None` or an array, so it leaves the rank
    unknown. A number whose value is unknown comes as an `Array` without axes.
    """
    shape, key = given.shape(), given["key"]
    parts = key if isinstance(key, tuple) else (key,)
    picks = {
        at: _pick(part)
        for at, part in enumerate(parts)
        if not (part is None or part is ... or isinstance(part, slice))
    }
    used = sum(isinstance(part, slice) for part in parts) + sum(n for n, _ in picks.values())
    require(used <= len(shape) and sum(part is ... for part in parts) <= 1)
    dims = iter(shape)
    result: list[Dim] = []
    place = 0
    for at, part in enumerate(parts):
        if part is None:
            result.append(1)
        elif part is ...:
            result += islice(dims, len(shape) - used)
        elif isinstance(part, slice):
            result.append(sliced_size(next(dims), part))
        else:
            dims, place = islice(dims, picks[at][0], None), len(result)
    # The picks broadcast to one run of axes, which comes first if anything stands between them.
    picked: Maybe[Shape] | None = ()
    for _, axes in picks.values():
        picked = picked if picked is None else broadcast(picked, axes)
    if not isinstance(picked, tuple):
        raise Unsure
    if picks and max(picks) - min(picks) >= len(picks):
        place = 0
    return (*result[:place], *picked, *result[place:], *dims)


def _pick(index: object) -> tuple[int, Shape]:
    """How many axes a number, an array of numbers or a mask picks from, and those that it gives."""
    if not isinstance(index, (Tensor, Array)):
        integer(index)
        return 1, ()
    shape = known_shape(index)
    if isinstance(index.dtype, str) and "int" in index.dtype:
        return 1, shape
    require(index.dtype == "bool" or len(shape) == 1)  # a vector gives one axis, mask or not
    return len(shape), (UNKNOWN,)


def take(given: OpArguments) -> Shape:
    indices = given.shape("indices")
    if given["axis"] is None:
        return indices
    shape, shared = given.shape(), given.integer("batch_dims")
    require(0 <= shared < len(shape))
    # TensorFlow's default, the first axis that the indices do not share, is written `...`.
    axis = shared if given["axis"] is ... else given.axis("axis", len(shape))
    return spliced(shape, axis, *indices[shared:])


def take_along_axis(given: OpArguments) -> Shape:
    indices = given.shape("indices")
    if given["axis"] is None:
        return (product(*indices),)
    shape = given.shape()
    require(len(shape) == len(indices))
    return broadcast_all([spliced(shape, given.axis("axis", len(shape)), 1), indices])


def gather_nd(given: OpArguments) -> Shape:
    indices = given.shape("indices", min_rank=1)
    return (*indices[:-1], *given.shape()[given.integer("batch_dims") + integer(indices[-1]) :])


def boolean_mask(given: OpArguments) -> Shape:
    shape = given.shape()
    axis = 0 if given["axis"] is None else given.axis("axis", len(shape))
    return (*shape[:axis], UNKNOWN, *shape[axis + len(given.shape("mask")) :])


def slice_of(given: OpArguments) -> Shape:
    """A size of -1 takes all that is left."""
    sizes = given.sizes("shape")
    if -1 not in sizes:
        return sizes
    shape, starts = given.shape(), given.sizes("start_indices")
    require(len(shape) == len(starts) == len(sizes))
    return tuple(
        summed(dim, product(-1, start)) if size == -1 else size
        for dim, start, size in zip(shape, starts, sizes, strict=True)
    )


def top_k(given: OpArguments) -> list[Maybe[Shape]]:
    shape = shape_of(given.first)
    return [shape if isinstance(shape, Unknown) else (*shape[:-1], as_dim(given["k"]))] * 2


def one_hot(given: OpArguments) -> Shape:
    shape = given.shape()
    axis = len(shape) if given["axis"] is None else given.axis("axis", len(shape) + 1)
    return (*shape[:axis], as_dim(given["num_classes"]), *shape[axis:])


def segments(given: OpArguments) -> Shape:
    count = UNKNOWN if given["num_segments"] is None else as_dim(given["num_segments"])
    return (count, *given.shape()[len(given.shape("segment_ids")) :])
