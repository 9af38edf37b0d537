"""`%load_ext kerlint`: each cell is checked before it runs, and each `fit` before it trains."""

from typing import Any

from kerlint.ipython.extension import Extension

_loaded: dict[Any, Extension] = {}  # by shell


def load_ipython_extension(shell: Any) -> None:
    if shell not in _loaded:
        _loaded[shell] = Extension(shell)


def unload_ipython_extension(shell: Any) -> None:
    if extension := _loaded.pop(shell, None):
        extension.unload()
