"""How much memory a trial step may take."""

import os
import re
from contextlib import suppress
from pathlib import Path

from kerlint.runner.settings import Settings

_WHERE_UNKNOWN = 8 * 2**30
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def step_memory(settings: Settings) -> int | None:
    """In bytes: what is free, unless the settings allow less. None if no step is to be tried."""
    if settings.no_step:
        return None
    limits = [_free_memory(), settings.host_memory, settings.device_memory]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # it may say "max"
            limits.append(int(Path(path).read_text()))
    return min(filter(None, limits))


def _free_memory() -> int:
    with suppress(OSError):
        if found := re.search(r"MemAvailable: +(\d+) kB", Path("/proc/meminfo").read_text()):
            return int(found[1]) * 1024
    with suppress(AttributeError, ValueError, OSError):
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
    return _WHERE_UNKNOWN
