"""Finding the out-of-memory error among a notebook's outputs."""

import json
from collections.abc import Iterator
from dataclasses import replace

from kerlint.oom.failure import Failure
from kerlint.oom.log import read_log

_OUTPUT_KEYS = ("text", "traceback", "evalue")
_SIGNS = ("emory", "OOM", "alloc", "Dst", "2GB", "too big")  # so that most cells are not searched


def notebook_cells(text: str) -> list[object] | None:
    """`None` for what is not a sound notebook, which can still be read as a log."""
    try:
        notebook = json.loads(text, strict=False) if text.lstrip().startswith("{") else None
    except (ValueError, RecursionError):
        return None
    sheets = _list_at(notebook, "worksheets") or [notebook]
    return [cell for sheet in sheets for cell in _list_at(sheet, "cells")] or None


def read_outputs(cells: list[object]) -> Failure | None:
    found = []
    for number, cell in enumerate(cells, 1):
        text = "\n".join(_texts(cell))
        if any(sign in text for sign in _SIGNS) and (failure := read_log(text)):
            found.append(_in_cell(failure, number))
    errors = [failure for failure in found if failure.kind != "warning"] or found[:1]
    if not errors:
        return None
    return replace(errors[0], others=errors[0].others + len(errors) - 1)


def _texts(cell: object) -> Iterator[str]:
    for output in _list_at(cell, "outputs"):
        if not isinstance(output, dict):
            continue
        for key in _OUTPUT_KEYS:
            value = output.get(key)
            parts = value if isinstance(value, list) else [value]
            text = ("" if key == "text" else "\n").join(p for p in parts if isinstance(p, str))
            yield f"{output.get('ename')}: {text}" if key == "evalue" and key in output else text


def _in_cell(failure: Failure, number: int) -> Failure:
    """The outermost frame in the notebook is in the cell that ran."""
    frames = list(failure.frames)
    for index, frame in enumerate(frames):
        if frame.path is None:
            frames[index] = replace(frame, cell=number)
            break
    return replace(failure, frames=tuple(frames))


def _list_at(owner: object, key: str) -> list[object]:
    value = owner.get(key) if isinstance(owner, dict) else None
    return value if isinstance(value, list) else []
