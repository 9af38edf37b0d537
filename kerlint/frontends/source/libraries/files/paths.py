"""`open`, paths and listings. A `Path` is held as its text."""

from __future__ import annotations

import io
import os
from collections.abc import Callable

from kerlint.model.records import dataclass

from ...python import limits
from ...python.heap import MISSING
from ...python.runtime import Runtime
from ...python.values.base import AbstractSequence, Arguments, Elements, Handler, Native, Value
from ...python.values.constants import concatenated
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownString, UnknownValue
from ..registry import function, handler
from .access import DataAccess, OpenFile

_MOST_LISTED = 64  # of a longer listing, only the length is kept


@dataclass(eq=False)
class FileText(Value):
    """All that a file holds, which is read only if it is parsed or cut into lines."""

    path: str
    stripped: bool = False

    def attribute(self, vm: Runtime, name: str) -> object:
        def call(vm: Runtime, given: Arguments) -> object:
            plain = given.complete and not given.values
            if name == "strip" and plain:
                return FileText(self.path, stripped=True)
            if name == "splitlines" and plain:
                return ListValue(vm, self.lines(vm, str.splitlines))
            if name == "split" and given.complete and given.values == ("\n",):
                return ListValue(vm, self.lines(vm, lambda text: text.split("\n")))
            return vm.call(unknown, given)

        unknown = vm.attribute(UnknownValue(harmless=True), name)
        return Handler(call) if name in ("strip", "splitlines", "split") else unknown

    def lines(self, vm: Runtime, cut: Callable[[str], list[str]]) -> Elements:
        from kerlint.workspace.data.configs import read_config

        text = vm.service(DataAccess).read(self.path, read_config, "text")
        if not text:
            return AbstractSequence(UnknownValue(harmless=True))
        lines = cut(text.strip() if self.stripped else text)
        short = len(lines) <= _MOST_LISTED and len(text) <= limits.STRING_LENGTH
        return tuple(lines) if short else AbstractSequence(UnknownValue(harmless=True), len(lines))

    def truth(self, vm: Runtime) -> bool | UnknownValue:
        return UnknownValue(harmless=True)

    def is_a(self, name: str) -> UnknownValue:
        return UnknownValue(harmless=True)


class _File(OpenFile):
    def attribute(self, vm: Runtime, name: str) -> object:
        path = self.path
        self.taint(vm)
        if name == "read" and isinstance(path, str):
            return Handler(
                lambda vm, given: UnknownValue(harmless=True) if given.values else FileText(path)
            )
        if name == "readlines":
            return Native(lambda vm: ListValue(vm, _lines(vm, path)))
        return vm.attribute(UnknownValue(harmless=True), name)

    def elements(self, vm: Runtime) -> Elements:
        path = self.path
        self.taint(vm)
        return _lines(vm, path)

    def escape(self, vm: Runtime) -> None:
        self.taint(vm)


def _lines(vm: Runtime, path: object) -> Elements:
    if not isinstance(path, str):
        return AbstractSequence(UnknownValue(harmless=True))
    return FileText(path).lines(vm, lambda text: io.StringIO(text).readlines())


@handler("builtins.open", "io.open", "codecs.open", "tensorflow.io.gfile.GFile", "gzip.open")
def _open(vm: Runtime, given: Arguments) -> object:
    path, mode = given.get(0, "file", given.get(None, "filename")), given.get(1, "mode", "r")
    if not isinstance(mode, str) or set(mode) & set("wax+"):
        vm.service(DataAccess).note_write(path)
        path = UnknownString("")
    # The readers decode a file by their own arguments.
    usual = given.get(None, "encoding") in (None, "utf-8", "utf8", "UTF-8", "utf-8-sig")
    if not usual or (isinstance(path, str) and path.endswith(".gz")):
        path = UnknownString("")
    return _File(vm.heap.store(path=path))


@function("os.path.join", "pathlib.Path", "pathlib.PurePath")
def _join(vm: Runtime, *parts: object) -> object:
    texts = [each for each in parts if isinstance(each, str)]
    if len(texts) == len(parts):
        return concatenated([os.path.join(*texts or ["."])])
    return concatenated([each for part in parts for each in ("/", part)][1:])


@function("os.getcwd", "pathlib.Path.cwd")
def _working_folder(vm: Runtime) -> object:
    return "."


@function("os.path.dirname")
def _parent(vm: Runtime, p: object) -> object:
    """An absolute path is held as it was written, so the one above "." is ".."."""
    if not isinstance(p, str):
        return UnknownValue(harmless=True)
    return os.path.join(p, "..") if os.path.basename(p) in (".", "..") else os.path.dirname(p)


@function("os.path.isdir")
def _is_folder(vm: Runtime, s: object) -> object:
    """Only of what a listing gave: any other path may well be there on another run."""
    listed = vm.service(DataAccess).listed
    return (
        listed.get(os.path.normpath(s), UnknownValue(harmless=True))
        if isinstance(s, str)
        else UnknownValue(harmless=True)
    )


@function("os.path.isfile")
def _is_file(vm: Runtime, path: object) -> object:
    verdict = _is_folder(vm, path)
    return not verdict if isinstance(verdict, bool) else verdict


def _listing(vm: Runtime, folder: object, names: dict[str, bool] | None, whole: bool) -> object:
    """`whole`: it gives paths, and not only names."""
    if names is None or not isinstance(folder, str):
        return ListValue(vm, AbstractSequence(UnknownString("")))
    if len(names) > _MOST_LISTED:
        return ListValue(vm, AbstractSequence(UnknownString(""), len(names)))
    paths = {os.path.join(folder, name): is_folder for name, is_folder in names.items()}
    vm.service(DataAccess).listed |= {os.path.normpath(path): each for path, each in paths.items()}
    return ListValue(vm, tuple(paths if whole else names))


@function("os.listdir")
def _listdir(vm: Runtime, path: object = ".", *, whole: object = False) -> object:
    from kerlint.workspace.data.folders import read_names

    names = vm.service(DataAccess).read(path, read_names, kind="folder")
    return _listing(vm, path, names, whole is True)


@handler("glob.glob", "glob.iglob")
def _glob(vm: Runtime, given: Arguments) -> object:
    pattern, recursive = given.get(0, "pathname"), given.get(None, "recursive", False)
    if not isinstance(pattern, str) or given.keywords.keys() - {"pathname", "recursive"}:
        pattern = None
    elif recursive is not True:
        pattern = pattern.replace("**", "*") if recursive is False else None
    return _matches(vm, pattern, hidden=False)


def _matches(vm: Runtime, pattern: object, hidden: bool) -> object:
    from kerlint.workspace.data.folders import read_matches

    parts = pattern.split("/") if isinstance(pattern, str) else []
    first = next((at for at, part in enumerate(parts) if set(part) & set("*?[")), None)
    if first is None or set(parts[first:]) & {"", ".", ".."} or parts[-1] == "**":
        return _listing(vm, None, None, True)
    folder, patterns = "/".join(parts[:first]), tuple(parts[first:])
    access = vm.service(DataAccess)
    names = access.read(folder or ".", read_matches, patterns, hidden, kind="folder")
    # With no match, the files have probably been left out of this copy of the project.
    return _listing(vm, folder, names or None, whole=True)


def path_attribute(vm: Runtime, path: str, name: str) -> object:
    """What only a `Path` has, so that the text must be one. `MISSING` for any other name."""
    parent = _parent(vm, path.rstrip("/") or path) or "."
    stem, suffix = os.path.splitext(base := os.path.basename(path.rstrip("/")))
    if name == "parents":
        return _Parents(path)
    values = {"parent": parent, "name": base, "stem": stem, "suffix": suffix}
    if name in values:
        return values[name] if name == "parent" or base not in (".", "..") else UnknownString("")
    if name not in _METHODS:
        return MISSING
    return Handler(lambda vm, given: _path_method(vm, path, name, given))


_WRITING = ("write_text", "write_bytes", "unlink", "rmdir", "rename", "touch")
_METHODS = frozenset({
    "resolve", "absolute", "expanduser", "as_posix", "joinpath", "with_name", "open", "read_text",
    "read_bytes", "iterdir", "glob", "rglob", "is_dir", "is_file", "mkdir", *_WRITING,
})  # fmt: skip


def _path_method(vm: Runtime, path: str, name: str, given: Arguments) -> object:
    access, first = vm.service(DataAccess), given.get(0, "pattern", UnknownValue())
    if name in _WRITING or name == "mkdir":
        for each in (path, first) if name == "rename" else (path,):
            access.note_write(each, empty_folder=name == "mkdir")
        return UnknownValue(harmless=True)
    if name in ("joinpath", "with_name"):
        start = path if name == "joinpath" else _parent(vm, path)
        return _join(vm, start, *given.positional) if given.complete else UnknownString("")
    if name == "open":
        return _open(vm, given.after(path))
    if name in ("read_text", "read_bytes"):
        return FileText(path)
    if name == "iterdir":
        return _listdir(vm, path, whole=True)
    if name in ("glob", "rglob"):
        pattern = _join(vm, path, *["**"] * (name == "rglob"), first)
        return _matches(vm, None if set(path) & set("*?[") else pattern, hidden=True)
    if name in ("is_dir", "is_file"):
        return (_is_folder if name == "is_dir" else _is_file)(vm, path)
    return path


@dataclass(eq=False)
class _Parents(Value):
    path: str

    def item(self, vm: Runtime, key: object) -> object:
        if type(key) is not int or not 0 <= key < 20:
            return UnknownString("")
        path: object = self.path
        for _ in range(key + 1):
            path = _parent(vm, path) or "."
        return path
