"""Where the lines and columns of code lie in the file as it is stored, and how to write there."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from kerlint.model.finding import Edit
from kerlint.model.lazy import lazy

from .document import is_notebook
from .notebook import source_strings

_LINE_END = re.compile(r"\r\n|\r|\n")
_JSON_LINE_END = r"(?:\\r|\\u000[dD])(?:\\n|\\u000[aA])?|\\n|\\u000[aA]|\r\n?|\n"
_SURROGATE_PAIR = r"\\u[dD][89abAB]..\\u[dD][c-fC-F].."
_JSON_CHARACTER = re.compile(rf"(?s)({_JSON_LINE_END})|{_SURROGATE_PAIR}|\\u....|\\.|.")


class Splice(NamedTuple):
    start: int
    end: int
    text: str


class Stored:
    """`text` is a whole file, with its byte order mark and its own line ends."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text
        self._offsets: dict[int, list[list[int]]] = {}

    def splice(self, edit: Edit) -> Splice:
        if is_notebook(self.path):
            return self._in_json(edit)
        start = self._line_starts[edit.line - 1] + edit.column - 1
        end = self._line_starts[edit.end_line - 1] + edit.end_column - 1
        line_end = _LINE_END.search(self.text, start) or _LINE_END.search(self.text)
        return Splice(start, end, edit.text.replace("\n", line_end[0] if line_end else "\n"))

    def edited(self, edits: Iterable[Edit]) -> str:
        """The edits may come in any order, but may not overlap."""
        pieces, done = [], 0
        for start, end, text in sorted(map(self.splice, edits)):
            pieces += [self.text[done:start], text]
            done = end
        return "".join([*pieces, self.text[done:]])

    def position(self, offset: int) -> tuple[int, int]:
        """The line and the column in the file, from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    @lazy
    def _line_starts(self) -> list[int]:
        first = len(self.text) - len(self.text.lstrip("\ufeff"))
        return [first, *(match.end() for match in _LINE_END.finditer(self.text))]

    @lazy
    def _strings(self) -> dict[int, list[re.Match[str]]]:
        return source_strings(self.text)

    def _in_json(self, edit: Edit) -> Splice:
        strings, lines = self._strings[edit.cell or 0], self._lines_of(edit.cell or 0)
        start = lines[edit.line - 1][edit.column - 1]
        end = lines[edit.end_line - 1][edit.end_column - 1]
        escaped = [
            json.dumps(line, ensure_ascii=self._ascii)[1:-1] for line in edit.text.split("\n")
        ]
        return Splice(start, end, self._line_break(strings).join(escaped))

    @lazy
    def _ascii(self) -> bool:
        return self.text.isascii()

    def _line_break(self, strings: list[re.Match[str]]) -> str:
        """A source that is a list has a string for each line, and a new line gets its own."""
        line_end = r"\r\n" if strings[0][0].endswith(r'\r\n"') else r"\n"
        if len(strings) > 1:
            return f'{line_end}"{self.text[strings[0].end() : strings[1].start()]}"'
        opened = self.text.rfind("[", 0, strings[0].start())
        spaces = self.text[opened + 1 : strings[0].start()]
        return line_end if spaces.strip() else f'{line_end}",{spaces}"'

    def _lines_of(self, cell: int) -> list[list[int]]:
        """For each line, the offset of each character and of the line's end."""
        if cell not in self._offsets:
            lines: list[list[int]] = [[]]
            strings = self._strings[cell]
            for string in strings:
                for match in _JSON_CHARACTER.finditer(
                    self.text, string.start() + 1, string.end() - 1
                ):
                    if lines != [[]] or match[0] not in ("\ufeff", r"\ufeff"):
                        lines[-1].append(match.start())
                    if match[1]:
                        lines.append([])
            lines[-1].append(strings[-1].end() - 1)
            self._offsets[cell] = lines
        return self._offsets[cell]
