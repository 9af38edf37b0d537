"""Which file a path means, and whether what is on the disk now is what the program will read."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Literal, TypeVar

from kerlint.model.columns import shown
from kerlint.model.events.arrays import NotRead
from kerlint.model.origin import Source
from kerlint.model.records import dataclass

from ...python.heap import Store
from ...python.runtime import Runtime
from ...python.values.base import Arguments, Value
from ...python.values.unknowns import UnknownString

if TYPE_CHECKING:
    from kerlint.workspace.files import Workspace

T = TypeVar("T")

MOST_READINGS = 40  # for one program
# Functions and methods by how their names start, with the place and the keywords of the path.
_WRITERS: dict[tuple[str, ...], tuple[int, str]] = {
    ("to_csv", "to_json", "save", "imwrite", "imsave", "tofile", "write_file", "remove", "unlink",
     "rmtree", "rmdir", "extractall"): (0, "path path_or_buf file fname filename fp"),
    ("copy", "move", "rename", "symlink", "urlretrieve", "unpack_archive", "extract", "download",
     "ratio"): (1, "dst filename extract_dir path output"),
}  # fmt: skip
_MAKE_FOLDERS = ("mkdir", "makedirs")
_NOT_DATA = ("savefig", "save_weights", "save_model", "save_config")
_UNPACKERS = frozenset(
    {"unzip", "tar", "unrar", "7z", "7za", "python", "python3", "run", "bash", "sh"}
)
_RUN_PROGRAMS = ("os.system", "os.popen", "subprocess.", "runpy.")


@dataclass(eq=False)
class OpenFile(Value):
    """What `open` gives. Once something has read from it, it no longer stands for the whole."""

    state: Store

    @property
    def path(self) -> object:
        return self.state["path"]

    def taint(self, vm: Runtime) -> None:
        vm.heap.write(self.state, "path", UnknownString(""))


class DataAccess:
    """The one way from a program to its data. It has none until `grant` is called."""

    def __init__(self, vm: Runtime) -> None:
        self._vm = vm
        self._workspace: Workspace | None = None
        self._home = self._script = ""
        self._allowed: frozenset[Source] | None = None
        self._state = vm.heap.lasting_store(folder=None)  # the one that the program changed to
        # Logs, which no branch undoes: it is enough that a write may have happened.
        self._written: set[str] = set()
        self._endings: set[str] = set()  # of paths that are written, and not known in full
        self._commands: list[str] = []
        self._made_folders = False
        self._readings: set[Hashable] = set()
        self.listed: dict[str, bool] = {}  # whether each path that a listing gave is a folder
        self.sources: dict[Source, None] = {}
        self.latest: str | None = None  # the name of what was read last

    def grant(self, workspace: Workspace, script: str, allowed: frozenset[Source] | None) -> None:
        """With `allowed`, no other source is used."""
        self._workspace = None if workspace.data_roots is None else workspace
        self._script, self._home = script, os.path.dirname(os.path.abspath(script))
        self._allowed = allowed

    def permits(self, source: Source) -> bool:
        return self._workspace is not None and (self._allowed is None or source in self._allowed)

    def note_unread(self, reason: str) -> None:
        self._vm.emit(NotRead(reason, self._vm.span))

    def read(
        self,
        path: object,
        reader: Callable[..., T],
        *options: Hashable,
        kind: Literal["file", "folder"] = "file",
        with_name: bool = False,
    ) -> T | None:
        """What a reader of `kerlint.workspace.data` gives. `with_name`: it takes the file's."""
        if self._workspace is None:
            self.note_unread("no-data is set")
            return None
        from kerlint.workspace.data import Unread

        if isinstance(path, OpenFile):
            file, path = path, path.path
            file.taint(self._vm)
        if not isinstance(path, str) or "\0" in path:
            self.note_unread(f"the path of a {kind} is not known")
            return None
        try:
            absolute = self._located(self._workspace, path, kind)
            source = Source(self.name_of(absolute))
            if not self.permits(source):
                return None
            options = (source.path, *options) if with_name else options
            self._readings.add((absolute, options))
            if len(self._readings) > MOST_READINGS:
                raise Unread(f"comes after the limit of {MOST_READINGS} files and folders")
            contents = self._workspace.data.read(reader, absolute, *options)
        except Unread as unread:
            self.note_unread(f"{shown(path)} {unread}")
            return None
        self.sources[source], self.latest = None, source.path
        return contents

    def name_of(self, absolute: str) -> str:
        """As a message shows it: from the script's folder, and without control codes."""
        name = os.path.relpath(absolute, self._home).replace(os.sep, "/")
        return name if name.isprintable() else ascii(name)

    def _places(self, path: str) -> list[str]:
        """A notebook runs in its folder; a script does, or else in the root of its project."""
        moved = self._state["folder"]
        if os.path.isabs(path) or isinstance(moved, str):
            return [os.path.normpath(os.path.join(str(moved), path))]
        if moved is not None or self._workspace is None:
            return []
        starts = [self._home]
        if not self._script.lower().endswith(".ipynb"):
            starts.append(self._workspace.data.project_of(self._home))
        return list(dict.fromkeys(os.path.normpath(os.path.join(each, path)) for each in starts))

    def _located(self, workspace: Workspace, path: str, kind: str) -> str:
        from kerlint.workspace.data import Unread

        if "://" in path:
            raise Unread("is not a local file")
        places = self._places(os.path.expanduser(path))
        if not places:
            raise Unread("is read after a change of folder")
        if any(self._may_be_written(place, kind) for place in places):
            raise Unread("may be written by the program first")
        inside = [place for place in places if workspace.data.allows(place, self._home)]
        if not inside:
            raise Unread("is outside the project and its data-roots")
        found = [place for place in inside if workspace.kind(place) == kind]
        if len(found) != 1:
            raise Unread(
                "is both beside the script and at the project's root" if found else "is not there"
            )
        return found[0]

    def may_be_written(self, path: str) -> bool:
        return any(self._may_be_written(place, "file") for place in self._places(path) or [path])

    def _may_be_written(self, place: str, kind: str) -> bool:
        from kerlint.workspace.data import is_within

        if any(is_within(place, each) or is_within(each, place) for each in self._written):
            return True
        parts = os.path.relpath(place, self._home).split(os.sep)
        if any(part in command for command in self._commands for part in parts if part.strip(".")):
            return True
        if kind == "folder":
            return bool(self._endings) or self._made_folders
        return place.endswith(tuple(self._endings))

    def note_write(self, path: object, empty_folder: bool = False) -> None:
        places = self._places(path) if isinstance(path, str) and "\0" not in path else []
        if empty_folder:
            self._made_folders |= not places
            # It changes no file, only the listing of the folders above it.
            self._written.update(os.path.join(each, "\0") for each in places if not self._has(each))
        elif places:
            self._written.update(places)
        else:
            ending = path if isinstance(path, str) else getattr(path, "suffix", "")
            self._endings.add(os.path.basename(ending))

    def _has(self, folder: str) -> bool:
        return self._workspace is not None and self._workspace.kind(folder) == "folder"

    def note_command(self, command: str) -> None:
        """A shell line or a magic may write any file that it names, or that it unpacks."""
        words = command.replace("!", " ").replace("%", " ").replace(";", " ").split()
        if "cd" in words:
            self.change_folder(None)
        elif not _UNPACKERS.isdisjoint(words) and "pip" not in words:
            self.note_write(None)
        elif ">" in command or words[:1] not in (["ls"], ["head"], ["cat"], ["wc"], ["pip"]):
            self._commands.append(command)

    def change_folder(self, path: object) -> None:
        places = self._places(path) if isinstance(path, str) else []
        known = len(places) == 1 or (len(places) == 2 and not self._has(places[1]))
        self._vm.heap.write(self._state, "folder", places[0] if known else UnknownString(""))


def note_written(vm: Runtime, function: str, given: Arguments) -> None:
    """A function or a method that is not followed is called; its name may show that it writes."""
    name = function.rpartition(".")[2]
    if function.startswith(_RUN_PROGRAMS) or (name == "extractall" and not given.values):
        vm.service(DataAccess).note_write(None)
    elif name in _MAKE_FOLDERS:
        vm.service(DataAccess).note_write(given.get(0, "name", given.get(None, "path")), True)
    elif function == "os.chdir":
        vm.service(DataAccess).change_folder(given.get(0, "path"))
    for starts, (place, keywords) in _WRITERS.items():
        if (name.startswith(starts) or function == "os.replace") and name not in _NOT_DATA:
            paths = [*given.positional[: place + 1], *map(given.keywords.get, keywords.split())]
            surely = function.startswith(("shutil.", "os.", "numpy.save", "to_csv"))
            for path in filter(lambda each: each is not None, paths):
                if surely or isinstance(path, (str, UnknownString)):
                    _note_path(vm, function, path)


def _note_path(vm: Runtime, function: str, path: object) -> None:
    access = vm.service(DataAccess)
    if isinstance(path, OpenFile):  # it was noted when it was opened
        return
    access.note_write(path)
    if function.startswith("numpy.save"):  # NumPy adds the suffix
        for suffix in (".npy", ".npz"):
            access.note_write(vm.binary("+", path, suffix))


def note_handed_over(vm: Runtime, given: Arguments) -> None:
    """Code of another package may write to any path that it is given."""
    for each in given.values:
        if isinstance(each, str) and each.strip("./"):
            vm.service(DataAccess).note_write(each)
