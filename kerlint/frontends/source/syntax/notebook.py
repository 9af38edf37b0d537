"""The code cells of a Jupyter notebook, in nbformat 3 or 4, and their lines in the raw file."""

import json
import math
import re
from collections.abc import Iterator
from itertools import accumulate
from operator import or_
from typing import Any, NamedTuple

from kerlint.model.errors import KerlintError
from kerlint.workspace.text import with_plain_line_ends

MAX_CELLS = 10_000
# Of what one cell has saved, no more is looked at.
_MOST_OUTPUTS, _MOST_LINES, _LONGEST_OUTPUT = 100, 2_000, 50_000

_JSON_TOKEN = r'(?s)"(?:[^"\\]++|\\.)*+"|[\[\]{},]'
_CELL_LISTS = (["cells"], ["worksheets", None, "cells"])
_SOURCE_KEYS = ("source", "input")


class Output(NamedTuple):
    """What a cell has saved, as plain text."""

    printed: str
    displayed: tuple[str, ...]
    result: str  # of its last expression


def code_cells(text: str) -> Iterator[tuple[int, str | None, Output | None]]:
    """Each one's number, its text unless it is damaged, and its output unless that is stale.

    Raises `KerlintError`.
    """
    notebook = _load(text)
    if not _is_python(notebook):
        return
    cells = _cells(notebook)
    in_turn = _run_in_turn(cells)
    for number, cell in enumerate(cells, 1):
        if not isinstance(cell, dict):
            yield number, None, None
        elif cell.get("cell_type") == "code" and _is_python(cell):
            source = next((cell[key] for key in _SOURCE_KEYS if cell.get(key) is not None), "")
            parts = source if isinstance(source, list) else [source]
            whole = all(isinstance(part, str) for part in parts)
            code = with_plain_line_ends(_joined(parts, notebook)) if whole else None
            yield number, code, _output(cell) if in_turn[number - 1] else None


def _run_in_turn(cells: list[Any]) -> list[bool]:
    """For each: the cells above it ran before it without an error, and none below came between."""
    counts = [n if isinstance(n := _at(each, "execution_count"), float) else None for each in cells]
    first = next(filter(None, counts), 0)
    later = (n if n and n > first else math.inf for n in reversed(counts))
    above = accumulate((n or 0.0 for n in counts), max, initial=0.0)
    below = list(accumulate(later, min, initial=math.inf))
    failed = accumulate(map(_has_failed, cells), or_, initial=False)
    return [
        not broken and (count is None or before < count < after)
        for count, before, after, broken in zip(counts, above, below[-2::-1], failed, strict=False)
    ]


def _outputs(cell: Any) -> list[Any]:
    outputs = _at(cell, "outputs")
    return outputs if isinstance(outputs, list) else []


def _has_failed(cell: Any) -> bool:
    return any(_at(each, "ename") not in (None, "KeyboardInterrupt") for each in _outputs(cell))


def _output(cell: Any) -> Output | None:
    texts: dict[object, list[str]] = {"stdout": [], "display_data": [], "execute_result": []}
    for each in _outputs(cell)[:_MOST_OUTPUTS]:
        kind = _at(each, "name") or _at(each, "output_type")
        parts = _at(each, "text") or _at(each, "data", "text/plain")
        parts = parts[:_MOST_LINES] if isinstance(parts, list) else [parts]
        if isinstance(kind, str) and kind in texts and all(isinstance(part, str) for part in parts):
            texts[kind].append("".join(parts)[:_LONGEST_OUTPUT].replace("\r\n", "\n"))
    printed, displayed, results = texts.values()
    output = Output("".join(printed)[:_LONGEST_OUTPUT], tuple(displayed), "".join(results[:1]))
    return output if any(output) else None


def raw_lines(text: str) -> dict[int, list[int]]:
    """For each cell of a sound notebook, the line of the file that holds each of its lines."""
    lines: dict[int, list[int]] = {}
    line, counted = 1, 0
    for number, strings in source_strings(text).items():
        lines[number], line_is_open = [], False
        for match in strings:
            line += text.count("\n", counted, match.start())
            counted = match.start()
            *closed, rest = with_plain_line_ends(json.loads(match[0], strict=False)).split("\n")
            lines[number] += [line] * (len(closed) + bool(rest) - line_is_open)
            line_is_open = bool(rest)
    return lines


def source_strings(text: str) -> dict[int, list[re.Match[str]]]:
    """For each cell of a sound notebook, the JSON strings that hold its source."""
    strings: dict[int, list[re.Match[str]]] = {}
    trail: list[str | None] = []  # the key in each open object; None in a list
    key_is_next = False
    for match in re.finditer(_JSON_TOKEN, text):
        token = match[0]
        if token in ("{", "["):
            if token == "{" and trail[:-1] in _CELL_LISTS:
                strings[len(strings) + 1] = []
            trail.append("" if token == "{" else None)
        elif token in ("}", "]"):
            del trail[-1:]
        elif token != "," and key_is_next:
            trail[-1] = token[1:-1]
        elif token != "," and strings and _in_source(trail):
            strings[len(strings)].append(match)
        key_is_next = token in ("{", ",") and bool(trail) and trail[-1] is not None
    return strings


def _in_source(trail: list[str | None]) -> bool:
    keys = trail[:-1] if trail[-1:] == [None] else trail
    return keys[:-2] in _CELL_LISTS and keys[-1] in _SOURCE_KEYS


def _load(text: str) -> Any:
    if not text.strip():
        raise KerlintError("the notebook is empty; save it again, or delete it")
    if text.startswith("version https://git-lfs"):
        raise KerlintError("this is a Git LFS pointer, not the notebook; run `git lfs pull`")
    try:
        try:
            return json.loads(text, strict=False, parse_int=float)
        except json.JSONDecodeError:  # perhaps pasted from a web page
            return json.loads(text.replace("\xa0", " "), strict=False, parse_int=float)
    except json.JSONDecodeError as error:
        raise KerlintError(f"the notebook is damaged: {_damage(text, error)}") from None
    except (RecursionError, MemoryError):
        raise KerlintError("the notebook's JSON is too large or nested too deeply") from None


def _damage(text: str, error: json.JSONDecodeError) -> str:
    if "\n<<<<<<< " in text:
        return "a merge conflict is not resolved"
    if text.lstrip().startswith("<"):
        return "it is a web page, not JSON; download the raw file"
    if error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated"):
        return f"its JSON is cut short at line {error.lineno}"
    return f"it is not valid JSON at line {error.lineno} ({error.msg})"


def _cells(notebook: Any) -> list[Any]:
    sheets = _at(notebook, "worksheets")
    lists = [_at(sheet, "cells") for sheet in (sheets if isinstance(sheets, list) else [notebook])]
    if not all(isinstance(cells, list) for cells in lists):
        raise KerlintError("the notebook is damaged: its JSON has no list of cells")
    if sum(map(len, lists)) > MAX_CELLS:
        raise KerlintError(f"the notebook has more than the limit of {MAX_CELLS:,} cells")
    return [cell for cells in lists for cell in cells]


def _joined(parts: list[str], notebook: Any) -> str:
    """Early notebooks left the line ends off their lines."""
    early = _at(notebook, "worksheets") is not None and not any("\n" in part for part in parts)
    return ("\n" if early else "").join(parts)


def _is_python(owner: Any) -> bool:
    """Of a notebook or a cell. One that names no language is taken for Python."""
    places = (("kernelspec", "language"), ("language_info", "name"), ("vscode", "languageId"))
    named = (_at(owner, "metadata", *place) for place in places)
    languages = [name.lower() for name in named if isinstance(name, str) and name]
    return not languages or any("python" in name or "pyspark" in name for name in languages)


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
