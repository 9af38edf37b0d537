"""Which files to lint."""

import os
from collections.abc import Iterable, Iterator
from functools import cache

from kerlint.model.paths import relative
from kerlint.runner.gitignore import ignored_above
from kerlint.runner.patterns import matches, with_folders
from kerlint.runner.settings import Settings

SOURCE_SUFFIXES = (".py", ".ipynb")
SAVED_SUFFIXES = (".keras", ".h5", ".hdf5")

ALWAYS_SKIPPED = frozenset({
    ".git", ".hg", ".svn", ".eggs", ".nox", ".tox", ".venv", "venv", "site-packages",
    "node_modules", "__pycache__", "__pypackages__", "__MACOSX",
    ".ipynb_checkpoints", ".virtual_documents",
})  # fmt: skip
_MARKS_OF_ENVIRONMENTS = ("pyvenv.cfg", "conda-meta")


def discover(paths: Iterable[str], settings: Settings) -> tuple[list[str], list[str]]:
    """The files, sorted and relative to the working directory, and a line for each bad path."""
    found: list[str] = []
    errors: list[str] = []
    for path in paths:
        if is_forced_out(path, settings):
            continue
        try:
            os.stat(path)
        except (OSError, ValueError) as error:
            errors.append(f"{path}: {getattr(error, 'strerror', error)}")
        else:
            found += _walk(path, settings, errors) if os.path.isdir(path) else [path]
    # A file counts once, under its own name rather than a link's.
    files: dict[str, str] = {}
    real_folder = cache(os.path.realpath)
    for is_link, file in sorted((os.path.islink(file), file) for file in map(relative, found)):
        folder, name = os.path.split(file)
        real = os.path.realpath(file) if is_link else os.path.join(real_folder(folder), name)
        files.setdefault(real, file)
    return sorted(files.values()), sorted(errors)


def is_forced_out(path: str, settings: Settings) -> bool:
    """Whether a path that was named is skipped all the same."""
    if not settings.force_exclude:
        return False
    return any(_is_excluded(each, settings) for each in with_folders(path, settings.root))


def _is_excluded(path: str, settings: Settings) -> bool:
    name = os.path.basename(path)
    return (
        name in ALWAYS_SKIPPED
        or name.startswith("._")  # what macOS leaves beside each file on other systems' disks
        or any(matches(path, each) for each in (*settings.exclude, *settings.extend_exclude))
        or (
            os.path.isdir(path)
            and any(os.path.exists(os.path.join(path, mark)) for mark in _MARKS_OF_ENVIRONMENTS)
        )
    )


def _walk(top: str, settings: Settings, errors: list[str]) -> Iterator[str]:
    """Links to folders are not followed, so a loop of them does no harm."""
    top = os.path.abspath(top)
    pending = [(top, ignored_above(top))]
    while pending:
        folder, ignored = pending.pop()
        try:
            entries = list(os.scandir(folder))
        except OSError as error:
            errors.append(f"{relative(folder)}: {error.strerror}")
            continue
        ignored = ignored.inside(folder)
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            is_source = entry.name.lower().endswith(SOURCE_SUFFIXES) and os.path.isfile(entry)
            if not (is_folder or is_source) or _is_excluded(entry.path, settings):
                continue
            if ignored.covers(entry.path, is_folder):
                continue
            if is_folder:
                pending.append((entry.path, ignored))
            else:
                yield entry.path
