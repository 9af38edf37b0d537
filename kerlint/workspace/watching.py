"""Whether anything that a result depended on has changed since."""

import os
import stat
import time
from collections.abc import Iterable, Mapping

from kerlint.workspace.files import Dependency

_CLOCK_TICK_NS = 20_000_000  # by which a file's time may lag


class WatchList:
    """`buffers` are the unsaved texts, by absolute path."""

    def __init__(self) -> None:
        self._states: dict[Dependency, object] = {}

    def __len__(self) -> int:
        return len(self._states)

    def add(
        self, dependencies: Iterable[Dependency], buffers: Mapping[str, str], read_since_ns: int
    ) -> None:
        """A file that was written while it was being read counts as changed."""
        unsettled = range(read_since_ns - _CLOCK_TICK_NS, time.time_ns())
        for each in dependencies:
            if each not in self._states:
                self._states[each] = _state(each, buffers, unsettled)

    def has_changed(self, buffers: Mapping[str, str]) -> bool:
        return any(_state(each, buffers) != state for each, state in self._states.items())


def _state(
    dependency: Dependency, buffers: Mapping[str, str], unsettled: range = range(0)
) -> object:
    question, path = dependency
    if path in buffers:
        return buffers[path] if question == "contents" else stat.S_IFREG
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    if status.st_mtime_ns in unsettled:
        return object()
    if question == "kind":
        return stat.S_IFMT(status.st_mode)
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
