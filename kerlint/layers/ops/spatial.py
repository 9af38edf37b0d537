"""Shapes of ops on images and other grids: convolution, pooling, resizing."""

from collections.abc import Callable, Sequence

from kerlint.layers.ops.arguments import OpArguments, integer, product, require, summed
from kerlint.model.records import dataclass
from kerlint.model.shape import Dim, Shape, as_dim
from kerlint.model.unknown import UNKNOWN


@dataclass(frozen=True)
class _Grid:
    """A tensor's axes by what they mean."""

    batch: Shape
    space: Shape
    channels: Dim
    channels_first: bool

    def shape(self, space: Sequence[Dim], channels: Dim) -> Shape:
        if self.channels_first:
            return (*self.batch, channels, *space)
        return (*self.batch, *space, channels)

    def per_axis(self, given: OpArguments, name: str) -> list[int]:
        """TensorFlow's lists may have entries for the batch and the channels too."""
        numbers = [1] if given[name] is None else given.integers(name)
        if len(numbers) == len(self.space) + 2:
            numbers = numbers[2:] if self.channels_first else numbers[1:-1]
        numbers *= len(self.space) if len(numbers) == 1 else 1
        require(len(numbers) == len(self.space) and min(numbers) > 0)
        return numbers


def _grid(given: OpArguments, rank: int | None = None) -> _Grid:
    """`rank` is the number of spatial axes, for ops whose batch axis is optional."""
    shape = given.shape(min_rank=(rank or 2) + 1)
    first = given["data_format"] is not None and given.text("data_format").startswith(
        ("channels_first", "NC")
    )
    start = 1 if rank is None else len(shape) - rank - 1
    if first:
        return _Grid(shape[:start], shape[start + 1 :], shape[start], True)
    return _Grid(shape[:start], shape[start:-1], shape[-1], False)


def _slide(given: OpArguments, grid: _Grid, window: Sequence[Dim], strides: list[int]) -> list[Dim]:
    padding = given.text("padding").lower()
    require(padding in ("valid", "same", "causal") and len(window) == len(grid.space))
    rates = grid.per_axis(given, "dilation_rate")
    sizes: list[Dim] = []
    for dim, size, stride, rate in zip(grid.space, window, strides, rates, strict=True):
        if padding == "valid":
            dim = summed(dim, product(-rate, summed(size, -1)))
        sizes.append((-(-dim // stride) if dim > 0 else UNKNOWN) if isinstance(dim, int) else dim)
    return sizes


def _convolved(given: OpArguments, channels: Callable[[Shape], Dim]) -> Shape:
    grid, kernel = _grid(given), given.shape("kernel", min_rank=3)
    space = _slide(given, grid, kernel[:-2], grid.per_axis(given, "strides"))
    return grid.shape(space, channels(kernel))


def conv(given: OpArguments) -> Shape:
    return _convolved(given, lambda kernel: kernel[-1])


def depthwise_conv(given: OpArguments) -> Shape:
    return _convolved(given, lambda kernel: product(*kernel[-2:]))


def separable_conv(given: OpArguments) -> Shape:
    return _convolved(given, lambda _: given.shape("pointwise_kernel", min_rank=1)[-1])


def conv_transpose(given: OpArguments) -> Shape:
    grid, kernel = _grid(given), given.shape("kernel", min_rank=3)
    require(given["output_padding"] is None and len(kernel) == len(grid.space) + 2)
    valid = given.text("padding") == "valid"
    steps = zip(grid.per_axis(given, "strides"), grid.per_axis(given, "dilation_rate"), strict=True)
    space = [
        summed(product(dim, stride), max((integer(size) - 1) * rate + 1 - stride, 0) * valid)
        for dim, size, (stride, rate) in zip(grid.space, kernel, steps, strict=False)
    ]
    return grid.shape(space, kernel[-2])


def _pooled(given: OpArguments, grid: _Grid, window_name: str) -> tuple[list[Dim], list[int]]:
    window = grid.per_axis(given, window_name)
    strides = window if given["strides"] is None else grid.per_axis(given, "strides")
    return _slide(given, grid, window, strides), window


def pool(given: OpArguments) -> Shape:
    grid = _grid(given)
    return grid.shape(_pooled(given, grid, "pool_size")[0], grid.channels)


def adaptive_pool(given: OpArguments) -> Shape:
    grid = _grid(given)
    return grid.shape(grid.per_axis(given, "output_size"), grid.channels)


def extract_patches(given: OpArguments) -> Shape:
    grid = _grid(given, rank=2)
    space, window = _pooled(given, grid, "size")
    return grid.shape(space, product(grid.channels, *window))


def resize(given: OpArguments) -> Shape:
    grid = _grid(given, rank=2)
    size = given["size"]
    sure = isinstance(size, (list, tuple)) and given["preserve_aspect_ratio"] in (None, False)
    space = given.sizes("size") if sure else (UNKNOWN, UNKNOWN)
    require(len(space) == 2)
    return grid.shape(space, grid.channels)


def to_target(given: OpArguments) -> Shape:
    """Cropping or padding to `target_height` and `target_width`."""
    grid = _grid(given, rank=2)
    return grid.shape([as_dim(given[f"target_{a}"]) for a in ("height", "width")], grid.channels)


def enlarge(given: OpArguments) -> Shape:
    grid = _grid(given, rank=2)
    factors = [as_dim(given[f"{axis}_factor"]) for axis in ("height", "width")]
    return grid.shape(list(map(product, grid.space, factors)), grid.channels)


def with_channels(count: int) -> Callable[[OpArguments], Shape]:
    def shape(given: OpArguments) -> Shape:
        grid = _grid(given, rank=2)
        return grid.shape(grid.space, count)

    return shape


def _divided(dim: Dim, divisor: int) -> Dim:
    require(divisor > 0 and (not isinstance(dim, int) or dim % divisor == 0))
    return dim // divisor if isinstance(dim, int) else dim


def depth_to_space(given: OpArguments) -> Shape:
    grid, block = _grid(given, rank=2), given.integer("block_size")
    space = [product(dim, block) for dim in grid.space]
    return grid.shape(space, _divided(grid.channels, block * block))


def space_to_depth(given: OpArguments) -> Shape:
    grid, block = _grid(given, rank=2), given.integer("block_size")
    space = [_divided(dim, block) for dim in grid.space]
    return grid.shape(space, product(grid.channels, block, block))


def temporal_padding(given: OpArguments) -> Shape:
    grid = _grid(given, rank=1)
    return grid.shape([summed(*grid.space, *given.integers("padding"))], grid.channels)
