"""Layers that scale numbers, or turn text and categories into numbers."""

from typing import ClassVar

from kerlint.layers.cost import COPY, IN_PLACE
from kerlint.layers.families.arguments import Config, axis_size, flag, input_list, size, whole
from kerlint.layers.families.base import KerasLayer, weight_of_shape
from kerlint.layers.families.normalization import AlongAxes
from kerlint.layers.registry import register, variant
from kerlint.layers.spec import Untraceable, compute_dtype
from kerlint.model.nodes import Call, Weight
from kerlint.model.shape import Dim, Shape
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown


@register
class Rescaling(KerasLayer):
    signature = "scale, offset=0.0"
    role = "preprocessing"
    cost = IN_PLACE


@register
class Normalization(AlongAxes):
    signature = "axis=-1, mean=None, variance=None, invert=False"
    role = "preprocessing"
    cost = IN_PLACE

    def axes(self, call: Call, shape: Shape) -> Maybe[list[int]]:
        return [] if call.config.get("axis") is None else super().axes(call, shape)

    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        given = call.config.get("mean")
        if isinstance(given, Unknown):
            raise Untraceable("it is not known whether a mean is given")
        if given is not None:
            return []
        extent = () if call.config.get("axis") is None else self.extent(call, shape)
        moments = [weight_of_shape(call, name, extent, False) for name in ("mean", "variance")]
        return [*moments, Weight("count", (), False, "int64")]


class Encoder(KerasLayer):
    """Maps each value to an index, and gives the indices as its `output_mode` says."""

    role = "preprocessing"
    index_dtype: ClassVar[str] = "int64"
    cost = COPY

    def depth(self, config: Config) -> Dim:
        """How many indices there are."""
        return size(config, "num_bins")

    def shape_after(self, call: Call, shape: Maybe[Shape]) -> Maybe[Shape]:
        mode = call.config.get("output_mode")
        if isinstance(shape, Unknown) or not isinstance(mode, str):
            return UNKNOWN
        if mode == "int":
            return shape
        if mode == "one_hot" and shape:
            if isinstance(shape[-1], Unknown) and len(shape) > 1:
                return UNKNOWN
            if shape[-1] != 1 or len(shape) == 1:
                return (*shape, self.depth(call.config))
        return (*shape[:-1], self.depth(call.config))

    def output_dtype(self, call: Call) -> Maybe[str]:
        mode = call.config.get("output_mode")
        if not isinstance(mode, str) or flag(call.config, "invert") is not False:
            return UNKNOWN
        return self.index_dtype if mode == "int" else compute_dtype(call.layer)


@register
class CategoryEncoding(Encoder):
    signature = 'num_tokens=None, output_mode="multi_hot", sparse=False'
    call_signature = "inputs, count_weights=None"

    def depth(self, config: Config) -> Dim:
        return size(config, "num_tokens")


@register
class Discretization(Encoder):
    signature = (
        'bin_boundaries=None, num_bins=None, epsilon=0.01, output_mode="int", sparse=False, '
        "dtype=None, name=None"
    )
    index_dtype = "int32"

    def depth(self, config: Config) -> Dim:
        bounds = config.get("bin_boundaries")
        return len(bounds) + 1 if isinstance(bounds, (list, tuple)) else size(config, "num_bins")

    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        if call.config.get("num_bins") is not None:
            raise Untraceable("Keras 2 counts what it learns of the data as weights")
        return []


variant(Encoder, "Hashing", 'num_bins, mask_value=None, salt=None, output_mode="int", sparse=False')


@register
class HashedCrossing(Encoder):
    signature = 'num_bins, output_mode="int", sparse=False, name=None, dtype=None'

    def output_shapes(self, call: Call) -> list[Maybe[Shape]]:
        return [self.shape_after(call, input_list(call)[0])]


class Lookup(Encoder):
    def depth(self, config: Config) -> Dim:
        """Without padding, the number of indices is the vocabulary's size, which is unknown."""
        return size(config, "max_tokens") if flag(config, "pad_to_max_tokens") is True else UNKNOWN

    def own_weights(self, call: Call, shape: Maybe[Shape]) -> list[Weight]:
        if call.config.get("output_mode") not in ("int", "one_hot", "multi_hot", "count"):
            raise Untraceable("it may keep a weight for each word")
        return []


@register
class IntegerLookup(Lookup):
    signature = (
        "max_tokens=None, num_oov_indices=1, mask_token=None, oov_token=-1, vocabulary=None, "
        'vocabulary_dtype="int64", idf_weights=None, invert=False, output_mode="int", '
        'sparse=False, pad_to_max_tokens=False, oov_method="floormod", salt=None, name=None'
    )


@register
class StringLookup(Lookup):
    signature = (
        'max_tokens=None, num_oov_indices=1, mask_token=None, oov_token="[UNK]", vocabulary=None, '
        'idf_weights=None, invert=False, output_mode="int", pad_to_max_tokens=False, '
        'sparse=False, encoding="utf-8", name=None, salt=None'
    )


@register
class TextVectorization(Lookup):
    signature = (
        'max_tokens=None, standardize="lower_and_strip_punctuation", split="whitespace", '
        'ngrams=None, output_mode="int", output_sequence_length=None, pad_to_max_tokens=False, '
        'vocabulary=None, idf_weights=None, sparse=False, ragged=False, encoding="utf-8", name=None'
    )

    def shape_after(self, call: Call, shape: Maybe[Shape]) -> Maybe[Shape]:
        config, batch = call.config, axis_size(shape, 0)
        if config.get("output_mode") == "int":
            length = config.get("output_sequence_length")
            if length is None:
                return (batch, UNKNOWN if config.get("split") is None else None)
            return (batch, whole(length, least=1))
        counts = config.get("output_mode") in ("multi_hot", "count", "tf_idf")
        flat = not isinstance(shape, Unknown) and len(shape) == 1
        return (batch, self.depth(config)) if counts and flat else UNKNOWN
