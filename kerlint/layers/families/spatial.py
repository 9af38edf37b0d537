"""Layers that work on the spatial axes of a sequence, an image or a volume."""

from functools import reduce
from typing import ClassVar

from kerlint.layers.families.arguments import Config, axis_size
from kerlint.layers.families.base import KerasLayer
from kerlint.layers.families.checks import of_rank
from kerlint.layers.spec import Refused
from kerlint.model.nodes import Call
from kerlint.model.records import dataclass
from kerlint.model.shape import Dim, Shape, either
from kerlint.model.unknown import UNKNOWN, Maybe, agreed
from kerlint.model.wording import format_shape


@dataclass(slots=True)
class Grid:
    """A shape split into its parts, whichever way round the channels are."""

    leading: Shape  # the batch axis, and any others before those that the layer works on
    extent: Shape
    channels: Dim
    channels_first: bool

    @classmethod
    def of(cls, shape: Shape, rank: int, channels_first: bool) -> "Grid":
        leading, own = shape[: -rank - 1], shape[-rank - 1 :]
        if channels_first:
            return cls(leading, own[1:], own[0], True)
        return cls(leading, own[:-1], own[-1], False)

    @property
    def shape(self) -> Shape:
        if self.channels_first:
            return (*self.leading, self.channels, *self.extent)
        return (*self.leading, *self.extent, self.channels)

    @property
    def channel_axis(self) -> int:
        return -len(self.extent) - 1 if self.channels_first else -1

    def collapse(self, index: int, needed: int, purpose: str) -> Refused:
        axis = len(self.leading) + self.channels_first + index
        found = self.extent[index]
        detail = (
            f"needs at least {needed:,} on axis {axis} for {purpose}, "
            f"and gets {found:,} in {format_shape(self.shape)}"
        )
        return Refused("collapse", detail, axis=axis, size=found, needed=needed)

    def slide(
        self,
        windows: list[Maybe[int]],
        strides: list[Maybe[int]],
        padding: Maybe[str],
        purpose: str,
    ) -> "Grid":
        """The places that a window takes as it slides over the grid."""
        extent: list[Dim] = []
        for index, (dim, window, stride) in enumerate(
            zip(self.extent, windows, strides, strict=True)
        ):
            if padding in ("same", "causal"):
                window = 1
            elif padding != "valid" and window != 1:
                window = UNKNOWN
            if isinstance(dim, int) and isinstance(window, int) and dim < window:
                raise self.collapse(index, window, purpose)
            if isinstance(dim, int) and isinstance(window, int) and isinstance(stride, int):
                extent.append((dim - window) // stride + 1)
            else:
                extent.append(None if dim is None else UNKNOWN)
        return Grid(self.leading, tuple(extent), self.channels, self.channels_first)


class Spatial(KerasLayer):
    leading_axes: ClassVar[int] = 1
    takes_more_axes: ClassVar[bool] = False

    def shape_after(self, call: Call, shape: Maybe[Shape]) -> Maybe[Shape]:
        shape = of_rank(shape, self.leading_axes + self.rank + 1, self.takes_more_axes)
        results: list[Maybe[Shape]] = []
        refusals = []
        for channels_first in possible_orders(call.config):
            try:
                results.append(self.transform(call, Grid.of(shape, self.rank, channels_first)))
            except Refused as refusal:
                refusals.append(refusal)
        if not results:
            raise refusals[0]
        return reduce(either, results)

    def transform(self, call: Call, grid: Grid) -> Shape:
        raise NotImplementedError

    def channels_in(self, call: Call, shape: Maybe[Shape]) -> Dim:
        orders = possible_orders(call.config)
        found = [axis_size(shape, -self.rank - 1 if first else -1) for first in orders]
        return agreed(found[0], found[-1])


def possible_orders(config: Config) -> tuple[bool, ...]:
    """Whether the channels come first: one answer, or both if that is unknown."""
    data_format = config.get("data_format")
    if data_format is None or isinstance(data_format, str):
        return (str(data_format).lower() == "channels_first",)
    return (False, True)


def padding_of(config: Config) -> Maybe[str]:
    padding = config.get("padding")
    return padding.lower() if isinstance(padding, str) else UNKNOWN


def dilated(kernel: Maybe[int], rate: Maybe[int]) -> Maybe[int]:
    if isinstance(kernel, int) and isinstance(rate, int):
        return (kernel - 1) * rate + 1
    return 1 if kernel == 1 else UNKNOWN
