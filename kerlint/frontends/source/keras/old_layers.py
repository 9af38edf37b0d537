"""Calls that stand for one of today's layers under another name or in another form."""

from dataclasses import replace

from kerlint.layers.registry import layer_specs

from ..python.runtime import Runtime
from ..python.values.base import Arguments
from .creations import Creations
from .layers import BuiltinLayer, layer_value, new_layer
from .models import ModelValue, unknown_input
from .session import builder_of
from .tensors import leaves

_MERGES = ("add", "subtract", "multiply", "average", "maximum", "minimum", "concatenate", "dot")
_KERAS1_MODES = {
    "sum": "Add", "mul": "Multiply", "ave": "Average", "max": "Maximum", "concat": "Concatenate",
}  # fmt: skip
_ADDONS = {
    "tensorflow_addons.layers.GroupNormalization": (),
    "tensorflow_addons.layers.InstanceNormalization": (-1,),  # a group for each channel
}


def call(vm: Runtime, name: str, arguments: Arguments) -> object:
    """`NotImplemented` for any other call."""
    module, _, last = name.rpartition(".")
    if module == "keras.layers" and last in _MERGES:
        return _as_function(vm, last.capitalize(), arguments)
    if name == "keras.layers.merge":
        return _merge(vm, arguments.get(0, "inputs"), arguments)
    if name == "keras.layers.Merge":
        return _merge_models(vm, arguments)
    if name in _ADDONS:
        settings = arguments.after(*_ADDONS[name])
        return BuiltinLayer(vm, new_layer(vm, "GroupNormalization", settings, keras1=False))
    if module == "tensorflow.layers" and last.islower():
        wanted = last.replace("_", "")
        kind = next((each for each in layer_specs() if each.lower() == wanted), None)
        # With `reuse`, weights are shared by name, which is not followed.
        if kind and "reuse" not in arguments.keywords:
            return _as_function(vm, kind, arguments)
    return NotImplemented


def _as_function(vm: Runtime, kind: str, arguments: Arguments) -> object:
    """`concatenate(inputs, axis=1)` is `Concatenate(axis=1)(inputs)`."""
    options = {key: value for key, value in arguments.keywords.items() if key != "inputs"}
    settings = replace(arguments, positional=arguments.positional[1:], keywords=options)
    layer = BuiltinLayer(vm, new_layer(vm, kind, settings, keras1=False))
    vm.service(Creations).accounted.add(layer)  # `tf.layers` finds its variables again by name
    return vm.invoke(layer, arguments.get(0, "inputs"))


def _merge(vm: Runtime, inputs: object, arguments: Arguments) -> object:
    mode = arguments.get(1, "mode", "sum")
    if not isinstance(mode, str) or mode not in _KERAS1_MODES:
        return NotImplemented
    axis = {"axis": arguments.get(2, "concat_axis", -1)} if mode == "concat" else {}
    return _as_function(vm, _KERAS1_MODES[mode], Arguments((inputs,), axis))


def _merge_models(vm: Runtime, arguments: Arguments) -> object:
    """Keras 1's `Merge([left, right], mode)` is a model with the inputs of both."""
    branches = vm.elements(arguments.get(0, "layers"))
    cores = [layer_value(each) for each in branches] if isinstance(branches, tuple) else []
    models = [core for core in cores if isinstance(core, ModelValue)]
    if not models or len(models) < len(cores):
        return NotImplemented
    for model in models:
        model.build_for(vm, unknown_input(vm))
    inputs = tuple(leaves(vm, tuple(model.get_inputs(vm) for model in models)))
    merged = _merge(vm, tuple(model.get_output(vm) for model in models), arguments)
    if merged is NotImplemented:
        return NotImplemented
    whole = ModelValue(vm, builder_of(vm).composite("Merge", {}, vm.span), "keras")
    whole.connect(vm, inputs, merged)
    return whole
