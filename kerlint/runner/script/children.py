"""Keeping the run's `sitecustomize` on the path of each Python that a script starts."""

from __future__ import annotations

import inspect
import os
import re
import subprocess
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from kerlint.frontends.built.patching import wrap

_PATH = "PYTHONPATH"
# These make Python ignore that path, or skip `sitecustomize`.
_ISOLATED = re.compile(
    r"python[\d.]*(?:\.exe)?['\"]? +(?:-\w+ +)*-[bBOPqsu]*[IES]|\benv +-i?\s.*python"
)


def with_site(environment: Mapping[Any, Any], site: str) -> dict[str, str]:
    decoded = {os.fsdecode(key): os.fsdecode(value) for key, value in environment.items()}
    return decoded | {_PATH: _path_with(site, decoded.get(_PATH, ""))}


def _path_with(site: str, path: str) -> str:
    return (
        path if path.split(os.pathsep)[0] == site else os.pathsep.join(filter(None, [site, path]))
    )


def guard_children(site: str, refuse: Callable[[str], NoReturn]) -> None:
    """`refuse` is given a command whose Python could not be watched, before it starts."""

    def guarded(command: Any) -> Any:
        is_list = not isinstance(command, (str, bytes, os.PathLike))
        words = list(map(os.fsdecode, command if is_list else [command]))
        if isolated := _ISOLATED.search(" ".join(words)):
            refuse(isolated[0])
        assignment = f"{_PATH}={site}{os.pathsep}"
        words = [re.sub(rf"(?<![\w-]){_PATH}=", lambda _: assignment, word) for word in words]
        return words if is_list else words[0]

    def start(function: Any, /, *positional: Any, **keywords: Any) -> Any:
        call = inspect.signature(function).bind(*positional, **keywords)
        given = call.arguments
        for name in given.keys() & {"args", "argv", "command"}:
            given[name] = guarded(given[name])
        if given.get("env") is not None:
            given["env"] = with_site(given["env"], site)
        return function(*call.args, **call.kwargs)

    def set_variable(assign: Any, environment: Any, key: str, value: str) -> None:
        assign(environment, key, _path_with(site, value) if key == _PATH else value)

    def delete_variable(delete: Any, environment: Any, key: str) -> None:
        delete(environment, key)
        if key == _PATH:
            os.putenv(_PATH, site)

    wrap(subprocess.Popen, "__init__", start)
    for name in ("system", "execv", "execve"):
        wrap(os, name, start)
    wrap(type(os.environ), "__setitem__", set_variable)
    wrap(type(os.environ), "__delitem__", delete_variable)
