"""What git ignores. kerlint asks git, since only git knows which files are tracked."""

from __future__ import annotations

import os
import re
import warnings
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from kerlint.model.errors import KerlintError
from kerlint.model.records import dataclass
from kerlint.runner.settings import folders_up, read_small_file

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# With `core.fsmonitor`, a repository's own settings could have git run any program.
_LIST_IGNORED = (
    "git -c core.fsmonitor= ls-files -z --others --ignored --exclude-standard --directory"
)
# git sets these for a hook, and they would tie git to the hook's repository and folder.
_SET_IN_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
# pathspec lets a pattern that matches a folder decide for all that is in it, where git goes on to
# match each entry. A mark at the end of patterns and paths keeps a match to the last part.
_FOLDER, _FILE = "\x01", "\x02"

_IgnoreFile: TypeAlias = "tuple[str, GitIgnoreSpec]"  # its folder, and its patterns


@dataclass(frozen=True)
class Ignored:
    """The paths that git lists; outside a repository or without git, the ignore files so far."""

    paths: frozenset[str] | None = None
    files: tuple[_IgnoreFile, ...] = ()  # the outermost first

    def inside(self, folder: str) -> Ignored:
        """On the way down into a folder, which may be a repository of its own."""
        if os.path.exists(os.path.join(folder, ".git")) and (paths := _ask_git(folder)) is not None:
            return Ignored(paths)
        if self.paths is not None:
            return self
        return replace(self, files=self.files + _ignore_files_in(folder))

    def covers(self, path: str, is_folder: bool) -> bool:
        """Whether the path is ignored, given that its folder is not."""
        if self.paths is not None:
            return path in self.paths
        marked = path + (_FOLDER if is_folder else _FILE)
        for folder, spec in reversed(self.files):
            verdict = spec.check_file(marked.removeprefix(folder)).include
            if verdict is not None:
                return verdict
        return False


def ignored_above(top: str) -> Ignored:
    """What the folders above `top` ignore; nothing if that is `top`, which the user named."""
    above = folders_up(Path(top))
    if not os.path.exists(above[-1] / ".git"):
        above = [folder for folder in above if folder.is_relative_to(Path.cwd())]
    elif len(above) > 1 and (paths := _ask_git(top)) is not None and top not in paths:
        return Ignored(paths)
    files = [each for folder in reversed(above[1:]) for each in _ignore_files_in(str(folder))]
    ignored = Ignored(files=tuple(files))
    return Ignored() if ignored.covers(top, is_folder=True) else ignored


def _ask_git(folder: str) -> frozenset[str] | None:
    import subprocess

    environment = {name: value for name, value in os.environ.items() if name not in _SET_IN_HOOKS}
    try:
        listed = subprocess.check_output(
            _LIST_IGNORED.split(), cwd=folder, env=environment, stderr=subprocess.DEVNULL
        )
    except (OSError, subprocess.CalledProcessError):
        return None
    names = os.fsdecode(listed).split("\0")[:-1]
    return frozenset(os.path.normpath(os.path.join(folder, name)) for name in names)


def _ignore_files_in(folder: str) -> tuple[_IgnoreFile, ...]:
    lines: list[str] = []
    for name in (os.path.join(".git", "info", "exclude"), ".gitignore"):
        if os.path.isfile(file := os.path.join(folder, name)):
            with suppress(KerlintError):
                lines += map(str.rstrip, read_small_file(file).split("\n"))
    patterns = [_marked(line) for line in lines if line and not line.startswith("#")]
    return ((os.path.join(folder, ""), _compile(patterns)),) if patterns else ()


def _marked(pattern: str) -> str:
    name = pattern.removesuffix("/")
    any_depth = "/*" if name.endswith("/**") else ""
    return name + any_depth + (f"[{_FOLDER}{_FILE}]" if name == pattern else _FOLDER)


def _compile(lines: list[str]) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in lines:
        # git passes over a malformed pattern, and keeps the rest.
        with warnings.catch_warnings(action="ignore"), suppress(ValueError, re.error):
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return GitIgnoreSpec(patterns)
