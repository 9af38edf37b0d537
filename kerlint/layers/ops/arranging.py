"""Shapes of ops that rearrange, repeat or reduce one tensor."""

from itertools import pairwise

from kerlint.layers.ops.arguments import (
    MAX_OUTPUTS,
    OpArguments,
    from_start,
    integer,
    product,
    require,
    shape_of,
    spliced,
    summed,
    unsized,
)
from kerlint.layers.ops.indexing import sliced_size
from kerlint.layers.spec import Refused
from kerlint.model.shape import Dim, Shape, as_dim
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown
from kerlint.model.wording import format_shape


def reduce(given: OpArguments) -> Shape:
    keep = given.flag("keepdims")
    if given["axis"] is None and not keep:
        return ()
    shape = given.shape()
    axes = given.axes("axis", len(shape))
    return tuple(1 if i in axes else dim for i, dim in enumerate(shape) if keep or i not in axes)


def moments(given: OpArguments) -> list[Maybe[Shape]]:
    return [given.attempt(reduce)] * 2


def fourier(given: OpArguments) -> list[Maybe[Shape]]:
    """Keras takes and gives a complex tensor as its real and imaginary parts."""
    parts = given.first
    return [shape_of(parts[0]) if isinstance(parts, (list, tuple)) and parts else UNKNOWN] * 2


def accumulate(given: OpArguments) -> Shape:
    return given.shape() if given.is_given("axis") else ravel(given)


def ravel(given: OpArguments) -> Shape:
    shape = shape_of(given.first)
    return (UNKNOWN if isinstance(shape, Unknown) else product(*shape),)


def batch_flatten(given: OpArguments) -> Shape:
    shape = given.shape(min_rank=1)
    return (shape[0], product(*shape[1:]))


def reshape(given: OpArguments) -> Shape:
    wanted, found = given.sizes("newshape"), shape_of(given.first)
    require(wanted.count(-1) <= 1 and all(d >= -1 and d != 0 for d in wanted if isinstance(d, int)))
    free: Dim = UNKNOWN
    if not isinstance(found, Unknown):
        free = _free_size(found, wanted)
    return tuple(free if dim == -1 else dim for dim in wanted)


def _free_size(found: Shape, wanted: Shape) -> Dim:
    """What -1 stands for. Run-time axes cancel out when both shapes have as many."""
    have, need = (
        integer(product(*(dim for dim in shape if isinstance(dim, int) and dim != -1)))
        for shape in (found, wanted)
    )
    open_found, open_wanted = ([d for d in s if not isinstance(d, int)] for s in (found, wanted))
    if open_wanted or -1 in wanted:
        fits = bool(open_found) or have % need == 0
    else:
        fits = have > 0 and need % have == 0 if open_found else have == need
    if not fits:
        detail = f"cannot turn {format_shape(found)} into {format_shape(wanted)}"
        raise Refused("reshape", detail, found=found, wanted=wanted)
    if unsized(*open_found, *open_wanted) is not None:
        return UNKNOWN
    return have // need if len(open_found) == len(open_wanted) and have % need == 0 else None


def expand_dims(given: OpArguments) -> Shape:
    dims = list(given.shape())
    for axis in sorted(given.axes("axis", len(dims) + len(given.integers("axis")))):
        dims.insert(axis, 1)
    return tuple(dims)


def squeeze(given: OpArguments) -> Shape:
    shape = given.shape()
    if given["axis"] in (None, [], ()):
        # An axis without a size may turn out to be 1; only the batch is taken not to.
        require(all(isinstance(d, int) or (i == 0 and d is None) for i, d in enumerate(shape)))
        return tuple(dim for dim in shape if dim != 1)
    axes = given.axes("axis", len(shape))
    require(all(shape[axis] == 1 or not isinstance(shape[axis], int) for axis in axes))
    return tuple(dim for axis, dim in enumerate(shape) if axis not in axes)


def transpose(given: OpArguments) -> Shape:
    if given["axes"] is None:
        return given.shape()[::-1]
    rank = len(given.integers("axes"))
    shape = (UNKNOWN,) * rank if isinstance(shape_of(given.first), Unknown) else given.shape()
    require(rank == len(shape))
    return tuple(shape[axis] for axis in given.axes("axes", rank))


def swapaxes(given: OpArguments) -> Shape:
    dims = list(given.shape())
    first, second = given.axis("axis1", len(dims)), given.axis("axis2", len(dims))
    dims[first], dims[second] = dims[second], dims[first]
    return tuple(dims)


def moveaxis(given: OpArguments) -> Shape:
    shape = given.shape()
    sources, places = given.axes("source", len(shape)), given.axes("destination", len(shape))
    require(len(sources) == len(places))
    dims = [dim for axis, dim in enumerate(shape) if axis not in sources]
    for place, source in sorted(zip(places, sources, strict=True)):
        dims.insert(place, shape[source])
    return tuple(dims)


def tile(given: OpArguments) -> Shape:
    shape, repeats = given.shape(), given.sizes("repeats")
    rank = max(len(shape), len(repeats))
    padded = ((1,) * (rank - len(dims)) + dims for dims in (shape, repeats))
    return tuple(product(*pair) for pair in zip(*padded, strict=True))


def repeat(given: OpArguments) -> Shape:
    shape = accumulate(given)
    axis = given.axis("axis", len(shape)) if given.is_given("axis") else 0
    repeats = given["repeats"]
    counts = list(map(as_dim, repeats if isinstance(repeats, (list, tuple)) else [repeats]))
    size = product(shape[axis], *counts) if len(counts) == 1 else summed(*counts)
    return spliced(shape, axis, size)


def repeat_vector(given: OpArguments) -> Shape:
    shape = given.shape(min_rank=2)
    return (shape[0], as_dim(given["n"]), *shape[1:])


def pad(given: OpArguments) -> Shape:
    shape, widths = given.shape(), given["pad_width"]
    if isinstance(widths, int):
        widths = [widths, widths]
    if not isinstance(widths, (list, tuple)):
        return (UNKNOWN,) * len(shape)
    pairs = [widths] if any(isinstance(width, int) for width in widths) else list(widths)
    pairs *= len(shape) if len(pairs) == 1 else 1
    require(len(pairs) == len(shape))
    return tuple(
        summed(dim, as_dim(pair[0]), as_dim(pair[-1]))
        if isinstance(pair, (list, tuple)) and pair
        else UNKNOWN
        for dim, pair in zip(shape, pairs, strict=True)
    )


def halve(given: OpArguments) -> Shape:
    shape = given.shape()
    axis = given.axis("axis", len(shape))
    return spliced(shape, axis, _share(shape[axis], 2))


def diff(given: OpArguments) -> Shape:
    shape = given.shape()
    axis = given.axis("axis", len(shape))
    return spliced(shape, axis, summed(shape[axis], -given.integer("n")))


def _share(dim: Dim, parts: int) -> Dim:
    if not isinstance(dim, int):
        return dim
    return UNKNOWN if dim % parts else dim // parts


def split(given: OpArguments) -> list[Maybe[Shape]]:
    """Into equal parts, or at the given indices; or, with `by_size`, into the given sizes."""
    cuts = given["indices_or_sections"]
    count = len(cuts) + (not given.flag("by_size")) if isinstance(cuts, (list, tuple)) else cuts
    require(0 < integer(count) <= MAX_OUTPUTS)
    shape, axis = shape_of(given.first), given["axis"]
    if (
        isinstance(shape, Unknown)
        or not isinstance(axis, int)
        or not -len(shape) <= axis < len(shape)
    ):
        return [UNKNOWN] * integer(count)
    axis = from_start(axis, len(shape))
    if not isinstance(cuts, (list, tuple)):
        sizes = [_share(shape[axis], integer(count))] * integer(count)
    elif given.flag("by_size"):
        rest = summed(shape[axis], *(product(-1, as_dim(cut)) for cut in cuts if cut != -1))
        sizes = [rest if cut == -1 else as_dim(cut) for cut in cuts]
    else:
        bounds = [None, *(UNKNOWN if cut is None else cut for cut in cuts), None]
        sizes = [sliced_size(shape[axis], slice(*pair)) for pair in pairwise(bounds)]
    return [spliced(shape, axis, size) for size in sizes]


def unstack(given: OpArguments) -> list[Maybe[Shape]]:
    def part(given: OpArguments) -> Shape:
        return spliced(given.shape(), given.axis("axis", len(given.shape())))

    count = given["num"]
    if count is None:
        count = given.shape()[given.axis("axis", len(given.shape()))]
    require(0 < integer(count) <= MAX_OUTPUTS)
    return [given.attempt(part)] * integer(count)
