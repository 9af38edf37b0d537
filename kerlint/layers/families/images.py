"""Layers that resize images, or change them at random."""

from dataclasses import replace
from functools import reduce

from kerlint.layers.cost import Stage
from kerlint.layers.families.arguments import size
from kerlint.layers.families.base import KerasLayer
from kerlint.layers.families.checks import of_rank
from kerlint.layers.families.spatial import Grid, possible_orders
from kerlint.layers.registry import register, variant
from kerlint.model.nodes import Call
from kerlint.model.shape import Shape, either
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

_PIXELS = "value_range=(0, 255)"
_BILINEAR = 'interpolation="bilinear"'


class ImageLayer(KerasLayer):
    """Keeps the shape of its input."""

    call_signature = "inputs, training=None"
    role = "preprocessing"
    cost = Stage(forward=1)


class Resize(ImageLayer):
    """Takes one image or a batch of them."""

    cost = Stage(keeps_input=True)

    def shape_after(self, call: Call, shape: Maybe[Shape]) -> Maybe[Shape]:
        if isinstance(shape, Unknown) or len(of_rank(shape, 3, or_more=True)) > 4:
            return UNKNOWN
        grids = [Grid.of(shape, 2, first) for first in possible_orders(call.config)]
        shapes: list[Maybe[Shape]] = [
            replace(grid, extent=self.extent(call, grid.extent)).shape for grid in grids
        ]
        return reduce(either, shapes)

    def extent(self, call: Call, given: Shape) -> Shape:
        return size(call.config, "height"), size(call.config, "width")


@register
class Resizing(Resize):
    signature = (
        f"height, width, {_BILINEAR}, crop_to_aspect_ratio=False, pad_to_aspect_ratio=False, "
        'fill_mode="constant", fill_value=0.0, antialias=False, data_format=None'
    )


variant(Resize, "CenterCrop", "height, width, data_format=None")
variant(Resize, "RandomCrop", "height, width, seed=None, data_format=None, name=None")


@register
class RandomHeight(Resize):
    signature = f"factor, {_BILINEAR}, seed=None"

    def extent(self, call: Call, given: Shape) -> Shape:
        return UNKNOWN, given[1]


@register
class RandomWidth(Resize):
    signature = f"factor, {_BILINEAR}, seed=None"

    def extent(self, call: Call, given: Shape) -> Shape:
        return given[0], UNKNOWN


_SIGNATURES = {
    "AugMix": (
        f"{_PIXELS}, num_chains=3, chain_depth=3, factor=0.3, alpha=1.0, all_ops=True, "
        f"{_BILINEAR}, seed=None, data_format=None"
    ),
    "AutoContrast": _PIXELS,
    "ContrastLimitedAdaptiveHistogramEqualization": (
        f"{_PIXELS}, clip_limit=4.0, tile_grid_size=(8, 8), data_format=None"
    ),
    "CutMix": "factor=1.0, seed=None, data_format=None",
    "Equalization": f"{_PIXELS}, bins=256, data_format=None",
    "MaxNumBoundingBoxes": "max_number, fill_value=-1",
    "MixUp": "alpha=0.2, data_format=None, seed=None",
    "Mosaic": "offset=(0.25, 0.75), seed=None, bounding_box_format=None, data_format=None",
    "RandAugment": f"{_PIXELS}, num_ops=2, factor=0.5, {_BILINEAR}, seed=None, data_format=None",
    "RandomBrightness": f"factor, {_PIXELS}, seed=None",
    "RandomColorDegeneration": f"factor, {_PIXELS}, data_format=None, seed=None",
    "RandomColorJitter": (
        f"{_PIXELS}, brightness_factor=None, contrast_factor=None, saturation_factor=None, "
        "hue_factor=None, seed=None, data_format=None"
    ),
    "RandomContrast": f"factor, {_PIXELS}, seed=None",
    "RandomElasticTransform": (
        f'factor=1.0, scale=1.0, {_BILINEAR}, fill_mode="reflect", fill_value=0.0, {_PIXELS}, '
        "seed=None, data_format=None"
    ),
    "RandomErasing": (
        f"factor=1.0, scale=(0.02, 0.33), fill_value=None, {_PIXELS}, seed=None, data_format=None"
    ),
    "RandomFlip": 'mode="horizontal_and_vertical", seed=None, data_format=None',
    "RandomGaussianBlur": (
        f"factor=1.0, kernel_size=3, sigma=1.0, {_PIXELS}, data_format=None, seed=None"
    ),
    "RandomGrayscale": "factor=0.5, data_format=None, seed=None",
    "RandomHue": f"factor, {_PIXELS}, data_format=None, seed=None",
    "RandomInvert": f"factor=1.0, {_PIXELS}, seed=None, data_format=None",
    "RandomPerspective": (
        f"factor=1.0, scale=1.0, {_BILINEAR}, fill_value=0.0, seed=None, data_format=None"
    ),
    "RandomPosterization": f"factor, {_PIXELS}, data_format=None, seed=None",
    "RandomRotation": (
        f'factor, fill_mode="reflect", {_BILINEAR}, seed=None, fill_value=0.0, data_format=None'
    ),
    "RandomSaturation": f"factor, {_PIXELS}, data_format=None, seed=None",
    "RandomSharpness": f"factor, {_PIXELS}, data_format=None, seed=None",
    "RandomShear": (
        f'x_factor=0.0, y_factor=0.0, {_BILINEAR}, fill_mode="reflect", fill_value=0.0, '
        "data_format=None, seed=None"
    ),
    "RandomTranslation": (
        f'height_factor, width_factor, fill_mode="reflect", {_BILINEAR}, seed=None, '
        "fill_value=0.0, data_format=None"
    ),
    "RandomZoom": (
        f'height_factor, width_factor=None, fill_mode="reflect", {_BILINEAR}, seed=None, '
        "fill_value=0.0, data_format=None"
    ),
    "Solarization": f"addition_factor=0.0, threshold_factor=0.0, {_PIXELS}, seed=None",
}
for _name, _signature in _SIGNATURES.items():
    variant(ImageLayer, _name, _signature)
