"""The private attributes of Keras 3, on any backend."""

from __future__ import annotations

import math
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from kerlint.frontends.built.dialect import Application, Dialect, is_keras_class
from kerlint.frontends.built.patching import patched, wrap
from kerlint.frontends.plan.configs import keras_op, tensorflow_op
from kerlint.frontends.plan.parts import leaves


class Keras3(Dialect):
    major = 3

    @property
    def node_class(self) -> type:
        cls: type = self.private("ops.node").Node
        return cls

    @property
    def update_methods(self) -> list[tuple[Any, str]]:
        base = self.private("optimizers.base_optimizer").BaseOptimizer
        return [(base, "apply"), (self.keras.optimizers.LossScaleOptimizer, "apply")]

    def variables(self, model: Any, optimizers: list[Any]) -> list[Any]:
        return [*super().variables(model, optimizers), *model.variables]  # with the random seeds

    def is_making_inner_model(self) -> bool:
        """A Sequential makes a functional model at each `add`."""
        build = self.keras.Sequential.build.__code__
        return any(frame.f_code is build for frame, _ in traceback.walk_stack(None))

    def is_symbolic(self, value: object) -> bool:
        return isinstance(value, self.keras.KerasTensor)

    def is_variable(self, value: object) -> bool:
        return isinstance(value, self.keras.Variable)

    def is_unfilled(self, variable: Any) -> bool:
        return variable._value is None

    def symbolic(self, shape: tuple[int | None, ...], dtype: str) -> Any:
        return self.keras.KerasTensor(shape, dtype)

    def application(self, node: Any) -> Application:
        return Application(node.operation, node.arguments.args, node.arguments.kwargs, node.outputs)

    def op(self, operation: Any) -> tuple[str, dict[str, Any]] | None:
        if self.is_layer(operation):
            return None
        if symbol := getattr(operation, "tensorflow_symbol", None):
            return tensorflow_op(symbol), {}
        if not is_keras_class(type(operation)):
            return type(operation).__name__, {}
        settings = {key: value for key, value in vars(operation).items() if key[0] != "_"}
        return keras_op(type(operation).__name__), settings

    def ends(self, model: Any) -> tuple[Any, Any] | None:
        if self.is_sequential(model):
            model = model._functional
        if not isinstance(model, self.keras.Function):
            return None
        return model._inputs_struct, model._outputs_struct

    def built_shapes(self, model: Any) -> Any:
        return next(iter((model._build_shapes_dict or {}).values()), None)

    def own_variables(self, layer: Any) -> list[tuple[Any, bool]]:
        return [
            *((variable, True) for variable in layer._trainable_variables),
            *((variable, False) for variable in layer._non_trainable_variables),
        ]

    def global_state(self) -> list[object]:
        return [vars(self.private("backend.common.global_state").GLOBAL_STATE_TRACKER)]

    @contextmanager
    def sandbox(self) -> Iterator[None]:
        with ExitStack() as stack:
            stack.enter_context(self.keras.StatelessScope(initialize_variables=False))
            # It takes no symbolic tensor.
            stack.enter_context(patched(self.keras.Layer, "add_loss", lambda layer, loss: None))
            if self.keras.backend.backend() == "tensorflow":
                stack.enter_context(_symbolic_tensorflow())
            yield

    def withhold_weights(self, is_spared: Callable[[int], bool]) -> None:
        unfilled: dict[int, Any] = {}

        def initialize(original: Any, variable: Any, initializer: Any) -> None:
            if is_spared(math.prod(variable._shape)):
                # Keras reads a variable that has no value from its initializer.
                variable._value, variable._initializer = None, initializer
                unfilled[id(variable)] = variable
            else:
                original(variable, initializer)

        def initialize_later(original: Any, variable: Any) -> None:
            initializer = variable._initializer
            original(variable)
            if variable._value is None:
                variable._initializer = initializer

        def assign(original: Any, variable: Any, value: Any) -> None:
            if unfilled.pop(id(variable), None) is not None:
                variable._initialize(value)
            else:
                original(variable, value)

        wrap(self.keras.Variable, "_initialize_with_initializer", initialize)
        wrap(self.keras.Variable, "_deferred_initialize", initialize_later)
        wrap(self.keras.Variable, "_direct_assign", assign)


@contextmanager
def _symbolic_tensorflow() -> Iterator[None]:
    """Let TensorFlow's functions take Keras's symbolic tensors, as they did in Keras 2."""
    import tensorflow as tf
    from keras import KerasTensor
    from tensorflow.python.util import dispatch

    def shape(tensor: Any) -> Any:
        """The user's code, and the old backend functions, expect TensorFlow's kind of shape."""
        reader = sys._getframe(1).f_globals.get("__name__", "")
        own = reader.startswith(("keras.", "kerlint.")) and ".legacy." not in reader
        return tensor._shape if own else tf.TensorShape(tensor._shape)

    dispatcher = _dispatcher()
    dispatch._GLOBAL_DISPATCHERS.append(dispatcher)
    try:
        with (
            patched(KerasTensor, "shape", KerasTensor.shape.getter(shape)),
            tf.__internal__.FuncGraph("kerlint").as_default(),
        ):
            yield
    finally:
        dispatch._GLOBAL_DISPATCHERS.remove(dispatcher)


@cache
def _dispatcher() -> Any:
    import keras
    from tensorflow.python.util import dispatch, tf_export

    class TensorFlowOp(keras.Operation):  # type: ignore[misc]
        call: Any
        tensorflow_symbol: str

    class Dispatcher(dispatch.GlobalOpDispatcher):  # type: ignore[misc]
        def handle(self, function: Any, positional: Any, keywords: Any) -> Any:
            given = leaves([positional, keywords])
            if not any(isinstance(leaf, keras.KerasTensor) for leaf in given):
                return self.NOT_SUPPORTED
            symbol = tf_export.get_canonical_name_for_symbol(function, add_prefix_to_v1_names=True)
            operation = TensorFlowOp()
            operation.call, operation.tensorflow_symbol = function, symbol or function.__name__
            return operation.symbolic_call(*positional, **keywords)

    return Dispatcher()
