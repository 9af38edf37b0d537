"""The cells that have run, as one program that leaves things as the kernel has them."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from kerlint.frontends.source.syntax.document import Cell, Document, parse_cell
from kerlint.frontends.source.syntax.magics import as_python, cell_as_python
from kerlint.ipython.statements import IMPORTS, bound_by, first_line, names_in, receiver_of
from kerlint.model.lazy import lazy
from kerlint.model.records import dataclass
from kerlint.workspace.text import with_plain_line_ends

MAX_LINES = 1_000  # of earlier cells' code, so that a long session is as quick as a short one

_UNKNOWN = "_ipython_result"  # a name that nothing defines
_SETS_ANY_VARIABLE = re.compile(r"(?m)^[ \t]*%(?:run|reset|reset_selective|store|xdel)\b")
_CHANGES_FOLDER = re.compile(r"(?m)^[ \t]*%?cd |\bchdir\(")
_ONE_STEP = (ast.Expr, ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Assert, ast.Raise)


@dataclass(eq=False)
class Execution:
    """One run of a cell."""

    cell: Cell  # numbered in the order of running
    count: int  # as in `In[3]`
    cell_id: str | None  # the same for each run of a cell, in the front ends that tell

    @classmethod
    def of(cls, text: str, number: int, count: int, cell_id: str | None = None) -> Execution:
        # IPython counts lines from the first that is not blank.
        text = re.sub(r"\A\s*\n", "", with_plain_line_ends(text))
        return cls(Cell(number, cell_as_python(text), text), count, cell_id)

    @property
    def identity(self) -> str:
        return self.cell_id or self.cell.written

    @lazy
    def statements(self) -> list[ast.stmt] | None:
        tree = parse_cell(self.cell, "")
        return tree.body if isinstance(tree, ast.Module) else None

    @lazy
    def size(self) -> int:
        return sum(line.lstrip()[:1] not in ("", "#") for line in self.cell.lines)


class History:
    def __init__(self) -> None:
        self.executions: list[Execution] = []
        self._imported: set[str] = set()
        self._prelude: dict[str, None] = {}  # the statements that stand for forgotten cells

    def document(self, path: str, *then: Cell) -> Document:
        text = "\n".join(self._prelude)
        prelude = Cell(0, as_python(text), text)
        return Document(path, (prelude, *(each.cell for each in self.executions), *then))

    def add(self, execution: Execution) -> None:
        """One that ran to its end."""
        self.executions.append(execution)
        cell = execution.cell
        is_opaque = execution.statements is None or _SETS_ANY_VARIABLE.search(cell.written)
        size = sum(each.size for each in self.executions)
        while self.executions and (is_opaque or size > MAX_LINES):
            oldest = self.executions.pop(0)
            size -= oldest.size
            self._forget(oldest)

    def add_failed(self, execution: Execution, line: int | None) -> None:
        """One that raised on that line. If the line is not known, any part of it may have run."""
        statements = execution.statements
        if not statements:
            return
        failed = next((s for s in statements if line and line <= (s.end_lineno or 0)), None)
        if failed is None or first_line(failed) > (line or 0):
            done, doubtful = [], statements
        else:
            done = execution.cell.lines[: first_line(failed) - 1]
            # Those that share its first line go with it.
            doubtful = [s for s in statements if len(done) < s.lineno <= failed.lineno]
            if doubtful == [failed] and isinstance(failed, _ONE_STEP):
                doubtful = []
        code = "\n".join([*done, *(text for each in doubtful for text in _in_doubt(each))])
        self.add(replace(execution, cell=replace(execution.cell, code=code)))

    def _forget(self, execution: Execution) -> None:
        """Its variables become unknown. What it imports, or asks of a library, still holds."""
        if _CHANGES_FOLDER.search(execution.cell.written):
            self._prelude["%cd elsewhere"] = None
        for statement in execution.statements or ():
            names = bound_by(statement)
            if isinstance(statement, IMPORTS):
                self._imported |= names
                kept = [ast.unparse(statement)]
            else:
                self._imported -= names
                kept = [f"{name} = {_UNKNOWN}" for name in sorted(names)]
                if receiver_of(statement) in self._imported:  # as in `set_image_data_format`
                    kept.insert(0, ast.unparse(statement))
            for text in kept:
                self._prelude.pop(text, None)
                self._prelude[text] = None


def _in_doubt(statement: ast.stmt) -> Iterator[str]:
    """Code for a statement of which any part may have run."""
    if isinstance(statement, IMPORTS):
        yield ast.unparse(statement)
        return
    read = names_in(statement)
    yield " = ".join([*sorted(bound_by(statement)), f"{_UNKNOWN}({', '.join(sorted(read))})"])
