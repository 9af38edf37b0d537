"""The class folders behind a directory loader, from the paths that it has listed."""

from __future__ import annotations

from pathlib import PurePath
from typing import Any

from kerlint.frontends.built import batches
from kerlint.model.columns import ClassFolders
from kerlint.model.paths import relative
from kerlint.model.span import Span

_MOST_PATHS = 20_000


def class_folders(source: Any, span: Span) -> ClassFolders | None:
    if type(source).__name__ == "DirectoryIterator":
        return _in_paths(tuple(source.class_indices), source.filepaths, span)
    stages = batches.stages(source) if batches.is_dataset(source) else ()
    loaders = {s for s in stages if hasattr(s, "class_names") and hasattr(s, "file_paths")}
    if len(loaders) != 1:
        return None
    (loader,) = loaders
    return _in_paths(tuple(loader.class_names or ()), loader.file_paths, span)


def _in_paths(classes: tuple[str, ...], paths: Any, span: Span) -> ClassFolders | None:
    """None if the classes are not folders, as when the labels are given."""
    files = [PurePath(each).parts for each in paths[:: 1 + len(paths) // _MOST_PATHS]]
    levels = [{each[at] for each in files} for at in range(min(map(len, files), default=0) - 1)]
    fitting = [(len(names), at) for at, names in enumerate(levels) if names <= set(classes)]
    if not fitting:
        return None
    _, depth = max(fitting)
    flat = {each[depth] for each in files if len(each) == depth + 2}
    nested = tuple(name for name in classes if name in levels[depth] - flat)
    path = relative(str(PurePath(*files[0][:depth])))
    return ClassFolders(path if path.isprintable() else ascii(path), classes, nested, span)
