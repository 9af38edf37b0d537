"""The names that are modelled. Every module under `library` registers its own."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from importlib import import_module
from pkgutil import walk_packages
from typing import TYPE_CHECKING, TypeVar

from kerlint.frontends.source import library
from kerlint.frontends.source.heap import MISSING
from kerlint.frontends.source.values.base import Arguments, Handler, Native

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter
    from kerlint.frontends.source.values.classes import Core, Instance

F = TypeVar("F", bound=Callable[..., object])
H = TypeVar("H", bound=Callable[["Interpreter", Arguments], object])
C = TypeVar("C", bound=Callable[["Interpreter", "Instance"], "Core"])

_MODELS: dict[str, Native | Handler] = {}
_CONSTANTS: dict[str, object] = {}
_CORES: dict[str, Callable[[Interpreter, Instance], Core]] = {}


def function(*names: str) -> Callable[[F], F]:
    """Model the named functions or classes as `model(vm, ...)`; see `Native`."""

    def register(model: F) -> F:
        _MODELS.update(dict.fromkeys(names, Native(model)))
        return model

    return register


def handler(*names: str) -> Callable[[H], H]:
    """Model the named functions as `model(vm, arguments)`."""

    def register(model: H) -> H:
        _MODELS.update(dict.fromkeys(names, Handler(model)))
        return model

    return register


def base_class(*names: str) -> Callable[[C], C]:
    """Give objects of the program's subclasses of the named classes a `core(vm, instance)`."""

    def register(core: C) -> C:
        _CORES.update(dict.fromkeys(names, core))
        return core

    return register


def constant(name: str, value: object) -> None:
    _CONSTANTS[name] = value


def model_of(name: str) -> Native | Handler | None:
    _load()
    return _MODELS.get(name)


def constant_of(name: str) -> object:
    _load()
    return _CONSTANTS.get(name, MISSING)


def core_of(name: str) -> Callable[[Interpreter, Instance], Core] | None:
    _load()
    return _CORES.get(name)


@cache
def _load() -> None:
    for module in walk_packages(library.__path__, f"{library.__name__}."):
        import_module(module.name)
