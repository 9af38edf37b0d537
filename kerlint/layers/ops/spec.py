"""One spec for all ops, driven by a row of the table."""

from collections.abc import Callable

from kerlint.layers.ops import dtypes
from kerlint.layers.ops.arguments import OpArguments, Unsure
from kerlint.layers.signature import parameters
from kerlint.layers.spec import Spec, Untraceable
from kerlint.model.nodes import Call, Role
from kerlint.model.records import dataclass
from kerlint.model.shape import Shape
from kerlint.model.unknown import UNKNOWN, Maybe


@dataclass(frozen=True)
class Op:
    signature: str
    # A function that gives a list belongs to an op with several outputs.
    shape: Callable[[OpArguments], Shape | list[Maybe[Shape]]] = OpArguments.shape
    dtype: Callable[[OpArguments], Maybe[str]] = dtypes.kept
    role: Role = "other"
    several: bool = False
    variadic: str | None = None  # the parameter that gathers the remaining positional arguments

    def shapes(self, arguments: OpArguments) -> list[Maybe[Shape]]:
        """Of its results, for symbolic tensors and for arrays. Empty if their number is unknown."""
        try:
            result = self.shape(arguments)
        except Unsure:
            return [] if self.several else [UNKNOWN]
        return [_possible(shape) for shape in (result if isinstance(result, list) else [result])]


class OpSpec(Spec):
    def __init__(self, name: str, op: Op) -> None:
        self.name, self.op = name, op

    def build(self, call: Call) -> None:
        call.layer.built_for = ()  # an op has no weights, and takes any shapes at its next call

    def _arguments(self, call: Call) -> OpArguments:
        return OpArguments(parameters(self.op.signature) | call.arguments)

    def output_shapes(self, call: Call) -> list[Maybe[Shape]]:
        if shapes := self.op.shapes(self._arguments(call)):
            return shapes
        raise Untraceable(f"the number of results of {self.name} is not known")

    def output_dtype(self, call: Call) -> Maybe[str]:
        return self.op.dtype(self._arguments(call))

    def returns_list(self, call: Call) -> bool:
        return self.op.several

    def role_of(self, call: Call) -> Role:
        if self.op.role == "merge" and sum(t.source in _FLOWING for t in call.inputs) < 2:
            return "other"
        if self.op.role == "reshape" and not self._keeps_values(call):
            return "other"
        return self.op.role

    def _keeps_values(self, call: Call) -> bool:
        arguments = self._arguments(call)
        if not call.inputs or arguments.first is not call.inputs[0]:
            return False
        return arguments["dtype"] is None or dtypes.is_float(self.op.dtype(arguments))

    def activation(self, call: Call) -> Maybe[str]:
        if self.op.role != "activation":
            return "linear"
        return _relu_kind(self._arguments(call)) if self.name == "relu" else self.name

    def activation_axis(self, call: Call) -> Maybe[int | tuple[int, ...]]:
        if self.op.role != "activation" or "axis" not in parameters(self.op.signature):
            return -1
        try:
            axes = self._arguments(call).integers("axis")
        except Unsure:
            return UNKNOWN
        return axes[0] if len(axes) == 1 else tuple(axes)


_FLOWING = ("input", "result", "data")


def _possible(shape: Maybe[Shape]) -> Maybe[Shape]:
    if not isinstance(shape, tuple):
        return shape
    return tuple([UNKNOWN if type(dim) is int and dim < 0 else dim for dim in shape])


def _relu_kind(arguments: OpArguments) -> Maybe[str]:
    slope, top, threshold = (arguments[key] for key in ("negative_slope", "max_value", "threshold"))
    if threshold == 0 and slope == 0 and (top is None or top == 6):
        return "relu" if top is None else "relu6"
    leaks = threshold == 0 and top is None and isinstance(slope, float) and 0 < slope < 1
    return "leaky_relu" if leaks else UNKNOWN
