"""Finding the spec of a layer. Each module under `families` registers its own when first needed."""

import json
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TypeVar

from kerlint.layers import families
from kerlint.layers.cost import Stage
from kerlint.layers.spec import Spec
from kerlint.model.nodes import Layer

S = TypeVar("S", bound=type[Spec])

INDEX = Path(families.__file__).with_name("index.json")  # by `scripts/generate_indexes.py`
HOMES: dict[str, str] = {}  # the module of each layer that has been registered

_SPECS: dict[str, Spec] = {}


def register(spec: S) -> S:
    names = (spec.type, *spec.aliases)
    _SPECS.update(dict.fromkeys(names, spec()))
    HOMES.update(dict.fromkeys(names, spec.__module__))
    return spec


def variant(base: type[Spec], names: str, signature: str = "", cost: Stage | None = None) -> None:
    """Register a layer with no code of its own. `names` is its name, and then any aliases."""
    name, *aliases = names.split()
    own = {"signature": signature or base.signature, "cost": cost or base.cost}
    home = sys._getframe(1).f_globals["__name__"]  # the caller's, as `namedtuple` finds it
    register(type(name, (base,), {"aliases": tuple(aliases), "__module__": home, **own}))


class _Specs(Mapping[str, Spec]):
    def __init__(self) -> None:
        self._families: dict[str, str] = json.loads(INDEX.read_bytes())

    def __getitem__(self, name: str) -> Spec:
        if name not in _SPECS:
            import_module(f"{families.__name__}.{self._families[name]}")
        return _SPECS[name]

    def __contains__(self, name: object) -> bool:
        return name in self._families

    def __iter__(self) -> Iterator[str]:
        return iter(self._families)

    def __len__(self) -> int:
        return len(self._families)


@cache
def layer_specs() -> Mapping[str, Spec]:
    """By class name, aliases included."""
    return _Specs()


def spec_of(layer: Layer) -> Spec | None:
    if layer.kind == "op":
        return _op_spec(layer.type)
    return layer_specs().get(layer.type) if layer.kind == "layer" else None


@cache
def _op_spec(name: str) -> Spec | None:
    from kerlint.layers.ops import op_spec

    return op_spec(name)
