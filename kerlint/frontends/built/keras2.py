"""The private attributes of tf-keras, and of Keras 2.13 to 2.15."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import tensorflow as tf
from tensorflow.python.ops.resource_variable_ops import UninitializedVariable

from kerlint.frontends.built.dialect import Application, Dialect
from kerlint.frontends.built.patching import patched, wrap
from kerlint.frontends.plan.configs import tensorflow_op


class Keras2(Dialect):
    major = 2

    @property
    def node_class(self) -> type:
        cls: type = self.private("engine.node").Node
        return cls

    @property
    def update_methods(self) -> list[tuple[Any, str]]:
        optimizers, scaling = (
            self.keras.optimizers,
            self.private("mixed_precision.loss_scale_optimizer"),
        )
        plain = optimizers.Optimizer, optimizers.legacy.Optimizer
        scaled = scaling.LossScaleOptimizerV3, scaling.LossScaleOptimizer
        return [(cls, "apply_gradients") for cls in (*plain, *scaled)]

    def is_symbolic(self, value: object) -> bool:
        return isinstance(value, self.private("engine.keras_tensor").KerasTensor)

    def is_variable(self, value: object) -> bool:
        return isinstance(value, tf.Variable)

    def is_unfilled(self, variable: Any) -> bool:
        # One that was made in a `tf.function`, as an optimizer's are, is of a subclass.
        return type(getattr(variable, "_variable", variable)) is UninitializedVariable

    def symbolic(self, shape: tuple[int | None, ...], dtype: str) -> Any:
        return self.keras.Input(batch_shape=shape, dtype=dtype, name="traced")

    def sublayers(self, layer: Any) -> list[Any]:
        return [each for each in super().sublayers(layer) if self.op(each) is None]

    def application(self, node: Any) -> Application:
        outputs = tf.nest.flatten(node.outputs)
        return Application(node.layer, node.call_args, node.call_kwargs, outputs)

    def op(self, operation: Any) -> tuple[str, dict[str, Any]] | None:
        if isinstance(operation, self.private("layers.core.tf_op_layer").TFOpLambda):
            return tensorflow_op(operation.symbol or operation.function.__name__), {}
        return None

    def ends(self, model: Any) -> tuple[Any, Any] | None:
        if not model._is_graph_network or not model.outputs:
            return None
        return model._nested_inputs, model._nested_outputs

    def built_shapes(self, model: Any) -> Any:
        if specs := model._saved_model_inputs_spec:
            return tf.nest.map_structure(lambda spec: spec.shape, specs)
        return getattr(model, "_build_input_shape", None)

    def own_variables(self, layer: Any) -> list[tuple[Any, bool]]:
        # A frozen layer files every new weight as not trainable, but leaves the weight's flag.
        held = [*layer._trainable_weights, *layer._non_trainable_weights]
        variables = [each for each in held if self.is_variable(each)]
        return [(variable, variable.trainable) for variable in variables]

    def global_state(self) -> list[object]:
        backend = self.private("backend")
        names = [backend.get_default_graph_uid_map(), *backend.PER_GRAPH_OBJECT_NAME_UIDS.values()]
        return [*names, backend.OBSERVED_NAMES, vars(backend._SEED_GENERATOR)]

    @contextmanager
    def sandbox(self) -> Iterator[None]:
        def ignore(*positional: object, **keywords: object) -> None:
            pass

        layer = self.keras.layers.Layer
        # Both would add layers to the model that they are called in.
        with (
            patched(layer, "add_loss", ignore),
            patched(layer, "add_metric", ignore),
            tf.__internal__.FuncGraph("kerlint").as_default(),
            tf.variable_creator_scope(_creator(lambda count: count > 2**20)),
        ):
            yield

    def withhold_weights(self, is_spared: Callable[[int], bool]) -> None:
        def make_variable(original: Any, *positional: Any, **keywords: Any) -> Any:
            with tf.variable_creator_scope(_creator(is_spared)):
                return original(*positional, **keywords)

        wrap(self.private("engine.base_layer_utils"), "make_variable", make_variable)


def _creator(is_spared: Callable[[int], bool]) -> Callable[..., Any]:
    def create(fill: Callable[..., Any], **options: Any) -> Any:
        if not options.get("shape") or not is_spared(math.prod(options["shape"])):
            return fill(**options)
        kept = ("trainable", "name", "shape", "constraint", "synchronization", "aggregation")
        dtype = tf.as_dtype(options["dtype"])
        return UninitializedVariable(dtype=dtype, **{key: options[key] for key in kept})

    return create
