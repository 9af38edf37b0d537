"""What is in a folder, as `listdir`, `glob` and Keras's directory loaders see it."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase

from kerlint.model.records import dataclass
from kerlint.model.unknown import UNKNOWN, Maybe
from kerlint.workspace.data import Unread
from kerlint.workspace.files import Workspace

MOST_ENTRIES = 100_000  # that one question looks at
_MOST_FOLDERS = 5_000
_GLANCE = 20  # entries of each class, once the others are used up


@dataclass(frozen=True)
class ClassFolder:
    name: str
    samples: Maybe[int]
    filled: bool  # it surely has a sample
    nested: bool  # it holds folders, and no sample of its own


def read_names(workspace: Workspace, folder: str) -> dict[str, bool]:
    """Each name, in order, with whether it is a folder."""
    entries = workspace.entries_in(folder, MOST_ENTRIES + 1)
    if len(entries) > MOST_ENTRIES:
        raise Unread(f"has more than {MOST_ENTRIES:,} entries")
    return dict(sorted((each.name, each.is_dir()) for each in entries))


def read_matches(
    workspace: Workspace, folder: str, patterns: tuple[str, ...], hidden: bool
) -> dict[str, bool]:
    """As `read_names`, for the paths under the folder that match a pattern at each level."""
    found, left = {"": True}, MOST_ENTRIES
    for pattern in patterns:
        parents = [path for path, is_folder in found.items() if is_folder]
        found = dict.fromkeys(parents, True) if pattern == "**" else {}
        for parent in parents:
            inner = os.path.normpath(os.path.join(folder, parent))
            if parent and os.path.islink(inner):
                raise Unread("holds a link to a folder")
            names = read_names(workspace, inner)
            left -= len(names) + MOST_ENTRIES // _MOST_FOLDERS
            if left < 0:
                raise Unread(f"has more than {MOST_ENTRIES:,} entries")
            for name, is_folder in names.items():
                if fnmatchcase(name, pattern) and (hidden or name[0] != "." or pattern[:1] == "."):
                    found[path := os.path.join(parent, name)] = is_folder
                    parents += [path] * (is_folder and pattern == "**")
    return found


def read_classes(
    workspace: Workspace, folder: str, suffixes: tuple[str, ...], hidden: bool
) -> tuple[ClassFolder, ...]:
    """`hidden`: a folder whose name starts with a dot is a class too."""
    names = read_names(workspace, folder)
    classes = [name for name in names if names[name] and (hidden or name[0] != ".")]
    if len(classes) > _MOST_FOLDERS:
        raise Unread(f"has more than {_MOST_FOLDERS:,} folders")
    found, left = [], MOST_ENTRIES
    for name in classes:
        if os.path.islink(top := os.path.join(folder, name)):
            raise Unread("holds a link to a folder")
        pending, samples, own, whole = [top], 0, 0, True
        for inner in pending:
            most = max(left, _GLANCE)
            entries = workspace.entries_in(inner, most + 1)
            left -= len(entries) + MOST_ENTRIES // _MOST_FOLDERS
            pending += [each.path for each in entries if each.is_dir(follow_symlinks=False)]
            samples += sum(e.name.lower().endswith(suffixes) and not e.is_dir() for e in entries)
            own = samples if inner == top else own
            if len(entries) > most or (left < 0 and inner != pending[-1]):
                whole = False
                break
        nested = len(pending) > 1 and not own
        found.append(ClassFolder(name, samples if whole else UNKNOWN, samples > 0, nested))
    return tuple(found)
