"""The classes and the samples that a directory loader finds."""

from __future__ import annotations

import math
import os

from kerlint.model.columns import ClassFolders
from kerlint.model.copying import replace
from kerlint.model.data import Array, Range
from kerlint.model.records import dataclass
from kerlint.model.shape import total
from kerlint.model.unknown import UNKNOWN, Maybe

from ...libraries.arrays import algebra, columns
from ...libraries.arrays.arguments import size_of
from ...libraries.files.access import DataAccess
from ...libraries.outputs.saved import SavedOutputs
from ...python.runtime import Runtime
from ...python.values.lists import ListValue

IMAGES = (".bmp", ".gif", ".jpeg", ".jpg", ".png")
FLOWING_IMAGES = ("png", "jpg", "jpeg", "bmp", "ppm", "tif", "tiff")


@dataclass(frozen=True)
class Found:
    classes: Maybe[int] = UNKNOWN
    samples: Maybe[int] = UNKNOWN
    filled: tuple[bool, ...] = ()  # whether each class has a sample, if the folder was read
    folders: ClassFolders | None = None

    def ids(self, vm: Runtime, dtype: str) -> Array:
        """The label of one sample."""
        if not isinstance(self.classes, int) or not self.classes:
            unknown = Range(0, math.inf, reached=False)
            return Array((), dtype, unknown, "ids", span=vm.span, mixed=True)
        ids = algebra.labels((), dtype, self.classes, vm.span)
        if not all(self.filled):
            seen = [place for place, filled in enumerate(self.filled) if filled]
            values = Range(0, self.classes - 1, False, (seen[0], seen[-1]))
            ids = replace(ids, values=values, classes=UNKNOWN)
        if self.folders is None:
            return ids
        column = replace(columns.of_array(ids), file=self.folders.path, origin=self.folders)
        return replace(ids, columns=(replace(column, classes=self.classes),))


def named(vm: Runtime, names: object) -> Found:
    """By the argument that lists the classes."""
    return Found(size_of(vm.length(names)) if isinstance(names, (ListValue, tuple)) else UNKNOWN)


def in_folder(vm: Runtime, path: object, suffixes: tuple[str, ...], hidden: bool = False) -> Found:
    """`hidden`: the loader takes a folder whose name starts with a dot for a class too."""
    from kerlint.workspace.data.folders import read_classes

    access = vm.service(DataAccess)
    classes = access.read(path, read_classes, suffixes, hidden, kind="folder")
    if not classes or not isinstance(path, str) or not any(each.filled for each in classes):
        if classes is not None:
            access.note_unread("a loader's folder has no samples")
        return in_output(vm)
    names = tuple(each.name for each in classes)
    nested = tuple(each.name for each in classes if each.nested)
    folders = ClassFolders(access.latest or os.path.basename(path), names, nested, vm.span)
    counts = tuple(each.samples for each in classes)
    return Found(len(names), total(counts), tuple(each.filled for each in classes), folders)


def in_output(vm: Runtime) -> Found:
    said = vm.service(SavedOutputs).found()
    return Found(said[1], said[0]) if said else Found()
