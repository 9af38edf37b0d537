"""Being told of each call of `fit`, before it trains."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any

from kerlint.frontends.built import imports
from kerlint.frontends.built.patching import around
from kerlint.frontends.built.places import Places

_LIBRARIES = ("keras", "tf_keras")


class FitHook:
    """`listener` is given Keras's own `fit`, and the arguments of the call. Imports no Keras."""

    def __init__(self, listener: Callable[[Any, tuple[Any, ...], dict[str, Any]], None]) -> None:
        self._listener = listener
        self._removals = ExitStack()
        self._is_removed = False
        for name in _LIBRARIES:
            imports.after_import(name, self._install)
            self._removals.callback(imports.cancel, name, self._install)

    def remove(self) -> None:
        self._is_removed = True
        self._removals.close()

    def _install(self, keras: Any) -> None:
        cls: Any = getattr(keras, "Model", None)
        if not hasattr(cls, "fit"):  # a file of the user's with that name
            return
        own, hook = vars(cls).get("fit"), around(cls.fit, self._fit)
        cls.fit = hook

        @self._removals.callback
        def restore() -> None:
            if vars(cls).get("fit") is not hook:  # another tool has wrapped it since
                return
            if own:
                cls.fit = own
            else:
                del cls.fit

    def _fit(self, original: Any, /, *positional: Any, **keywords: Any) -> Any:
        __tracebackhide__ = True
        if not self._is_removed:
            self._listener(original, positional, keywords)
        return original(*positional, **keywords)


class CellPlaces(Places):
    """`cells` has the number of each cell, by the name that IPython compiles it under."""

    def __init__(self, path: str, cells: Mapping[str, int | None]) -> None:
        super().__init__()
        self._path, self._cells = path, cells

    def _file(self, filename: str) -> tuple[str, int | None] | None:
        if filename in self._cells:
            return self._path, self._cells[filename]
        return super()._file(filename)
