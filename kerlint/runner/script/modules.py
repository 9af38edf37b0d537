"""The file that `python -m` would run, found without running any of the packages around it."""

import os
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec

from kerlint.model.errors import KerlintError


def module_file(name: str) -> str:
    if name.endswith((".py", ".ipynb")) and os.path.isfile(name):
        raise KerlintError(f"{name} is a file; run it without -m")
    top, *parts = name.split(".")
    spec = _top_level(top) if top else None
    for part in parts:
        spec = spec and _inside(spec, part)
    if spec is None:
        raise KerlintError(f"no module named {name!r}")
    if spec.submodule_search_locations is not None:
        spec = _inside(spec, "__main__")
        if spec is None:
            raise KerlintError(f"{name} is a package with no __main__.py; name a module in it")
    if not spec.origin or not spec.origin.endswith(".py"):
        raise KerlintError(f"the module {name} has no source file")
    return spec.origin


def _top_level(name: str) -> ModuleSpec | None:
    local = PathFinder.find_spec(name, [os.getcwd()])
    # A folder with no `__init__.py` gives way to a package that is installed.
    return local if local and local.origin else find_spec(name) or local


def _inside(package: ModuleSpec, name: str) -> ModuleSpec | None:
    # `_path` is the plain list of a namespace package, which iterating would work out anew.
    folders = package.submodule_search_locations or []
    return PathFinder.find_spec(name, list(getattr(folders, "_path", folders)))
