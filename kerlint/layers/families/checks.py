"""The checks that Keras makes on a layer's input."""

from kerlint.layers.families.arguments import axis_size, listed, whole
from kerlint.layers.spec import Refused
from kerlint.model.nodes import Call
from kerlint.model.shape import Shape, differ
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown
from kerlint.model.wording import format_shape, plural


def of_rank(shape: Maybe[Shape], rank: int, or_more: bool = False) -> Shape:
    """The shape, which must have `rank` axes. One that is unknown is taken to have them."""
    if isinstance(shape, Unknown):
        return (UNKNOWN,) * rank
    if len(shape) < rank or (len(shape) > rank and not or_more):
        wanted = ("at least " if or_more else "") + plural(rank, "axis", "axes")
        detail = f"needs {wanted}, and gets {format_shape(shape)}"
        raise Refused("rank", detail, expected=rank, found=len(shape))
    return shape


def axes_in(shape: Shape, given: object) -> Maybe[list[int]]:
    """An `axis` argument as positions from the front, which the shape must have."""
    axes = []
    for axis in map(whole, listed(given)):
        if isinstance(axis, Unknown):
            return UNKNOWN
        if not -len(shape) <= axis < len(shape):
            detail = f"works on axis {axis}, which {format_shape(shape)} does not have"
            raise Refused("rank", detail, expected=max(axis + 1, -axis), found=len(shape))
        axes.append(axis % len(shape))
    return axes


def check_fits_weights(call: Call, axis: int, noun: str = "features", position: int = 0) -> None:
    """A layer's weights fix one axis of its input: to a size, and to the same one at each call."""
    shape = call.inputs[position].shape
    found = axis_size(shape, axis)
    built_for = call.layer.built_for
    if built_for is None:
        if found is None and _open_by_declaration(call):
            detail = f"needs a fixed number of {noun}, and gets {format_shape(shape)}"
            raise Refused("argument", detail)
        return
    expected = axis_size(built_for[position], axis) if position < len(built_for) else UNKNOWN
    if differ(expected, found):
        detail = f"was built for {expected:,} {noun}, and gets {found:,} in {format_shape(shape)}"
        raise Refused("weights", detail, expected=expected, found=found)


def _open_by_declaration(call: Call) -> bool:
    """Whether a `None` in the input surely is one for Keras too.

    Ops, merges and the bodies of custom layers may see sizes that a symbolic shape lacks.
    """
    while call.scope is None and call.layer.kind == "layer" and len(call.inputs) == 1:
        tensor = call.inputs[0]
        if tensor.producer is None:
            shape = tensor.shape
            return tensor.source == "input" and isinstance(shape, tuple) and None in shape[1:]
        call = tensor.producer
    return False
