"""Where in the user's own files the running code is."""

from __future__ import annotations

import linecache
import os
import re
import sys
import sysconfig
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from types import CodeType, FrameType

from kerlint.model.span import NOWHERE, Span

_LIBRARIES = (
    *(sysconfig.get_path(name) + os.sep for name in ("stdlib", "platstdlib")),
    str(Path(__file__).parents[2]) + os.sep,  # kerlint
)
_CELL = re.compile(r"(.*):cell (\d+)")
_QUOTED_FRAME = re.compile(r'File "([^"\n]+)", line (\d+)')


def cell_filename(notebook: str, number: int) -> str:
    """The name to compile a cell under."""
    return f"{os.path.abspath(notebook)}:cell {number}"


class Places:
    """`script` is the user's even if it is installed. Paths are relative to `home`."""

    def __init__(self, script: str = "", home: str = ".") -> None:
        self._home = os.path.abspath(home)
        self._script = os.path.normpath(os.path.join(self._home, script))
        self._files: dict[str, tuple[str, int | None] | None] = {}

    def here(self) -> Span:
        """The innermost call in the user's code, with those that led to it."""
        span = None
        for frame in reversed(self.frames()):
            span = self._span(frame, frame.f_lasti, frame.f_lineno, span)
        return span or NOWHERE

    def frames(self) -> list[FrameType]:
        """Those of the user's code, innermost first."""
        found = []
        frame: FrameType | None = sys._getframe()
        while frame is not None:
            if self.is_own(_filename(frame)):
                found.append(frame)
            frame = frame.f_back
        return found

    def raised_at(self, error: BaseException) -> Span | None:
        """The innermost line of the user's code that an error came through."""
        span, trace = None, error.__traceback__
        while trace is not None:
            if self.is_own(_filename(trace.tb_frame)):
                span = self._span(trace.tb_frame, trace.tb_lasti, trace.tb_lineno, span)
            trace = trace.tb_next
        return span

    def quoted_in(self, error: BaseException) -> Span | None:
        """The same for code that ran as a graph, whose frames TensorFlow puts in the message."""
        return self.innermost(_QUOTED_FRAME.findall(str(error)))

    def innermost(self, stack: Sequence[tuple[str, int | str]]) -> Span | None:
        """The user's last, of file names with their lines."""
        for filename, line in reversed(stack):
            if file := self._file(filename):
                text = linecache.getline(filename, int(line)).rstrip()
                start = len(text) - len(text.lstrip()) + 1
                return Span(file[0], int(line), start, int(line), len(text) + 1, file[1])
        return None

    def is_own(self, filename: str) -> bool:
        return self._file(filename) is not None

    def _file(self, filename: str) -> tuple[str, int | None] | None:
        """The path as findings give it, and the cell; None for a file that is not the user's."""
        if filename not in self._files:
            cell = _CELL.fullmatch(filename)
            full = os.path.normpath(os.path.join(self._home, cell[1] if cell else filename))
            installed = not {"site-packages", "dist-packages"}.isdisjoint(full.split(os.sep))
            generated = "__autograph_generated" in full or not os.path.isfile(full)
            own = full == self._script or not (
                installed or generated or full.startswith((*_LIBRARIES, *_keras_folders()))
            )
            number = int(cell[2]) if cell else None
            self._files[filename] = (os.path.relpath(full, self._home), number) if own else None
        return self._files[filename]

    def _span(self, frame: FrameType, offset: int, current_line: int, caller: Span | None) -> Span:
        filename = _filename(frame)
        path, cell = self._file(filename) or (None, None)
        line, end_line, column, end_column = _position(frame.f_code, offset)
        if line is None or end_line is None or column is None or end_column is None:
            return Span(path, current_line, cell=cell, caller=caller)
        start, end = _column(filename, line, column), _column(filename, end_line, end_column)
        return Span(path, line, start, end_line, end, cell, caller)


def _keras_folders() -> list[str]:
    """Keras may be a checkout, or otherwise lie outside `site-packages`."""
    modules = map(sys.modules.get, ("keras", "tf_keras"))
    return [folder + os.sep for module in modules for folder in getattr(module, "__path__", ())]


def _filename(frame: FrameType) -> str:
    """Code that cloudpickle has sent to a worker, as joblib does, has lost its own."""
    name = frame.f_code.co_filename
    return str(frame.f_globals.get("__file__", name)) if name == "<dynamic-code>" else name


def _position(code: CodeType, offset: int) -> tuple[int | None, ...]:
    if offset < 0:
        return (None,) * 4
    return next(islice(code.co_positions(), offset // 2, None), (None,) * 4)


def _column(filename: str, line: int, offset: int) -> int:
    """Python counts bytes from 0, and kerlint characters from 1."""
    before = linecache.getline(filename, line).encode()[:offset]
    return len(before.decode(errors="ignore")) + 1
