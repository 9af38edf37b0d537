"""Edits as unified diffs."""

import re
from collections.abc import Iterator
from difflib import unified_diff

from kerlint.frontends.source.syntax.document import document_from_text, is_notebook
from kerlint.frontends.source.syntax.sources import Sources
from kerlint.frontends.source.syntax.stored import Stored
from kerlint.model.finding import Fix
from kerlint.report.words import one_line


def file_diff(path: str, old: str, new: str) -> str:
    """Of a script, as `patch -p0` takes it. Of a notebook, cell by cell."""
    if not is_notebook(path):
        return "".join(_diff(path, old, new))
    cells = {cell.number: cell.written for cell in document_from_text(new, path).cells}
    return "".join(
        line
        for cell in document_from_text(old, path).cells
        for line in _diff(
            _label(path, cell.number), f"{cell.written}\n", f"{cells.get(cell.number, '')}\n"
        )
    )


def fix_diff(fix: Fix, sources: Sources) -> Iterator[tuple[str, list[str]]]:
    """For each file or cell that it edits, the name and the lines that go and come."""
    for path, number in dict.fromkeys((edit.path, edit.cell) for edit in fix.edits):
        old = next((c.written for c in sources.document(path).cells if c.number == number), None)
        if old is not None:
            edits = [edit for edit in fix.edits if (edit.path, edit.cell) == (path, number)]
            new = Stored("", old).edited(edits)
            lines = list(unified_diff(old.split("\n"), new.split("\n"), n=0, lineterm=""))
            yield _label(path, number), lines[2:]


def _diff(name: str, old: str, new: str) -> Iterator[str]:
    name = one_line(name) + ("\t" if " " in name and ":cell " not in name else "")
    for line in unified_diff(_lines(old), _lines(new), name, name):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _label(path: str, cell: int | None) -> str:
    return f"{path}:cell {cell}" if cell else path
