"""Which part of a dotted name a Keras lacks, and where it keeps that name instead."""

from functools import lru_cache
from typing import NamedTuple

from kerlint.model.events.api import Package
from kerlint.model.target import Target
from kerlint.rules.api import tables
from kerlint.rules.api.successors import NAME_EDITS

_UNDOCUMENTED = ("src", "api")
# Each has names such as `normal`, `get` and `MeanSquaredError`, for things of its own kind.
_KINDS = {
    "initializations": "initializers",
    "objectives": "losses",
    "backend": "config",
    **{name: name for name in ("initializers", "losses", "metrics", "activations", "constraints")},
    **{name: name for name in ("regularizers", "optimizers", "callbacks", "random", "datasets")},
}
_NEIGHBOURS = (("image", "ops"), ("ops", "random"))  # where a name is sought, and where it is


class Use(NamedTuple):
    path: str
    package: Package
    keras: Target


@lru_cache(maxsize=1024)
def members(use: Use, module: str) -> list[str]:
    recorded = _modules(use).get(module, ())
    return [name for name in recorded if tables.may_have(use.keras, use.package, module, name)]


def first_missing(use: Use) -> str | None:
    """The shortest start of the path that does not exist. Classes are not looked into."""
    path, *parts = use.path.split(".")
    for part in parts:
        if path not in _modules(use) or part.startswith("_") or part in _UNDOCUMENTED:
            return None
        if not tables.may_have(use.keras, use.package, path, part):
            return f"{path}.{part}"
        path = f"{path}.{part}"
    return None


def new_place(use: Use, name: str) -> str | None:
    """Where the same Keras has a name, as near to the old place as can be."""
    if name in NAME_EDITS or name in ("experimental", "backend"):  # modules, not those functions
        return None
    for package, prefix in ((use.package, ""), ("tf.keras", "tensorflow.")):
        modules = tables.modules3(package, use.keras)
        homes = [
            module
            for module, names in modules.items()
            if name in names
            and f"{module}.{name}" not in modules
            and _may_hold(module, use.path)
            and not first_missing(Use(f"{module}.{name}", package, use.keras))
        ]
        if homes:
            home = min(homes, key=lambda each: (each == "keras", each not in use.path, len(each)))
            return f"{prefix}{home}.{name}"
    return None


def _modules(use: Use) -> dict[str, list[str]] | dict[str, dict[str, int]]:
    return tables.modules3(use.package, use.keras) if use.keras.major == 3 else tables.modules2()


def _may_hold(module: str, old_path: str) -> bool:
    """Whether what the module has under that name can be the same thing."""
    section, old_section = (f"{path}.".split(".")[1] for path in (module, old_path))
    if module.startswith(("keras.applications.", "keras.optimizers.legacy")):
        return False
    if section in ("ops", "random", "backend", "tree"):  # they share many a name with what is gone
        return old_section == section or (old_section, section) in _NEIGHBOURS
    return _KINDS.get(old_section, section) == section
