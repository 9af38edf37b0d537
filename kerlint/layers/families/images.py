"""Layers that resize images, or change them at random."""

from dataclasses import replace
from functools import reduce

from kerlint.layers.cost import Stage
from kerlint.layers.families.arguments import size
from kerlint.layers.families.base import KerasLayer
from kerlint.layers.families.checks import of_rank
from kerlint.layers.families.spatial import Grid, possible_orders
from kerlint.layers.registry import register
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


@register
class CenterCrop(Resize):
    signature = "height, width, data_format=None"


@register
class RandomCrop(Resize):
    signature = "height, width, seed=None, data_format=None, name=None"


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


@register
class AugMix(ImageLayer):
    signature = (
        f"{_PIXELS}, num_chains=3, chain_depth=3, factor=0.3, alpha=1.0, all_ops=True, "
        f"{_BILINEAR}, seed=None, data_format=None"
    )


@register
class AutoContrast(ImageLayer):
    signature = f"{_PIXELS}"


@register
class ContrastLimitedAdaptiveHistogramEqualization(ImageLayer):
    signature = f"{_PIXELS}, clip_limit=4.0, tile_grid_size=(8, 8), data_format=None"


@register
class CutMix(ImageLayer):
    signature = "factor=1.0, seed=None, data_format=None"


@register
class Equalization(ImageLayer):
    signature = f"{_PIXELS}, bins=256, data_format=None"


@register
class MaxNumBoundingBoxes(ImageLayer):
    signature = "max_number, fill_value=-1"


@register
class MixUp(ImageLayer):
    signature = "alpha=0.2, data_format=None, seed=None"


@register
class Mosaic(ImageLayer):
    signature = "offset=(0.25, 0.75), seed=None, bounding_box_format=None, data_format=None"


@register
class RandAugment(ImageLayer):
    signature = f"{_PIXELS}, num_ops=2, factor=0.5, {_BILINEAR}, seed=None, data_format=None"


@register
class RandomBrightness(ImageLayer):
    signature = f"factor, {_PIXELS}, seed=None"


@register
class RandomColorDegeneration(ImageLayer):
    signature = f"factor, {_PIXELS}, data_format=None, seed=None"


@register
class RandomColorJitter(ImageLayer):
    signature = (
        f"{_PIXELS}, brightness_factor=None, contrast_factor=None, saturation_factor=None, "
        "hue_factor=None, seed=None, data_format=None"
    )


@register
class RandomContrast(ImageLayer):
    signature = f"factor, {_PIXELS}, seed=None"


@register
class RandomElasticTransform(ImageLayer):
    signature = (
        f'factor=1.0, scale=1.0, {_BILINEAR}, fill_mode="reflect", fill_value=0.0, {_PIXELS}, '
        "seed=None, data_format=None"
    )


@register
class RandomErasing(ImageLayer):
    signature = (
        f"factor=1.0, scale=(0.02, 0.33), fill_value=None, {_PIXELS}, seed=None, data_format=None"
    )


@register
class RandomFlip(ImageLayer):
    signature = 'mode="horizontal_and_vertical", seed=None, data_format=None'


@register
class RandomGaussianBlur(ImageLayer):
    signature = f"factor=1.0, kernel_size=3, sigma=1.0, {_PIXELS}, data_format=None, seed=None"


@register
class RandomGrayscale(ImageLayer):
    signature = "factor=0.5, data_format=None, seed=None"


@register
class RandomHue(ImageLayer):
    signature = f"factor, {_PIXELS}, data_format=None, seed=None"


@register
class RandomInvert(ImageLayer):
    signature = f"factor=1.0, {_PIXELS}, seed=None, data_format=None"


@register
class RandomPerspective(ImageLayer):
    signature = f"factor=1.0, scale=1.0, {_BILINEAR}, fill_value=0.0, seed=None, data_format=None"


@register
class RandomPosterization(ImageLayer):
    signature = f"factor, {_PIXELS}, data_format=None, seed=None"


@register
class RandomRotation(ImageLayer):
    signature = (
        f'factor, fill_mode="reflect", {_BILINEAR}, seed=None, fill_value=0.0, data_format=None'
    )


@register
class RandomSaturation(ImageLayer):
    signature = f"factor, {_PIXELS}, data_format=None, seed=None"


@register
class RandomSharpness(ImageLayer):
    signature = f"factor, {_PIXELS}, data_format=None, seed=None"


@register
class RandomShear(ImageLayer):
    signature = (
        f'x_factor=0.0, y_factor=0.0, {_BILINEAR}, fill_mode="reflect", fill_value=0.0, '
        "data_format=None, seed=None"
    )


@register
class RandomTranslation(ImageLayer):
    signature = (
        f'height_factor, width_factor, fill_mode="reflect", {_BILINEAR}, seed=None, '
        "fill_value=0.0, data_format=None"
    )


@register
class RandomZoom(ImageLayer):
    signature = (
        f'height_factor, width_factor=None, fill_mode="reflect", {_BILINEAR}, seed=None, '
        "fill_value=0.0, data_format=None"
    )


@register
class Solarization(ImageLayer):
    signature = f"addition_factor=0.0, threshold_factor=0.0, {_PIXELS}, seed=None"
