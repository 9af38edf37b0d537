"""The shapes in which a model's tensors may turn up in a message."""

from collections.abc import Iterator
from contextlib import suppress
from math import prod

from kerlint.layers.families.attention import MultiHeadAttention
from kerlint.layers.registry import spec_of
from kerlint.layers.spec import Untraceable
from kerlint.model.nodes import Call
from kerlint.model.records import dataclass
from kerlint.model.shape import Dim, Shape, element_count
from kerlint.model.unknown import Maybe, Unknown, or_none

_CHANNELS_FIRST = "with the channels first, as a GPU lays it out"


@dataclass(frozen=True)
class Layout:
    """A shape whose `batch_axis` is the batch size times `fold`. Open axes take any size."""

    shape: Shape
    how: str = ""  # in what way it differs from the shape that Keras shows
    batch_axis: int | None = 0  # None in a weight
    fold: int = 1

    def fit(self, found: tuple[int, ...]) -> int | None:
        """How many known axes equal those of `found`; `None` if the shapes conflict."""
        if len(found) != len(self.shape):
            return None
        agreeing = 0
        for axis, (ours, theirs) in enumerate(zip(self.shape, found, strict=True)):
            if axis == self.batch_axis:
                if theirs % self.fold or not theirs:
                    return None
            elif isinstance(ours, int):
                if ours != theirs:
                    return None
                agreeing += 1
        return agreeing

    def batch_size(self, found: tuple[int, ...]) -> int | None:
        return None if self.batch_axis is None else found[self.batch_axis] // self.fold

    def count(self, batch_size: int) -> int | None:
        sizes = [
            batch_size * self.fold if i == self.batch_axis else d for i, d in enumerate(self.shape)
        ]
        return or_none(element_count(sizes))


def weight_layouts(shape: Maybe[Shape]) -> Iterator[Layout]:
    if isinstance(shape, Unknown) or not shape:
        return
    yield Layout(shape, batch_axis=None)
    if len(shape) > 3:
        yield Layout((shape[-1], shape[-2], *shape[:-2]), "in the order that a GPU wants", None)


def batch_layouts(shape: Maybe[Shape]) -> Iterator[Layout]:
    """Of a tensor whose first axis is the batch."""
    if isinstance(shape, Unknown) or len(shape) < 2:
        return
    batch, *middle, last = shape
    yield Layout(shape)
    if len(middle) > 1:
        yield Layout((batch, last, *middle), _CHANNELS_FIRST)
    elif middle:  # a 1D convolution runs as a 2D one
        for image in ((1, *middle), (*middle, 1)):
            yield Layout((batch, *image, last), "as an image that is one pixel across")
            yield Layout((batch, last, *image), _CHANNELS_FIRST)
        yield Layout((*middle, batch, last), "with the steps first", batch_axis=1)
    for kept in sorted({0, len(middle) - 1}) if middle else ():
        folded, rest = middle[: len(middle) - kept], middle[len(middle) - kept :]
        sizes = [size for size in folded if isinstance(size, int) and size > 0]
        if len(sizes) == len(folded):
            how = f"with {prod(sizes):,} places of each sample folded into the first axis"
            yield Layout((batch, *rest, last), how, fold=prod(sizes))
            if len(rest) > 1:
                yield Layout((batch, last, *rest), how, fold=prod(sizes))


def inner_layouts(call: Call) -> Iterator[tuple[str, Layout]]:
    """The large tensors that a layer makes on the way to its output, and what they are."""
    given, result = call.inputs[0].shape, call.output.shape
    spec = spec_of(call.layer)
    if isinstance(given, Unknown) or isinstance(result, Unknown):
        return
    if isinstance(spec, MultiHeadAttention) and len(given) == 3:
        with suppress(Untraceable):
            yield from _attention(spec, call)
    elif call.role == "recurrent" and len(given) == 3:
        yield from _recurrent(call, given[1])
    elif call.layer.type == "UpSampling2D" and len(given) == len(result) == 4:
        (batch, height, width, channels), taller = given, result[1]
        for shape in (
            (batch, height, _ratio(taller, height), width, channels),
            (batch, taller, width, _ratio(result[2], width), channels),
        ):
            yield "the output", Layout(shape, "with its repeats on an axis of their own")


def _attention(spec: MultiHeadAttention, call: Call) -> Iterator[tuple[str, Layout]]:
    query, _, key = spec.operands(call)
    if isinstance(query, Unknown) or isinstance(key, Unknown) or len(key) != 3:
        return
    heads = spec.heads(call.config)[0]
    yield "the attention scores", Layout((None, heads, query[1], key[1]))
    yield "the attention scores", Layout((None, heads, key[1], query[1]))
    for steps in (query[1], key[1]):
        for width in spec.head_sizes(call.config):
            yield "a projection", Layout((None, steps, heads, width))
            yield "a projection", Layout((None, heads, steps, width))


def _recurrent(call: Call, steps: Dim) -> Iterator[tuple[str, Layout]]:
    for layer in call.layer.family():
        for weight in layer.weights:
            if weight.name == "recurrent_kernel" and not isinstance(weight.shape, Unknown):
                for width in weight.shape:  # of the state, and of all the gates together
                    yield "one step", Layout((None, width))
                    yield "the states", Layout((steps, None, width), batch_axis=1)


def _ratio(larger: Dim, smaller: Dim) -> Dim:
    if isinstance(larger, int) and isinstance(smaller, int) and smaller:
        return larger // smaller
    return None
