"""A progress bar, on a terminal, once a run has lasted long enough to need one."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

_DELAY, _INTERVAL = 1.0, 0.1  # seconds
_WIDTH = 24


@contextmanager
def progress_bar(total: int, stream: TextIO, wanted: bool) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the number of files done. The bar is wiped at the end."""
    due, drawn = time.monotonic() + _DELAY, ""

    def update(done: int) -> None:
        nonlocal due, drawn
        if wanted and stream.isatty() and time.monotonic() >= due:
            due = time.monotonic() + _INTERVAL
            drawn = f"[{'#' * (_WIDTH * done // total):<{_WIDTH}}] {done:,}/{total:,} files"
            print(f"\r{drawn}", end="", file=stream, flush=True)

    try:
        yield update
    finally:
        if drawn:
            print(f"\r{' ' * len(drawn)}\r", end="", file=stream, flush=True)
