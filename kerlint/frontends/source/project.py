"""Finding and parsing the program's own modules. A shared one is parsed once a process."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache, lru_cache, partial

from kerlint.frontends.source.document import Document, is_test_file, read_document
from kerlint.frontends.source.queries import mentions
from kerlint.frontends.source.tree import Unit, parse
from kerlint.model.events.structure import Unreadable
from kerlint.model.paths import relative

_GLOBAL_EFFECTS = frozenset({
    "set_image_data_format", "set_image_dim_ordering", "set_global_policy", "set_dtype_policy",
    "set_floatx", "get_custom_objects", "register_keras_serializable",
})  # fmt: skip
_PROJECT_MARKS = (".git", "pyproject.toml", "setup.py")
_TEXTS_KEPT = 2_000
_CHARACTERS_KEPT = 7_000_000  # of code, whose trees take some 30 bytes for each


class Project:
    """The files as one run sees them: the disk is asked each question once."""

    def __init__(self, roots: Sequence[str] = ()) -> None:
        """A file under one of `roots`, or the working directory, may import from there."""
        self.search_path = cache(partial(_search_path, (*roots, os.getcwd())))
        self.place_of = cache(_place_of)
        self.locate = cache(_locate)
        self._read = lru_cache(_TEXTS_KEPT)(_read)
        self.configures_keras = cache(self._configures_keras)

    def _configures_keras(self, path: str) -> bool:
        """Importing the module may change how Keras behaves, even if nothing in it is used."""
        document = self._read(path)
        codes = [cell.code for cell in document.cells] if document else []
        if not any(name in code for code in codes for name in _GLOBAL_EFFECTS):
            return False  # and it need not be parsed
        found = mentions(*(each for unit in self.units_of(path) or () for each in unit.statements))
        return not _GLOBAL_EFFECTS.isdisjoint([*found.read, *found.attributes])

    def units_of(self, path: str) -> list[Unit] | None:
        """`None` if the module cannot be read."""
        document = self._read(path)
        if document is None or document.problems:
            return None
        parsed = _TREES.of(document)
        units = [unit for unit in parsed if isinstance(unit, Unit)]
        return units if len(units) == len(parsed) else None

    def parse(self, document: Document) -> list[Unit | Unreadable]:
        """The file that is linted. Its tree is kept if others are likely to import it."""
        in_package = self.locate(self.place_of(document.path)[0], "__init__")
        return _TREES.of(document, keep=bool(in_package) and not is_test_file(document.path))


class _Trees:
    """Those that were used last, within a limit on their size."""

    def __init__(self) -> None:
        self._kept: dict[Document, list[Unit | Unreadable]] = {}
        self._size = 0

    def of(self, document: Document, keep: bool = True) -> list[Unit | Unreadable]:
        tree = self._kept.pop(document, None)
        if tree is None:
            tree = parse(document)
            if not keep:
                return tree
            self._size += _size(document)
        while self._size > _CHARACTERS_KEPT and self._kept:
            oldest = next(iter(self._kept))
            del self._kept[oldest]
            self._size -= _size(oldest)
        self._kept[document] = tree
        return tree


_TREES = _Trees()


def _size(document: Document) -> int:
    return sum(len(cell.code) for cell in document.cells)


def _search_path(roots: Sequence[str], folder: str) -> list[str]:
    """Where a file's absolute imports may be: in its folder, or above it within the project."""
    folders = []
    while True:
        folders.append(folder)
        parent = os.path.dirname(folder)
        is_package = os.path.isfile(os.path.join(folder, "__init__.py"))
        at_root = any(os.path.exists(os.path.join(folder, mark)) for mark in _PROJECT_MARKS)
        inside = folder.startswith(tuple(os.path.join(root, "") for root in roots))
        if parent == folder or at_root or not (is_package or inside):
            break
        folder = parent
    # A package's own folder is on the path only when a file in it is run as a script.
    folders.sort(key=lambda each: os.path.isfile(os.path.join(each, "__init__.py")))
    return [*folders, os.path.join(folder, "src")]


def _place_of(path: str) -> tuple[str, str]:
    """The folder of a file, and the file, both absolute."""
    file = os.path.abspath(path)
    return os.path.dirname(file), file


def _locate(folder: str, dotted: str) -> str | None:
    """The file of a module, the `__init__.py` of a package, or a folder that has none."""
    base = os.path.abspath(os.path.join(folder, *dotted.split(".")))
    is_folder = os.path.isdir(base)
    if is_folder and os.path.isfile(package := os.path.join(base, "__init__.py")):
        return package
    if os.path.isfile(base + ".py"):
        return base + ".py"
    return base if is_folder else None


def _read(path: str) -> Document | None:
    try:
        return read_document(relative(path))
    except OSError:
        return None
