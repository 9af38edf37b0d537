"""Finding the spec of a layer. Every module under `families` registers its own."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import TypeVar

from kerlint.layers import families
from kerlint.layers.cost import Stage
from kerlint.layers.spec import Spec
from kerlint.model.nodes import Layer

S = TypeVar("S", bound=type[Spec])

_SPECS: dict[str, Spec] = {}


def register(spec: S) -> S:
    _SPECS.update(dict.fromkeys((spec.type, *spec.aliases), spec()))
    return spec


def variant(base: type[Spec], names: str, signature: str = "", cost: Stage | None = None) -> None:
    """Register a layer with no code of its own. `names` is its name, and then any aliases."""
    name, *aliases = names.split()
    own = {"signature": signature or base.signature, "cost": cost or base.cost}
    register(type(name, (base,), {"aliases": tuple(aliases), **own}))


@cache
def layer_specs() -> dict[str, Spec]:
    """By class name, aliases included."""
    for module in iter_modules(families.__path__):
        import_module(f"{families.__name__}.{module.name}")
    return _SPECS


def spec_of(layer: Layer) -> Spec | None:
    if layer.kind == "op":
        return _op_spec(layer.type)
    return layer_specs().get(layer.type) if layer.kind == "layer" else None


@cache
def _op_spec(name: str) -> Spec | None:
    from kerlint.layers.ops import op_spec

    return op_spec(name)
