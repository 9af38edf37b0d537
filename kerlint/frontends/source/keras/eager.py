"""Tensors that hold data while gradients are recorded.

Elsewhere a model gives an array. Under a tape it gives a tensor of the graph, so that the way from
each weight to the loss is on record, and the array that it would have been is kept beside it.
"""

from collections.abc import Sequence

from kerlint.model.copying import replace
from kerlint.model.data import Array, Trail
from kerlint.model.nodes import Call, Tensor
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN

from ..libraries.arrays import algebra, pairing
from ..libraries.arrays.choices import note_argmax
from ..libraries.arrays.describing import array_of
from ..libraries.arrays.values import ArrayValue
from ..python.runtime import Runtime
from .session import Session, builder_of
from .tensors import TensorValue, leaves

_PAIRWISE = {
    "add": "+", "subtract": "-", "squared_difference": "-", "multiply": "*", "divide": "/",
    "equal": "==", "not_equal": "!=",
}  # fmt: skip


def is_eager(vm: Runtime, value: object) -> bool:
    session = vm.service(Session)
    held = type(value) is TensorValue and value.tensor in session.arrays
    return held and session.builder.scope is None


def as_array(vm: Runtime, value: object, tensor: bool = True) -> object:
    """Any value but an eager tensor stays as it is."""
    if not isinstance(value, TensorValue) or not is_eager(vm, value):
        return value
    return ArrayValue(vm, vm.service(Session).arrays[value.tensor], tensor=tensor)


def as_eager(vm: Runtime, value: object, sized: bool = True) -> object:
    """The tensor for an array. Unless `sized`, its shape is left unknown."""
    if isinstance(value, TensorValue):
        return value if sized else TensorValue(builder_of(vm).pass_on([value.tensor], vm.span))
    if (array := array_of(value)) is None:
        return value
    return holding(vm, array if sized else replace(array, shape=UNKNOWN))


def holding(vm: Runtime, array: Array) -> TensorValue:
    tensor = Tensor(array.shape, array.dtype, "data", span=array.span, branch=vm.facts.branch)
    vm.service(Session).arrays[tensor] = array
    return TensorValue(tensor)


def note_results(vm: Runtime, results: object, predicted: Span | None) -> None:
    """What a layer or a model gives under a tape."""
    arrays = vm.service(Session).arrays
    for each in leaves(vm, results):
        if isinstance(each, TensorValue):
            shape, dtype = each.tensor.shape, each.tensor.dtype
            arrays[each.tensor] = Array(shape, dtype, span=vm.span, trail=Trail(predicted))


def note_op(vm: Runtime, call: Call, given: Sequence[object]) -> None:
    """Do to the arrays what an op has done to their tensors."""
    arrays, name = vm.service(Session).arrays, call.layer.type
    operands = [arrays[tensor] for tensor in call.inputs if tensor in arrays]
    if name == "argmax" and operands:
        note_argmax(vm, operands[0], call.arguments.get("axis"))
    if not any(is_eager(vm, each) for each in given):
        return
    trail = algebra.trail_of(operands)
    if name in _PAIRWISE and len(operands) == 2:
        if pairing.note_operator(vm, _PAIRWISE[name], *operands):
            trail = Trail()  # one finding, no cascade
    elif _adds_axis(call):
        trail = replace(trail, widened=trail.predicted is not None)
    for tensor in call.outputs:
        arrays[tensor] = Array(tensor.shape, tensor.dtype, span=vm.span, trail=trail)


def _adds_axis(call: Call) -> bool:
    key = call.arguments.get("key", ())
    indexed = key is None or (isinstance(key, tuple) and None in key)
    return call.layer.type == "expand_dims" or indexed


def to_numpy(vm: Runtime, value: object) -> object:
    """An eager tensor leaves the graph, and no gradient comes back through it."""
    if isinstance(value, TensorValue) and is_eager(vm, value):
        builder_of(vm).sink("numpy", value.tensor, vm.span)
    return as_array(vm, value, tensor=False)
