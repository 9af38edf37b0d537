"""Python's and NumPy's data, made into tensors."""

from itertools import repeat

from kerlint.model.copying import replace
from kerlint.model.events.arrays import Embedded
from kerlint.model.unknown import UNKNOWN

from ...python.runtime import Runtime
from ...python.values.dicts import DictValue
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownString
from ...syntax.site import Site
from .describing import described
from .values import ArrayValue

_MOST_PARTS = 64


def note_embedded(
    vm: Runtime, function: str, value: object, site: Site | None, paths: bool = False
) -> None:
    """Each collection in the value, which is written at the site, becomes one tensor."""
    parts = [value]
    if isinstance(value, (tuple, DictValue)):
        parts = list(value if isinstance(value, tuple) else value.parts())[:_MOST_PARTS]
    names = [each.variable for each in (site.items or [site] if site else ())]
    if any(isinstance(item, UnknownString) for part in parts for item in _items(part)):
        return  # paths, and the labels that go with them
    for part, name in zip(parts, names if len(names) == len(parts) else repeat(None), strict=False):
        if isinstance(part, ListValue) or (isinstance(part, ArrayValue) and not part.tensor):
            lengths = [len(item) for item in _items(part) if isinstance(item, str)]
            longest = max(lengths) if len(lengths) == len(_items(part)) > 0 else UNKNOWN
            vm.emit(Embedded(function, name, described(vm, part), longest, vm.span, paths))


def _items(value: object) -> tuple[object, ...]:
    return tuple(value.parts()) if isinstance(value, ListValue) else ()


def as_tensor(vm: Runtime, value: object) -> object:
    """Where Python's own numbers become tensors, they take 32 bits."""
    vm.spend(1)
    if isinstance(value, tuple):
        return tuple(as_tensor(vm, part) for part in value)
    if not isinstance(value, (ListValue, int, float)):
        return value
    array = described(vm, value)
    plain = not any(isinstance(part, ArrayValue) for part in _items(value))
    narrow = {"int64": "int32", "float64": "float32"}.get(str(array.dtype)) if plain else None
    return ArrayValue(vm, replace(array, dtype=narrow or array.dtype))
