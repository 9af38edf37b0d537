"""Layers whose work is defined elsewhere, so that nothing is known of their output."""

from kerlint.layers.families.base import KerasLayer
from kerlint.layers.registry import register
from kerlint.layers.spec import Untraceable
from kerlint.model.nodes import Call
from kerlint.model.shape import Shape
from kerlint.model.unknown import Maybe


class Foreign(KerasLayer):
    def output_shapes(self, call: Call) -> list[Maybe[Shape]]:
        raise Untraceable(f"what {self.type} computes is defined outside Keras")


@register
class TFSMLayer(Foreign):
    signature = (
        'filepath, call_endpoint="serve", call_training_endpoint=None, trainable=True, '
        "name=None, dtype=None"
    )


@register
class JaxLayer(Foreign):
    signature = (
        "call_fn, init_fn=None, params=None, state=None, seed=None, "
        "native_serialization_platforms=None"
    )


@register
class FlaxLayer(Foreign):
    signature = "module, method=None, variables=None"


@register
class TorchModuleWrapper(Foreign):
    signature = "module, name=None, output_shape=None"


@register
class DenseFeatures(Foreign):
    signature = "feature_columns, trainable=True, name=None"
