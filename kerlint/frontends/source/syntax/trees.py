"""The trees of the program's own modules. One that several files import is parsed once."""

import os
from collections.abc import Collection

from kerlint.model.events.structure import Unreadable
from kerlint.model.paths import relative
from kerlint.workspace.imports import Resolver

from .document import Document, is_test_file, read_document
from .mentions import mentions
from .tree import Unit, parse

_TEXTS_KEPT = 2_000
_CHARACTERS_KEPT = 7_000_000  # of code, whose trees take some 30 bytes for each


class Trees:
    """For one run. Those that were used last are kept, within a limit on their size."""

    def __init__(self, resolver: Resolver) -> None:
        self.resolver, self.workspace = resolver, (workspace := resolver.workspace)
        self.mentions_any = workspace.cached(self._mentions_any)
        self._document = workspace.cached(self._read, _TEXTS_KEPT)
        self._kept: dict[Document, list[Unit | Unreadable]] = {}
        self._size = 0

    def of_module(self, path: str) -> list[Unit] | None:
        """`None` if it cannot be read."""
        document = self._document(path)
        if document is None or document.problems:
            return None
        parsed = self._parse(document)
        units = [unit for unit in parsed if isinstance(unit, Unit)]
        return units if len(units) == len(parsed) else None

    def of_linted(self, document: Document) -> list[Unit | Unreadable]:
        """Its tree is kept if others are likely to import it."""
        package = os.path.join(os.path.dirname(os.path.abspath(document.path)), "__init__.py")
        shared = self.workspace.kind(package) and not is_test_file(document.path)
        return self._parse(document) if shared or document in self._kept else parse(document)

    def _mentions_any(self, path: str, names: Collection[str]) -> bool:
        document = self._document(path)
        if not any(name in cell.code for cell in getattr(document, "cells", ()) for name in names):
            return False  # and it need not be parsed
        found = mentions(*(each for unit in self.of_module(path) or () for each in unit.statements))
        return any(name in found.read or name in found.attributes for name in names)

    def _read(self, path: str) -> Document | None:
        try:
            return read_document(relative(path), self.workspace)
        except OSError:
            return None

    def _parse(self, document: Document) -> list[Unit | Unreadable]:
        tree = self._kept.pop(document, None)
        if tree is None:
            tree = parse(document)
            self._size += _size(document)
        while self._size > _CHARACTERS_KEPT and self._kept:
            oldest = next(iter(self._kept))
            del self._kept[oldest]
            self._size -= _size(oldest)
        self._kept[document] = tree
        return tree


def _size(document: Document) -> int:
    return sum(len(cell.code) for cell in document.cells)
