"""Recording calls of the Keras API, for the rules about names and arguments."""

from collections.abc import Iterator, Mapping

from kerlint.model.events.api import ApiCall, Package, Quotient
from kerlint.model.span import Span
from kerlint.model.unknown import Unknown

from ..python.runtime import Runtime
from ..python.values.base import Arguments, Handler
from ..python.values.unknowns import UnknownValue
from ..syntax.site import Site
from .convert import written
from .session import builder_of
from .tensors import leaves, package_of

_STEPS = frozenset({"steps", "steps_per_epoch", "validation_steps"})


class _Places(Mapping[str | int, Span]):
    """Where the arguments of a call stand. Few are ever asked for."""

    __slots__ = ("_call",)

    def __init__(self, call: Site) -> None:
        self._call = call

    def __getitem__(self, key: str | int) -> Span:
        if key not in self._call.argument_keys:
            raise KeyError(key)
        return self._call.argument_span(key)

    def __iter__(self) -> Iterator[str | int]:
        return iter(self._call.argument_keys)

    def __len__(self) -> int:
        return len(self._call.argument_keys)


def note_call(vm: Runtime, name: str, path: str, package: Package, arguments: Arguments) -> None:
    vm.emit(call_here(vm, name, path, package, arguments))


def call_here(vm: Runtime, name: str, path: str, package: Package, arguments: Arguments) -> ApiCall:
    span = vm.span
    positional = tuple([written(vm, value) for value in arguments.positional])
    keywords = {key: written(vm, value) for key, value in arguments.keywords.items()}
    places: Mapping[str | int, Span] = _Places(vm.site) if arguments.places else {}
    for key in _STEPS.intersection(keywords) if places else ():
        given = vm.site.argument(key)
        if given and given.is_quotient and isinstance(keywords[key], Unknown):
            keywords[key] = Quotient()
    call = ApiCall(name, path, package, span, positional, keywords, places, arguments.complete)
    if name.startswith("keras.backend.") and builder_of(vm).scope is None:
        call.symbolic = package_of(leaves(vm, arguments.values)) is not None
    return call


def noted_method(name: str, package: Package, method: object = None) -> Handler:
    """A method whose calls are recorded; with no model of it, it does nothing that matters."""

    def call(vm: Runtime, arguments: Arguments) -> object:
        note_call(vm, name, name, package, arguments)
        return UnknownValue(harmless=True) if method is None else vm.call(method, arguments)

    return Handler(call)
