"""The private parts of `MultiHeadAttention`, from which its subclasses write their own `call`."""

from kerlint.model.nodes import Layer
from kerlint.model.shape import Dim
from kerlint.model.unknown import UNKNOWN, Unknown

from ..python.runtime import Runtime
from ..python.values.base import Arguments, Value
from .creations import Creations
from .layers import BuiltinLayer, new_layer
from .ops import operate
from .tensors import as_tensor


class AttentionParts(Value):
    def __init__(self, owner: Layer, attention: Layer) -> None:
        self._owner, self._attention = owner, attention
        self._projections: dict[str, BuiltinLayer] = {}
        self._query_width: Dim = UNKNOWN

    def _project(self, vm: Runtime, part: str, x: object, equation: str, *axes: object) -> object:
        if part not in self._projections:
            with_bias = vm.truth(self._attention.config["use_bias"])
            bias_axes = equation[-len(axes) :] if with_bias is True else None
            settings = {"bias_axes": UNKNOWN if isinstance(with_bias, Unknown) else bias_axes}
            layer = new_layer(
                vm, "EinsumDense", Arguments((equation, (None, *axes)), dict(settings)), False
            )
            layer.span = self._owner.span
            self._projections[part] = BuiltinLayer(vm, layer)
            vm.service(Creations).accounted.add(self._projections[part])
            self._owner.sublayers.append(layer)
            if len(self._projections) == 4:  # they are all the weights that it has
                self._attention.weights_known = True
        result, given = vm.invoke(self._projections[part], x), as_tensor(vm, x).shape
        shape = as_tensor(vm, result).shape
        if isinstance(shape, tuple) and isinstance(given, tuple):  # it takes any number of steps
            as_tensor(vm, result).shape = (*given[:2], *shape[2:])
        return result

    def _to_heads(self, vm: Runtime, part: str, x: object, width: object) -> object:
        return self._project(
            vm, part, x, "abc,cde->abde", self._attention.config["num_heads"], width
        )

    def do__query_dense(self, vm: Runtime, x: object) -> object:
        shape = as_tensor(vm, x).shape
        self._query_width = UNKNOWN if isinstance(shape, Unknown) or not shape else shape[-1]
        return self._to_heads(vm, "query", x, self._attention.config["key_dim"])

    def do__key_dense(self, vm: Runtime, x: object) -> object:
        return self._to_heads(vm, "key", x, self._attention.config["key_dim"])

    def do__value_dense(self, vm: Runtime, x: object) -> object:
        config = self._attention.config
        width = config["key_dim"] if config["value_dim"] is None else config["value_dim"]
        return self._to_heads(vm, "value", x, width)

    def do__output_dense(self, vm: Runtime, x: object) -> object:
        wanted = self._attention.config["output_shape"]
        width = (
            self._query_width if wanted is None else wanted if isinstance(wanted, int) else UNKNOWN
        )
        return self._project(vm, "output", x, "abcd,cde->abe", width)

    def do__masked_softmax(self, vm: Runtime, scores: object, mask: object = None) -> object:
        vm.escape(mask)
        return operate(vm, "keras.ops.softmax", Arguments((scores,)))

    def do__dropout_layer(self, vm: Runtime, x: object, training: object = None) -> object:
        rate = Arguments((self._attention.config["dropout"],))
        return vm.invoke(BuiltinLayer(vm, new_layer(vm, "Dropout", rate, keras1=False)), x)

    def do__compute_attention(
        self,
        vm: Runtime,
        query: object,
        key: object,
        value: object,
        *more: object,
        **options: object,
    ) -> object:
        vm.escape((more, tuple(options.values())))
        attended = operate(vm, "keras.ops.dot_product_attention", Arguments((query, key, value)))
        return attended, vm.unknown("the attention scores of a subclass")
