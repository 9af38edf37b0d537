"""Whether a file is worth the cost of reading: it, or a module that it imports, mentions Keras."""

import os
import re
from collections.abc import Iterator

from kerlint.frontends.source.syntax.document import Document, read_document
from kerlint.workspace.imports import ImportPath, Resolver, is_library

_HOPS = 3  # a script, its helper, a package's re-exports, and the module that builds the model
_IMPORT = re.compile(
    r"\n[ \t]*+(?:from +(\.*+)([\w.]*+) +import *(\([\w\s,]*+|[\w ,*]++)|import +([\w., ]++))"
)


class Relevance:
    """For one run."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._glance = resolver.workspace.cached(self._read)

    def holds_for(self, document: Document) -> bool:
        if document.problems or document.mentions_keras:
            return True
        seen: set[str] = set()
        fresh = set(self._imported_files(document))
        for _ in range(_HOPS):
            glances = list(map(self._glance, fresh))
            if None in glances:
                return True
            seen |= fresh
            fresh = set().union(*filter(None, glances)) - seen
        return False

    def _read(self, path: str) -> set[str] | None:
        """The files that a module imports, or `None` if it mentions Keras itself."""
        try:
            document = read_document(path, self._resolver.workspace)
        except OSError:
            return set()
        return None if document.mentions_keras else set(self._imported_files(document))

    def _imported_files(self, document: Document) -> Iterator[str]:
        imports = [each for each in _imports(document) if each[0] or not is_library(each[1])]
        if not imports:
            return
        path = ImportPath(self._resolver, document.path)
        for folder in (os.curdir, os.pardir, os.path.join(os.pardir, os.pardir), "src"):
            path.extend(folder)  # as the program itself may
        for level, module, names in imports:
            if found := path.find(document.path, module, level):
                inner = (path.submodule(found, name) for name in names)
                yield from (each for each in (found, *inner) if each and each.endswith(".py"))


def _imports(document: Document) -> Iterator[tuple[int, str, list[str]]]:
    """The number of leading dots, the module, and the names taken from it."""
    for cell in document.cells:
        for dots, module, names, modules in _IMPORT.findall(f"\n{cell.code}"):
            if modules:
                yield from ((0, each.split()[0], []) for each in modules.split(",") if each.strip())
            else:
                yield len(dots), module, re.findall(r"\w+", names)
