"""What a call of a library's name does."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from kerlint.frontends.source.libraries import is_library
from kerlint.frontends.source.library import data, registry
from kerlint.frontends.source.library.data.calls import dtype_of, is_statement
from kerlint.frontends.source.library.external import External
from kerlint.frontends.source.modelling import backend, old_layers
from kerlint.frontends.source.modelling.api import note_call
from kerlint.frontends.source.modelling.components import OwnCallback, make_component
from kerlint.frontends.source.modelling.convert import COMPONENT_MODULES, plain, written
from kerlint.frontends.source.modelling.creations import Creations
from kerlint.frontends.source.modelling.custom import CustomLayer
from kerlint.frontends.source.modelling.layers import (
    KerasLayer,
    LayerValue,
    layer_value,
    new_layer,
    note_misplaced,
)
from kerlint.frontends.source.modelling.losses import loss_by_hand, tensorflow_loss
from kerlint.frontends.source.modelling.models import LoadedModel, ModelValue
from kerlint.frontends.source.modelling.ops import op_at
from kerlint.frontends.source.modelling.sequential import Sequential
from kerlint.frontends.source.modelling.tensors import (
    TensorValue,
    leaves,
    map_leaves,
    package_of,
)
from kerlint.frontends.source.modelling.wiring import Wiring
from kerlint.frontends.source.modelling.wrappers import FunctionLayer, PerStep
from kerlint.frontends.source.values.base import Arguments
from kerlint.frontends.source.values.classes import Core, Instance
from kerlint.frontends.source.values.constants import is_scalar
from kerlint.frontends.source.values.functions import Bound, Function
from kerlint.frontends.source.values.lost import Lost
from kerlint.layers.registry import layer_specs
from kerlint.model.component import Component
from kerlint.model.events.api import Package, RawOp
from kerlint.model.events.structure import LayerDropped, Misplaced
from kerlint.model.nodes import Layer
from kerlint.model.shape import as_dim, as_shape
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter


def call_library(vm: Interpreter, callee: External, arguments: Arguments) -> object:
    name = callee.name
    # No rule judges the values that an op is given, so its first call stands for the rest.
    package = callee.package_in(vm)
    if package and (not name.startswith("keras.ops.") or vm.is_first_time(name)):
        note_call(vm, name, callee.path, package, arguments)
    if vm.builder.scope and _is_plain_op(name):  # most of what custom layers do
        return vm.operate(name, arguments)
    if name.startswith(("keras.", "tensorflow", "einops.")):
        result = old_layers.call(vm, name, arguments)
        if result is NotImplemented:
            result = _call_keras(vm, callee, arguments)
        if result is not NotImplemented:
            return result
    if model := registry.model_of(name):
        return model.call(vm, arguments)
    return vm.unknown_call(f"{name}(), which kerlint does not know", arguments, is_library(name))


@lru_cache(maxsize=4096)
def _is_plain_op(name: str) -> bool:
    return name.startswith("keras.ops.") and not backend.models(name)


def _call_keras(vm: Interpreter, callee: External, arguments: Arguments) -> object:
    name, package = callee.name, callee.package_in(vm) or "tf.keras"
    module, _, last = name.rpartition(".")
    if name == "keras.Input":
        return _input(vm, arguments, package)
    if name in ("keras.Model", "keras.Sequential"):
        kind = "Functional" if last == "Model" else last
        model = _new_model(vm, name, vm.builder.composite(kind, {}, vm.span), package, None)
        model.initialize(vm, arguments)
        return model
    if name in ("keras.models.load_model", "keras.models.model_from_json"):
        backend.register_names(vm, arguments.keywords.get("custom_objects"))
        return LoadedModel(vm, Layer("Model", UNKNOWN, vm.span, weights_known=False), package)
    if module == "keras.layers":
        return _call_layers(vm, callee, last, arguments)
    if module == "keras.applications":
        return _application(vm, last, arguments, package)
    if name.startswith(COMPONENT_MODULES) and last[0].isupper():
        return make_component(vm, name, package, arguments)
    if module == "keras.losses":
        options = {key: written(vm, value) for key, value in arguments.keywords.items()}
        known = arguments.complete and len(arguments.positional) <= 2
        loss_by_hand(vm, Component(last, "function", options, vm.span, known), arguments)
    elif loss := tensorflow_loss(vm, name):
        loss_by_hand(vm, loss, arguments)
    return _call_function(vm, callee, arguments)


def _call_function(vm: Interpreter, callee: External, arguments: Arguments) -> object:
    name, given = callee.name, leaves(vm, arguments.values)
    tensors = [each for each in given if isinstance(each, TensorValue)]
    symbolic = package_of(tensors)
    raw = (
        name.startswith("tensorflow.")
        and ".nest." not in name
        and not name.endswith((".is_tensor", ".print"))
    )
    if raw and symbolic and vm.builder.scope is None:
        vm.emit(RawOp("tf" + name.removeprefix("tensorflow"), symbolic, vm.span))
    result = backend.call(vm, name, arguments)
    if result is not NotImplemented:
        return result
    old_backend = name.startswith("keras.backend.") and callee.package_in(vm) == "tf.keras"
    if old_backend and symbolic and vm.builder.scope is None and op_at(name):
        vm.emit(RawOp(f"tf.{name}", symbolic, vm.span))
    if name.endswith(".preprocess_input") and tensors:
        return _preprocess(vm, name, tensors[0])
    in_model = tensors or vm.builder.scope or any(isinstance(v, Lost) and v.tensors for v in given)
    if in_model or (vm.in_layer and op_at(name) and all(map(is_scalar, given))):
        return vm.operate(name, arguments)
    if callee.modelled or not op_at(name):
        return NotImplemented

    def concrete(value: object) -> object:
        return (
            data.result_of(vm, value.tensor, given, None)
            if isinstance(value, TensorValue)
            else value
        )

    return map_leaves(vm, vm.operate(name, arguments), concrete)


def _preprocess(vm: Interpreter, name: str, images: TensorValue) -> object:
    result = vm.operate("tensorflow.image.adjust_contrast", Arguments((images,)))
    if isinstance(result, TensorValue) and result.tensor.producer:
        result.tensor.producer.layer.config["preprocess_input"] = name
    return result


def _input(vm: Interpreter, arguments: Arguments, package: Package) -> TensorValue:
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
    tensor = vm.builder.input(full, kind, name if isinstance(name, str) else None, vm.span)
    if not isinstance(name, str) and (name is not None or not arguments.complete):
        tensor.name = None  # not known, and so not the one that Keras would make up
    return TensorValue(tensor, package)


def _call_layers(vm: Interpreter, callee: External, name: str, arguments: Arguments) -> object:
    if name not in layer_specs():
        return NotImplemented
    first = next(iter(leaves(vm, arguments.positional[:1])), None)
    if isinstance(first, TensorValue) and first.package:  # `Flatten(x)`, `Add([a, b])`
        vm.emit(Misplaced("class", name, vm.span, name, vm.span))
        return vm.unknown_call(f"{name}, which is given a tensor in place of settings", arguments)
    layer_object = _layer(vm, new_layer(vm, name, arguments, _is_keras1(vm, callee)), arguments)
    vm.service(Creations).note(vm, layer_object)
    if is_statement(vm):
        vm.emit(LayerDropped(layer_object.layer))
    return layer_object


def _layer(vm: Interpreter, layer: Layer, arguments: Arguments) -> LayerValue:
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
        if layer.type == "TimeDistributed" and inner and type(inner) is not KerasLayer:
            return PerStep(vm, layer, inner)
    return KerasLayer(vm, layer)


def _is_keras1(vm: Interpreter, callee: External) -> Maybe[bool]:
    """Standalone Keras up to 2.2 still read `Convolution2D(32, 3, 3)` as Keras 1 did."""
    if callee.package not in ("keras", "bare"):
        return False
    if callee.name.rpartition(".")[2].startswith("Convolution"):
        return True
    release = vm.target.release
    return False if vm.target.major > 2 or (release and release >= (2, 4)) else UNKNOWN


def _application(vm: Interpreter, name: str, arguments: Arguments, package: Package) -> object:
    from kerlint.layers.applications import application_names, build_application

    if name not in application_names():
        return NotImplemented
    positional = [plain(vm, value) for value in arguments.positional]
    keywords = {key: plain(vm, value) for key, value in arguments.keywords.items()}
    graph = build_application(vm.builder, name, positional, keywords, arguments.complete, vm.span)
    vm.spend(3 * len(graph.calls))
    model = ModelValue(vm, graph.layer, package).announce(vm)
    model.style = "functional"
    model.wired = Wiring(graph, TensorValue(graph.inputs[0]), TensorValue(graph.outputs[0]))
    return model


def _new_model(
    vm: Interpreter, base: str, layer: Layer, package: Package, instance: Instance | None
) -> ModelValue:
    kind = Sequential if base == "keras.Sequential" else ModelValue
    return kind(vm, layer, package, instance).announce(vm)


def core_for(vm: Interpreter, base: External, instance: Instance) -> Core | None:
    """The Keras half of an object whose class extends `base`."""
    if make := registry.core_of(base.name):
        return make(vm, instance)
    if base.name in ("keras.Model", "keras.Sequential"):
        # However often the class is used, it is one model, and it stands where it is defined.
        span = replace(instance.of.span, caller=vm.span, origin=vm.origin)
        layer = vm.builder.composite(instance.of.name, {}, span)
        return _new_model(vm, base.name, layer, base.package_in(vm) or "tf.keras", instance)
    module, _, last = base.name.rpartition(".")
    if module == "keras.callbacks":
        return OwnCallback(vm, instance)
    return (
        CustomLayer(vm, instance, last, base.package_in(vm) or "tf.keras")
        if module == "keras.layers"
        else None
    )
