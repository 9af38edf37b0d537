"""Acting on a module once it is imported. When that is, if ever, is left to the script."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any


class _Finder:
    def __init__(self) -> None:
        self.actions: defaultdict[str, list[Callable[[ModuleType], None]]] = defaultdict(list)
        self._searching: set[str] = set()

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name not in self.actions or name in self._searching:
            return None
        self._searching.add(name)
        try:
            spec = find_spec(name)  # asks the other finders
        finally:
            self._searching.remove(name)
        if spec is not None and spec.origin is not None:
            loader: Any = spec.loader
            execute = loader.exec_module

            def execute_and_act(module: ModuleType) -> None:
                execute(module)
                for action in self.actions.pop(module.__name__, ()):
                    action(module)

            loader.exec_module = execute_and_act
        return spec


_FINDER = _Finder()


def after_import(name: str, action: Callable[[ModuleType], None]) -> None:
    """The action runs before any other module can take names from this one."""
    if name in sys.modules:
        action(sys.modules[name])
        return
    _FINDER.actions[name].append(action)
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)


def cancel(name: str, action: Callable[[ModuleType], None]) -> None:
    """Take back an action of `after_import`, if it is still waiting."""
    if rest := [each for each in _FINDER.actions.pop(name, ()) if each != action]:
        _FINDER.actions[name] = rest
    if not _FINDER.actions and _FINDER in sys.meta_path:
        sys.meta_path.remove(_FINDER)
