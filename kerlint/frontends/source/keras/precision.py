"""Tensors of 16 and 32 bits that meet in one of TensorFlow's own operations."""

from collections.abc import Sequence

from kerlint.layers.spec import compute_dtype
from kerlint.model.events.training import DtypeClash
from kerlint.model.nodes import Tensor
from kerlint.model.span import Span

from ..libraries.arrays.values import ArrayValue
from ..python.runtime import Runtime
from .session import Session, builder_of
from .tensors import TensorValue

_HALVES = ("float16", "bfloat16")
_FLOATS = (*_HALVES, "float32")
_DEEPEST = 6  # ops between a tensor and what set its dtype
# The ops whose operands must all have one dtype.
STRICT_OPS = frozenset({
    "add", "add_n", "subtract", "multiply", "divide", "divide_no_nan", "power", "maximum",
    "minimum", "squared_difference", "matmul", "concatenate", "stack", "where", "equal", "less",
    "greater",
})  # fmt: skip


def is_mixed(vm: Runtime) -> bool:
    return str(builder_of(vm).policy).startswith("mixed_")


def note_operands(vm: Runtime, operation: str, operands: Sequence[object]) -> None:
    if not is_mixed(vm) or vm.service(Session).promotes:
        return
    places = dict(filter(None, (_typed(vm, each) for each in operands)))
    half = next((dtype for dtype in _HALVES if dtype in places), None)
    if half and "float32" in places:
        vm.emit(DtypeClash(operation, half, vm.span, places[half], places["float32"]))


def _typed(vm: Runtime, value: object) -> tuple[str, Span] | None:
    """Only a tensor insists on its dtype: numbers and NumPy's arrays take that of the other."""
    if isinstance(value, ArrayValue) and value.tensor:
        array = value.array
        # NumPy's rule for mixed operands may have made predictions float32, where TF's does not.
        sure = array.dtype in _HALVES or (array.dtype == "float32" and not array.trail.predicted)
        return (str(array.dtype), array.span) if sure else None
    if not isinstance(value, TensorValue) or (value.package and not builder_of(vm).scope):
        return None  # on symbolic tensors, operators are those of `keras.ops`
    dtype = real_dtype(vm, value.tensor)
    return (dtype, value.tensor.span) if dtype else None


def real_dtype(vm: Runtime, tensor: Tensor, depth: int = 0) -> str | None:
    """Graphs leave out the casts that Keras applies to a layer's inputs and weights."""
    call, dtype = tensor.producer, str(tensor.dtype)
    if dtype not in _FLOATS or depth > _DEEPEST:
        return None
    if (scope := builder_of(vm).scope) and tensor in scope.inputs:
        # Only the first argument is cast, and it may be a list of tensors.
        wanted = str(compute_dtype(scope.layer))
        made = call is not None and bool(call.layer.weights) and dtype == wanted
        casts = scope.layer.kind == "custom" and (tensor is scope.inputs[0] or made)
        return wanted if casts else None
    if call is None:
        return dtype if tensor.source == "data" and depth == 0 else None
    if call.layer.kind != "op":
        return dtype if call.layer.weights or call.role == "activation" else None
    if call.arguments.get("dtype") is not None or not call.inputs:
        return dtype
    operands = [each for each in call.inputs if each.source not in ("constant", "data")]
    if not operands:
        return dtype
    found = {real_dtype(vm, each, depth + 1) for each in operands if each.dtype != "bool"}
    return found.pop() if len(found) == 1 else None
