"""Whether anything that a result depended on has changed since. It is cheap to ask often."""

import os
import time
from collections.abc import Mapping

from kerlint.workspace.stamps import Dependency, stamp

_SETTLING_NS = 3 * 10**9  # some disks give the same time to edits that are two seconds apart


class WatchList:
    def __init__(self) -> None:
        self.stamps: dict[Dependency, str] = {}  # for a `Workspace` to fill
        self.buffers: Mapping[str, str] = {}  # the unsaved texts that it had, by absolute path
        self._confirmed: dict[Dependency, object] = {}  # the status at which a stamp last held

    def add(self, path: str) -> None:
        """A file that is about to be read."""
        dependency = "contents", os.path.abspath(path)
        self.stamps[dependency] = stamp(dependency)

    def has_changed(self, buffers: Mapping[str, str]) -> bool:
        return not all(self._holds(each, buffers) for each in self.stamps)

    def _holds(self, dependency: Dependency, buffers: Mapping[str, str]) -> bool:
        question, path = dependency
        before, now = self.buffers.get(path), buffers.get(path)
        if before is not None and now is not None:
            return question != "contents" or before == now
        if before != now:
            return False
        status = _settled_status(path)
        if status is None or status != self._confirmed.get(dependency):
            if stamp(dependency) != self.stamps[dependency]:
                return False
            self._confirmed[dependency] = status
        return True


def _settled_status(path: str) -> object:
    """`None` if it is so new that the next edit may leave it the same."""
    try:
        status = os.stat(path)
    except (OSError, ValueError) as error:
        return type(error)
    if abs(time.time_ns() - status.st_mtime_ns) < _SETTLING_NS:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
