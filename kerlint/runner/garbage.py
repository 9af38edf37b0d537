"""Collecting garbage once a file, since nearly all that is made for a file lives to its end."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

_YOUNG_OBJECTS = 1_000_000  # that one file may make before it is interrupted all the same
_OLD_OBJECTS = 1_300_000  # that may outlive their files before any is looked at again


def collect_seldom() -> None:
    """For a process that ends when the linting does."""
    gc.set_threshold(_YOUNG_OBJECTS)
    atexit.register(gc.freeze)


class Collector:
    def __init__(self) -> None:
        self._first = True  # which is often the only file, and is mostly imports
        self._survivors, self._limit = 0, _OLD_OBJECTS

    @contextmanager
    def afterwards(self) -> Iterator[None]:
        usual = gc.get_threshold()
        gc.set_threshold(_YOUNG_OBJECTS)
        try:
            yield
        finally:
            if not self._first:
                self._survivors += gc.get_count()[0] - gc.collect(0)
            self._first = False
            if self._survivors > self._limit:  # by now the caches may have let go of some
                self._survivors -= gc.collect()
                self._limit = max(_OLD_OBJECTS, self._survivors * 4 // 3)
            gc.set_threshold(*usual)
