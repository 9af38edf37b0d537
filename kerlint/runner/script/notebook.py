"""Running a notebook's cells in order, as plain Python."""

from __future__ import annotations

import ast
import asyncio
import inspect
import linecache
import os
import re
import sys
from types import ModuleType

from kerlint.frontends.built.places import cell_filename
from kerlint.frontends.source.syntax.document import Cell, parse_cell, read_document
from kerlint.model.errors import KerlintError

# The two magics that decide what the code after them does.
_CD = re.compile(r"%?cd +(?:-q +)?['\"]?([^'\"$]+)['\"]?")
_ENV = re.compile(r"%(?:set_)?env +(\w+)[= ] *([^$]*)")


def run_notebook(path: str) -> None:
    document = read_document(path)
    if document.problems:
        raise KerlintError(document.problems[0].reason)
    os.chdir(os.path.dirname(path))
    sys.path.insert(0, "")
    os.environ.setdefault("MPLBACKEND", "agg")  # or `show()` would wait for a window to be closed
    main = sys.modules["__main__"] = ModuleType("__main__")
    # In a cell's code, the second stands for the output of a shell line.
    vars(main).update(display=print, _ipython_result=[])
    for cell in document.cells:
        filename = cell_filename(path, cell.number or 0)
        # For tracebacks, and for AutoGraph, which reads the source of what it converts.
        linecache.cache[filename] = len(cell.code), None, cell.code.splitlines(True), filename
        code = compile(
            _tree(cell, filename),
            filename,
            "exec",
            ast.PyCF_ALLOW_TOP_LEVEL_AWAIT,
            dont_inherit=True,
        )
        result = eval(code, vars(main))
        if inspect.iscoroutine(result):
            asyncio.run(result)


def _tree(cell: Cell, filename: str) -> ast.Module:
    lines = map(_with_magic, cell.code.split("\n"), cell.written.split("\n"))
    tree = parse_cell(Cell(cell.number, "\n".join(lines)), filename)
    if not isinstance(tree, ast.Module):
        raise SyntaxError(tree.reason, (filename, tree.span.line, tree.span.column, None))
    return tree


def _with_magic(code: str, written: str) -> str:
    """In the code, `pass` stands for a magic."""
    if code.strip() == "pass":
        if cd := _CD.fullmatch(written.strip()):
            return code.replace("pass", f"__import__('os').chdir({os.path.expanduser(cd[1])!r})")
        if env := _ENV.fullmatch(written.strip()):
            return code.replace("pass", f"__import__('os').environ[{env[1]!r}] = {env[2]!r}")
    return code
