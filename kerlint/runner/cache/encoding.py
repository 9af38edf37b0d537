"""Results as JSON and back. Unlike a pickle, what is read can only make kerlint's own records."""

from collections.abc import Callable
from dataclasses import fields
from functools import cache
from importlib import import_module
from typing import Any

_CONTAINERS = {each.__name__: each for each in (list, tuple, set, frozenset, dict)}
_HOMES = ("kerlint.model.", "kerlint.runner.outcome.", "kerlint.runner.one_file.")


def encode(value: Any) -> object:
    """A container or a dataclass becomes a list that starts with the name of its type."""
    if value is None or isinstance(value, (str, int, float)):
        return value
    kind = type(value)
    if kind.__name__ in _CONTAINERS:
        return [kind.__name__, *map(encode, value.items() if kind is dict else value)]
    parts = (getattr(value, each.name) for each in fields(value))
    return [f"{kind.__module__}.{kind.__name__}", *map(encode, parts)]


def decode(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    name, parts = value[0], map(decode, value[1:])
    return _CONTAINERS[name](parts) if name in _CONTAINERS else _record(name)(*parts)


@cache
def _record(name: str) -> Callable[..., object]:
    module, _, kind = name.rpartition(".")
    found: Any = getattr(import_module(module), kind) if name.startswith(_HOMES) else None
    fields(found)  # raises for anything but a dataclass
    return found  # type: ignore[no-any-return]
