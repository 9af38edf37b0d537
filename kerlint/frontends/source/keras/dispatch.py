"""What a call of a name in Keras or TensorFlow does."""

from dataclasses import replace
from functools import lru_cache

from kerlint.layers.registry import layer_specs
from kerlint.model.component import Component
from kerlint.model.events.api import Package, RawOp
from kerlint.model.events.structure import LayerDropped, Misplaced
from kerlint.model.nodes import Layer
from kerlint.model.shape import as_dim, as_shape
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ..libraries.arrays.arguments import dtype_of
from ..python.runtime import Runtime
from ..python.values.base import Arguments
from ..python.values.classes import Core, Instance
from ..python.values.constants import is_scalar
from ..python.values.functions import Bound, Function
from ..python.values.lists import ListValue
from ..python.values.unknowns import UnknownValue
from . import backend, old_layers, training
from .api import call_here, note_call
from .components import OwnCallback, make_component
from .convert import COMPONENT_MODULES, plain, written
from .creations import Creations
from .custom import CustomLayer
from .data.results import result_of
from .eager import is_eager
from .gradients.optimizers import Optimizers
from .layers import BuiltinLayer, LayerValue, in_layer, layer_value, new_layer, note_misplaced
from .losses import OwnLoss, loss_by_hand, tensorflow_loss
from .models import ModelValue
from .names import KerasName
from .ops import op_at, operate
from .saving import files
from .saving.loading import UnknownModel, load_model
from .sequential import Sequential
from .session import Session, builder_of, is_keras3, target_of
from .tensors import TensorValue, leaves, map_leaves, package_of
from .wiring import Wiring
from .wrappers import FunctionLayer, PerStep

_COPYING = ("tensorflow.numpy_function", "tensorflow.Variable")  # no gradient leads back


def call_name(vm: Runtime, callee: KerasName, arguments: Arguments) -> object:
    """`NotImplemented` for one that has no part in a model."""
    name = callee.name
    owner, _, method = name.rpartition(".")
    if method in training.METHODS and owner in ("keras.Model", "keras.Sequential"):
        return _call_unbound(vm, method, arguments)
    # No rule judges the values that an op is given, so its first call stands for the rest.
    package = callee.package_in(vm)
    if package and (
        not name.startswith("keras.ops.") or vm.service(Session).is_first_time(vm, name)
    ):
        note_call(vm, name, callee.path, package, arguments)
    if builder_of(vm).scope and _is_plain_op(name):  # most of what custom layers do
        return operate(vm, name, arguments)
    result = old_layers.call(vm, name, arguments)
    return _call_keras(vm, callee, arguments) if result is NotImplemented else result


def _call_unbound(vm: Runtime, method: str, arguments: Arguments) -> object:
    """As `Model.compile(self, ...)`."""
    model = layer_value(arguments.get(0, "self"))
    if not isinstance(model, ModelValue) or not arguments.positional:
        return vm.unknown_call(f"{method} of a model that is not known", arguments)
    rest = Arguments(arguments.positional[1:], arguments.keywords, arguments.complete)
    return vm.call(model.attribute(vm, method), rest)


def is_function(name: str) -> bool:
    return backend.models(name) or op_at(name) is not None


@lru_cache(maxsize=4096)
def _is_plain_op(name: str) -> bool:
    return name.startswith("keras.ops.") and not backend.models(name)


def _call_keras(vm: Runtime, callee: KerasName, arguments: Arguments) -> object:
    name, package = callee.name, callee.package_in(vm) or "tf.keras"
    module, _, last = name.rpartition(".")
    if name == "keras.Input":
        return _input(vm, arguments, package)
    if name in ("keras.Model", "keras.Sequential"):
        kind = "Functional" if last == "Model" else last
        model = _new_model(vm, name, builder_of(vm).composite(kind, {}, vm.span), package, None)
        model.initialize(vm, arguments)
        return model
    if name == "keras.models.load_model":
        return load_model(vm, arguments, package)
    if name in ("keras.models.model_from_json", "keras.models.clone_model"):
        backend.register_names(vm, arguments.keywords.get("custom_objects"))
        vm.escape(arguments.values)
        return UnknownModel(vm, package, compiled=is_keras3(vm, package))
    if name in ("keras.models.save_model", "keras.saving.save_model"):
        _save_model(vm, arguments)
        return None
    if module == "keras.layers":
        return _call_layers(vm, callee, last, arguments)
    if module == "keras.applications":
        return _application(vm, last, arguments, package)
    if name.startswith(COMPONENT_MODULES) and last[0].isupper():
        made = make_component(vm, name, package, arguments)
        if last == "ModelCheckpoint":
            files.note_checkpoint(vm, made.component, arguments.get(0, "filepath"))
        if module == "keras.optimizers" and "legacy" not in callee.path:
            vm.service(Optimizers).add(vm, made.component)
        return made
    if module == "keras.losses":
        options = {key: written(vm, value) for key, value in arguments.keywords.items()}
        known = arguments.complete and len(arguments.positional) <= 2
        loss_by_hand(vm, Component(last, "function", options, vm.span, known), arguments)
    elif loss := tensorflow_loss(vm, name):
        loss_by_hand(vm, loss, arguments)
    return _call_function(vm, callee, arguments)


def _save_model(vm: Runtime, arguments: Arguments) -> None:
    model = layer_value(arguments.get(0, "model"))
    keywords = {key: value for key, value in arguments.keywords.items() if key != "model"}
    rest = Arguments(arguments.positional[1:], keywords, arguments.complete)
    files.save(vm, model if isinstance(model, ModelValue) else None, rest, whole=True)


def _call_function(vm: Runtime, callee: KerasName, arguments: Arguments) -> object:
    name, given = callee.name, leaves(vm, arguments.values)
    tensors = [each for each in given if isinstance(each, TensorValue)]
    if name in _COPYING and any(is_eager(vm, each) for each in tensors):
        for each in tensors:
            builder_of(vm).sink(name.rpartition(".")[2], each.tensor, vm.span)
        return UnknownValue(harmless=True)
    symbolic = package_of(tensors)
    raw = (
        name.startswith("tensorflow.")
        and ".nest." not in name
        and not name.endswith((".is_tensor", ".print"))
    )
    if raw and symbolic and builder_of(vm).scope is None:
        call = call_here(vm, name, name, symbolic, arguments)
        vm.emit(RawOp("tf" + name.removeprefix("tensorflow"), symbolic, vm.span, call))
    result = backend.call(vm, name, arguments)
    if result is not NotImplemented:
        return result
    old_backend = name.startswith("keras.backend.") and callee.package_in(vm) == "tf.keras"
    if old_backend and symbolic and builder_of(vm).scope is None and op_at(name):
        call = call_here(vm, name, name, symbolic, arguments)
        vm.emit(RawOp(f"tf.{name}", symbolic, vm.span, call))
    if name.endswith(".preprocess_input") and tensors:
        return _preprocess(vm, name, tensors[0])
    in_model = (
        tensors
        or builder_of(vm).scope
        or any(isinstance(v, (UnknownValue, ListValue)) and vm.tensors_under(v) for v in given)
    )
    if in_model or (in_layer(vm) and op_at(name) and all(map(is_scalar, given))):
        return operate(vm, name, arguments)
    if callee.modelled or not op_at(name):
        return NotImplemented

    def concrete(value: object) -> object:
        return result_of(vm, value.tensor, given, None) if isinstance(value, TensorValue) else value

    return map_leaves(vm, operate(vm, name, arguments), concrete)


def _preprocess(vm: Runtime, name: str, images: TensorValue) -> object:
    result = operate(vm, "tensorflow.image.adjust_contrast", Arguments((images,)))
    if isinstance(result, TensorValue) and result.tensor.producer:
        result.tensor.producer.layer.config["preprocess_input"] = name
    return result


def _input(vm: Runtime, arguments: Arguments, package: Package) -> TensorValue:
    def given(position: int | None, key: str) -> object:
        return plain(vm, arguments.get(position, key))

    shape = given(0, "shape")
    if shape is None:
        full = as_shape(given(None, "batch_shape"))
    else:
        sample = as_shape((shape,) if isinstance(shape, int) else shape)
        full = UNKNOWN if isinstance(sample, Unknown) else (as_dim(given(1, "batch_size")), *sample)
    name, dtype = given(None, "name"), arguments.get(None, "dtype")
    kind = dtype_of(dtype, "float32")
    tensor = builder_of(vm).input(full, kind, name if isinstance(name, str) else None, vm.span)
    if not isinstance(name, str) and (name is not None or not arguments.complete):
        tensor.name = None  # not known, and so not the one that Keras would make up
    return TensorValue(tensor, package)


def _call_layers(vm: Runtime, callee: KerasName, name: str, arguments: Arguments) -> object:
    if name not in layer_specs():
        return NotImplemented
    first = next(iter(leaves(vm, arguments.positional[:1])), None)
    if isinstance(first, TensorValue) and first.package:  # `Flatten(x)`, `Add([a, b])`
        vm.emit(Misplaced("class", name, vm.span, name, vm.span))
        return vm.unknown_call(f"{name}, which is given a tensor in place of settings", arguments)
    layer_object = _layer(vm, new_layer(vm, name, arguments, _is_keras1(vm, callee)), arguments)
    vm.service(Creations).note(vm, layer_object)
    if vm.site.is_statement:
        vm.emit(LayerDropped(layer_object.layer))
    return layer_object


def _layer(vm: Runtime, layer: Layer, arguments: Arguments) -> LayerValue:
    if layer.type == "Lambda":
        return FunctionLayer(vm, layer, arguments.get(0, "function"), arguments.get(3, "arguments"))
    if layer.type == "Activation":
        function = arguments.get(0, "activation")
        if isinstance(function, (Function, Bound)):
            return FunctionLayer(vm, layer, function, None)
    if layer.type in ("TimeDistributed", "Bidirectional"):
        wrapped = arguments.get(0, "layer")
        note_misplaced(vm, wrapped, layer.type, expects="layer")
        inner = layer_value(wrapped)
        if layer.type == "TimeDistributed" and inner and type(inner) is not BuiltinLayer:
            return PerStep(vm, layer, inner)
    return BuiltinLayer(vm, layer)


def _is_keras1(vm: Runtime, callee: KerasName) -> Maybe[bool]:
    """Standalone Keras up to 2.2 still read `Convolution2D(32, 3, 3)` as Keras 1 did."""
    if callee.package not in ("keras", "bare"):
        return False
    if callee.name.rpartition(".")[2].startswith("Convolution"):
        return True
    release = target_of(vm).release
    return False if target_of(vm).major > 2 or (release and release >= (2, 4)) else UNKNOWN


def _application(vm: Runtime, name: str, arguments: Arguments, package: Package) -> object:
    from kerlint.layers.applications import application_names, build_application

    if name not in application_names():
        return NotImplemented
    positional = [plain(vm, value) for value in arguments.positional]
    keywords = {key: plain(vm, value) for key, value in arguments.keywords.items()}
    graph = build_application(
        builder_of(vm), name, positional, keywords, arguments.complete, vm.span
    )
    vm.spend(3 * len(graph.calls))
    model = ModelValue(vm, graph.layer, package).announce(vm)
    model.style = "functional"
    model.wired = Wiring(graph, TensorValue(graph.inputs[0]), TensorValue(graph.outputs[0]))
    return model


def _new_model(
    vm: Runtime, base: str, layer: Layer, package: Package, instance: Instance | None
) -> ModelValue:
    kind = Sequential if base == "keras.Sequential" else ModelValue
    return kind(vm, layer, package, instance).announce(vm)


def core_for(vm: Runtime, base: KerasName, instance: Instance) -> Core | None:
    """The Keras half of an object whose class extends `base`."""
    if base.name in ("keras.Model", "keras.Sequential"):
        # However often the class is used, it is one model, and it stands where it is defined.
        span = replace(instance.of.span, caller=vm.span, origin=vm.origin)
        layer = builder_of(vm).composite(instance.of.name, {}, span)
        return _new_model(vm, base.name, layer, base.package_in(vm) or "tf.keras", instance)
    module, _, last = base.name.rpartition(".")
    if base.name == "keras.losses.Loss":
        return OwnLoss(instance)
    if module == "keras.callbacks":
        return OwnCallback(vm, instance)
    return (
        CustomLayer(vm, instance, last, base.package_in(vm) or "tf.keras")
        if module == "keras.layers"
        else None
    )
