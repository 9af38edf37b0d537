"""Stamps: short texts that differ whenever the answer to a question about a path would."""

import os
import re
import stat
from itertools import islice
from typing import TypeAlias

# A question and the absolute path that it was asked of. The questions are "kind" (what is there),
# "contents", "target" (where links lead), "names" (in a folder), and "names PATTERN".
Dependency: TypeAlias = tuple[str, str]

# A time can miss an edit that follows closely on another, so it serves only past these sizes.
_MOST_BYTES, _MOST_NAMES = 8 * 2**20, 100


def stamp(dependency: Dependency) -> str:
    question, path = dependency
    try:
        if question == "kind":
            return kind_of(path) or ""
        if question == "contents":
            return _of_contents(path)
        if question == "target":
            return os.path.realpath(path)
        if question == "names":
            return _of_names(path)
        return "/".join(names_like(question.removeprefix("names "), path))
    except (OSError, ValueError) as error:
        return type(error).__name__


def kind_of(path: str) -> str | None:
    try:
        mode = os.stat(path).st_mode
    except (OSError, ValueError):
        return None
    return "file" if stat.S_ISREG(mode) else "folder" if stat.S_ISDIR(mode) else None


def names_like(pattern: str, folder: str) -> list[str]:
    try:
        return sorted(filter(re.compile(pattern).fullmatch, os.listdir(folder)))
    except OSError:
        return []


def digest(data: bytes) -> str:
    from hashlib import sha256

    return sha256(data).hexdigest()[:32]


def _of_contents(path: str) -> str:
    status = os.stat(path)
    if stat.S_ISDIR(status.st_mode) or status.st_size > _MOST_BYTES:
        return _of_status(status)
    if not stat.S_ISREG(status.st_mode):  # a pipe holds something else each time
        return os.urandom(16).hex()
    with open(path, "rb") as file:
        return digest(file.read(status.st_size + 1))


def _of_names(folder: str) -> str:
    with os.scandir(folder) as entries:
        first = list(islice(entries, _MOST_NAMES + 1))
    if len(first) > _MOST_NAMES:
        return _of_status(os.stat(folder))
    listed = sorted((each.name, each.is_dir(), each.is_symlink()) for each in first)
    return digest(ascii(listed).encode())


def _of_status(status: os.stat_result) -> str:
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
