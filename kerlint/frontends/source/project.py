"""Finding and parsing the program's own modules. Each is parsed once a process."""

from __future__ import annotations

import os
import re
from functools import lru_cache

from kerlint.frontends.source.document import read_document
from kerlint.frontends.source.tree import Unit, parse

_GLOBAL_EFFECT = re.compile(
    rb"\b(?:set_(?:image_d|global_policy|floatx)|get_custom_objects|register_keras_serializable)"
)
_PROJECT_MARKS = (".git", "pyproject.toml", "setup.py")


def search_path(path: str) -> list[str]:
    """Where a file's absolute imports may be: in its folder, or above it within the project."""
    folder = os.path.dirname(os.path.abspath(path))
    folders = []
    while True:
        folders.append(folder)
        parent = os.path.dirname(folder)
        is_package = os.path.isfile(os.path.join(folder, "__init__.py"))
        at_root = any(os.path.exists(os.path.join(folder, mark)) for mark in _PROJECT_MARKS)
        inside = folder.startswith(os.path.join(os.getcwd(), ""))
        if parent == folder or at_root or not (is_package or inside):
            break
        folder = parent
    # A package's own folder is on the path only when a file in it is run as a script.
    folders.sort(key=lambda each: os.path.isfile(os.path.join(each, "__init__.py")))
    return [*folders, os.path.join(folder, "src")]


def locate(folder: str, name: str) -> str | None:
    """The file of a module, the `__init__.py` of a package, or a folder that has none."""
    base = os.path.join(folder, name)
    is_folder = os.path.isdir(base)
    if is_folder and os.path.isfile(package := os.path.join(base, "__init__.py")):
        return package
    if os.path.isfile(base + ".py"):
        return base + ".py"
    return base if is_folder else None


def shown_path(path: str) -> str:
    try:
        return os.path.relpath(path)
    except ValueError:  # on another drive
        return path


def configures_keras(path: str) -> bool:
    """Importing the module may change how Keras behaves, even if nothing in it is used."""
    try:
        with open(path, "rb") as file:
            return bool(_GLOBAL_EFFECT.search(file.read(2**20)))
    except OSError:
        return False


def units_of(path: str) -> list[Unit] | None:
    """`None` if the module cannot be read."""
    try:
        status = os.stat(path)
        return _parsed(shown_path(path), path, status.st_mtime_ns, status.st_size)
    except OSError:
        return None


@lru_cache(maxsize=400)
def _parsed(shown: str, *version: object) -> list[Unit] | None:
    document = read_document(shown)
    parsed = parse(document)
    units = [unit for unit in parsed if isinstance(unit, Unit)]
    return units if len(units) == len(parsed) and not document.problems else None
