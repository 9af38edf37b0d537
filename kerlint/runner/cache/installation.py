"""What tells this copy of kerlint from another, without reading its code."""

import os
import sys
from collections.abc import Iterator

import kerlint
from kerlint.workspace.stamps import digest


def installation() -> str:
    """Changes with Python, with any file of kerlint's, and when any package is installed."""
    package = os.path.dirname(kerlint.__file__)
    catalogue = os.path.join(os.path.dirname(package), "rules.yaml")  # of an editable install
    libraries = [folder for folder in sys.path if folder.endswith("-packages")]
    paths = [*sorted(_files(package)), *filter(os.path.exists, (catalogue, *libraries))]
    states = [(each.st_size, each.st_mtime_ns) for each in map(os.stat, paths)]
    return digest(ascii((sys.version, paths, states)).encode())


def _files(folder: str) -> Iterator[str]:
    for entry in os.scandir(folder):
        if not entry.is_dir():
            yield entry.path
        elif entry.name != "__pycache__":
            yield from _files(entry.path)
