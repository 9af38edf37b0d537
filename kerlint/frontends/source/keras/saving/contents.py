"""What a saved model holds of the program's own code, and what it takes to make that again."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from kerlint.model.component import Component
from kerlint.model.events.saving import CustomObject, RejectedConfig
from kerlint.model.nodes import Layer
from kerlint.model.training import Compile

from ...python.heap import MISSING
from ...python.runtime import Runtime
from ...python.values.base import Raised
from ...python.values.classes import Class, Instance
from ...python.values.dicts import DictValue
from ...python.values.functions import Function
from ...syntax.idioms import hands_keywords_up
from ..custom import Extensible
from ..layers import LayerValues
from ..losses import OwnLoss
from ..session import is_keras3

_SETTINGS = ("activation", "_regularizer", "_initializer", "_constraint")

_OF_THE_BASE = (
    "name", "trainable", "dtype", "reduction", "autocast", "activity_regularizer", "dynamic",
    "input_dim", "input_shape", "batch_input_shape", "batch_size", "weights", "implementation",
)  # fmt: skip


def in_config(vm: Runtime, layer: Layer) -> Iterator[Layer]:
    """The layers that surely are written out: a class of the program's makes its own again."""
    seen, pending = {layer}, [layer]
    for each in pending:
        if vm.facts.branch.implies(each.branch):
            yield each
            if each.kind != "custom" and _own_class(vm, each) is None:
                pending += [sub for sub in each.sublayers if sub not in seen]
                seen.update(each.sublayers)


def _own_class(vm: Runtime, layer: Layer) -> Extensible | None:
    value = vm.service(LayerValues).values.get(layer)
    return value if isinstance(value, Extensible) and value.instance else None


def objects_of(vm: Runtime, layer: Layer) -> Iterator[CustomObject]:
    if (value := _own_class(vm, layer)) and value.instance:
        of = value.instance.of
        if value.own_method("call") and all(getattr(b, "package", None) for b in of.foreign_bases):
            yield CustomObject(of.name, "model" if layer.kind == "model" else "layer", of.span)
    elif layer.kind == "layer":
        yield from settings_of(layer)


def settings_of(layer: Layer) -> Iterator[CustomObject]:
    for key, value in layer.config.items():
        if not isinstance(value, Component) or value.form != "custom":
            continue
        if key == "function":
            named = value.name.isidentifier()
            yield CustomObject(value.name, "function" if named else "lambda", value.span, True)
        elif key.endswith(_SETTINGS) and value.name.isidentifier():
            yield CustomObject(value.name, "setting", value.span, value.config_known)


def compiled_objects(compile: Compile, loss: object) -> Iterator[CustomObject]:
    optimizer = compile.optimizer
    rate = optimizer.config.get("learning_rate") if isinstance(optimizer, Component) else None
    for each in _own(loss):
        yield CustomObject(each.name, "loss", each.span, each.config_known)
    for each in _own([compile.metrics, compile.options.get("weighted_metrics")]):
        yield CustomObject(each.name, "metric", each.span, each.config_known)
    yield from (CustomObject(e.name, "schedule", e.span) for e in _own(rate) if not e.config_known)


def _own(given: object) -> Iterator[Component]:
    if isinstance(given, (list, tuple, dict)):
        for each in given.values() if isinstance(given, dict) else given:
            yield from _own(each)
    elif isinstance(given, Component) and given.form == "custom" and given.name.isidentifier():
        yield given


def rejected_config(vm: Runtime, layer: Layer) -> RejectedConfig | None:
    value = _own_class(vm, layer)
    if value is None or value.instance is None or not value.own_method("call"):
        return None
    of, constructor = value.instance.of, value.own_method("__init__")
    plain = value.extends_only("keras.layers.Layer", "keras.Model")
    if constructor is None or constructor.is_decorated or not plain:
        return None
    if value.overrides("from_config") or value.overrides("__new__"):
        return None
    if value.overrides("get_config"):
        return _rejected(of, constructor, _config_keys(vm, value.instance))
    # Keras 3 adds these to the arguments that it remembers.
    keys = [*_required(constructor), "trainable", "dtype"]
    return _rejected(of, constructor, keys if is_keras3(vm, value.package) else None)


def rejected_loss(vm: Runtime, loss: object) -> RejectedConfig | None:
    """A `Loss` remembers none of its arguments."""
    if not isinstance(loss, Instance) or not isinstance(loss.core, OwnLoss):
        return None
    of = loss.of
    constructor = of.find("__init__")
    if not isinstance(constructor, Function) or constructor.is_decorated:
        return None
    if of.find("from_config") is not MISSING or len(of.foreign_bases) > 1:
        return None
    rejected = _rejected(of, constructor, _config_keys(vm, loss))
    return rejected and replace(rejected, is_loss=True)


def _rejected(of: Class, constructor: Function, keys: list[str] | None) -> RejectedConfig | None:
    if keys is None:
        return None
    unexpected = [key for key in keys if not constructor.takes(key)]
    if constructor.takes_any_keyword:
        own = [each for each in of.order if isinstance(each, Class)]
        to_keras = len(own) == 1 and hands_keywords_up(constructor.site)
        unexpected = [key for key in unexpected if to_keras and key not in _OF_THE_BASE]
    lacking = sorted(_required(constructor) - set(keys))
    if not unexpected and not lacking:
        return None
    return RejectedConfig(of.name, tuple(unexpected), tuple(lacking), constructor.span)


def _required(constructor: Function) -> set[str]:
    return set(constructor.parameters[1:]) - constructor.defaults.keys()


def _config_keys(vm: Runtime, instance: Instance) -> list[str] | None:
    with vm.heap.trial(), suppress(Raised):
        config = vm.invoke(instance.attribute(vm, "get_config"))
        if isinstance(config, DictValue) and config.entries.closed:
            return list(map(str, config.entries.known))
    return None
