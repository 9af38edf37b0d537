"""Where in the user's own files the running code is."""

from __future__ import annotations

import linecache
import os
import sys
import sysconfig
from itertools import islice
from pathlib import Path
from types import CodeType, FrameType

from kerlint.model.span import NOWHERE, Span

_LIBRARIES = (
    *(sysconfig.get_path(name) + os.sep for name in ("stdlib", "platstdlib")),
    str(Path(__file__).parents[2]) + os.sep,  # kerlint
)


class Places:
    def __init__(self, script: str) -> None:
        self._script, self._home = os.path.abspath(script), os.getcwd()
        self._paths: dict[str, str | None] = {}

    def here(self) -> Span:
        """The innermost call in the user's code, with those that led to it."""
        span = None
        for frame in reversed(self.frames()):
            span = self._span(frame, span)
        return span or NOWHERE

    def frames(self) -> list[FrameType]:
        """Those of the user's code, innermost first."""
        found = []
        frame: FrameType | None = sys._getframe()
        while frame is not None:
            if self.path(frame.f_code.co_filename):
                found.append(frame)
            frame = frame.f_back
        return found

    def path(self, filename: str) -> str | None:
        """As findings give it; None for a file that is not the user's."""
        if filename not in self._paths:
            full = os.path.normpath(os.path.join(self._home, filename))
            installed = not {"site-packages", "dist-packages"}.isdisjoint(full.split(os.sep))
            generated = "__autograph_generated" in full or not os.path.isfile(full)
            own = full == self._script or not (
                installed or generated or full.startswith(_LIBRARIES)
            )
            self._paths[filename] = os.path.relpath(full, self._home) if own else None
        return self._paths[filename]

    def _span(self, frame: FrameType, caller: Span | None) -> Span:
        filename = frame.f_code.co_filename
        line, end_line, column, end_column = _position(frame.f_code, frame.f_lasti)
        if line is None or end_line is None or column is None or end_column is None:
            return Span(self.path(filename), frame.f_lineno, caller=caller)
        start, end = _column(filename, line, column), _column(filename, end_line, end_column)
        return Span(self.path(filename), line, start, end_line, end, caller=caller)


def _position(code: CodeType, offset: int) -> tuple[int | None, ...]:
    return next(islice(code.co_positions(), offset // 2, None), (None,) * 4)


def _column(filename: str, line: int, offset: int) -> int:
    """Python counts bytes from 0, and kerlint characters from 1."""
    before = linecache.getline(filename, line).encode()[:offset]
    return len(before.decode(errors="ignore")) + 1
