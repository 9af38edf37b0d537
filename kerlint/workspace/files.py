"""The user's files as one run sees them."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Literal, TypeAlias, TypeVar

from kerlint.model.lazy import lazy
from kerlint.workspace.text import read_text

if TYPE_CHECKING:
    from kerlint.workspace.data import DataFiles

T = TypeVar("T")

# What was asked of an absolute path: whether it is there, what it holds, or which names are in it.
Dependency: TypeAlias = tuple[Literal["kind", "contents", "names"], str]


class Workspace:
    """`buffers` stand in for files that are not saved. `roots` are the folders that were named.

    Data is read within a program's project and under `data_roots`; with `None` for these, never.
    """

    def __init__(
        self,
        buffers: Mapping[str, str] = {},
        roots: Sequence[str] = (),
        data_roots: Sequence[str] | None = (),
    ) -> None:
        self.buffers = {os.path.abspath(path): text for path, text in buffers.items()}
        self.roots = (*roots, os.getcwd())
        self.named, self.data_roots = roots, data_roots
        self._dependencies: set[Dependency] = set()
        self._kinds: dict[str, str | None] = {}

    @lazy
    def data(self) -> DataFiles:
        from kerlint.workspace.data import DataFiles

        return DataFiles(self)

    @contextmanager
    def recording(self) -> Iterator[set[Dependency]]:
        """Gives all that the block asks for, files that turn out to be absent too."""
        outer, self._dependencies = self._dependencies, set()
        try:
            yield self._dependencies
        finally:
            outer |= self._dependencies
            self._dependencies = outer

    def cached(self, work: Callable[..., T], most: int | None = None) -> Callable[..., T]:
        """As `lru_cache`, but each use of an answer depends on what was read to get it."""

        @lru_cache(most)
        def recorded(*arguments: Hashable) -> tuple[T, set[Dependency]]:
            with self.recording() as dependencies:
                return work(*arguments), dependencies

        def answer(*arguments: Hashable) -> T:
            result, dependencies = recorded(*arguments)
            self._dependencies |= dependencies
            return result

        return answer

    def kind(self, path: str) -> str | None:
        """Of an absolute path: "file", "folder", or `None` for anything else."""
        self._dependencies.add(("kind", path))
        if path not in self._kinds:
            is_file = path in self.buffers or os.path.isfile(path)
            self._kinds[path] = "file" if is_file else "folder" if os.path.isdir(path) else None
        return self._kinds[path]

    def names_in(self, folder: str) -> list[str]:
        self._dependencies.add(("names", os.path.abspath(folder)))
        try:
            return sorted(os.listdir(folder))
        except OSError:
            return []

    def entries_in(self, folder: str, most: int) -> list[os.DirEntry[str]]:
        """Of an absolute path, in no order. Raises `OSError`."""
        self._dependencies.add(("names", folder))
        with os.scandir(folder) as entries:
            return list(islice(entries, most))

    def opened_elsewhere(self, path: str) -> str:
        """The path of a file that a library will read."""
        self._dependencies.add(("contents", os.path.abspath(path)))
        return path

    def text(self, path: str, limit: int) -> str:
        """Raises `OSError` only. See `read_text` for the limit."""
        if (absolute := os.path.abspath(self.opened_elsewhere(path))) in self.buffers:
            return self.buffers[absolute]
        with open(path, "rb") as file:
            return read_text(file, limit)
