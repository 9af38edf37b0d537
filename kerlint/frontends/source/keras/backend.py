"""Functions of Keras and TensorFlow that are not ops: settings, shapes, variables, control flow."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from kerlint.model.events.api import Registration
from kerlint.model.events.structure import SessionCleared
from kerlint.model.shape import Shape
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ..libraries.arrays.arguments import dtype_of
from ..libraries.arrays.describing import array_of
from ..libraries.external import Process
from ..python.runtime import Runtime
from ..python.values.base import AbstractSequence, Arguments, Handler, Native, Value
from ..python.values.classes import Class
from ..python.values.constants import is_scalar
from ..python.values.dicts import DictValue
from ..python.values.functions import Function
from ..python.values.lists import ListValue
from ..python.values.primitives import as_tuple
from ..python.values.unknowns import UnknownValue, VersionTest, narrowed
from .convert import FactValue
from .creations import Creations, make_variable
from .gradients.tapes import GradientTape
from .layers import in_layer
from .names import imported
from .ops import operate
from .saving.files import export
from .session import Session, builder_of
from .tensors import TensorValue, leaves, map_leaves, shape_value

F = TypeVar("F", bound=Callable[..., object])

_FUNCTIONS: dict[str, Native] = {}


def call(vm: Runtime, name: str, arguments: Arguments) -> object:
    """`NotImplemented` for a function that is not modelled here."""
    function = _FUNCTIONS.get(name.replace("keras.config.", "keras.backend."))
    return function.call(vm, arguments) if function else NotImplemented


def models(name: str) -> bool:
    return name in _FUNCTIONS


def _models(names: str) -> Callable[[F], F]:
    def register(function: F) -> F:
        for name in names.split():
            full = name.replace("tf.", "tensorflow.").replace("K.", "keras.backend.")
            _FUNCTIONS[full] = Native(function)
        return function

    return register


def _setting(value: object) -> Maybe[str]:
    value = value.fact() if isinstance(value, Policy) else value
    return value if isinstance(value, str) else UNKNOWN


class Policy(FactValue):
    def __init__(self, name: object) -> None:
        self._name = name if isinstance(name, str) else UNKNOWN

    def fact(self) -> Maybe[str]:
        return self._name


@_models("keras.mixed_precision.Policy keras.mixed_precision.DTypePolicy keras.DTypePolicy")
def _policy(vm: Runtime, name: object, **options: object) -> Policy:
    return Policy(name)


@_models("keras.mixed_precision.set_global_policy keras.mixed_precision.set_policy")
@_models("keras.mixed_precision.set_dtype_policy K.set_dtype_policy K.set_floatx")
def _set_policy(vm: Runtime, policy: object) -> None:
    vm.heap.write(vm.service(Session).settings, "policy", _setting(policy))


@_models("K.floatx")
def _floatx(vm: Runtime) -> object:
    return (
        "float32"
        if builder_of(vm).policy in ("float32", "mixed_float16", "mixed_bfloat16")
        else UnknownValue()
    )


@_models("K.backend")
def _backend(vm: Runtime) -> object:
    vm.unreached.backend_reads += 1
    chosen = vm.service(Process).environment.get("KERAS_BACKEND")
    return "tensorflow" if chosen is None else chosen if isinstance(chosen, str) else VersionTest()


@_models("K.get_keras_mask K.set_keras_mask K.learning_phase")
def _bookkeeping(vm: Runtime, *tensors: object, **options: object) -> object:
    return UnknownValue(harmless=True)


@_models("K.epsilon")
def _epsilon(vm: Runtime) -> float:
    return 1e-7


@_models("K.image_data_format")
def _data_format(vm: Runtime) -> object:
    return builder_of(vm).data_format


@_models("K.image_dim_ordering")
def _dim_ordering(vm: Runtime) -> object:
    return {"channels_last": "tf", "channels_first": "th"}.get(
        str(builder_of(vm).data_format), UNKNOWN
    )


@_models("K.set_image_data_format K.set_image_dim_ordering")
def _set_data_format(vm: Runtime, data_format: object) -> None:
    name = _setting(data_format)
    name = {"tf": "channels_last", "th": "channels_first"}.get(str(name), name)
    vm.heap.write(vm.service(Session).settings, "data_format", name)


@_models("K.clear_session")
def _clear_session(vm: Runtime, free_memory: object = True) -> None:
    builder_of(vm).reset_names()
    vm.emit(SessionCleared(vm.loops))


def _shape_of(value: object) -> Maybe[Shape]:
    value = narrowed(value)
    if isinstance(value, TensorValue):
        return value.tensor.shape
    array = array_of(value)
    return UNKNOWN if array is None else array.shape


@_models("tf.shape K.shape keras.ops.shape")
def _shape(vm: Runtime, x: object = UNKNOWN, **options: object) -> object:
    return shape_value(_shape_of(options.get("input", x)), at_run_time=True)


@_models("K.int_shape")
def _static_shape(vm: Runtime, x: object) -> object:
    return shape_value(_shape_of(x))


@_models("tf.rank K.ndim keras.ops.ndim")
def _rank(vm: Runtime, x: object) -> object:
    shape = _shape_of(x)
    return UnknownValue() if isinstance(shape, Unknown) else len(shape)


@_models("K.dtype keras.ops.dtype")
def _dtype(vm: Runtime, x: object) -> object:
    return x.tensor.dtype if isinstance(x, TensorValue) else UnknownValue(harmless=True)


@_models("K.standardize_dtype")
def _standard_dtype(vm: Runtime, dtype: object) -> object:
    return dtype_of(dtype)


@_models("tf.is_tensor K.is_keras_tensor keras.ops.is_tensor keras.utils.is_keras_tensor")
def _is_tensor(vm: Runtime, x: object) -> object:
    return False if is_scalar(x) else VersionTest()


@_models("tf.TensorShape")
def _tensor_shape(vm: Runtime, dims: object) -> object:
    return as_tuple(vm, vm.elements(dims))


@_models("tf.Variable")
def _tensorflow_variable(vm: Runtime, *positional: object, **options: object) -> object:
    start, trainable = vm.arguments.get(0, "initial_value"), vm.arguments.get(1, "trainable")
    rest = {key: value for key, value in options.items() if key != "initial_value"}
    variable = _variable(vm, start, *positional[1:], **rest)
    if isinstance(variable, TensorValue):
        counts = isinstance(start, int) or "int" in str(variable.tensor.dtype)
        learnt = trainable in (None, True) and not counts
        vm.service(Creations).of_tensorflow[variable] = vm.span if learnt else None
    return variable


@_models("keras.Variable K.variable")
def _variable(
    vm: Runtime, initial_value: object = UNKNOWN, *more: object, **options: object
) -> object:
    if builder_of(vm).scope is None and not in_layer(vm):
        return NotImplemented  # no layer's
    shape = () if isinstance(initial_value, (int, float)) else _shape_of(initial_value)
    trainable = more[0] if more else options.get("trainable", True)
    return make_variable(vm, shape, "variable", trainable, options.get("dtype"))


@_models("tf.cond keras.ops.cond K.switch")
def _cond(
    vm: Runtime, pred: object, true_fn: object, false_fn: object, name: object = None
) -> object:
    def arm(value: object) -> object:
        return value if isinstance(value, TensorValue) or is_scalar(value) else vm.invoke(value)

    truth = vm.truth(pred)
    if isinstance(truth, Unknown):
        return vm.either(partial(arm, true_fn), partial(arm, false_fn))
    return arm(true_fn if truth else false_fn)


@_models("K.in_train_phase")
def _in_train_phase(vm: Runtime, x: object, alt: object, training: object = None) -> object:
    return _cond(vm, UNKNOWN, x, alt)


@_models("keras.tree.map_structure tf.nest.map_structure")
def _map_structure(vm: Runtime, func: object, structure: object) -> object:
    return map_leaves(vm, structure, lambda leaf: vm.invoke(func, leaf))


@_models("keras.tree.flatten tf.nest.flatten")
def _flatten(vm: Runtime, structure: object) -> object:
    found = leaves(vm, structure)
    exact = not isinstance(structure, DictValue) and all(isinstance(v, TensorValue) for v in found)
    return ListValue(
        vm, tuple(found) if exact else AbstractSequence(vm.unknown("a nested structure", structure))
    )


@_models("tf.function")
def _function(vm: Runtime, func: object = None, **options: object) -> object:
    return Native(_function) if func is None else func


@_models("tf.saved_model.save")
def _save_for_serving(vm: Runtime, obj: object, export_dir: object, **options: object) -> None:
    vm.escape((obj, *options.values()))
    export(vm, export_dir)


@_models("keras.activations.get keras.activations.deserialize")
def _activation(vm: Runtime, identifier: object) -> object:
    if identifier is None or isinstance(identifier, str):
        return imported(f"keras.activations.{identifier or 'linear'}", "bare")
    if isinstance(identifier, Value):
        return identifier
    return Native(_unknown_activation)


def _unknown_activation(vm: Runtime, x: object) -> object:
    """It has no weights and keeps the shape, whichever it is."""
    result = operate(vm, "keras.ops.tanh", Arguments((x,)))
    if isinstance(result, TensorValue) and result.tensor.producer:
        result.tensor.producer.activation = UNKNOWN
    return result


@_models("keras.initializers.get keras.regularizers.get keras.constraints.get")
def _identifier(vm: Runtime, identifier: object) -> object:
    return (
        identifier
        if identifier is None or isinstance(identifier, Value)
        else UnknownValue(harmless=True)
    )


@_models("tf.custom_gradient keras.ops.custom_gradient")
def _custom_gradient(vm: Runtime, f: object) -> Handler:
    def call(vm: Runtime, arguments: Arguments) -> object:
        result, inputs = vm.item(vm.call(f, arguments), 0), vm.tensors_under(arguments.values)
        if not isinstance(result, TensorValue):
            return vm.unknown("a function with a gradient of its own", result, arguments.values)
        first = result.tensor
        joined = builder_of(vm).pass_on([first, *inputs], vm.span, first.shape, first.dtype)
        return TensorValue(joined, result.package)

    return Handler(call)


@_models("tf.GradientTape")
def _tape(vm: Runtime, persistent: object = False, *more: object, **named: object) -> GradientTape:
    return GradientTape(vm, persistent is not False)


class CustomObjects(Value):
    def assign_item(self, vm: Runtime, key: object, value: object) -> None:
        vm.emit(Registration(key if isinstance(key, str) else None))

    def do_update(self, vm: Runtime, names: object = None, **more: object) -> None:
        register_names(vm, names)
        register_names(vm, tuple(more))


@_models("keras.saving.get_custom_objects")
def _custom_objects(vm: Runtime) -> CustomObjects:
    return CustomObjects()


@_models("keras.utils.custom_object_scope keras.utils.CustomObjectScope")
@_models("keras.saving.custom_object_scope keras.saving.CustomObjectScope")
def register_names(vm: Runtime, names: object) -> None:
    listed = () if names is None else vm.elements(names)
    for name in listed if isinstance(listed, tuple) else [None]:
        vm.emit(Registration(name if isinstance(name, str) else None))


@_models("keras.saving.register_keras_serializable")
def _serializable(vm: Runtime, package: object = "Custom", name: object = None) -> Native:
    def register(vm: Runtime, target: object) -> object:
        own = target.name if isinstance(target, (Function, Class)) else None
        label = own if name is None else name
        vm.emit(Registration(label if isinstance(label, str) else None))
        if label != own:
            vm.emit(Registration(own))
        return target

    return Native(register)
