"""API faults in code that is never reached: arms that a condition skips, functions nobody calls.

Such code is meant for other values than the program has, so it runs in an interpreter of its own,
which knows only what the imports and the definitions are, and which variables hold a model.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from kerlint.model.events.api import ApiCall, ApiName, RawOp, Registration
from kerlint.model.events.members import MethodCalled, SettingByPosition
from kerlint.model.nodes import Gap
from kerlint.model.origin import ALWAYS

from ..keras.models import ModelValue
from ..keras.saving.loading import UnknownModel
from ..keras.session import Session
from ..libraries.external import Process
from ..python import limits
from ..python.sandbox import Sandbox
from ..python.values.base import Raised
from ..python.values.classes import Foreign, Instance, record
from ..python.values.unknowns import UnknownValue, narrowed
from ..syntax.tree import Unit
from .testing import is_test

if TYPE_CHECKING:
    from ..python.interpreter import Interpreter

_ABOUT_THE_API = (ApiName, ApiCall, RawOp, Registration, MethodCalled, SettingByPosition)


class _SomeModel(UnknownModel):
    """Of one of Keras's own classes."""

    @property
    def has_only_keras_methods(self) -> bool:
        return True


def sweep(vm: Interpreter, units: Sequence[Unit]) -> None:
    sandbox = Sandbox(vm, units, _stand_in)
    inner = sandbox.vm
    inner.service(Session).target = vm.service(Session).target
    process = vm.service(Process)
    inner.service(Process).environment.update(process.environment)
    inner.service(Process).patches.update(dict.fromkeys(process.patches, UnknownValue()))
    left = limits.FILE_STEPS
    for passage in sandbox.passages():
        if passage.origin.in_test or (passage.function and is_test(passage.function)):
            continue
        steps = inner.steps_left = min(left, limits.ENTRY_STEPS)
        try:
            with suppress(Raised):
                sandbox.run(passage)
        except (limits.Exhausted, RecursionError):
            inner.facts.branch = ALWAYS
            reason = "looking for API faults in it takes too many steps"
            vm.facts.cuts.append(Gap(passage.unit.span(passage.code[0]), reason, by_limit=True))
        left -= steps - max(inner.steps_left, 0)
        if left <= 0:
            break
    vm.facts.events += [each for each in inner.facts.events if isinstance(each, _ABOUT_THE_API)]


def _stand_in(vm: Interpreter, value: object, depth: int = 0) -> object:
    value = narrowed(value)
    if isinstance(value, Foreign):
        return value
    if isinstance(value, ModelValue):
        plain = value.has_only_keras_methods and "<tainted>" not in value.state
        own = [name for name in value.state if name not in ("compiled", "history")]
        model = (_SomeModel if plain else UnknownModel)(vm, value.package)
        model.state.update({name: UnknownValue() for name in own if name[0] != "<"})
        return model
    if isinstance(value, Instance) and value.core is None and depth == 0:
        held = {name: _stand_in(vm, each, 1) for name, each in value.attributes.items()}
        stand_in = record(vm, value.of.name, held)
        stand_in.taint(vm)  # it has methods too
        return stand_in
    return UnknownValue()
