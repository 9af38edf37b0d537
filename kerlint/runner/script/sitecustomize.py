"""Starts a watcher. Each Python of a run imports a copy of this file, whatever its version."""

import os
import sys
import time
from importlib.machinery import PathFinder
from importlib.util import module_from_spec, spec_from_file_location

_HERE = os.path.dirname(__file__)
_SECONDS_TO_BE_KILLED = 60


class _NoKeras:
    """A Python that cannot be watched may do anything but train."""

    def __init__(self, error: Exception) -> None:
        self._error = error

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name in ("keras", "tf_keras", "tensorflow"):
            draft = os.path.join(_HERE, str(os.getpid()))
            with open(draft, "w", encoding="utf-8") as note:
                note.write(f"{sys.executable}: {self._error}")
            os.replace(draft, os.path.join(_HERE, "unwatched"))
            time.sleep(_SECONDS_TO_BE_KILLED)
            os._exit(1)


def _watch() -> None:
    # By its path, as this Python may belong to an environment without kerlint.
    with open(os.path.join(_HERE, "kerlint-package"), "rb") as file:
        package = os.fsdecode(file.read())
    spec = spec_from_file_location("kerlint", os.path.join(package, "__init__.py"))
    assert spec and spec.loader
    sys.modules["kerlint"] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules["kerlint"])
    from kerlint.runner.script.watcher import watcher_for

    watcher_for(os.path.dirname(_HERE))


def _run_the_hidden_one() -> None:
    """The environment may have a `sitecustomize` of its own."""
    spec = PathFinder.find_spec(__name__, sys.path[sys.path.index(_HERE) + 1 :])
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


if __name__ == "sitecustomize":
    try:
        _watch()
    except Exception as error:
        sys.meta_path.insert(0, _NoKeras(error))
    _run_the_hidden_one()
