"""Recording calls of the Keras API, for the rules about names and arguments."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kerlint.frontends.source.modelling.convert import written
from kerlint.frontends.source.values.base import Arguments, Handler
from kerlint.frontends.source.values.lost import Lost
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


def noted_method(name: str, package: Package, method: object = None) -> Handler:
    """A method whose calls are recorded; with no model of it, it does nothing that matters."""

    def call(vm: Interpreter, arguments: Arguments) -> object:
        note_call(vm, name, name, package, arguments)
        return Lost(harmless=True) if method is None else vm.call(method, arguments)

    return Handler(call)
