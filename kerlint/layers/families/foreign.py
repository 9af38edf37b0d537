"""Layers whose work is defined elsewhere, so that nothing is known of their output."""

from kerlint.layers.families.base import KerasLayer
from kerlint.layers.registry import variant
from kerlint.layers.spec import Untraceable
from kerlint.model.nodes import Call
from kerlint.model.shape import Shape
from kerlint.model.unknown import Maybe


class ForeignLayer(KerasLayer):
    def output_shapes(self, call: Call) -> list[Maybe[Shape]]:
        raise Untraceable(f"what {self.type} computes is defined outside Keras")


_SIGNATURES = {
    "TFSMLayer": (
        'filepath, call_endpoint="serve", call_training_endpoint=None, trainable=True, '
        "name=None, dtype=None"
    ),
    "JaxLayer": (
        "call_fn, init_fn=None, params=None, state=None, seed=None, "
        "native_serialization_platforms=None"
    ),
    "FlaxLayer": "module, method=None, variables=None",
    "TorchModuleWrapper": "module, name=None, output_shape=None",
    "DenseFeatures": "feature_columns, trainable=True, name=None",
}
for _name, _signature in _SIGNATURES.items():
    variant(ForeignLayer, _name, _signature)
