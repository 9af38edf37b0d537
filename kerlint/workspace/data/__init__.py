"""The data and configuration files that programs read. Each reader has limits, and runs no code."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from kerlint.workspace.files import Workspace

T = TypeVar("T")

_KEPT = 16  # readings; the largest takes some 40 MiB
_PROJECT_MARKS = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "environment.yml")


class Unread(Exception):
    """Its text completes a sentence that starts with the path: "is damaged"."""


class DataFiles:
    """For one run. All paths are absolute."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.project_of = workspace.cached(self._project_of)
        self._attempt = workspace.cached(self._read, _KEPT)

    def _project_of(self, folder: str) -> str:
        """The root of the repository, or else the nearest folder that looks like a project's."""
        above, home = [folder], os.path.expanduser("~")
        while (parent := os.path.dirname(above[-1])) not in (home, os.path.dirname(parent)):
            above.append(parent)
        for marks in ((".git",), _PROJECT_MARKS):
            for each in above:
                if any(self.workspace.kind(os.path.join(each, mark)) for mark in marks):
                    return each
        return folder

    def allows(self, path: str, folder: str) -> bool:
        """Whether a program in the folder has the path read. A link counts by where it leads."""
        named = [root for root in self.workspace.named if is_within(folder, root)]
        roots = (self.project_of(folder), *named, *(self.workspace.data_roots or ()))
        real = self.workspace.real_path
        return any(is_within(real(path), real(root)) for root in roots)

    def read(self, reader: Callable[..., T], path: str, *options: Hashable) -> T:
        """What `reader(workspace, path, *options)` gives, once a run. Raises `Unread`."""
        result = self._attempt(reader, path, *options)
        if isinstance(result, Unread):
            raise Unread(*result.args)
        return cast(T, result)

    def _read(self, reader: Callable[..., Any], path: str, *options: Hashable) -> Any:
        try:
            return reader(self.workspace, path, *options)
        except Unread as unread:
            return Unread(*unread.args)  # without the frames, which hold the bytes
        except OSError as error:
            return Unread(f"cannot be read: {error.strerror or 'it is damaged'}")
        except Exception:  # each library has its own, and so does each decompressor
            return Unread("is damaged, or cannot be read with these arguments")


def is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))
