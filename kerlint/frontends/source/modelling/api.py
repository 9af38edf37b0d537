"""Recording calls of the Keras API, for the rules about names and arguments."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from kerlint.frontends.source.modelling.convert import written
from kerlint.frontends.source.values.base import Arguments, Handler
from kerlint.frontends.source.values.lost import Lost
from kerlint.model.events.api import ApiCall, Package
from kerlint.model.span import Span

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter


class _Places(Mapping[str | int, Span]):
    """Where the arguments of a call stand. Few are ever asked for."""

    __slots__ = ("_call", "_nodes", "_unit")

    def __init__(self, vm: Interpreter, call: Span, arguments: Arguments) -> None:
        self._unit, self._call, self._nodes = vm.frame.unit, call, arguments.places

    def __getitem__(self, key: str | int) -> Span:
        return self._unit.span(self._nodes[key], self._call.caller, self._call.origin)

    def __iter__(self) -> Iterator[str | int]:
        return iter(self._nodes)

    def __len__(self) -> int:
        return len(self._nodes)


def note_call(
    vm: Interpreter, name: str, path: str, package: Package, arguments: Arguments
) -> None:
    span = vm.span
    positional = tuple([written(vm, value) for value in arguments.positional])
    keywords = {key: written(vm, value) for key, value in arguments.keywords.items()}
    places = _Places(vm, span, arguments)
    vm.emit(ApiCall(name, path, package, span, positional, keywords, places, arguments.complete))


def noted_method(name: str, package: Package, method: object = None) -> Handler:
    """A method whose calls are recorded; with no model of it, it does nothing that matters."""

    def call(vm: Interpreter, arguments: Arguments) -> object:
        note_call(vm, name, name, package, arguments)
        return Lost(harmless=True) if method is None else vm.call(method, arguments)

    return Handler(call)
