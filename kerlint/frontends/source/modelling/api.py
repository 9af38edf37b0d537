"""Recording calls of the Keras API, for the rules about names and arguments."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kerlint.frontends.source.modelling.convert import written
from kerlint.frontends.source.values.base import Arguments
from kerlint.model.events.api import ApiCall, Package

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter


def note_call(
    vm: Interpreter, name: str, path: str, package: Package, arguments: Arguments
) -> None:
    vm.emit(
        ApiCall(
            name,
            path,
            package,
            vm.span,
            tuple(written(vm, value) for value in arguments.positional),
            {key: written(vm, value) for key, value in arguments.keywords.items()},
            {place: vm.span_of(node) for place, node in arguments.places.items()},
            arguments.complete,
        )
    )
