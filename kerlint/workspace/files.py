"""The user's files as one run sees them."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from kerlint.model.lazy import lazy
from kerlint.workspace.stamps import Dependency, kind_of, names_like, stamp
from kerlint.workspace.text import read_text

if TYPE_CHECKING:
    from kerlint.workspace.data import DataFiles

T = TypeVar("T")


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
        self.stamps: dict[Dependency, str] | None = None  # taken only if a cache wants them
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
        self._depend("kind", path)
        if path not in self._kinds:
            self._kinds[path] = "file" if path in self.buffers else kind_of(path)
        return self._kinds[path]

    def real_path(self, path: str) -> str:
        self._depend("target", path)
        return os.path.realpath(path)

    def names_like(self, pattern: str, folder: str) -> list[str]:
        """Those that match a regular expression. Other files may come and go."""
        self._depend(f"names {pattern}", os.path.abspath(folder))
        return names_like(pattern, folder)

    def entries_in(self, folder: str, most: int) -> list[os.DirEntry[str]]:
        """Of an absolute path, in no order. Raises `OSError`."""
        self._depend("names", folder)
        with os.scandir(folder) as entries:
            return list(islice(entries, most))

    def opened_elsewhere(self, path: str) -> str:
        """The path of a file that a library will read."""
        self._depend("contents", os.path.abspath(path))
        return path

    def text(self, path: str, limit: int) -> str:
        """Raises `OSError` only. See `read_text` for the limit."""
        if (absolute := os.path.abspath(self.opened_elsewhere(path))) in self.buffers:
            return self.buffers[absolute]
        with open(path, "rb") as file:
            return read_text(file, limit)

    def bytes_of(self, path: str, limit: int) -> bytes:
        """Raises `OSError` only."""
        if (absolute := os.path.abspath(self.opened_elsewhere(path))) in self.buffers:
            return self.buffers[absolute].encode(errors="replace")
        with open(path, "rb") as file:
            return file.read(min(os.fstat(file.fileno()).st_size, limit))

    def _depend(self, question: str, path: str) -> None:
        self._dependencies.add(dependency := (question, path))
        # Before the reading, so that a file which changes meanwhile is stale the next time.
        if self.stamps is not None and dependency not in self.stamps:
            self.stamps[dependency] = stamp(dependency)
