"""Methods, layers and steps that a program counts on, and a model may lack."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from kerlint.model.events.members import LayerNotFound, ListGiven, MethodCalled, NoForwardPass
from kerlint.model.nodes import Layer
from kerlint.model.training import Run

from ..libraries.arrays.values import ArrayValue
from ..python.runtime import Runtime
from ..python.values.base import resolved
from ..python.values.classes import Class
from ..python.values.functions import Function
from ..python.values.lists import ListValue
from ..python.values.unknowns import UnknownInteger, UnknownString
from ..syntax.idioms import assigns_attribute
from .layers import LayerValues
from .session import Session, is_keras3

if TYPE_CHECKING:
    from .models import ModelValue

_NUMBER = re.compile(r"_\d+$")
# Keras 2 and 3 name inputs, ops and nested models differently.
_BY_RELEASE = re.compile(r"input(_layer)?(_\d+)?|\w+_input|tf[._].*|(model|functional)(_\d+)?")
_STEPS = {"fit": "train_step", "evaluate": "test_step", "predict": "predict_step"}
_DEEPEST_LIST = 8


def note_method(vm: Runtime, model: ModelValue, name: str) -> None:
    """It is not one that kerlint models."""
    site = vm.site
    if name.startswith("_") or not site.is_called or not model.has_only_keras_methods:
        return
    if model.instance and _may_set(model.instance.of, name):
        return
    if "<tainted>" not in model.state and not assigns_attribute(site, name):
        vm.emit(
            MethodCalled(name, model.package, model.is_a("keras.Sequential") is not False, vm.span)
        )


def _may_set(of: Class, name: str) -> bool:
    """Whether a method that has yet to run may give the object that attribute."""
    members = [resolved(m) for e in of.order if isinstance(e, Class) for m in e.members.values()]
    return any(
        each.name == "__getattr__"
        or name in each.mentions.assigned_attributes
        or not each.mentions.called.isdisjoint(("setattr", "__setattr__"))
        or "__dict__" in each.mentions.attributes
        for each in members
        if isinstance(each, Function)
    )


def note_missing_layer(vm: Runtime, model: ModelValue, name: str, layers: list[Layer]) -> None:
    """`layers` are all that `get_layer` looks among."""
    session, keras3 = vm.service(Session), is_keras3(vm, model.package)
    names = [layer.name for layer in layers if isinstance(layer.name, str)]
    if name in names or len(names) < len(layers) or _BY_RELEASE.fullmatch(name):
        return
    holder = next((e for e in layers if name in (sub.name for sub in e.sublayers)), None)
    applications = any(layer.application for layer in layers)
    if not session.names_known or (applications and not keras3 and holder is None):
        return
    stem = _NUMBER.sub("", name)
    numbered = any(
        _NUMBER.sub("", str(each.name)) == stem and (each.application or not each.named)
        for each in layers
    )
    if not numbered or (keras3 and not applications and _are_numbers_known(vm)):
        inside = str(holder.name) if holder and holder.kind == "model" else None
        vm.emit(
            LayerNotFound(name, tuple(names), numbered, inside, vm.site.argument_span(0, "name"))
        )


def _are_numbers_known(vm: Runtime) -> bool:
    session, made = vm.service(Session), vm.service(LayerValues).made
    straight = all(vm.facts.branch.implies(each.layer.branch) for each in made)
    others = any(each.layer.application or not each.layer.weights_known for each in made)
    return session.from_the_top and straight and not session.loops_around and not others


def note_missing_step(vm: Runtime, model: ModelValue, run: Run) -> None:
    if model.has_forward_pass or not model.extends_only("keras.Model") or run.method not in _STEPS:
        return
    if not model.is_surely_subclassed:
        return
    own = ("call", "__call__", "evaluate", "make_train_function", "make_test_function")
    if any(map(model.overrides, (*own, "make_predict_function"))):
        return
    steps = [_STEPS[run.method], *["test_step"] * bool(run.validation)]
    if step := next((each for each in steps if not model.overrides(each)), None):
        vm.emit(NoForwardPass(run, model.layer, step))


def note_lists(vm: Runtime, run: Run, data: Mapping[str, object]) -> None:
    listed = [name for name, value in data.items() if _holds_scalars(vm, value)]
    if listed:
        vm.emit(ListGiven(run, listed[0], any(type(each) is ArrayValue for each in data.values())))


def _holds_scalars(vm: Runtime, value: object) -> bool:
    for depth in range(_DEEPEST_LIST):
        if not isinstance(value, ListValue):
            return depth > 0 and isinstance(value, (int, float, str, UnknownInteger, UnknownString))
        value = next(iter(value.parts()), None)
    return False
