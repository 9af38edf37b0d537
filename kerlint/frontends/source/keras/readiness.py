"""A model that is used before it is compiled, built or called.

Each is a claim of absence, so it is made only of a model that no unfollowed code has had, on the
way from the top of the program: functions that nobody calls may be called in any order.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from kerlint.layers.registry import spec_of
from kerlint.model.events.members import NotReady
from kerlint.model.unknown import Unknown

from ..python.runtime import Runtime
from .layers import LayerValues
from .session import Session, is_keras3

if TYPE_CHECKING:
    from .models import ModelValue

_WITH_WEIGHTS = ("affine", "recurrent", "embedding")


def _is_seen_whole(vm: Runtime, model: ModelValue) -> bool:
    plain = model.has_only_keras_methods or model.was_loaded
    return plain and not model.escaped and vm.service(Session).from_the_top


def note_uncompiled(vm: Runtime, model: ModelValue, method: str) -> None:
    """Only a loaded one, since a piece of a program often leaves `compile` out.

    Nor if it may be compiled anywhere at all: in a later round of a loop, or in a thread.
    """
    event = NotReady(model.layer, "compile", method, vm.span)

    def report() -> None:
        if vm.service(Session).compiled.isdisjoint((model.layer, None)):
            vm.emit(event)

    if model.was_loaded and model.state["compiled"] is None and _is_seen_whole(vm, model):
        vm.at_end.append(report)


def note_unbuilt(vm: Runtime, model: ModelValue) -> None:
    """At `load_weights`, of a file that is not a checkpoint of TensorFlow's."""
    if model.may_be_built or model.was_loaded or model.wiring(vm) or not _is_seen_whole(vm, model):
        return
    family = list(model.layer.family())
    known = model.is_surely_subclassed or _lists_no_input(vm, model)
    unbuilt = all(each.built_for is None and each.weights_known for each in family[1:])
    weighted = any(getattr(spec_of(each), "role", None) in _WITH_WEIGHTS for each in family)
    if known and unbuilt and weighted and not any(map(model.overrides, ("build", "built"))):
        vm.emit(NotReady(model.layer, "build", "load_weights", vm.span))


def _lists_no_input(vm: Runtime, model: ModelValue) -> bool:
    """Of a Sequential. On Keras 2, an Embedding declares an input by itself."""
    if not isinstance(vm.length(model.get_layers(vm)), int) or not model.layer.sublayers:
        return False
    first = model.layer.sublayers[0]
    if any(isinstance(value, Unknown) for value in first.config.values()):
        return False
    return first.type != "Embedding" or is_keras3(vm, model.package)


def note_uncalled(vm: Runtime, model: ModelValue, member: str) -> None:
    """A Sequential of Keras 3 has an `input` and an `output` only as a layer of another model."""
    if model.is_a("keras.Sequential") is not True or not is_keras3(vm, model.package):
        return
    model.escaped |= not vm.site.is_member  # `hasattr` stands guard
    if model.first_use or model.instance or not _is_seen_whole(vm, model):
        return
    if not any(model.layer in each.layer.sublayers for each in vm.service(LayerValues).made):
        vm.emit(NotReady(model.layer, "call", member, vm.span))
