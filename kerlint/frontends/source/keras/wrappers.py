"""Keras's layers that hold the program's own code, and so are inlined."""

from kerlint.model.nodes import Layer
from kerlint.model.shape import as_shape
from kerlint.model.unknown import UNKNOWN, Unknown

from ..python.runtime import Runtime
from ..python.values.base import Arguments
from ..python.values.dicts import DictValue
from .creations import Creations
from .inlining import apply_inlined
from .layers import BuiltinLayer, LayerValue
from .ops import operate
from .tensors import TensorValue, as_tensor


class FunctionLayer(BuiltinLayer):
    """`Lambda`, and `Activation` with a function of the program's own."""

    def __init__(self, vm: Runtime, layer: Layer, function: object, extra: object) -> None:
        super().__init__(vm, layer)
        self._function, self._extra = function, extra

    def apply(self, vm: Runtime, arguments: Arguments) -> object:
        def body(arguments: Arguments) -> object:
            call = Arguments(arguments.positional[:1])
            if isinstance(self._extra, DictValue):
                call.keywords = {str(key): v for key, v in self._extra.entries.known.items()}
                call.complete = self._extra.entries.closed
            return vm.service(Creations).watch(self, self._function, call)

        result = apply_inlined(vm, self.layer, arguments, body)
        declared = self.layer.config.get("output_shape")
        if isinstance(result, TensorValue) and isinstance(result.tensor.shape, Unknown):
            shape = as_shape(declared) if isinstance(declared, tuple) else UNKNOWN
            if not isinstance(shape, Unknown) and all(isinstance(dim, int) for dim in shape):
                result.tensor.shape = (None, *shape)
        return result


class PerStep(BuiltinLayer):
    """`TimeDistributed` around a model or a custom layer, which sees the steps as its batch."""

    def __init__(self, vm: Runtime, layer: Layer, inner: LayerValue) -> None:
        super().__init__(vm, layer)
        self._inner = inner

    def apply(self, vm: Runtime, arguments: Arguments) -> object:
        def body(arguments: Arguments) -> object:
            steps = as_tensor(vm, arguments.get(0, "inputs"))
            shape = steps.shape
            folded = UNKNOWN if isinstance(shape, Unknown) else (None, *shape[2:])
            result = vm.invoke(self._inner.public, _reshaped(vm, TensorValue(steps), folded))
            if not isinstance(result, TensorValue):
                return vm.unknown("TimeDistributed around several outputs", result)
            each = result.tensor.shape
            known = not isinstance(shape, Unknown) and not isinstance(each, Unknown)
            return _reshaped(vm, result, (*shape[:2], *each[1:]) if known else UNKNOWN)  # type: ignore[index]

        return apply_inlined(vm, self.layer, arguments, body)


def _reshaped(vm: Runtime, value: TensorValue, shape: object) -> object:
    result = operate(vm, "keras.ops.reshape", Arguments((value, UNKNOWN)))
    if isinstance(result, TensorValue):
        result.tensor.shape = as_shape(shape)
    return result
