"""Which files to lint."""

import os
from collections.abc import Iterable
from pathlib import Path

from kerlint.runner.settings import Settings


def discover(paths: Iterable[str], settings: Settings) -> tuple[list[str], list[str]]:
    """The files, sorted and relative to the working directory, and a line for each bad path."""
    files, errors = [], []
    for path in paths:
        if os.path.isdir(path):
            files += [str(p) for p in Path(path).rglob("*") if p.suffix in (".py", ".ipynb")]
        elif os.path.exists(path):
            files.append(path)
        else:
            errors.append(f"{path}: no such file")
    return sorted(set(map(os.path.relpath, files))), errors
