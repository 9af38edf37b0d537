"""File patterns, as flake8 has them: one with a slash is a path, and any other is a name."""

import os
from fnmatch import fnmatch
from glob import escape
from pathlib import Path


def anchored(pattern: str, folder: str) -> str:
    """A pattern written in `folder`, made to mean the same from anywhere."""
    pattern = pattern.replace(os.sep, "/").rstrip("/")
    if "/" not in pattern:
        return pattern
    return os.path.normpath(os.path.join(escape(os.path.abspath(folder)), pattern))


def matches(path: str, pattern: str) -> bool:
    if os.sep not in pattern:
        return fnmatch(os.path.basename(path), pattern)
    whole = os.path.abspath(path)
    return fnmatch(whole, pattern) or fnmatch(whole, pattern.replace(f"**{os.sep}", ""))


def with_folders(path: str, root: str) -> list[str]:
    """A path and the folders above it, except `root` and the folders above that."""
    whole, top = Path(os.path.abspath(path)), Path(os.path.abspath(root))
    outwards = (whole, *whole.parents)
    return [str(each) for each in outwards if each.name and not top.is_relative_to(each)]
