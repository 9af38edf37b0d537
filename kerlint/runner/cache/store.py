"""A folder of JSON files, bounded in size, that several runs may use at once."""

import json
import os
import re
from contextlib import suppress
from typing import Any

from kerlint.workspace.stamps import digest

MOST_BYTES, MOST_FILES = 128 * 2**20, 10_000

_ENTRY = re.compile(r"[0-9a-f]{32}\.json(\.\d+)?")  # with a process's number until it is whole
_MARKERS = {
    ".gitignore": "*\n",
    "CACHEDIR.TAG": "Signature: 8a477f597d28d172789f06886806bc55\n",  # backup tools skip the folder
}


class Store:
    """Each file is `["CHECKSUM", VALUE]`, and the checksum covers its key too."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def read(self, key: object) -> Any:
        """`None` unless the file is just as it was written."""
        path = self._path(key)
        try:
            # Not a pipe, which would be waited for.
            with open(path if os.path.isfile(path) else os.devnull, "rb") as file:
                data = file.read(min(os.fstat(file.fileno()).st_size, MOST_BYTES))
        except OSError:
            return None
        body = data.partition(b",")[2][:-1]
        if data != _sealed(key, body):
            return None
        with suppress(OSError):
            os.utime(path)  # those that were used last are kept longest
        return json.loads(body)

    def write(self, key: object, value: object) -> None:
        path = self._path(key)
        with suppress(OSError):
            os.makedirs(self._folder, exist_ok=True)
            with open(draft := f"{path}.{os.getpid()}", "xb") as file:
                file.write(_sealed(key, json.dumps(value, separators=(",", ":")).encode()))
            os.replace(draft, path)

    def prune(self) -> None:
        """The folder may be one that holds the user's files as well, and those are left alone."""
        with suppress(OSError):
            names = set(os.listdir(self._folder))
            entries = set(filter(_ENTRY.fullmatch, names))
            if names - entries <= set(_MARKERS):
                self._mark(set(_MARKERS) - names)
            self._remove_oldest([os.path.join(self._folder, name) for name in entries])

    def _mark(self, missing: set[str]) -> None:
        for name in missing:
            with open(os.path.join(self._folder, name), "x") as file:
                file.write(_MARKERS[name])

    def _remove_oldest(self, paths: list[str]) -> None:
        states = {path: os.lstat(path) for path in paths}
        size = 0
        for count, path in enumerate(sorted(paths, key=lambda each: -states[each].st_mtime_ns)):
            size += states[path].st_size
            if size > MOST_BYTES or count >= MOST_FILES:
                os.remove(path)

    def _path(self, key: object) -> str:
        return os.path.join(self._folder, f"{digest(ascii(key).encode())}.json")


def _sealed(key: object, body: bytes) -> bytes:
    return b'["%s",%s]' % (digest(ascii(key).encode() + body).encode(), body)
